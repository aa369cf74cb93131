import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NODES } from '../../../src/kube/resources.js';
import { expectNothingLeft, objectsIn } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { connectTenant, deleteCluster, generateFlavor, untilMachines, untilSettled } from '../../support/tenant.js';
import { withoutOutage } from '../../support/writer.js';

const newNamespace = useLab('class');

test('a Cluster alone makes and changes a tenant, and applying it again changes nothing', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const input = await generateFlavor(cluster, 'topology');
  await runbook('how-to/cluster-class', 'Create', cluster.namespace);
  await untilMachines(cluster, 1);
  await untilSettled(cluster);

  const generations = async () =>
    (await objectsIn(cluster.namespace)).map(
      ({ kind, metadata }) =>
        `${kind} ${metadata.uid} ${metadata.generation ?? (kind === 'Secret' || kind === 'Service' ? metadata.resourceVersion : '')}`,
    );
  const before = await generations();
  for (let round = 0; round < 10; round++)
    await kubectl(
      [
        'apply',
        '--prune',
        '--all',
        '--prune-allowlist=cluster.x-k8s.io/v1beta2/Cluster',
        '-n',
        cluster.namespace,
        '-f',
        '-',
      ],
      { input },
    );
  expect(await kubectl(['diff', '-f', '-'], { input })).toBe('');
  expect(await generations()).toEqual(before);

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
  const tenant = await connectTenant(cluster);
  const node = { metadata: { labels: { tier: 'web' } }, status: { capacity: { cpu: '3' } } };
  await withoutOutage(tenant, async () => {
    await host.patch(CLUSTERS, cluster, { spec: { topology } });
    await eventually(async () => expect(await tenant.client.list(NODES)).toMatchObject([node, node]), 240);
    await untilSettled(cluster);
  });
  expect(await read(NESTED_CONTROL_PLANES, cluster)).toMatchObject({
    spec: { apiServer: { certSANs: ['api.example.test'] } },
    status: { etcdVolumeSize: '5Gi', readyReplicas: 2 },
  });
  await deleteCluster(cluster);
  await expectNothingLeft(cluster.namespace);
});
