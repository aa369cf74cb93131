import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { COPY_LABEL } from '../../../src/api/labels.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { encodeSecretData, secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { forwardTo } from '../../support/forwards.js';
import { host, isReady, read, untilGone } from '../../support/host.js';
import { BUCKET } from '../../support/s3.js';
import { RIGHTS, startFront } from '../../support/s3-front.js';
import { kubectl } from '../../support/shell.js';
import { patchCluster, workloadNamespace } from '../../support/syncer.js';
import { deleteCluster } from '../../support/tenant.js';
import { claimSpec, container, IDLE, podSpec } from '../../support/workloads/manifests.js';
import * as files from './files.js';
import { addPreparedClass } from './prepared-class.js';
import { backupStatus, filesIn, s3Flags, untilNoRunIsLeft } from './support.js';

const { backUp, here, inPod, listing, volumeOf } = files;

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
  const path = `/var/lib/kubelet/pods/${pod.metadata.uid}/volumes/kubernetes.io~empty-dir/disk`;
  return addPreparedClass({ namespace, name, node: pod.spec?.nodeName ?? '' }, [
    { capacity: { storage: '1Gi' }, hostPath: { path, type: 'Directory' } },
  ]);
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
  const restoreFiles = (backup: string, ...flags: string[]) => files.restoreFiles(setting, backup, ...flags);
  const present = async () => [
    await volumeOf(setting, 'files'),
    await files.hostPodUid(setting, 'files'),
    await listing(setting),
  ];

  test("the workload namespace gets no key to the storage, and a run's credential harms no earlier backup", async () => {
    const { tenant, s3 } = setting;
    const namespace = await workloadNamespace(tenant);
    await inPod(setting, 'files', 'head -c 20000000 /dev/urandom > /data/large');
    await backUp(setting, 'first');
    const { file = '', repository = '', volumes = [] } = await backupStatus(tenant, 'first');
    const waiting = '--before=touch /waiting; until [ -e /go ]; do sleep 0.2; done';
    await backUp(setting, 'watched', waiting, '--in=default', '--no-wait');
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
    const junk = '0123'.repeat(16);
    for (const kind of ['keys', 'index', 'snapshots']) expect(await ask('POST', `/${kind}/${junk}`)).toBe(200);
    await kubectl(['delete', 'nestedbackup/watched', '-n', tenant.namespace, '--wait=false']);
    await inPod(setting, 'files', 'touch /go');
    await restoreFiles('first');
    await backUp(setting, 'later');
    const left = (await filesIn(s3, repository)).filter(({ name }) => name.endsWith(junk));
    expect(left.map(({ name }) => name)).toEqual([`${repository}/unreadable/${junk}`]);
  });

  test('a full disk is named, in a backup and in a restore, and nothing is lost', async () => {
    const { namespace } = setting.tenant;
    const before = await present();
    const spec = claimSpec({ storageClassName: await addSmallVolume(namespace, 'store') });
    await host.create(core.CLAIMS, { metadata: { namespace, name: 'small' }, spec });
    const toClaim = ['--claim=small', '--passphrase-secret=backup-passphrase'];
    await expect(here(setting, 'backup', 'demo', '--name=full', ...toClaim)).rejects.toThrow(
      /default\/files was not copied.*no space left on device/,
    );
    // What the copy had stored is gone, so later backups of objects have room.
    expect(await kubectl(['exec', '-n', namespace, 'store', '--', 'df', '/disk'])).toMatch(/ 1?\d% /);
    await expect(restoreFiles('first', `--storage-class=${await addSmallVolume(namespace, 'target')}`)).rejects.toThrow(
      /default\/files cannot be restored, so nothing was changed.*no space left on device/,
    );
    expect(await present()).toEqual(before);
  });

  test('a wrong passphrase, and a damaged or missing object, are named before anything changes', async () => {
    const { tenant, s3 } = setting;
    const before = await present();
    const { file = '', repository } = await backupStatus(tenant, 'first');
    const data = encodeSecretData({ passphrase: 'wrong' });
    await host.create(core.SECRETS, { metadata: { namespace: tenant.namespace, name: 'wrong' }, data });
    expect(await here(setting, 'backups', ...s3Flags(s3.env.BUCKET_URL, 'wrong'))).toMatch(
      /first\.age .*passphrase is not the one/,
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
        await expect(here(setting, 'backups', '--verify=first')).rejects.toThrow(
          /copy of default\/files cannot be read/,
        );
        await expect(restoreFiles('first')).rejects.toThrow(/nothing was changed.*(verification failed|invalid data)/);
      },
    );
    await whileAltered(
      `${file}.volumes`,
      () => undefined,
      () =>
        expect(here(setting, 'restore', 'demo', `--file=${file}`, ...files.storage(setting))).rejects.toThrow(
          /list of the backup's volumes is unreadable.*no such file.*--objects-only/,
        ),
    );
    await s3.client.removeObject(BUCKET, pack?.name ?? '');
    await expect(restoreFiles('first')).rejects.toThrow(/nothing was changed.*does not exist/);
    expect(await present()).toEqual(before);
    await untilNoRunIsLeft(tenant);
  });

  test('the next backup stores again what the bucket has lost', async () => {
    await backUp(setting, 'mended');
    const events = ['get', 'events', '-n', setting.tenant.namespace, '--field-selector=reason=RepositoryDamaged'];
    expect(await kubectl(events)).toContain('nestedbackup/mended');
    expect(await here(setting, 'backups', '--verify=mended')).toContain('Nothing is damaged');
  });

  test('and what the bucket has spoilt, in files and in directories', async () => {
    const { tenant, s3 } = setting;
    const before = await listing(setting);
    for (const { name } of await filesIn(s3, `${(await backupStatus(tenant, 'mended')).repository}/data/`)) {
      const bytes = await buffer(await s3.client.getObject(BUCKET, name));
      await s3.client.putObject(BUCKET, name, bytes.fill(0, 20, 40));
    }
    await expect(here(setting, 'backups', '--verify=mended')).rejects.toThrow(/cannot be read.*--repair/);
    await backUp(setting, 'healed');
    await restoreFiles('healed');
    expect(await listing(setting)).toBe(before);
  });

  test('copies whose list cannot be stored can still be restored through their NestedBackup', async () => {
    const front = await startFront(setting.s3, RIGHTS.all, 'http', /\.volumes/);
    try {
      const before = await listing(setting);
      await expect(backUp(setting, 'unlisted', `--s3=${front.endpoint}/${BUCKET}/unlisted`)).rejects.toThrow(
        /PartiallyFailed.*list of volumes was not stored.*only through this NestedBackup/,
      );
      await inPod(setting, 'files', 'rm /data/large');
      await restoreFiles('unlisted');
      expect(await listing(setting)).toBe(before);
    } finally {
      front.close();
    }
  });

  test('a move whose first copy cannot store its list leaves the tenant running', async () => {
    const { tenant } = setting;
    const front = await startFront(setting.s3, RIGHTS.all, 'http', /\.volumes/);
    try {
      const before = await present();
      await here(setting, 'prepare-move', 'demo', '--no-wait', ...s3Flags(`${front.endpoint}/${BUCKET}/unlisted`));
      await eventually(async () => {
        const { message } = findCondition(await read(NESTED_CONTROL_PLANES, tenant), 'Movable') ?? {};
        expect(message).toMatch(/demo-move-first failed.*list of volumes was not stored/);
      }, 180);
      expect(await present()).toEqual(before);
      await here(setting, 'prepare-move', 'demo', '--cancel');
      await untilGone(NESTED_BACKUPS, { namespace: tenant.namespace, name: 'demo-move-first' }, 180);
    } finally {
      front.close();
    }
  });

  test('a restore that lacks quota says so, and deleting it leaves the tenant as it was', async () => {
    const { tenant } = setting;
    const before = await present();
    await patchCluster(tenant, { quota: { hard: { 'requests.storage': '1Gi' } } });
    await restoreFiles('mended', '--no-wait');
    await eventually(
      async () =>
        expect(await kubectl(['get', 'nestedrestores', '-n', tenant.namespace, '-o=json'])).toMatch(
          /needs room beside the present one.*exceeded quota/,
        ),
      120,
    );
    await kubectl(['delete', 'nestedrestores', '--all', '-n', tenant.namespace]);
    await patchCluster(tenant, { quota: null });
    expect(await present()).toEqual(before);
    await untilNoRunIsLeft(tenant);
  });

  test('a backup whose Cluster is deleted ends, and says so', async () => {
    const { tenant } = setting;
    await backUp(setting, 'orphan', '--before=touch /deleting; sleep 600', '--in=default', '--no-wait');
    await eventually(() => inPod(setting, 'files', 'test -e /deleting'), 120);
    await deleteCluster(tenant);
    await eventually(async () => expect((await backupStatus(tenant, 'orphan')).phase).toBe('PartiallyFailed'), 120);
    await eventually(async () => expect(await host.list(core.JOBS, { namespace: tenant.namespace })).toEqual([]), 120);
  });
}
