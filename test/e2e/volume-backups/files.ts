import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { CLONE_ANNOTATION } from '../../../src/api/labels.js';
import { controllerReference, type Metadata } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { capn } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host, isReady, read } from '../../support/host.js';
import { type S3, startS3 } from '../../support/s3.js';
import { site } from '../../support/site.js';
import { useLab } from '../../support/suite.js';
import { onHost } from '../../support/syncer.js';
import { createTenant, type Tenant } from '../../support/tenant.js';
import { claimSpec, container, IDLE, podSpec } from '../../support/workloads/manifests.js';
import { addStorageSecrets, s3Flags } from './support.js';

export interface Setting {
  s3: S3;
  tenant: Tenant;
}

export const inDefault = (name: string) => ({ namespace: 'default', name });

export const here = ({ tenant }: Setting, ...args: string[]) => capn(['-n', tenant.namespace, ...args]);
export const storage = ({ s3 }: Setting) => s3Flags(s3.env.BUCKET_URL);
export const backUp = (setting: Setting, name: string, ...flags: string[]) =>
  here(setting, 'backup', 'demo', `--name=${name}`, ...storage(setting), ...flags);
/** Leaves out every claim but the one that has this name as its label. */
export const only = (name: string) => `--exclude=name!=${name}`;

export const inPod = ({ tenant }: Setting, pod: string, script: string) =>
  tenant.kubectl(['exec', pod, '--', 'sh', '-ec', script]);
export const hostPodUid = async ({ tenant }: Setting, name: string) =>
  (await onHost(tenant, core.PODS, { metadata: inDefault(name) }))?.metadata.uid;
export const markOf = (setting: Setting, pod: string) =>
  eventually(async () => (await inPod(setting, pod, 'cat /data/mark')).trim(), 120);
export const volumeOf = async ({ tenant }: Setting, name: string) =>
  (await read(core.CLAIMS, inDefault(name), tenant.client)).spec?.volumeName ?? '';

/** Told to stop, it waits for `letStop`. */
export const SLOW_TO_STOP = `trap 'until [ -e /data/stop ]; do sleep 0.2; done; exit 0' TERM; sleep 3600 & wait`;
export const letStop = (volume: string) => writeFileSync(join(site.volumes, volume, 'stop'), '');

/** A pod with no controller, which has the claim of its name at /data. */
export async function startPod({ tenant }: Setting, name: string, script = IDLE): Promise<void> {
  const metadata = { ...inDefault(name), labels: { name } };
  const spec = podSpec({
    ...(script === SLOW_TO_STOP && { terminationGracePeriodSeconds: 120 }),
    containers: [container(script, { volumeMounts: [{ name: 'data', mountPath: '/data' }] })],
    volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name } }],
  });
  await tenant.client.create(core.PODS, { metadata, spec });
  await eventually(async () => expect(isReady(await read(core.PODS, metadata, tenant.client))).toBe(true), 120);
}

export async function addClaim(
  setting: Setting,
  name: string,
  { spec, annotations, script }: { spec?: core.Claim['spec']; script?: string } & Partial<Metadata> = {},
): Promise<void> {
  const metadata = { ...inDefault(name), labels: { name }, annotations };
  await setting.tenant.client.create(core.CLAIMS, { metadata, spec: claimSpec(spec) });
  await startPod(setting, name, script);
  await inPod(setting, name, `echo ${name} > /data/mark`);
}

export const remove = ({ tenant }: Setting, ...objects: string[]) => tenant.kubectl(['delete', ...objects]);

const FILL = `cd /data
mkdir -p private/empty shared "$(printf 'odd \\377\\n name')"
head -c 3000000 /dev/urandom > private/random
ln private/random hard-link
ln -s /etc/capn/run/password to-the-key; ln -s ../../.. upwards; ln -s nowhere dangling
mkfifo pipe; echo x > set-uid; : > unreadable
dd if=/dev/urandom of=sparse bs=4096 count=1 seek=50000 2>/dev/null
chown -R 1234:5678 private; chown -h 42:43 dangling; chown 7:8 set-uid; chown 999:998 .
chmod 4711 set-uid; chmod 0 unreadable; chmod 700 private; chmod 3775 shared; chmod 2770 .
touch -d '2001-02-03 04:05:06' set-uid`;

/** All that a restore has to bring back of the claim `files`. */
export const listing = (setting: Setting) =>
  eventually(
    () =>
      inPod(
        setting,
        'files',
        `cd /data; find . -exec stat -c '%N %F %a %u:%g %h %Y' {} + | sort; find . -type f -exec sha256sum {} + | sort`,
      ),
    120,
  );

/** A class that clones, for a tenant that may use no snapshots. */
export async function addCloningClass({ tenant }: Setting): Promise<string> {
  const name = `${tenant.namespace}-clones`;
  const ownerReferences = [
    controllerReference(core.NAMESPACES, await read(core.NAMESPACES, { name: tenant.namespace })),
  ];
  await host.create(core.STORAGE_CLASSES, {
    metadata: { name, annotations: { [CLONE_ANNOTATION]: 'true' }, ownerReferences },
    provisioner: 'csi.lab.local',
    volumeBindingMode: 'WaitForFirstConsumer',
    reclaimPolicy: 'Retain',
  });
  return name;
}

/** Gives a test file an S3 server, and a tenant with the claim `files` in use. Each test goes on from the one before. */
export function useSetting(prefix: string): Setting {
  const setting = {} as Setting;
  afterAll(() => setting.s3?.stop());
  const newNamespace = useLab(prefix);
  beforeAll(async () => {
    [setting.s3, setting.tenant] = await Promise.all([
      startS3(),
      newNamespace().then((namespace) => createTenant({ namespace, name: 'demo' })),
    ]);
    await addStorageSecrets(setting.s3, setting.tenant.namespace);
    await addClaim(setting, 'files');
    await inPod(setting, 'files', FILL);
  });
  return setting;
}

export const restoreFiles = (setting: Setting, backup: string, ...flags: string[]) =>
  here(setting, 'restore', 'demo', `--backup=${backup}`, '--only=default/files', ...flags);

/** It writes all the time, to files that come and go too, but not while /locked exists. */
export const BUSY = `trap 'exit 0' TERM
while :; do [ -e /locked ] || { date >> /data/log; rm -f /data/spool-*; touch /data/spool-$RANDOM; }; sleep 0.1; done`;
