import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { COPY_LABEL } from '../../../src/api/labels.js';
import { sleep } from '../../../src/kube/clock.js';
import { controllerReference, encodeSecretData, secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { forwardTo } from '../../support/forwards.js';
import { host, isReady, managerPods, read } from '../../support/host.js';
import { BUCKET } from '../../support/s3.js';
import { kubectl } from '../../support/shell.js';
import { patchCluster, workloadNamespace } from '../../support/syncer.js';
import { claimSpec, container, IDLE, podSpec } from '../../support/workloads/manifests.js';
import * as files from './files.js';
import { backupStatus, filesIn, s3Flags, untilNoRunIsLeft } from './support.js';

const { backUp, here, inPod, listing, only, volumeOf } = files;

/** A volume of 16 MiB that is really full at that size, in a class of its own. It is the `emptyDir` of a pod. */
async function addSmallVolume(namespace: string, name: string): Promise<string> {
  const securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } };
  const keeper = container(IDLE, {
    volumeMounts: [{ name: 'disk', mountPath: '/disk' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  });
  const volumes = [{ name: 'disk', emptyDir: { medium: 'Memory', sizeLimit: '16Mi' } }];
  await host.create(core.PODS, {
    metadata: { namespace, name },
    spec: podSpec({ securityContext, containers: [keeper], volumes }),
  });
  await eventually(async () => expect(isReady(await read(core.PODS, { namespace, name }))).toBe(true));
  const pod = await read(core.PODS, { namespace, name });
  const ownerReferences = [controllerReference(core.NAMESPACES, await read(core.NAMESPACES, { name: namespace }))];
  const metadata = { name: `${namespace}-${name}`, ownerReferences };
  await host.create(core.STORAGE_CLASSES, {
    metadata,
    provisioner: 'lab.local/none',
    volumeBindingMode: 'WaitForFirstConsumer',
  });
  const onNode = {
    matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [pod.spec?.nodeName ?? ''] }],
  };
  await host.create(core.PERSISTENT_VOLUMES, {
    metadata,
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '1Gi' },
      storageClassName: metadata.name,
      hostPath: {
        path: `/var/lib/kubelet/pods/${pod.metadata.uid}/volumes/kubernetes.io~empty-dir/disk`,
        type: 'Directory',
      },
      nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
    },
  });
  return metadata.name;
}

type Ask = (method: string, path: string, token?: string) => Promise<number | undefined>;

/** Talks to a run's server with what the workload namespace has for that. */
async function serverOf(namespace: string, secret: core.Secret): Promise<Ask> {
  const [pod] = await host.list(core.PODS, { namespace, labelSelector: COPY_LABEL });
  const port = await forwardTo(8000, () => Promise.resolve(pod?.metadata ?? { name: '' }));
  const tls = { ca: secretText(secret, 'ca.crt'), checkServerIdentity: () => undefined };
  return async (method, path, token = secretText(secret, 'token')) => {
    const sent = request({ ...tls, host: '127.0.0.1', port, method, path, auth: `capn:${token}` });
    const [answer] = (await once(sent.end(method === 'POST' ? randomBytes(100) : undefined), 'response')) as [
      IncomingMessage,
    ];
    await buffer(answer);
    return answer.statusCode;
  };
}

export function testFailures(setting: files.Setting): void {
  const restoreFiles = (backup: string, ...flags: string[]) =>
    here(setting, 'restore', 'demo', `--backup=${backup}`, '--only=default/files', ...flags);
  const present = async () => [
    await volumeOf(setting, 'files'),
    await files.hostPodUid(setting, 'files'),
    await listing(setting),
  ];

  test("the workload namespace gets no key to the storage, and a run's credential harms no earlier backup", async () => {
    const { tenant, s3 } = setting;
    const namespace = await workloadNamespace(tenant);
    const { file = '', repository = '', volumes = [] } = await backupStatus(tenant, 'first');
    const waiting = '--before=touch /waiting; until [ -e /go ]; do sleep 0.2; done';
    const running = backUp(setting, 'watched', only('files'), waiting, '--in=default');
    running.catch(() => undefined);
    await eventually(() => inPod(setting, 'files', 'test -e /waiting'), 120);

    const visible = await kubectl(['get', 'secrets,configmaps,pods,jobs', '-n', namespace, '-o=json']);
    const values = (await host.list(core.SECRETS, { namespace })).flatMap(({ data = {} }) =>
      Object.values(data).map(atob),
    );
    for (const secret of [s3.env.AWS_SECRET_ACCESS_KEY ?? '', s3.env.PASSPHRASE ?? ''])
      expect([visible, ...values].filter((text) => text.includes(secret))).toEqual([]);

    const [secret = { metadata: { name: '' } }] = await host.list(core.SECRETS, {
      namespace,
      labelSelector: COPY_LABEL,
    });
    const snapshot = `/snapshots/${volumes[0]?.snapshotID}`;
    const stored = await filesIn(s3);
    const ask = await serverOf(tenant.namespace, secret);
    expect([await ask('GET', snapshot), await ask('GET', snapshot, 'another')]).toEqual([200, 401]);
    for (const path of [snapshot, '/config', `/locks/..${snapshot}`])
      for (const method of ['DELETE', 'POST']) expect(await ask(method, path)).toBeGreaterThanOrEqual(400);
    for (const path of [`/../${file.split('/').at(-1)}`, '/%2e%2e/%2e%2e/%2e%2e/ready'])
      expect(await ask('GET', path)).toBeGreaterThanOrEqual(400);
    expect(await filesIn(s3)).toEqual(stored);
    await inPod(setting, 'files', 'touch /go');
    for (const kind of ['keys', 'index']) expect(await ask('POST', `/${kind}/${'0'.repeat(64)}`)).toBe(200);
    await running.catch(() => undefined);
    await restoreFiles('first');
    expect((await filesIn(s3, repository)).filter(({ name }) => name.endsWith('0'.repeat(64)))).toEqual([]);
  });

  test('a backup and a restore go on after their Job, their server and the manager are killed', async () => {
    const { tenant } = setting;
    await eventually(() => inPod(setting, 'files', 'head -c 150000000 /dev/urandom > /data/large'), 120);
    const original = await listing(setting);
    const namespace = await workloadNamespace(tenant);
    const kill = async (pods: core.Pod[]) => {
      for (const pod of pods) await host.delete(core.PODS, pod, { gracePeriodSeconds: 1 });
    };
    const interrupted = async (work: Promise<string>) => {
      const ofRun = (inside: string) => host.list(core.PODS, { namespace: inside, labelSelector: COPY_LABEL });
      const hasEnded = work.then(
        () => true,
        () => true,
      );
      while (!(await ofRun(namespace)).some(({ status }) => status?.phase === 'Running'))
        if (await Promise.race([hasEnded, sleep(50)])) throw new Error(`it ended before it was killed: ${await work}`);
      await kill([...(await ofRun(tenant.namespace)), ...(await ofRun(namespace)), ...(await managerPods())]);
      await work;
      await untilNoRunIsLeft(tenant);
    };
    await untilNoRunIsLeft(tenant);
    await interrupted(backUp(setting, 'large', only('files')));
    await inPod(setting, 'files', 'rm /data/large');
    await interrupted(restoreFiles('large'));
    expect(await listing(setting)).toBe(original);
  });

  test('a full disk is named, in a backup and in a restore, and nothing is lost', async () => {
    const { namespace } = setting.tenant;
    const before = await present();
    const spec = claimSpec({ storageClassName: await addSmallVolume(namespace, 'store') });
    await host.create(core.CLAIMS, { metadata: { namespace, name: 'small' }, spec });
    const toClaim = ['--claim=small', '--passphrase-secret=backup-passphrase'];
    await expect(here(setting, 'backup', 'demo', '--name=full', only('files'), ...toClaim)).rejects.toThrow(
      /default\/files was not copied.*no space left on device/,
    );
    await expect(restoreFiles('large', `--storage-class=${await addSmallVolume(namespace, 'target')}`)).rejects.toThrow(
      /default\/files cannot be restored, so nothing was changed.*no space left on device/,
    );
    expect(await present()).toEqual(before);
  });

  test('a wrong passphrase, and a damaged or missing object, are named before anything changes', async () => {
    const { tenant, s3 } = setting;
    const before = await present();
    const { file = '', repository } = await backupStatus(tenant, 'large');
    const data = encodeSecretData({ passphrase: 'wrong' });
    await host.create(core.SECRETS, { metadata: { namespace: tenant.namespace, name: 'wrong' }, data });
    expect(await here(setting, 'backups', ...s3Flags(s3.env.BUCKET_URL, 'wrong'))).toMatch(
      /large\.age .*passphrase is not the one/,
    );

    const whileAltered = async (
      name: string,
      alter: (bytes: Buffer) => Buffer | undefined,
      check: () => Promise<void>,
    ) => {
      const bytes = await buffer(await s3.client.getObject(BUCKET, name));
      const altered = alter(Buffer.from(bytes));
      await (altered ? s3.client.putObject(BUCKET, name, altered) : s3.client.removeObject(BUCKET, name));
      await check().finally(() => s3.client.putObject(BUCKET, name, bytes));
    };
    const [pack] = (await filesIn(s3, `${repository}/data/`)).sort((a, b) => b.size - a.size);
    await whileAltered(
      pack?.name ?? '',
      (bytes) => bytes.fill(0, 1000, 2000),
      async () => {
        await expect(here(setting, 'backups', '--verify=large')).rejects.toThrow(
          /copy of default\/files cannot be read/,
        );
        await expect(restoreFiles('large')).rejects.toThrow(/nothing was changed.*(verification failed|invalid data)/);
      },
    );
    await whileAltered(
      pack?.name ?? '',
      () => undefined,
      () => expect(restoreFiles('large')).rejects.toThrow(/nothing was changed.*does not exist/),
    );
    await whileAltered(
      `${file}.volumes`,
      () => undefined,
      () => expect(restoreFiles('large')).rejects.toThrow(/list of the backup's volumes is unreadable.*no such file/),
    );
    expect(await present()).toEqual(before);
    await untilNoRunIsLeft(tenant);
  });

  test('a restore that lacks quota says so, and deleting it leaves the tenant as it was', async () => {
    const { tenant } = setting;
    const before = await present();
    await patchCluster(tenant, { quota: { hard: { 'requests.storage': '1Gi' } } });
    await expect(restoreFiles('large', '--timeout=20s')).rejects.toThrow(
      /needs room beside the present one.*exceeded quota/,
    );
    await kubectl(['delete', 'nestedrestores', '--all', '-n', tenant.namespace]);
    await patchCluster(tenant, { quota: null });
    expect(await present()).toEqual(before);
    await untilNoRunIsLeft(tenant);
  });
}
