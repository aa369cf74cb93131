import { expect } from '@jest/globals';
import { BACKUP_ANNOTATION, CLONE_ANNOTATION } from '../../../src/api/labels.js';
import { controllerReference, type Metadata } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { capn } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { host, isReady, read } from '../../support/host.js';
import type { S3 } from '../../support/s3.js';
import { onHost } from '../../support/syncer.js';
import type { Tenant } from '../../support/tenant.js';
import { claimSpec, container, IDLE, podSpec } from '../../support/workloads/manifests.js';
import { s3Flags } from './support.js';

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
export const volumeOf = async ({ tenant }: Setting, name: string) =>
  (await read(core.CLAIMS, inDefault(name), tenant.client)).spec?.volumeName ?? '';

/** A pod with no controller, which has the claim of its name at /data. */
export async function startPod({ tenant }: Setting, name: string, script = IDLE): Promise<void> {
  const metadata = { ...inDefault(name), labels: { name } };
  const spec = podSpec({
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

export async function addClaims(setting: Setting): Promise<void> {
  await Promise.all([
    addClaim(setting, 'files'),
    addClaim(setting, 'idle'),
    addClaim(setting, 'retained'),
    addClaim(setting, 'cache', { annotations: { [BACKUP_ANNOTATION]: 'false' } }),
  ]);
  await inPod(setting, 'files', FILL);
  const retain = { spec: { persistentVolumeReclaimPolicy: 'Retain' } };
  await setting.tenant.client.patch(core.PERSISTENT_VOLUMES, { name: await volumeOf(setting, 'retained') }, retain);
  await remove(setting, 'pod/idle', 'pod/retained', 'pvc/retained');
}
