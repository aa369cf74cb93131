import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { TENANT_LABEL, WORKLOADS_FOR_LABEL } from '../../../src/api/labels.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { deleteNamespace, host, read, uniqueName } from '../../support/host.js';
import { type Command, kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { onHost, patchCluster, syncerErrors, withoutSyncer } from '../../support/syncer.js';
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
import { DAEMON_SETS } from '../workloads/kinds.js';
import { claimSpec, replicated, serviceSpec } from '../workloads/manifests.js';
import type { Space } from '../workloads/space.js';
import { onNode, spaceIn, untilDnsRuns, untilNodes } from './tenant-space.js';

// One tenant, in a workload namespace of the user's. The tests run in order, and the last deletes it.

const workloads = uniqueName('own-workloads');
afterAll(() => deleteNamespace(workloads));
const newNamespace = useLab('nodes');
let cluster: ClusterName;
let tenant: Tenant;
let space: Space;

beforeAll(async () => {
  cluster = { namespace: await newNamespace(), name: 'demo' };
  await host.create(core.NAMESPACES, { metadata: { name: workloads } });
  await host.create(core.CONFIG_MAPS, { metadata: { namespace: workloads, name: 'not-ours' } });
  const spec = { workloadNamespace: cluster.namespace, nodes: { mode: 'Used' }, storage: { mirrorClasses: false } };
  await applyCluster({ ...cluster, edit: (objects) => Object.assign(specOf(objects, 'NestedCluster'), spec) });
});

const nodesInUse = async () =>
  (await tenant.client.list(core.PODS))
    .filter(({ metadata }) => metadata.labels?.app !== 'agent')
    .map(({ spec }) => spec?.nodeName);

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
  space = await spaceIn(tenant);
});

test("a Node in use is the host's in every column, and follows its labels", async () => {
  const pod = await space.runPod('one', onNode('node-2'));
  expect((await onHost(cluster, core.PODS, pod))?.metadata.namespace).toBe(workloads);
  await untilNodes(tenant, nodesInUse);

  const columns = async (command: Command) =>
    (await command(['get', 'node', 'node-2', '-o', 'wide', '--no-headers'])).trim().split(/\s+/).toSpliced(3, 1);
  expect(await columns(tenant.kubectl)).toEqual(await columns(kubectl));
  const name = { name: 'node-2' };
  await eventually(async () => {
    const [ours, theirs] = await Promise.all([read(core.NODES, name, tenant.client), read(core.NODES, name)]);
    expect(ours.spec).toEqual(theirs.spec);
    expect(ours.metadata.labels).toMatchObject(theirs.metadata.labels ?? {});
    const { capacity, allocatable, conditions, images } = theirs.status ?? {};
    expect(ours.status).toMatchObject({ capacity, allocatable, conditions });
    expect([ours.status?.images, images?.length]).toEqual([undefined, expect.any(Number)]);
  });

  for (const value of ['here', null]) {
    await host.patch(core.NODES, name, { metadata: { labels: { 'example.test/mark': value } } });
    await eventually(async () =>
      expect((await read(core.NODES, name, tenant.client)).metadata.labels?.['example.test/mark']).toBe(
        value ?? undefined,
      ),
    );
  }
  await space.remove(core.PODS, pod);
});

test('a DaemonSet keeps no Node alive', async () => {
  await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent') });
  const pods = await Promise.all(['node-1', 'node-2', 'node-3'].map((node) => space.runPod(node, onNode(node))));
  await space.untilPods('agent', 3);
  await Promise.all(pods.map((pod) => space.remove(core.PODS, pod)));
  // CoreDNS is all that is left.
  await untilNodes(tenant, nodesInUse);
  await space.untilPods('agent', 1);
});

test('mode All shows every host node from the start, and a selector narrows both Nodes and pods', async () => {
  await patchCluster(cluster, { nodes: { mode: 'All' } });
  await untilNodes(tenant, () => ['node-1', 'node-2', 'node-3']);
  await Promise.all([space.untilPods('agent', 3), untilDnsRuns(tenant)]);

  await patchCluster(cluster, { nodes: { selector: { matchLabels: { 'topology.kubernetes.io/zone': 'lab-b' } } } });
  await untilNodes(tenant, async () => ['node-2', ...(await nodesInUse())]);
  const outside = await space.createPod('outside', onNode('node-3'));
  await space.untilEvent(outside, 'FailedScheduling', /didn't match Pod's node affinity/);
  expect((await space.runPod('inside')).spec?.nodeName).toBe('node-2');
  await patchCluster(cluster, { nodes: { selector: null } });
  expect((await space.untilReady('outside')).spec?.nodeName).toBe('node-3');
});

test("a tenant's own default class maps to the host's of that name, with mirroring off and on", async () => {
  expect(await tenant.client.list(core.STORAGE_CLASSES)).toEqual([]);
  const own = await tenant.client.create(core.STORAGE_CLASSES, {
    metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'example.test/own',
    volumeBindingMode: 'WaitForFirstConsumer',
  });
  const install = async (release: string) => {
    const chart = fileURLToPath(new URL('../workloads/chart', import.meta.url));
    await space.target.helm(['install', release, chart, `--namespace=${space.name}`, '--wait', '--timeout=180s']);
    const claim = await space.read(core.CLAIMS, release);
    expect(claim.status?.phase).toBe('Bound');
    const volume = await read(core.PERSISTENT_VOLUMES, { name: claim.spec?.volumeName ?? '' }, tenant.client);
    expect(volume.spec?.claimRef?.uid).toBe(claim.metadata.uid);
  };
  await install('unmirrored');
  await patchCluster(cluster, { storage: { mirrorClasses: true } });
  const other = await space.target.immediateClass();
  await install('mirrored');
  expect(await read(core.STORAGE_CLASSES, own.metadata, tenant.client)).toEqual(own);

  await patchCluster(cluster, { storage: { allowedClasses: ['standard'] } });
  await eventually(async () => expect(await tenant.client.get(core.STORAGE_CLASSES, { name: other })).toBeUndefined());
  const claim = await space.create(core.CLAIMS, 'other', { spec: claimSpec({ storageClassName: other }) });
  await space.untilEvent(claim, 'NotAllowed', /spec\.storage\.allowedClasses/);
  await host.delete(core.STORAGE_CLASSES, { metadata: { name: other } });
  expect(await syncerErrors(cluster)).toEqual([]);
});

test("deleting the Cluster removes its host objects without the syncer, and leaves the user's", async () => {
  await space.create(core.SERVICES, 'web', { spec: serviceSpec('inside') });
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
