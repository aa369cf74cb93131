import { beforeAll, expect, test } from '@jest/globals';
import { TENANT_LABEL, WORKLOADS_FOR_LABEL } from '../../../src/api/labels.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';
import { serviceSpec } from '../../support/workloads/manifests.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { kubectl } from '../../support/shell.js';
import { patchCluster, untilOnHost, withoutSyncer } from '../../support/syncer.js';
import {
  applyCluster,
  type ClusterName,
  connectTenant,
  deleteCluster,
  specOf,
  type Tenant,
  untilAvailable,
  untilCondition,
} from '../../support/tenant.js';
import { machines } from './nodes/machines.js';
import { mirroredNodes } from './nodes/mirrored.js';

// One tenant, in a workload namespace of the user's. The tests run in order: the first makes it, and the last deletes it.

useProvider();
const workloads = 'own-workloads';
let cluster: ClusterName;
let tenant: Tenant;

beforeAll(async () => {
  // As in a cloud, a volume is made in the zone of its first pod.
  const standard = await read(core.STORAGE_CLASSES, { name: 'standard' });
  await host.delete(core.STORAGE_CLASSES, standard);
  const { name, annotations } = standard.metadata;
  await host.create(core.STORAGE_CLASSES, {
    ...standard,
    metadata: { name, annotations },
    volumeBindingMode: 'WaitForFirstConsumer',
  });

  cluster = { namespace: await createNamespace('nodes'), name: 'demo' };
  await host.create(core.NAMESPACES, { metadata: { name: workloads } });
  await host.create(core.CONFIG_MAPS, { metadata: { namespace: workloads, name: 'not-ours' } });
  await applyCluster({
    ...cluster,
    infrastructure: {
      workloadNamespace: cluster.namespace,
      nodes: { mode: 'Used' },
      storage: { mirrorClasses: false },
    },
    edit: (objects) => {
      specOf(objects, 'NestedMachineTemplate').template = { spec: { capacity: { cpu: '200m' } } };
      Object.assign((specOf(objects, 'MachineDeployment').template as { spec: object }).spec, {
        failureDomain: 'lab-a',
      });
    },
  });
});

test('a workload namespace must hold no Cluster and must have been offered', async () => {
  const refused = (message: RegExp) =>
    untilCondition(NESTED_CLUSTERS, cluster, 'Ready', { reason: 'WorkloadNamespaceRefused', message });
  await refused(/holds a Cluster/);
  await patchCluster(cluster, { workloadNamespace: workloads });
  await refused(/has not been offered: kubectl label namespace/);
  await kubectl(['label', 'namespace', workloads, `${WORKLOADS_FOR_LABEL}=${cluster.namespace}`]);
  await untilAvailable(cluster);

  expect((await read(NESTED_CLUSTERS, cluster)).status).toMatchObject({
    workloadNamespace: workloads,
    nodeMode: 'Used',
  });
  expect((await read(core.NAMESPACES, { name: workloads })).metadata.labels).toMatchObject({
    'pod-security.kubernetes.io/enforce': 'baseline',
  });
  await expect(patchCluster(cluster, { workloadNamespace: 'elsewhere' })).rejects.toThrow(/cannot change/);
  tenant = await connectTenant(cluster);
});

mirroredNodes(() => tenant);
machines(() => tenant);

test("deleting the Cluster removes its host objects without the syncer, and leaves the user's", async () => {
  const space = await spaceIn(tenant);
  await untilOnHost(tenant, core.SERVICES, await space.create(core.SERVICES, 'web', { spec: serviceSpec('web') }));
  const kinds = [
    core.PODS,
    core.SERVICES,
    core.ENDPOINT_SLICES,
    core.CLAIMS,
    core.SECRETS,
    core.CONFIG_MAPS,
    core.ROLE_BINDINGS,
  ];
  const names = async () =>
    (await Promise.all(kinds.map((kind) => host.list<core.ConfigMap>(kind as never, { namespace: workloads }))))
      .flat()
      .map(({ metadata }) => metadata.name);
  expect((await names()).length).toBeGreaterThan(10);
  await withoutSyncer(() => deleteCluster(cluster));
  await eventually(async () => expect((await names()).sort()).toEqual(['kube-root-ca.crt', 'not-ours']));
  expect((await read(core.NAMESPACES, { name: workloads })).metadata.labels?.[TENANT_LABEL]).toBeUndefined();
});
