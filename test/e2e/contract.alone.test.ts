import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, PAUSED_ANNOTATION, WATCH_FILTER_LABEL } from '../../src/api/cluster-api.js';
import { MANAGED_LABELS } from '../../src/api/labels.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../src/api/nested-bootstrap-config.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../src/api/nested-machine.js';
import { sleep } from '../../src/kube/clock.js';
import { covers } from '../../src/kube/covers.js';
import { controllerOf, secretText } from '../../src/kube/objects.js';
import { EVENTS, PODS, SECRETS, SERVICES } from '../../src/kube/resources.js';
import { objectsIn } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import {
  diagnostics,
  host,
  MANAGER,
  managerLogs,
  managerMetrics,
  managerPods,
  read,
  scaleManager,
} from '../support/host.js';
import { runLocalManager, whileManaged } from '../support/manager.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  type ClusterName,
  listOf,
  type Manifest,
  secretOf,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../support/tenant.js';

const newNamespace = useLab('contract');
let namespace: string;
let cluster: ClusterName;

beforeAll(async () => {
  namespace = await newNamespace();
  cluster = { namespace, name: 'demo' };
});

// The other tests use the Cluster that this one makes.
test("someone else's Service of the same name is not taken over", async () => {
  const metadata = { namespace, name: 'demo-apiserver' };
  const foreign = await host.create(SERVICES, { metadata, spec: { ports: [{ port: 80 }] } });
  await applyCluster({ ...cluster, workers: 1 });
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', {
    reason: 'NameTaken',
    message: /Service demo-apiserver/,
  });
  expect(await read(SERVICES, metadata)).toEqual(foreign);
  await host.delete(SERVICES, foreign);
  await untilAvailable(cluster);
  await untilMachines(cluster, 1);
});

test('each object belongs to the one that it was made for', async () => {
  const objects = await objectsIn(namespace);
  const ownerOf = (kind: string) => objects.find((object) => object.kind === kind)?.metadata.ownerReferences?.[0]?.kind;
  const kinds = ['NestedCluster', 'NestedControlPlane', 'NestedMachine', 'NestedBootstrapConfig'];
  expect(kinds.map(ownerOf)).toEqual(['Cluster', 'Cluster', 'Machine', 'Machine']);

  const parts = objects.filter(({ kind, metadata }) => kind !== 'Pod' && covers(metadata.labels, MANAGED_LABELS));
  expect(parts.length).toBeGreaterThan(10);
  for (const part of parts) {
    const { name } = part.metadata;
    const usual = name.endsWith('-bootstrap') ? 'NestedBootstrapConfig' : 'NestedControlPlane';
    // The garbage collector must never be the one to delete a tenant's data, or the keys to it.
    const expected = part.kind === 'PersistentVolumeClaim' || name === 'demo-encryption' ? undefined : usual;
    expect({ name, owner: controllerOf(part)?.kind }).toEqual({ name, owner: expected });
  }
});

async function expectUntendedUntil(resume: () => Promise<unknown>): Promise<void> {
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Paused');
  const secret = await secretOf(cluster, 'etcd-certs');
  await host.delete(SECRETS, secret);
  await sleep(2000);
  expect(await host.get(SECRETS, secret.metadata)).toBeUndefined();
  await resume();
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Paused', { status: 'False' });
  await eventually(() => secretOf(cluster, 'etcd-certs'));
}

test('a paused Cluster pauses all four kinds', async () => {
  await host.patch(CLUSTERS, cluster, { spec: { paused: true } });
  await untilCondition(NESTED_CLUSTERS, cluster, 'Paused');
  const machine = { namespace, name: (await untilMachines(cluster, 1))[0]?.metadata.name ?? '' };
  await untilCondition(NESTED_MACHINES, machine, 'Paused');
  await untilCondition(NESTED_BOOTSTRAP_CONFIGS, machine, 'Paused');
  await expectUntendedUntil(() => host.patch(CLUSTERS, cluster, { spec: { paused: false } }));
});

test('the annotation pauses one object', async () => {
  const annotate = (value: string | null) =>
    host.patch(NESTED_CONTROL_PLANES, cluster, { metadata: { annotations: { [PAUSED_ANNOTATION]: value } } });
  await annotate('');
  await untilCondition(NESTED_CLUSTERS, cluster, 'Paused', { status: 'False' });
  await expectUntendedUntil(() => annotate(null));
});

test('kubectl scale changes the number of API servers', async () => {
  await kubectl(['scale', '-n', namespace, 'nestedcontrolplane/demo', '--replicas=2']);
  const { status } = await eventually(async () => {
    const path = `/apis/${NESTED_CONTROL_PLANES.apiVersion}/namespaces/${namespace}/nestedcontrolplanes/demo/scale`;
    const scale = JSON.parse(await host.text(path));
    expect(scale.status.replicas).toBe(2);
    return scale;
  });
  expect(await host.list(PODS, { namespace, labelSelector: status.selector })).toHaveLength(2);
  await kubectl(['scale', '-n', namespace, 'nestedcontrolplane/demo', '--replicas=1']);
  await eventually(async () => expect((await read(NESTED_CONTROL_PLANES, cluster)).status?.replicas).toBe(1));
});

test('events tell of faults and of success', async () => {
  const events = (await host.list(EVENTS, { namespace })).filter(({ source }) => source?.component === 'capn-manager');
  expect(events.map(({ involvedObject, type, reason }) => `${involvedObject.kind} ${type} ${reason}`)).toEqual(
    expect.arrayContaining([
      'NestedControlPlane Warning NameTaken',
      'NestedControlPlane Normal Available',
      'NestedCluster Normal Ready',
      'NestedMachine Normal Ready',
      'NestedBootstrapConfig Normal Ready',
    ]),
  );
});

test('the manager serves its health and its metrics', async () => {
  expect(await diagnostics(MANAGER, '/healthz')).toBe('ok\n');
  expect(await diagnostics(MANAGER, '/readyz')).toBe('ok\n');
  const metrics = await managerMetrics();
  expect(metrics).toMatch(/^capn_leader 1$/m);
  expect(metrics).toMatch(/^capn_reconciles_total\{controller="NestedControlPlane".* [1-9]/m);
  expect(metrics).toMatch(/^process_resident_memory_bytes [1-9]/m);
  const series = (condition: string) =>
    `capn_tenant_condition{namespace="${namespace}",cluster="demo",condition="${condition}"}`;
  // The test before last has just stopped an API server.
  await eventually(async () =>
    expect((await managerMetrics()).split('\n')).toEqual(
      expect.arrayContaining([`${series('Available')} 1`, `${series('Ready')} 1`, `${series('Paused')} 0`]),
    ),
  );
});

test('the manager runs as a user, on a read-only root, with no capabilities', async () => {
  const [pod] = await managerPods();
  expect(pod?.spec?.containers[0]?.securityContext).toMatchObject({
    readOnlyRootFilesystem: true,
    capabilities: { drop: ['ALL'] },
  });
  const script = `
    const root = require('fs').readFileSync('/proc/mounts', 'utf8').split('\\n').find((line) => line.split(' ')[1] === '/');
    console.log(process.getuid(), root.split(' ')[3].split(',')[0]);`;
  const output = await kubectl([
    'exec',
    '-n',
    'capn-system',
    pod?.metadata.name ?? '',
    '--',
    '/nodejs/bin/node',
    '-e',
    script,
  ]);
  expect(output).toBe('65532 ro\n');
});

test('no key reaches the log, an event or a status', async () => {
  const log = await managerLogs();
  expect(log).toContain(`${namespace}/demo`);
  const told = log + (await kubectl(['get', 'events,cluster-api', '-n', namespace, '-o=json']));
  expect(told).not.toMatch(/PRIVATE KEY|client-key-data/);
  const keys = (await listOf(SECRETS, cluster)).flatMap((secret) =>
    Object.entries(secret.data ?? {})
      .filter(([name]) => name.endsWith('.key'))
      .flatMap(([name, encoded]) => [encoded, secretText(secret, name).split('\n')[1] ?? '']),
  );
  expect(keys).not.toEqual([]);
  expect(keys.filter((key) => told.includes(key))).toHaveLength(0);
});

test('--namespace and --watch-filter each leave other objects alone', async () => {
  const [inside, outside] = [await newNamespace(), await newNamespace()];
  const apply = async (where: string, name: string, filter?: string): Promise<ClusterName> => {
    const edit = (objects: Manifest[]) => {
      for (const { metadata } of objects) if (filter) metadata.labels = { [WATCH_FILTER_LABEL]: filter };
    };
    // With no such class no pod starts, and none is needed here.
    await applyCluster({ namespace: where, name, edit, variables: { CAPN_STORAGE_CLASS: 'absent' } });
    return { namespace: where, name };
  };
  const untilTended = (target: ClusterName) => eventually(() => secretOf(target, 'kubeconfig'));
  await scaleManager(0);
  try {
    const others = await Promise.all([
      apply(outside, 'elsewhere', 'a'),
      apply(inside, 'other', 'b'),
      apply(inside, 'plain'),
    ]);
    const chosen = await apply(inside, 'chosen', 'a');
    await whileManaged(
      (signal) => runLocalManager({ namespace: inside, watchFilter: 'a' }, signal),
      () => untilTended(chosen),
    );
    for (const other of others) {
      expect((await read(NESTED_CONTROL_PLANES, other)).status).toBeUndefined();
      expect((await read(NESTED_CLUSTERS, other)).status).toBeUndefined();
      expect(await listOf(SECRETS, other)).toEqual([]);
    }
  } finally {
    await scaleManager(1);
  }
});
