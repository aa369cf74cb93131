import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { BACKUP_ANNOTATION, DELETION_PROTECTION_LABEL } from '../../src/api/labels.js';
import { tenantId } from '../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CLAIMS, NAMESPACES, PODS } from '../../src/kube/resources.js';
import { isFinished } from '../../src/kube/workloads.js';
import { backupStatus, outcomes } from '../e2e/volume-backups/support.js';
import { claimSpec, keepingData, podSpec } from '../support/workloads/manifests.js';
import { capn } from '../support/capn.js';
import { expectWorking } from '../support/checks.js';
import { claimOf } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { deleteNamespace, host, isReady, read } from '../support/host.js';
import { expectIntact, startPostgres, startWriter } from '../support/postgres.js';
import { kubeconfigFor, runbook } from '../support/runbook.js';
import { type S3, startS3 } from '../support/s3.js';
import { clusterctl, kubectl, lab } from '../support/shell.js';
import { TEST_ADDRESS } from '../support/site.js';
import { useLab } from '../support/suite.js';
import { createTenant, saveFile, type Tenant, untilCondition } from '../support/tenant.js';
import { underWrites, writeDuring } from '../support/writer.js';

const TARGET = `--name=${process.env.CAPN_LAB}-target`;
const TARGET_API = '127.0.0.1:16443';
const pipes: ChildProcess[] = [];
let s3: S3;
let tenant: Tenant;
let target: string;

afterAll(async () => {
  for (const pipe of pipes) pipe.stdin?.end();
  await Promise.all([s3?.stop(), lab(['down', TARGET]), tenant && deleteNamespace(tenantId(tenant.namespace, 'demo'))]);
});
const newNamespace = useLab('move');

/** The labs have no route to each other, but they share a file system, and so its sockets. */
async function pipe(inTarget: boolean, from: string, to: string): Promise<void> {
  const args = ['exec', ...(inTarget ? [TARGET] : []), '--', process.execPath, 'test/support/pipe.mjs', from, to];
  const child = spawn('hack/lab', args, { stdio: ['pipe', 'pipe', 'inherit'] });
  pipes.push(child);
  await once(child.stdout, 'data');
}

const flags = () => [
  '-n',
  tenant.namespace,
  `--s3=${s3.env.BUCKET_URL}`,
  '--s3-secret=backup-s3',
  '--passphrase-secret=backup-passphrase',
];
/** With the kubeconfig from before the move. */
const moved = (...args: string[]) =>
  lab(['exec', TARGET, '--', 'kubectl', `--kubeconfig=${tenant.kubeconfig}`, ...args]);

const runningHere = async () =>
  (await host.list(PODS, { namespace: tenantId(tenant.namespace, 'demo') })).filter((pod) => !isFinished(pod));

beforeAll(async () => {
  await lab(['up', TARGET]);
  s3 = await startS3();
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', workers: 1 });
  const [api, bucket] = [`${saveFile('')}.socket`, `${saveFile('')}.socket`];
  await pipe(true, api, `${TEST_ADDRESS}:6443`);
  await pipe(false, TARGET_API, api);
  await pipe(false, bucket, `${TEST_ADDRESS}:${s3.port}`);
  await pipe(true, `${TEST_ADDRESS}:${s3.port}`, bucket);
  const config = await lab(['exec', TARGET, '--', 'kubectl', 'config', 'view', '--raw', '--flatten']);
  target = kubeconfigFor(
    tenant.namespace,
    config.replace(/( +)server: .*/, `$1server: https://${TARGET_API}\n$1tls-server-name: kubernetes`),
  );
  await runbook('how-to/backups', 'Back up', tenant.namespace, s3.env);

  const metadata = { namespace: 'default', name: 'keeper' };
  // A move takes even a claim that backups leave out.
  const annotations = { [BACKUP_ANNOTATION]: 'false' };
  await tenant.client.create(CLAIMS, { metadata: { ...metadata, annotations }, spec: claimSpec() });
  await tenant.client.create(PODS, { metadata, spec: podSpec(keepingData('keeper')) });
  await eventually(async () => expect(isReady(await read(PODS, metadata, tenant.client))).toBe(true), 120);
});

// Each test goes on from the one before.
test('a move that is not prepared copies and deletes nothing', async () => {
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Movable', { status: 'False', message: /prepare-move/ });
  await underWrites(tenant, () =>
    expect(clusterctl(['move', '-n', tenant.namespace, `--to-kubeconfig=${target}`])).rejects.toThrow(/block/i),
  );
  expect(await kubectl([`--kubeconfig=${target}`, 'get', 'cluster-api', '-A', '-o=name'])).not.toContain('demo');
  await expect(capn(['prepare-move', 'demo', ...flags()])).rejects.toThrow(/paused/);
  await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
});

test('a move that leaves the volumes copies none, and a prepared one can be called off', async () => {
  await capn(['prepare-move', 'demo', ...flags(), '--leave-volumes']);
  expect(await backupStatus(tenant, 'demo-move')).toMatchObject({ phase: 'Completed', formatVersion: 1 });
  await expect(tenant.client.list(NAMESPACES)).rejects.toThrow(/cannot list/);
  expect(await runningHere()).toEqual([]);
  await capn(['prepare-move', 'demo', '-n', tenant.namespace, '--cancel']);
  expect((await read(NESTED_CONTROL_PLANES, tenant)).metadata.annotations).toHaveProperty([
    'clusterctl.cluster.x-k8s.io/block-move',
  ]);
  await expectWorking(tenant);
  // The keeper and CoreDNS.
  await eventually(async () => expect((await runningHere()).filter(isReady)).toHaveLength(2), 120);
});

test('every write and transaction up to the stop arrives, under the same credentials, and the old volumes stay', async () => {
  await lab(['postgres', TARGET]);
  await startPostgres(tenant, { name: 'db' });
  const writer = await startWriter(tenant, 'db');
  const first = await tenant.kubectl(['exec', 'keeper', '--', 'cat', '/data/first']);
  await host.patch(CLUSTERS, tenant, { metadata: { labels: { [DELETION_PROTECTION_LABEL]: 'true' } } });
  const { acknowledged } = await writeDuring(
    () => tenant,
    () => runbook('how-to/moving', 'Move', tenant.namespace, { ...s3.env, TARGET: target }),
  ).finally(writer.stop);
  expect(await outcomes(tenant, 'demo-move-first')).toEqual({ 'data-db-0': 'Torn', keeper: 'Unchanged' });
  expect(await outcomes(tenant, 'demo-move')).toEqual({ 'data-db-0': 'Unchanged', keeper: 'Unchanged' });
  await expectIntact({ ...tenant, kubectl: (args) => moved(...args) }, 'db', writer.committed());
  const stored = (await moved('get', 'secrets', '-o=jsonpath={.items[*].data.name}')).split(' ').map(atob);
  expect(acknowledged.length).toBeGreaterThan(0);
  expect(acknowledged.filter((name) => !stored.includes(name))).toEqual([]);

  await moved('run', 'after', '--image=busybox:1', '--', 'sleep', '3600');
  expect(
    await eventually(() => moved('exec', 'after', '--', 'nslookup', 'kubernetes.default.svc.cluster.local'), 240),
  ).toContain('Name:');
  await eventually(
    async () => expect(await kubectl([`--kubeconfig=${target}`, 'get', 'machines'])).toContain('Running'),
    120,
  );
  const reader = { metadata: { name: 'reader' }, spec: podSpec(keepingData('keeper')) };
  await moved('apply', '-f', saveFile(JSON.stringify({ apiVersion: 'v1', kind: 'Pod', ...reader })));
  expect(await eventually(() => moved('exec', 'reader', '--', 'cat', '/data/first'), 120)).toBe(first);

  expect(await host.get(CLUSTERS, tenant)).toBeUndefined();
  expect(await runningHere()).toEqual([]);
  const left = [
    await read(CLAIMS, claimOf(tenant)),
    ...(await host.list(CLAIMS, { namespace: tenantId(tenant.namespace, 'demo') })),
  ];
  expect(left.map(({ metadata, status }) => metadata.deletionTimestamp ?? status?.phase)).toEqual([
    'Bound',
    'Bound',
    'Bound',
  ]);
});
