import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NODES } from '../../../src/kube/resources.js';
import { expectNothingLeft, objectsIn } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { clusterctl, kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { connectTenant, deleteCluster, untilMachines, untilSettled } from '../../support/tenant.js';

const newNamespace = useLab('class');

const generate = (namespace: string, flavor: string) =>
  clusterctl([
    'generate',
    'cluster',
    'demo',
    '-n',
    namespace,
    `--flavor=${flavor}`,
    '--kubernetes-version=v1.34.3',
    '--worker-machine-count=1',
  ]);

test('a Cluster alone makes and changes a tenant, and applying it again changes nothing', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const input = await generate(cluster.namespace, 'topology');
  await runbook('cluster-class', 'Create', cluster.namespace);
  await untilMachines(cluster, 1);
  await untilSettled(cluster);

  const generations = async () =>
    (await objectsIn(cluster.namespace)).map(({ kind, metadata }) => `${kind} ${metadata.uid} ${metadata.generation}`);
  const before = await generations();
  for (let round = 0; round < 10; round++) await kubectl(['apply', '-f', '-'], { input });
  expect(await kubectl(['diff', '-f', '-'], { input })).toBe('');
  expect(await generations()).toEqual(before);

  const variables = Object.entries({
    workerLabels: { tier: 'web' },
    workerCapacity: { cpu: '3' },
    storageSize: '5Gi',
    apiServer: { certSANs: ['api.example.test'] },
  });
  const workers = { machineDeployments: [{ class: 'worker', name: 'workers', replicas: 2 }] };
  await host.patch(CLUSTERS, cluster, {
    spec: { topology: { workers, variables: variables.map(([name, value]) => ({ name, value })) } },
  });
  const { client } = await connectTenant(cluster);
  const node = { metadata: { labels: { tier: 'web' } }, status: { capacity: { cpu: '3' } } };
  await eventually(async () => expect(await client.list(NODES)).toMatchObject([node, node]), 240);
  expect(await read(NESTED_CONTROL_PLANES, cluster)).toMatchObject({
    spec: { apiServer: { certSANs: ['api.example.test'] } },
    status: { etcdVolumeSize: '5Gi' },
  });
  await deleteCluster(cluster);
  await expectNothingLeft(cluster.namespace);
});

test.each([
  ['ha', { replicas: 2, etcd: { members: 3 } }],
  ['loadbalancer', { replicas: 1, exposure: { type: 'LoadBalancer' } }],
])('the flavor %s asks for %j', async (flavor, spec) => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  await kubectl(['apply', '-f', '-'], { input: await generate(cluster.namespace, flavor) });
  await eventually(async () => expect((await read(NESTED_CONTROL_PLANES, cluster)).spec).toMatchObject(spec));
  await deleteCluster(cluster);
});
