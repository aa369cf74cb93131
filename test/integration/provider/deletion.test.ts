import { statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { BLOCK_MOVE_ANNOTATION, CLUSTERS } from '../../../src/api/cluster-api.js';
import { customResourceDefinitions } from '../../../src/api/crd.js';
import { DELETION_PROTECTION_LABEL, ETCD_OF_LABEL } from '../../../src/api/labels.js';
import { etcdClaimName } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../src/api/nested-machine.js';
import { deleteTenant } from '../../../src/cli/delete/delete.js';
import { onHost } from '../../../src/cli/host/flags.js';
import { isDeleting, type Resource, secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { isFinished, isPodReady } from '../../../src/kube/workloads.js';
import { eventually } from '../../support/eventually.js';
import { isBackupPod } from '../../support/in-process/backup-pod.js';
import { applyAll } from '../../support/in-process/cluster-api.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  applyCluster,
  type ClusterName,
  read,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilGone,
} from '../../support/in-process/tenant.js';
import { blocksOf } from '../../support/manual.js';
import { run } from '../../support/shell.js';

// Each test goes on from the one before.

const provider = useProvider();
const namespace = 'team';
const KEYS = 'capn-system-keys';
const PASSWORD = { namespace: 'default', name: 'password' };
const KEEPER = { namespace: 'default', name: 'keeper' };
const CLAIM_SPEC = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
let tenant: Tenant;

const kubectl = (...args: string[]) => provider.host.kubectl(['-n', namespace, ...args]);
const etcdVolumes = () => provider.host.client.list(core.PERSISTENT_VOLUMES, { labelSelector: ETCD_OF_LABEL });
const patchControlPlane = (spec: object) =>
  provider.host.client.patch(NESTED_CONTROL_PLANES, { namespace, name: 'demo' }, { spec });
const untilControlPlane = (type: string, wanted?: Parameters<typeof untilCondition>[4], of: ClusterName = tenant) =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, of, type, wanted, 40);

function runbook(heading: string, env: Record<string, string> = {}): Promise<string> {
  const { tools, kubeconfig, folder } = provider.host.server;
  const commands = blocksOf('docs/how-to/deletion.md', 'sh', heading);
  expect(commands).not.toEqual([]);
  const script = [`kubectl() { "$TOOLS/kubectl" -n ${namespace} "$@"; }`, ...commands].join('\n');
  return run('bash', ['-euo', 'pipefail', '-c', script], {
    env: { ...env, TOOLS: tools, TMPDIR: folder, KUBECONFIG: kubeconfig },
  });
}

function capnDelete({ namespace, name }: ClusterName): Promise<void> {
  return onHost({ kubeconfig: provider.host.server.kubeconfig, namespace }, (host) =>
    deleteTenant(host, name, { yes: true, wait: false, timeout: 60 }),
  );
}

async function expectPassword({ client }: Tenant): Promise<void> {
  await eventually(async () => expect(secretText(await read(client, core.SECRETS, PASSWORD), 'a')).toBe('b'), 40);
}

/** Changes if any of the tenant's data, keys, policies or pods is replaced or is going. */
async function inventory(): Promise<string[]> {
  const kinds: Resource[] = [core.SECRETS, core.SERVICES, core.CLAIMS, core.NETWORK_POLICIES, core.PODS];
  const lists = [namespace, tenant.workloadNamespace].flatMap((one) =>
    kinds.map((kind) => provider.host.client.list(kind, { namespace: one })),
  );
  return (await Promise.all(lists))
    .flat()
    .map((one) => `${one.kind} ${one.metadata.name} ${one.metadata.uid} ${isDeleting(one)}`);
}

beforeAll(async () => {
  const controlPlane = { etcd: { storage: { deletionPolicy: 'Retain' } } } as const;
  tenant = await provider.createTenant({ namespace, name: 'demo', workers: 1, controlPlane });
  await tenant.client.create(core.SECRETS, { metadata: PASSWORD, stringData: { a: 'b' } });
  await tenant.client.create(core.CLAIMS, { metadata: KEEPER, spec: CLAIM_SPEC });
  await tenant.kubectl(['run', KEEPER.name, '--image=busybox:1']);
  await eventually(async () => {
    expect((await read(tenant.client, core.CLAIMS, KEEPER)).status?.phase).toBe('Bound');
    expect((await tenant.client.list(core.PODS)).map(isPodReady)).toEqual([true, true]);
  });
});

describe('while its Cluster lives', () => {
  let before: string[];
  beforeAll(async () => {
    before = await inventory();
  });

  async function expectUnharmed(): Promise<void> {
    await untilControlPlane('SafeguardsReady');
    await untilAvailable(provider.host, tenant);
    await expectPassword(tenant);
    expect(await inventory()).toEqual(before);
  }

  test.each([
    [NESTED_CONTROL_PLANES.kind, 'foreground', NESTED_CONTROL_PLANES],
    [NESTED_CLUSTERS.kind, 'foreground', NESTED_CLUSTERS],
    [NESTED_MACHINES.kind, 'background', NESTED_MACHINES],
  ] as [string, string, Resource][])(
    'a %s deleted with --cascade=%s waits, and can be replaced',
    async (_, cascade, kind) => {
      const { client } = provider.host;
      const PART = (await kubectl('get', kind.plural, '-o=name')).trim();
      const name = { namespace, name: PART.split('/')[1] ?? '' };
      await kubectl('delete', PART, `--cascade=${cascade}`, '--wait=false');
      await untilCondition(client, kind, name, 'Deleting', { reason: 'StillInUse', message: /keeps working/ }, 20);
      await eventually(async () => expect((await read(client, kind, name)).metadata.finalizers).toHaveLength(1), 20);
      await expectUnharmed();

      await runbook('A deleted part', { PART });
      expect(isDeleting(await read(client, kind, name))).toBe(false);
      await untilCondition(client, kind, name, kind === NESTED_CONTROL_PLANES ? 'Available' : 'Ready', undefined, 20);
      await expectUnharmed();
    },
  );

  test('a control plane whose CRD is deleted is still looked after, and can be replaced', async () => {
    const CRD = 'nestedcontrolplanes.controlplane.cluster.x-k8s.io';
    await kubectl('delete', 'ncp/demo', '--cascade=orphan', '--wait=false');
    await kubectl('delete', 'crd', CRD, '--wait=false');
    await untilControlPlane('Deleting', { reason: 'StillInUse' });
    await patchControlPlane({ etcd: { storage: { size: '5Gi' } } });
    const grown = '--for=jsonpath={.spec.resources.requests.storage}=5Gi';
    expect(await kubectl('wait', `pvc/${etcdClaimName('demo')}`, grown)).toContain('condition met');
    await runbook('A deleted CRD', { CRD });
    await expectUnharmed();
  });

  test("Cluster API's CRD of Clusters cannot be deleted", async () => {
    await expect(kubectl('delete', 'crd', 'clusters.cluster.x-k8s.io', '--dry-run=server')).rejects.toThrow(
      `Namespace ${tenant.workloadNamespace} still holds the workloads`,
    );
    await kubectl('delete', 'crd', 'machinepools.cluster.x-k8s.io', '--dry-run=server');
  });
});

describe('deletion protection', () => {
  const tryDeleting = (...what: string[]) => kubectl('delete', ...what, '--dry-run=server');
  const GUARDED = [
    'cluster/demo',
    `namespace/${namespace}`,
    'ncp/demo',
    'nestedcluster/demo',
    `pvc/${etcdClaimName('demo')}`,
    'secret/demo-ca',
    'secret/demo-encryption',
  ];
  const refusal = /protected from deletion.*kubectl label cluster -n team demo/s;
  beforeAll(() => runbook('Deletion protection'));

  test.each(GUARDED)('refuses to delete %s', (what) =>
    eventually(() => expect(tryDeleting(what)).rejects.toThrow(refusal), 10),
  );

  test('refuses a deletion of the collection, and capn delete', async () => {
    const path = `/apis/${CLUSTERS.apiVersion}/namespaces/${namespace}/clusters?dryRun=All`;
    await expect(provider.host.kubectl(['delete', `--raw=${path}`])).rejects.toThrow(refusal);
    await expect(capnDelete(tenant)).rejects.toThrow(refusal);
  });

  test('leaves alone what can be made again, and other namespaces', async () => {
    expect(await tryDeleting('secret/demo-kubeconfig', 'namespace/kube-node-lease')).toMatch(/deleted.*deleted/s);
  });

  test.each(['cluster/demo', 'ncp/demo', 'secret/demo-ca'])('lets clusterctl move delete %s', async (what) => {
    const annotation = 'clusterctl.cluster.x-k8s.io/delete-for-move';
    await kubectl('annotate', what, `${annotation}=`);
    expect(await tryDeleting(what)).toContain('deleted');
    await kubectl('annotate', what, `${annotation}-`);
  });

  test('ends when the label is false', async () => {
    await kubectl('label', 'cluster/demo', '--overwrite', `${DELETION_PROTECTION_LABEL}=false`);
    await eventually(
      async () => expect((await tryDeleting(...GUARDED)).match(/deleted/g)).toHaveLength(GUARDED.length),
      10,
    );
  });
});

describe('with backups', () => {
  beforeAll(async () => {
    const stringData = { passphrase: 'a', AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'a' };
    await provider.host.client.create(core.SECRETS, { metadata: { namespace, name: 'backup' }, stringData });
  });

  test("a move waits until the tenant's pods have stopped, and cancelling it brings them back", async () => {
    const { client, kubelet } = provider.host;
    const controlPlane = () => read(client, NESTED_CONTROL_PLANES, tenant);
    const workloads = { namespace: tenant.workloadNamespace };
    const { uid } = (await read(tenant.client, core.PODS, KEEPER)).metadata;
    // The backup's pod is never started, so nothing dials this.
    const s3 = { endpoint: 'http://127.0.0.1:1', bucket: 'backups', secretName: 'backup' };
    const storage = { s3, passphraseSecretName: 'backup' };

    kubelet.ignores = (pod) => isBackupPod(pod) || pod.metadata.name === tenant.onHost(KEEPER).name;
    const controlPlaneUID = (await controlPlane()).metadata.uid;
    await patchControlPlane({ prepareMove: { controlPlaneUID, storage, leaveVolumes: true } });
    try {
      await untilControlPlane('Movable', { status: 'False', message: /1 left, such as Pod \S+keeper/ });
      expect((await controlPlane()).metadata.annotations).toHaveProperty([BLOCK_MOVE_ANNOTATION]);
      expect(await client.list(NESTED_BACKUPS)).toEqual([]);
      kubelet.ignores = isBackupPod;
      await untilControlPlane('Movable', { reason: 'BackingUp' });
      expect((await client.list(core.PODS, workloads)).filter((pod) => !isFinished(pod))).toEqual([]);
      expect((await client.list(core.CLAIMS, workloads)).map(isDeleting)).toEqual([false]);
    } finally {
      await patchControlPlane({ prepareMove: null });
      kubelet.ignores = (pod) => isBackupPod(pod) && !isDeleting(pod);
      await untilGone(client, NESTED_BACKUPS, { namespace, name: 'demo-move' });
      kubelet.ignores = () => false;
    }
    await eventually(
      async () => expect((await client.list(core.PODS, workloads)).filter(isPodReady)).toHaveLength(2),
      30,
    );
    expect((await read(tenant.client, core.PODS, KEEPER)).metadata.uid).toBe(uid);
  });

  test('deleting their CRD deletes no file', async () => {
    const { client, server } = provider.host;
    const metadata = { namespace, name: 'nightly' };
    await client.create(core.CLAIMS, { metadata, spec: CLAIM_SPEC });
    const storage = { claimName: metadata.name, passphraseSecretName: 'backup' };
    const spec = { clusterName: 'demo', storage, volumes: { enabled: false }, deletionPolicy: 'Delete' as const };
    await client.create(NESTED_BACKUPS, { metadata, spec });
    await untilCondition(client, NESTED_BACKUPS, metadata, 'Ready', undefined, 20);
    const volume = (await read(client, core.CLAIMS, metadata)).spec?.volumeName ?? '';
    const file = (await read(client, NESTED_BACKUPS, metadata)).status?.file ?? '';
    const name = 'nestedbackups.controlplane.cluster.x-k8s.io';
    await kubectl('delete', 'crd', name, '--timeout=30s');
    await applyAll(
      server,
      customResourceDefinitions().filter((one) => one.metadata.name === name),
    );
    expect(statSync(join(server.folder, 'volumes', volume, file)).isFile()).toBe(true);
  });
});

test("etcd's claim and the encryption keys can be taken back after they were deleted", async () => {
  const { client } = provider.host;
  const keys = { namespace, name: 'demo-encryption' };
  const { data } = await read(client, core.SECRETS, keys);
  await kubectl('delete', `pvc/${etcdClaimName('demo')}`, 'secret/demo-encryption', 'pod/demo-etcd-0', '--wait=false');
  await untilControlPlane('EtcdReady', { reason: 'ClaimMissing', message: /is gone.*PersistentVolume \S+ is kept/ });
  await runbook('A deleted etcd claim or encryption Secret');
  await untilControlPlane('Available');
  expect((await read(client, core.SECRETS, keys)).data).toEqual(data);
  await expectPassword(tenant);
});

describe('a retained tenant', () => {
  const heir = { namespace: 'other', name: 'heir' };
  let VOLUME: string;

  test('outlives its namespace, and says whose it was', async () => {
    await kubectl('delete', 'namespace', namespace, '--timeout=90s');
    const volumes = await etcdVolumes();
    expect(volumes.map(({ spec }) => spec?.persistentVolumeReclaimPolicy)).toEqual(['Retain']);
    VOLUME = volumes[0]?.metadata.name ?? '';
    expect(await runbook('Retaining a tenant')).toMatch(new RegExp(`${VOLUME} +Released +team/demo`));
  });

  test('is not taken by a namespace that only has the same name', async () => {
    await applyCluster(provider.host, { ...tenant, controlPlane: { etcd: { storage: { adoptExistingClaim: true } } } });
    await untilControlPlane('EtcdReady', { reason: 'ClaimFromEarlierCluster', message: /give-to=team\/demo/ });
    expect(await provider.host.client.list(core.CLAIMS, { namespace })).toEqual([]);
    await kubectl('delete', 'cluster/demo', '--timeout=60s');
  });

  test('can be given to a Cluster of another name, which reads its Secrets', async () => {
    await runbook('Give a retained tenant to a new Cluster', { VOLUME, CLUSTER: 'other/heir' });
    await applyCluster(provider.host, { ...heir, controlPlane: { etcd: { storage: { adoptExistingClaim: true } } } });
    await untilControlPlane('Available', undefined, heir);
    await expectPassword(await provider.connectTenant(heir));
    expect(await runbook('Retaining a tenant')).toMatch(new RegExp(`${VOLUME} +Bound +other/heir`));
  });

  test('and goes with that Cluster, even if its parts were deleted first', async () => {
    const { client } = provider.host;
    await kubectl('-n', heir.namespace, 'delete', 'ncp/heir', 'nestedcluster/heir', '--wait=false');
    await untilControlPlane('Deleting', { reason: 'StillInUse' }, heir);
    await capnDelete(heir);
    await untilGone(client, CLUSTERS, heir);
    await untilGone(client, core.PERSISTENT_VOLUMES, { name: VOLUME });
    expect(await client.list(core.SECRETS, { namespace: KEYS })).toEqual([]);
    expect(await client.list(core.SECRETS, { namespace: heir.namespace })).toEqual([]);
  });
});

test('clusterctl move destroys no volume at the source, and the manual removes what it leaves', async () => {
  const { client, kubelet } = provider.host;
  const moved = { namespace: 'source', name: 'moved' };
  const there = (...args: string[]) => kubectl('-n', moved.namespace, ...args);
  // The volume and the keys are there before any pod runs.
  kubelet.ignores = ({ metadata }) => metadata.namespace === moved.namespace;
  await applyCluster(provider.host, moved);
  const VOLUME = await eventually(async () => {
    const { spec } = await read(client, core.CLAIMS, { ...moved, name: etcdClaimName(moved.name) });
    return (await read(client, core.SECRETS, { namespace: KEYS, name: spec?.volumeName ?? 'none' })).metadata.name;
  }, 30);
  await client.patch(CLUSTERS, moved, { spec: { paused: true } });
  await untilControlPlane('Paused', undefined, moved);
  // A pause does not lift the safeguard.
  await client.patch(core.PERSISTENT_VOLUMES, { name: VOLUME }, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  await kubectl('wait', `pv/${VOLUME}`, '--for=jsonpath={.spec.persistentVolumeReclaimPolicy}=Retain');
  for (const kind of [NESTED_CONTROL_PLANES, NESTED_CLUSTERS, CLUSTERS] as Resource[]) {
    const annotations = { 'clusterctl.cluster.x-k8s.io/delete-for-move': '' };
    await client.delete(kind, await client.patch(kind, moved, { metadata: { annotations } }));
    await client.patch(kind, moved, { metadata: { finalizers: null } });
  }
  kubelet.ignores = () => false;
  await untilGone(client, core.STATEFUL_SETS, { ...moved, name: 'moved-etcd' });
  expect(await there('get', 'pvc', '--no-headers')).toMatch(new RegExp(`Bound +${VOLUME}`));

  await there('delete', 'pvc', '--all');
  await runbook('Delete a retained etcd volume', { VOLUME });
  await untilGone(client, core.PERSISTENT_VOLUMES, { name: VOLUME });
  expect(await client.get(core.SECRETS, { namespace: KEYS, name: VOLUME })).toBeUndefined();
});
