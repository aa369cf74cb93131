import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, MANAGED_BY_ANNOTATION, PAUSED_ANNOTATION } from '../../../src/api/cluster-api.js';
import { SETTINGS_KEY, type TenantSettings } from '../../../src/protocol/handover.js';
import { IMPORTED_LABEL, SERVICE_NAME_LABEL } from '../../../src/api/labels.js';
import { QUOTA_NAME } from '../../../src/api/names.js';
import { type AllowanceSpec, NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { sleep } from '../../../src/kube/clock.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { type KubeObject, type ObjectName, type Resource, secretText } from '../../../src/kube/objects.js';
import { isInBlock } from '../../../src/kube/ranges.js';
import * as core from '../../../src/kube/resources.js';
import { originOf } from '../../../src/syncer/naming.js';
import { eventually } from '../../support/eventually.js';
import { managerOn } from '../../support/in-process/processes.js';
import { useProvider } from '../../support/in-process/provider.js';
import { read, type Tenant, untilCondition } from '../../support/in-process/tenant.js';

const provider = useProvider();
const cluster = { namespace: 'team', name: 'demo' };
const at = (name: string) => ({ namespace: 'default', name });
const ALLOWED = {
  privileged: true,
  egressRanges: ['0.0.0.0/0'],
  hostnames: ['a.test', 'b.test'],
  quota: { 'services.loadbalancers': 5 },
  imports: [{ kind: 'ConfigMap' as const, namespace: 'default', name: 'trust' }],
  customResources: [{ name: 'databases.a.test' }],
};
const CONTROL_PLANE_EGRESS = { namespace: 'team', name: 'capn-demo-egress' };
const NODE_ADDRESS = '10.99.0.11';
let tenant: Tenant;

const onHost = <T extends KubeObject>(kind: Resource<T>, name: ObjectName) => read(provider.host.client, kind, name);
const copyOf = <T extends KubeObject>(kind: Resource<T>, name: string) => onHost(kind, tenant.onHost(at(name)));
const inWorkloads = (name: string) => ({ namespace: tenant.workloadNamespace, name });
const soon = <T>(check: () => Promise<T>) => eventually(check, 15);
const until = (type: string, wanted?: Parameters<typeof untilCondition>[4], seconds = 15) =>
  untilCondition(provider.host.client, NESTED_CLUSTERS, cluster, type, wanted, seconds);
const patchCluster = (patch: object) => provider.host.client.patch(NESTED_CLUSTERS, cluster, patch);
const annotate = (key: string, value: string | null) => patchCluster({ metadata: { annotations: { [key]: value } } });
const allow = (spec: Omit<AllowanceSpec, 'namespaces'>) =>
  provider.host.client.apply(NESTED_ALLOWANCES, {
    metadata: { name: 'team' },
    spec: { namespaces: ['team'], ...spec },
  });
const handover = () => onHost(core.SECRETS, { namespace: 'capn-system-tenants', name: tenant.id });

/** Which of the addresses a policy lets its pods dial on any port. */
async function dialled(policy: ObjectName, addresses: string[]): Promise<string[]> {
  const rules = (await onHost(core.NETWORK_POLICIES, policy)).spec?.egress ?? [];
  const blocks = rules.flatMap(({ to = [], ports }) => (ports ? [] : to.flatMap(({ ipBlock }) => ipBlock ?? [])));
  return addresses.filter((address) => blocks.some((block) => isInBlock(address, block)));
}

async function rights() {
  const settings = JSON.parse(secretText(await handover(), SETTINGS_KEY)) as TenantSettings;
  const { labels } = (await onHost(core.NAMESPACES, { name: tenant.workloadNamespace })).metadata;
  const staged = { namespace: tenant.workloadNamespace, labelSelector: IMPORTED_LABEL };
  return {
    privileged: settings.pods.allowPrivileged,
    level: labels?.['pod-security.kubernetes.io/enforce'],
    loadBalancers: (await onHost(core.QUOTAS, inWorkloads(QUOTA_NAME))).spec?.hard?.['services.loadbalancers'],
    imports: [settings.importedCopies.length, (await provider.host.client.list(core.CONFIG_MAPS, staged)).length],
    controlPlane: await dialled(CONTROL_PLANE_EGRESS, ['10.1.0.1', NODE_ADDRESS]),
  };
}
const WIDE = {
  privileged: true,
  level: 'privileged',
  loadBalancers: '5',
  imports: [1, 1],
  controlPlane: ['10.1.0.1', NODE_ADDRESS],
};
const PLAIN = { privileged: false, level: 'baseline', loadBalancers: '2', imports: [0, 0], controlPlane: [] };
const untilRights = (wanted: typeof WIDE) => soon(async () => expect(await rights()).toEqual(wanted));

const createPod = (name: string, spec: Partial<core.PodSpec> = {}) =>
  tenant.client.create(core.PODS, {
    metadata: at(name),
    spec: { containers: [{ name: 'app', image: 'app:1' }], ...spec },
  });

beforeAll(async () => {
  await allow(ALLOWED);
  await provider.host.client.create(core.CONFIG_MAPS, { metadata: at('trust'), data: { root: 'one' } });
  tenant = await provider.createTenant({
    ...cluster,
    infrastructure: {
      pods: { allowPrivileged: true },
      network: { allowedEgressRanges: ['10.1.0.0/16'] },
      ingress: { allowedHostnames: ['a.test', 'b.test'] },
      quota: { hard: { 'services.loadbalancers': 5 } },
      imports: ALLOWED.imports,
    },
  });
});

describe('an allowance that is taken away', () => {
  const pauseCluster = (paused: boolean) => provider.host.client.patch(CLUSTERS, cluster, { spec: { paused } });
  const failDefinitions = (fails: boolean) => {
    provider.manager.intercept = (request, send) =>
      fails && request.path.includes('databases.a.test') ? Promise.reject(new Error('no answer')) : send();
    return patchCluster({ spec: { customResources: fails ? ['databases.a.test'] : null } });
  };

  let filtered: ReturnType<typeof managerOn> | undefined;
  const filterOut = async (on: boolean) => {
    filtered ??= managerOn(provider.host, { watchFilter: 'others' });
    await (on ? provider.manager : filtered).stop();
    await (on ? filtered : provider.manager).start();
  };

  test.each<[string, (on: boolean) => Promise<unknown>]>([
    ['the NestedCluster is paused', (on) => annotate(PAUSED_ANNOTATION, on ? '' : null)],
    ['the NestedCluster is managed by something else', (on) => annotate(MANAGED_BY_ANNOTATION, on ? 'other' : null)],
    ['the Cluster is paused', pauseCluster],
    ['the NestedCluster lacks the label that the manager filters by', filterOut],
    ["one of the host's kinds cannot be read", failDefinitions],
  ])('takes effect while %s', async (_name, hinder) => {
    await untilRights(WIDE);
    await hinder(true);
    try {
      await allow({ customResources: ALLOWED.customResources });
      await untilRights(PLAIN);
      expect((await until('SettingsAllowed', { reason: 'BeyondAllowance' })).message).toContain('privileged: true');
    } finally {
      await allow(ALLOWED);
      await hinder(false);
    }
    await until('SettingsAllowed');
  });

  test('lets no privileged pod start, names those that run, and is not given back during a pause', async () => {
    await untilRights(WIDE);
    await createPod('agent', { hostPID: true });
    await createPod('gated', { hostPID: true, schedulingGates: [{ name: 'a.test/later' }] });
    const securityContext = { capabilities: { add: ['SYS_ADMIN'] } };
    await createPod('capable', { containers: [{ name: 'app', image: 'app:1', securityContext }] });
    await soon(async () => expect((await copyOf(core.PODS, 'capable')).status?.phase).toBe('Running'));
    await soon(() => copyOf(core.PODS, 'gated'));
    await soon(async () => expect((await copyOf(core.PODS, 'agent')).status?.phase).toBe('Running'));
    await annotate(PAUSED_ANNOTATION, '');
    try {
      await allow({});
      await until('PodsAllowed', {
        reason: 'RightWithdrawn',
        message: /\(default\/agent\), \S+ \(default\/capable\)\. /,
      });
      await soon(async () =>
        expect((await read(tenant.client, core.PODS, at('gated'))).status?.reason).toBe('NotAllowed'),
      );
      expect(await provider.host.client.get(core.PODS, tenant.onHost(at('gated')))).toBeUndefined();
      expect((await copyOf(core.PODS, 'agent')).metadata.deletionTimestamp).toBeUndefined();
      await allow(ALLOWED);
      await until('SettingsAllowed');
      expect(await rights()).toEqual(PLAIN);
    } finally {
      await annotate(PAUSED_ANNOTATION, null);
    }
    await until('PodsAllowed');
  });
});

test("the rule for resolvers leaves out the host's Service range, where its cluster DNS has an address", async () => {
  const { spec } = await onHost(core.SERVICES, { namespace: 'default', name: 'kubernetes' });
  await soon(async () => {
    const rules = (await onHost(core.NETWORK_POLICIES, inWorkloads('capn-default-egress'))).spec?.egress ?? [];
    const blocks = rules
      .filter(({ ports }) => ports?.some(({ port }) => port === 53))
      .flatMap(({ to = [] }) => to.flatMap(({ ipBlock }) => ipBlock ?? []));
    const isAsked = (address = '') => blocks.some((block) => isInBlock(address, block));
    expect([spec?.clusterIP, '192.168.7.7'].map(isAsked)).toEqual([false, true]);
  });
});

test("a Node's public addresses and pod range are shut while it exists, unless a range opens them", async () => {
  const { client } = provider.host;
  const addresses = ['203.0.113.7', '2001:db8:7::9', '203.0.113.8'];
  const expectOpen = (open: string[]) =>
    soon(async () => {
      for (const policy of [CONTROL_PLANE_EGRESS, inWorkloads('capn-default-egress')])
        expect(await dialled(policy, addresses)).toEqual(open);
    });
  const node = await client.create(core.NODES, {
    metadata: { name: 'public' },
    spec: { unschedulable: true, podCIDR: '2001:db8:7::/64', podCIDRs: ['2001:db8:7::/64'] },
    status: { addresses: [{ type: 'ExternalIP', address: '203.0.113.7' }] },
  });
  await expectOpen(['203.0.113.8']);
  await patchCluster({ spec: { network: { allowedEgressRanges: ['10.1.0.0/16', '203.0.113.7/32'] } } });
  await expectOpen(['203.0.113.7', '203.0.113.8']);
  await client.delete(core.NODES, node);
  await expectOpen(addresses);
});

test('a claim that has lost its volume is named, and the tenant stays ready', async () => {
  const { client } = provider.host;
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const claim = await tenant.client.create(core.CLAIMS, { metadata: at('data'), spec });
  const name = await soon(async () => {
    const { spec: { volumeName = '' } = {}, status } = await read(tenant.client, core.CLAIMS, at('data'));
    expect(status?.phase).toBe('Bound');
    return volumeName;
  });
  await client.delete(core.PERSISTENT_VOLUMES, { metadata: { name } });
  await client.patch(core.PERSISTENT_VOLUMES, { name }, { metadata: { finalizers: null } });
  await until('VolumesReady', { reason: 'ClaimLost', message: /default\/data/ }, 30);
  await until('Ready');
  await tenant.client.delete(core.CLAIMS, claim);
  await until('VolumesReady');
});

describe('a tenant that cannot be read', () => {
  const PODS = {
    first: '10.244.7.1',
    second: '10.244.7.2',
    third: '10.244.7.3',
    fourth: '10.244.7.4',
    fifth: '10.244.7.5',
  };
  const endpoints = async () =>
    (await copyOf(core.ENDPOINT_SLICES, 'manual')).endpoints?.flatMap(({ addresses }) => addresses);
  const setStatus = (name: string, status: core.PodStatus) =>
    provider.host.client.patch(core.PODS, tenant.onHost(at(name)), { status }, { subresource: 'status' });
  const ownPolicy = () => dialled(tenant.onHost(at('own')), ['10.1.0.1', '10.1.9.1', '10.2.0.1', '203.0.113.9']);

  beforeAll(async () => {
    // An endpoint may not be on loopback, as the kubelet's addresses are.
    provider.host.kubelet.ignores = (pod) => originOf(pod).some(({ name }) => name in PODS);
    for (const [name, ip] of Object.entries(PODS)) {
      await createPod(name);
      await soon(() => setStatus(name, { phase: 'Running', podIP: ip, podIPs: [{ ip }] }));
    }
    await tenant.client.create(core.SERVICES, { metadata: at('manual'), spec: { ports: [{ port: 80 }] } });
    await tenant.client.create(core.ENDPOINT_SLICES, {
      metadata: { ...at('manual'), labels: { [SERVICE_NAME_LABEL]: 'manual' } },
      addressType: 'IPv4',
      endpoints: Object.values(PODS).map((ip) => ({ addresses: [ip] })),
    });
    await tenant.client.create(core.NETWORK_POLICIES, {
      metadata: at('own'),
      spec: { podSelector: {}, policyTypes: ['Egress'], egress: [{ to: [{ ipBlock: { cidr: '10.1.0.0/16' } }] }] },
    });
    await tenant.client.create(core.SERVICES, {
      metadata: at('outside'),
      spec: { type: 'NodePort', ports: [{ port: 80 }] },
    });
    await tenant.client.create(core.INGRESSES, {
      metadata: at('web'),
      spec: { rules: [{ host: 'a.test' }, { host: 'b.test' }] },
    });
    await soon(async () => {
      expect(await endpoints()).toEqual(Object.values(PODS));
      expect(await ownPolicy()).toEqual(['10.1.0.1', '10.1.9.1']);
      await copyOf(core.INGRESSES, 'web');
    });
  });

  test('is not ready while no syncer runs, loses the address of a pod that ends, and a restart of the manager does not hide that', async () => {
    const stopping = provider.syncer.stop();
    const { lastTransitionTime } = await until('Ready', { reason: 'SyncerUnavailable' });
    await untilCondition(provider.host.client, CLUSTERS, cluster, 'Available', { status: 'False' }, 10);
    await stopping;
    await setStatus('fifth', { phase: 'Succeeded' });
    await soon(async () => expect(await endpoints()).toEqual([PODS.first, PODS.second, PODS.third, PODS.fourth]));
    await provider.manager.without(() => setStatus('first', { phase: 'Succeeded' }));
    await sleep(2000);
    expect(findCondition(await onHost(NESTED_CLUSTERS, cluster), 'Ready')).toMatchObject({
      reason: 'SyncerUnavailable',
      lastTransitionTime,
    });
  });

  test("loses a pod's address with the pod, though one kind on the host fails", async () => {
    provider.syncer.intercept = (request, send, to) =>
      to === 'tenant' || request.path.includes('/httproutes') ? Promise.reject(new Error('no route')) : send();
    await provider.syncer.start();
    await soon(async () => expect(await endpoints()).toEqual([PODS.second, PODS.third, PODS.fourth]));
    await provider.host.client.delete(core.PODS, await copyOf(core.PODS, 'second'), { gracePeriodSeconds: 0 });
    await soon(async () => expect(await endpoints()).toEqual([PODS.third, PODS.fourth]));
  });

  test('loses the way to a node port that the host has taken back', async () => {
    const policy = inWorkloads('capn-node-ports');
    await onHost(core.NETWORK_POLICIES, policy);
    await provider.host.client.delete(core.SERVICES, await copyOf(core.SERVICES, 'outside'));
    // A change of its rights brings the next check forward.
    await patchCluster({ spec: { network: { allowedEgressRanges: ['10.1.0.0/16', '10.3.0.0/16'] } } });
    await soon(async () => expect(await provider.host.client.get(core.NETWORK_POLICIES, policy)).toBeUndefined());
  });

  test('keeps the traffic of its own policies when a range is widened, and loses only what is taken away', async () => {
    const { uid } = (await copyOf(core.NETWORK_POLICIES, 'own')).metadata;
    const mark = async () => (await copyOf(core.NETWORK_POLICIES, 'own')).metadata.resourceVersion;
    const before = await mark();
    await patchCluster({ spec: { network: { allowedEgressRanges: ['10.0.0.0/8'] } } });
    await soon(async () => {
      expect(await dialled(inWorkloads('capn-default-egress'), ['10.2.0.1'])).toEqual(['10.2.0.1']);
      expect(await mark()).not.toBe(before);
    });
    expect(await ownPolicy()).toEqual(['10.1.0.1', '10.1.9.1']);
    await patchCluster({ spec: { network: { allowedEgressRanges: ['10.1.0.0/24'] } } });
    await soon(async () => expect(await ownPolicy()).toEqual(['10.1.0.1']));
    expect((await copyOf(core.NETWORK_POLICIES, 'own')).metadata.uid).toBe(uid);
  });

  test('is not ready, and says why', async () => {
    expect((await until('Ready', { reason: 'SyncInterrupted' })).message).toContain("cannot read the tenant's API");
  });

  test('loses rights and endpoints while its control plane is stopped for a restore', async () => {
    const { client } = provider.host;
    const stoppedFor = (id: string | null) =>
      client.patch(NESTED_CONTROL_PLANES, cluster, { status: { stoppedFor: id } }, { subresource: 'status' });
    const pause = (value: string | null) =>
      client.patch(NESTED_CONTROL_PLANES, cluster, { metadata: { annotations: { [PAUSED_ANNOTATION]: value } } });
    await pause('');
    await untilCondition(client, NESTED_CONTROL_PLANES, cluster, 'Paused', undefined, 15);
    await stoppedFor('a-restore');
    await soon(async () => expect((await handover()).data).not.toHaveProperty(['client.key']));
    await allow({ hostnames: ['a.test'] });
    await setStatus('third', { phase: 'Failed' });
    await untilRights(PLAIN);
    await soon(async () => {
      expect(await ownPolicy()).toEqual([]);
      expect(await endpoints()).toEqual([PODS.fourth]);
      expect((await copyOf(core.INGRESSES, 'web')).spec?.rules).toEqual([{ host: 'a.test' }]);
    });

    provider.syncer.intercept = undefined;
    await allow(ALLOWED);
    await stoppedFor(null);
    await pause(null);
    await until('Ready', undefined, 30);
    await soon(async () => {
      expect(await ownPolicy()).toEqual(['10.1.0.1']);
      expect((await copyOf(core.INGRESSES, 'web')).spec?.rules).toHaveLength(2);
    });
  });
});

test('a tenant whose NestedCluster is gone keeps what is allowed, and loses the rest', async () => {
  const { client } = provider.host;
  await untilRights(WIDE);
  await annotate(PAUSED_ANNOTATION, '');
  await until('Paused');
  await client.delete(NESTED_CLUSTERS, await patchCluster({ metadata: { finalizers: null } }));
  await allow({ ...ALLOWED, privileged: false });
  await untilRights({ ...WIDE, privileged: false, level: 'baseline', controlPlane: ['10.1.0.1'] });
  await allow({});
  await untilRights(PLAIN);
  expect(await client.get(NESTED_CLUSTERS, cluster)).toBeUndefined();
});
