import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINES } from '../../../src/api/cluster-api.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { sleep, timestamp } from '../../../src/kube/clock.js';
import type { KubeObject } from '../../../src/kube/objects.js';
import { CLAIMS, NODES, resource, SECRETS } from '../../../src/kube/resources.js';
import { capn } from '../../support/capn.js';
import { expectNothingLeft, objectsIn, podLives } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read, untilGone } from '../../support/host.js';
import { offerToClusterctl } from '../../support/in-process/clusterctl.js';
import { useProvider } from '../../support/in-process/provider.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import { putToSleep, sleepState, wakes } from '../../support/sleep.js';
import {
  type ClusterName,
  connectTenant,
  deleteCluster,
  generateFlavor,
  listOf,
  podsOf,
  type Tenant,
  untilCondition,
  untilMachines,
  untilSettled,
} from '../../support/tenant.js';
import { claimSpec } from '../../support/workloads/manifests.js';
import { withoutOutage } from '../../support/writer.js';
import { usage } from './cluster-class/usage.js';
import { setVariables } from './cluster-class/variables.js';

// One tenant, for which only its Cluster is ever written. Each test goes on from the one before.

type Named = { name: string }[];
const CLASSES = resource<KubeObject & { spec: { patches: Named; variables: Named } }>(
  CLUSTERS.apiVersion,
  'ClusterClass',
  'clusterclasses',
);
const RELEASED =
  /^(etcdMembers|storageClass|storageSize|imageRegistry|exposure|apiServer|workerCapacity|workerLabels)$/;

const provider = useProvider();
let cluster: ClusterName;
let tenant: Tenant;
let input: string;

const here = (command: string, ...rest: string[]) => capn([command, cluster.name, '-n', cluster.namespace, ...rest]);
const controlPlane = () => read(NESTED_CONTROL_PLANES, cluster);
const untilSpec = (kind: typeof NESTED_CLUSTERS | typeof NESTED_CONTROL_PLANES, spec: object) =>
  eventually(async () => expect(await read<KubeObject>(kind, cluster)).toMatchObject({ spec }));

/** Once this has come through, Cluster API has applied all that it wants for both objects. */
async function awaitTopology(): Promise<void> {
  const annotations = { 'example.test/round': String(Date.now()) };
  await host.patch(CLUSTERS, cluster, { spec: { topology: { controlPlane: { metadata: { annotations } } } } });
  await eventually(async () => expect((await controlPlane()).metadata.annotations).toMatchObject(annotations));
}

beforeAll(async () => {
  provider.host.kubelet.stopsGracefully = true;
  await offerToClusterctl(provider.host);
  cluster = { namespace: await createNamespace('class'), name: 'demo' };
  input = await generateFlavor(cluster, 'topology');
  await runbook('how-to/cluster-class', 'Create', cluster.namespace);
  await untilMachines(cluster, 1);
  await untilSettled(cluster);
  tenant = await connectTenant(cluster);
});

test('applying it again changes nothing', async () => {
  const generations = async () =>
    (await objectsIn(cluster.namespace)).map(
      ({ kind, metadata }) =>
        `${kind} ${metadata.uid} ${metadata.generation ?? (kind === 'Secret' || kind === 'Service' ? metadata.resourceVersion : '')}`,
    );
  const before = await generations();
  const prune = ['--prune', '--all', '--prune-allowlist=cluster.x-k8s.io/v1beta2/Cluster'];
  for (let round = 0; round < 10; round++)
    await kubectl(['apply', ...prune, '-n', cluster.namespace, '-f', '-'], { input });
  expect(await kubectl(['diff', '-f', '-'], { input })).toBe('');
  expect(await generations()).toEqual(before);
});

test('a change of the Cluster alone changes the control plane and the workers, with no outage', async () => {
  const variables = Object.entries({
    workerLabels: { tier: 'web' },
    workerCapacity: { cpu: '3' },
    storageSize: '5Gi',
    apiServer: { certSANs: ['api.example.test'] },
  });
  const workers = { machineDeployments: [{ class: 'worker', name: 'workers', replicas: 2 }] };
  const topology = {
    controlPlane: { replicas: 2 },
    workers,
    variables: variables.map(([name, value]) => ({ name, value })),
  };
  const node = { metadata: { labels: { tier: 'web' } }, status: { capacity: { cpu: '3' } } };
  await withoutOutage(tenant, async () => {
    await host.patch(CLUSTERS, cluster, { spec: { topology } });
    await eventually(async () => expect(await tenant.client.list(NODES)).toMatchObject([node, node]), 240);
    await untilSettled(cluster);
  });
  expect(await controlPlane()).toMatchObject({
    spec: { apiServer: { certSANs: ['api.example.test'] } },
    status: { etcdVolumeSize: '5Gi', readyReplicas: 2 },
  });
  await host.patch(CLUSTERS, cluster, { spec: { topology: { controlPlane: { replicas: 1 } } } });
  await eventually(async () => expect(await podsOf(cluster, 'apiserver')).toHaveLength(1));
  await untilSettled(cluster);
  await untilMachines(cluster, 2);
});

test('updating the class from the released one restarts nothing and replaces no Machine', async () => {
  const state = async () => ({
    pods: await podLives(cluster),
    machines: (await listOf(MACHINES, cluster)).map(({ metadata }) => metadata.uid),
    templates: await kubectl(['get', 'nmt,nbct', '-n', cluster.namespace, '-o=name']),
    specs: [await controlPlane(), await read(NESTED_CLUSTERS, cluster)].map(({ metadata }) => metadata.generation),
  });
  const name = { namespace: cluster.namespace, name: 'nested' };
  const { spec } = await read(CLASSES, name);
  const released = (list: Named) => list.filter((one) => RELEASED.test(one.name));
  const patches = released(spec.patches).map((one) => ({ ...one, enabledIf: `{{ if .${one.name} }}true{{ end }}` }));
  // The last rollout's templates go a little after its Machines. Then the class has two, and so have the workers.
  const before = await eventually(async () => {
    const settled = await state();
    expect(settled.templates.trim().split('\n')).toHaveLength(4);
    return settled;
  });
  await host.patch(CLASSES, name, { spec: { patches, variables: released(spec.variables) } });
  await awaitTopology();
  expect(await state()).toEqual(before);

  await runbook('how-to/cluster-class', 'Update the class', cluster.namespace);
  expect((await read(CLASSES, name)).spec).toEqual(spec);
  await awaitTopology();
  expect(await state()).toEqual(before);
});

test('false, 0 and an empty list reach their fields, and an empty text or a removed variable unsets one', async () => {
  const infrastructure = {
    metrics: { enabled: false },
    storage: { allowedSnapshotClasses: [] },
    quota: { hard: { 'services.nodeports': 0 } },
    network: { allowInternet: false },
    nodes: { mode: 'Machines' },
    allowedAnnotations: [],
  };
  const pods = await podLives(cluster);
  const storage = { etcdStorageAdoptExistingClaim: false, etcdStorageDeletionPolicy: 'Retain' };
  await setVariables(cluster, { ...infrastructure, ...storage });
  await untilSpec(NESTED_CLUSTERS, infrastructure);
  await untilSpec(NESTED_CONTROL_PLANES, {
    etcd: { storage: { adoptExistingClaim: false, deletionPolicy: 'Retain' } },
  });

  const removed = Object.keys({ ...infrastructure, ...storage }).map((name) => [name, undefined]);
  await setVariables(cluster, { ...Object.fromEntries(removed), etcdStorageDeletionPolicy: '' });
  await awaitTopology();
  expect((await read(NESTED_CLUSTERS, cluster)).spec).toEqual({ controlPlaneEndpoint: expect.anything() });
  expect((await controlPlane()).spec.etcd).toEqual({ storage: { type: 'Persistent', size: '5Gi' } });
  await untilSettled(cluster);
  expect(await podLives(cluster)).toEqual(pods);
});

usage(() => tenant, provider);

test('the variable backups keeps a schedule, wakes nothing, and leaves its backups when it goes', async () => {
  const { namespace } = cluster;
  const schedule = { namespace, name: 'demo-backups' };
  await setVariables(cluster, { sleep: { stopWorkloads: true } });
  await putToSleep(cluster);
  const woken = await wakes(cluster);
  const storage = { claimName: 'backups', passphraseSecretName: 'words' };
  const backups = { schedule: '0 0 1 1 *', storage, volumes: { enabled: false } };
  await setVariables(cluster, { backups: { ...backups, keep: 2 } });
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'BackupsReady', {
    message: /demo-backups: PersistentVolumeClaim backups does not exist/,
  });
  await host.create(SECRETS, { metadata: { namespace, name: 'words' }, stringData: { passphrase: 'a' } });
  await host.create(CLAIMS, { metadata: { namespace, name: 'backups' }, spec: claimSpec() });
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'BackupsReady');

  await setVariables(cluster, { backups });
  await eventually(async () =>
    expect((await read(NESTED_BACKUP_SCHEDULES, schedule)).spec).toEqual({ ...backups, clusterName: 'demo' }),
  );
  const status = { lastScheduleTime: '2000-01-01T00:00:00Z' };
  await host.patch(NESTED_BACKUP_SCHEDULES, schedule, { status }, { subresource: 'status' });
  const taken = () => host.list(NESTED_BACKUPS, { namespace });
  await eventually(async () => expect(await taken()).toMatchObject([{ status: { phase: 'Completed' } }]));

  await setVariables(cluster, { backups: undefined });
  await untilGone(NESTED_BACKUP_SCHEDULES, schedule);
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'BackupsReady', { reason: 'NotRequested' });
  await sleep(1000);
  expect((await taken()).map(({ metadata }) => metadata.deletionTimestamp ?? 'kept')).toEqual(['kept']);
  expect([await sleepState(cluster), await wakes(cluster)]).toEqual(['Asleep', woken]);
  await host.delete(SECRETS, { metadata: { namespace, name: 'words' } });
  await kubectl(['delete', 'pvc', 'backups', '-n', namespace, '--wait=false']);
});

test("capn's requests and a restart work beside the variables, and Cluster API undoes none", async () => {
  await setVariables(cluster, { certificates: { rotation: { overlapSeconds: 0 } } });
  await untilSpec(NESTED_CONTROL_PLANES, { certificates: { rotation: { overlapSeconds: 0 } } });
  await here('wake');
  await here('rotate', 'encryption-key');
  await here('rotate', 'ca');
  const pods = await podLives(cluster);
  await runbook('how-to/upgrades', 'Restarting', cluster.namespace);
  const { spec } = await controlPlane();
  const after = expect.any(String);
  expect(spec).toMatchObject({
    sleep: { stopWorkloads: true, after, wakeAfter: after },
    apiServer: { certSANs: ['api.example.test'], encryption: { rotateAfter: after } },
    certificates: { rotation: { after, overlapSeconds: 0 } },
    rollout: { after },
  });
  await awaitTopology();
  await untilSettled(cluster);
  expect((await controlPlane()).spec).toEqual(spec);
  expect((await podLives(cluster)).filter((one) => pods.includes(one))).toEqual([]);
});

test('capn refuses to change what a variable sets, and a restart can be asked for in the Cluster', async () => {
  await expect(here('sleep', '--no-stop-workloads')).rejects.toThrow(/sleep.stopWorkloads comes from the ClusterClass/);
  await expect(here('rotate', 'ca', '--overlap=1h')).rejects.toThrow(/overlapSeconds comes from the ClusterClass/);
  const rollout = { after: timestamp(new Date(Date.now() + 86_400_000)) };
  await host.patch(CLUSTERS, cluster, { spec: { topology: { controlPlane: { rollout } } } });
  await setVariables(cluster, { apiServer: { encryption: { rotateAfter: rollout.after } } });
  await untilSpec(NESTED_CONTROL_PLANES, { rollout, apiServer: { encryption: { rotateAfter: rollout.after } } });
  await expect(here('rotate', 'encryption-key')).rejects.toThrow(/rotateAfter comes from the ClusterClass/);
});

test('the Cluster takes its schedule with it, and leaves nothing else', async () => {
  const storage = { claimName: 'backups', passphraseSecretName: 'words' };
  await setVariables(cluster, { backups: { schedule: '@yearly', storage } });
  const { metadata } = await eventually(() => read(NESTED_BACKUP_SCHEDULES, { ...cluster, name: 'demo-backups' }));
  await deleteCluster(cluster);
  await untilGone(NESTED_BACKUP_SCHEDULES, metadata);
  await expectNothingLeft(cluster.namespace);
});
