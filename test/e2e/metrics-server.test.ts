import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { TENANT_LABEL } from '../../src/api/labels.js';
import { tenantId } from '../../src/api/names.js';
import * as core from '../../src/kube/resources.js';
import { untilDoctorFinds } from '../support/capn.js';
import { eventually } from '../support/eventually.js';
import { host, read, SYNCER } from '../support/host.js';
import { stockFile, untilAutoscaled } from '../support/monitoring.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { patchCluster } from '../support/syncer.js';
import { asList, createTenant, deleteCluster, type Tenant } from '../support/tenant.js';
import { WAIT_SECONDS } from '../support/workloads/network.js';
import { spaceIn } from '../support/workloads/tenant-space.js';

const API_SERVICE = { name: 'v1beta1.metrics.k8s.io' };

const newNamespace = useLab('metrics');
let tenant: Tenant;
let id: string;
let manifest: string;

beforeAll(async () => {
  manifest = await stockFile('metrics-server.yaml');
  // More than the host has nodes, so that some share an address.
  tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', workers: 4 });
  id = tenantId(tenant.namespace, tenant.name);
});

const untilServedBy = (name: string) =>
  eventually(async () => {
    expect(await read(core.API_SERVICES, API_SERVICE, tenant.client)).toMatchObject({
      spec: { service: { name } },
      status: { conditions: [{ type: 'Available', status: 'True' }] },
    });
  }, WAIT_SECONDS);

const hostServices = () =>
  host.list(core.SERVICES, { namespace: SYNCER.namespace, labelSelector: { [TENANT_LABEL]: id } });

/** Every Node must also answer the API server, whichever port it shows. */
const untilNodePorts = (count: number) =>
  eventually(async () => {
    const open = (await hostServices()).flatMap(({ spec }) => spec?.ports?.flatMap(({ nodePort }) => nodePort ?? []));
    const nodes = await tenant.client.list(core.NODES);
    const shown = new Set(nodes.map(({ status }) => status?.daemonEndpoints?.kubeletEndpoint?.Port));
    expect(open).toHaveLength(count);
    expect(shown).toEqual(new Set([10_250, ...open]));
    for (const { metadata } of nodes)
      expect(await tenant.client.text(`/api/v1/nodes/${metadata.name}/proxy/healthz`)).toBe('ok');
  }, WAIT_SECONDS);

test('a tenant in which nothing scrapes takes no node port, and its Nodes answer on the usual one', async () => {
  await untilServedBy(id);
  const [node] = await tenant.client.list(core.NODES);
  expect(await tenant.client.text(`/api/v1/nodes/${node?.metadata.name}:10250/proxy/healthz`)).toBe('ok');
  expect(await hostServices()).toEqual([]);
});

test('the stock metrics-server, from a ClusterResourceSet, serves kubectl top and an autoscaler', async () => {
  const metadata = { namespace: tenant.namespace, name: 'metrics-server' };
  const spec = {
    clusterSelector: { matchLabels: { metrics: 'own' } },
    resources: [{ kind: 'ConfigMap', name: metadata.name }],
  };
  const objects = [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { manifest } },
    { apiVersion: 'addons.cluster.x-k8s.io/v1beta2', kind: 'ClusterResourceSet', metadata, spec },
  ];
  await kubectl(['apply', '-f', '-'], { input: asList(objects) });
  await host.patch(CLUSTERS, tenant, { metadata: { labels: { metrics: 'own' } } });
  await untilServedBy('metrics-server');

  const space = await spaceIn(tenant);
  await space.runPod('talker');
  await untilAutoscaled(space);
  await eventually(async () => {
    const lines = (await tenant.kubectl(['top', 'nodes', '--no-headers'])).trim().split('\n');
    expect(lines).toEqual(Array.from({ length: 4 }, () => expect.stringMatching(/^\S+ +\d+m +\d+% +\d+Mi/)));
    expect(await space.kubectl(['top', 'pod', 'talker', '--no-headers'])).toMatch(/^talker +\d+m/);
  }, WAIT_SECONDS);
  // The API server now dials the same port as metrics-server.
  await space.untilPrints('talker', 'hostname', 'talker');
  await tenant.kubectl(['delete', 'namespace', space.name, `--timeout=${WAIT_SECONDS}s`]);
});

test("without the provider's metrics, the APIService outlasts metrics-server's pod", async () => {
  const uid = async () => (await read(core.API_SERVICES, API_SERVICE, tenant.client)).metadata.uid;
  const before = await uid();
  await patchCluster(tenant, { metrics: { enabled: false } });
  await eventually(async () =>
    expect(await tenant.client.get(core.CLUSTER_ROLES, { name: 'capn:metrics-reader' })).toBeUndefined(),
  );
  await tenant.kubectl(['delete', '--namespace=kube-system', 'deployment/metrics-server', '--cascade=foreground']);
  await patchCluster(tenant, { metrics: null });
  await untilServedBy(id);
  expect(await uid()).toBe(before);
});

test("kubectl can apply the APIService over the provider's, and capn doctor says when it is unavailable", async () => {
  await tenant.kubectl(['apply', '-f', '-'], {
    input: manifest.split('\n---\n').find((one) => /^kind: APIService$/m.test(one)),
  });
  expect((await read(core.API_SERVICES, API_SERVICE, tenant.client)).spec?.service).toMatchObject({
    name: 'metrics-server',
    port: 443,
  });
  await untilDoctorFinds(
    tenant,
    `APIService ${API_SERVICE.name}`,
    /unavailable/,
    /Service kube-system\/metrics-server/,
  );
});

test("the provider's metrics API is back after an uninstall, and the node ports are given up", async () => {
  await tenant.kubectl(['delete', '--ignore-not-found', '-f', '-'], { input: manifest });
  await untilServedBy(id);
  await eventually(async () => expect(await tenant.kubectl(['top', 'pods', '-A'])).toContain('coredns'), WAIT_SECONDS);
  await untilNodePorts(0);
});

test("the node ports stay within the tenant's quota, with an event, and go with the Cluster", async () => {
  await patchCluster(tenant, { quota: { hard: { 'services.nodeports': 1 } } });
  await tenant.kubectl([
    'create',
    'clusterrolebinding',
    'wide',
    '--clusterrole=cluster-admin',
    '--serviceaccount=default:default',
  ]);
  await untilNodePorts(1);
  await eventually(async () => {
    expect(await tenant.kubectl(['get', 'events', '-A', '--field-selector=reason=NotAllowed'])).toMatch(
      /limit 1.*services\.nodeports/,
    );
  }, WAIT_SECONDS);
  await deleteCluster(tenant);
  expect(await hostServices()).toEqual([]);
});
