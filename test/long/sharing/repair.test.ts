import { beforeAll, expect, test } from '@jest/globals';
import { tenantId } from '../../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import type { KubeObject, Resource } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { spaceIn, untilDnsRuns } from '../../support/workloads/tenant-space.js';
import { claimSpec, keepingData, serviceSpec } from '../../support/workloads/manifests.js';
import { fileOf, untilAnswers } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { podLives } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read, restartManager } from '../../support/host.js';
import { useLab } from '../../support/suite.js';
import { untilOnHost, workloadNamespace } from '../../support/syncer.js';
import { createReachableTenant, type Tenant, untilCondition } from '../../support/tenant.js';

const newNamespace = useLab('repair');
let tenant: Tenant;
let space: Space;

beforeAll(async () => {
  const namespace = await newNamespace();
  const imports = [
    { kind: 'ConfigMap' as const, namespace, name: 'kube-root-ca.crt', toNamespace: 'default', toName: 'host-ca' },
  ];
  await allow(namespace, { hostnames: ['repair.test'], imports: [{ kind: 'ConfigMap', namespace, name: '*' }] });
  tenant = await createReachableTenant({
    namespace,
    name: 'demo',
    infrastructure: {
      quota: { defaultRequests: { cpu: '1m' } },
      imports,
      ingress: { allowedHostnames: ['repair.test'] },
    },
  });
  space = await spaceIn(tenant);
  await untilDnsRuns(tenant);
});

test('each host object but a pod or a claim comes back when it is deleted, and no workload notices', async () => {
  await space.create(core.CLAIMS, 'data', { spec: claimSpec() });
  await space.create(core.SECRETS, 'key', { data: { a: 'Yg==' } });
  const service = await space.create(core.SERVICES, 'web', { spec: serviceSpec('web', { type: 'NodePort' }) });
  const { containers, volumes = [] } = keepingData('data');
  const pod = await space.runPod('web', {
    containers,
    volumes: [...volumes, { name: 'key', secret: { secretName: 'key' } }],
  });
  await space.create(core.NETWORK_POLICIES, 'all', { spec: { podSelector: {}, ingress: [{}] } });
  await space.create(core.DISRUPTION_BUDGETS, 'web', { spec: { minAvailable: 1, selector: {} } });
  await untilOnHost(
    tenant,
    core.INGRESSES,
    await space.create(core.INGRESSES, 'web', { spec: { rules: [{ host: 'repair.test' }] } }),
  );
  const lives = async () => [
    await podLives(tenant),
    (await tenant.client.list(core.PODS)).map(({ metadata, status }) => [
      metadata.uid,
      status?.containerStatuses?.[0]?.restartCount,
    ]),
    (await read(core.CONFIG_MAPS, { namespace: 'default', name: 'host-ca' }, tenant.client)).metadata.uid,
    (await space.read(core.SERVICES, 'web')).spec,
  ];
  const before = await lives();

  const namespace = await workloadNamespace(tenant);
  const ours = async (kinds: Resource[], options: object) =>
    (
      await Promise.all(
        kinds.map(async (kind) =>
          (await host.list(kind, options)).map((object): [Resource, KubeObject] => [kind, object]),
        ),
      )
    ).flat();
  const synced = [
    core.SERVICES,
    core.CONFIG_MAPS,
    core.SECRETS,
    core.NETWORK_POLICIES,
    core.DISRUPTION_BUDGETS,
    core.INGRESSES,
  ];
  const labelSelector = `nested.cluster.x-k8s.io/tenant=${tenantId(tenant.namespace, tenant.name)}`;
  const objects = [
    ...(await ours(synced, { labelSelector })),
    ...(await ours([core.NETWORK_POLICIES], {
      namespace: tenant.namespace,
      labelSelector: 'app.kubernetes.io/managed-by=capn',
    })),
    ...(await ours([core.ROLE_BINDINGS, core.QUOTAS, core.LIMIT_RANGES], { namespace })),
    ...(await ours([core.SERVICE_ACCOUNTS], { namespace, fieldSelector: 'metadata.name=capn-workload' })),
  ];
  expect(objects.length).toBeGreaterThan(25);
  for (const [kind, object] of objects) {
    await host.delete(kind, object);
    await eventually(
      async () => expect((await read(kind, object.metadata)).metadata.uid).not.toBe(object.metadata.uid),
      90,
    );
    await untilAnswers(service.spec?.clusterIP, 80, 'web');
  }
  expect(await lives()).toEqual(before);
  expect(await fileOf(pod, '/data/first')).toBe(pod.metadata.uid);
  await space.runPod('after');
});

test('a host that lets forbidden traffic through is found out, and the tenant is warned', async () => {
  // To the manager's probe, this is a host that enforces nothing.
  const spec = { podSelector: {}, ingress: [{}] };
  const open = await host.create(core.NETWORK_POLICIES, {
    metadata: { namespace: tenant.namespace, name: 'open' },
    spec,
  });
  await restartManager();
  await untilCondition(NESTED_CLUSTERS, tenant, 'NetworkIsolated', { reason: 'NotEnforced' });
  await space.untilEvent(
    await space.create(core.NETWORK_POLICIES, 'deny', { spec: { podSelector: {} } }),
    'NotSupported',
    /does not enforce/,
  );
  await host.delete(core.NETWORK_POLICIES, open);
  await untilCondition(NESTED_CLUSTERS, tenant, 'NetworkIsolated');
});
