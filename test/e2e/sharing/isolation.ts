import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ETCD_PORT } from '../../../src/api/names.js';
import { NESTED_ALLOWANCES, type NestedAllowance } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read } from '../../support/host.js';
import { onHost, patchCluster } from '../../support/syncer.js';
import { podsOf, type Tenant, untilCondition } from '../../support/tenant.js';
import { VALIDATING_WEBHOOKS } from '../../support/workloads/kinds.js';
import { container, PORT, serviceSpec } from '../../support/workloads/manifests.js';
import { download, untilAnswers } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import { LINK_LOCAL, type LinkLocalServer } from './link-local.js';
import type { Neighbours } from './neighbours.js';
import { type Address, addressOf, untilReaches } from './reach.js';

export function isolation(given: () => Neighbours, mock: LinkLocalServer): void {
  let ours: Tenant;
  let space: Space;
  let hostSpace: Space;
  let addresses: Record<string, Address>;
  let nodes: (string | undefined)[];
  const allowances: NestedAllowance[] = [];

  beforeAll(async () => {
    ({ ours, space, hostSpace } = given());
    const { theirs, theirSpace } = given();
    const podIp = async (tenant: Tenant, component: 'etcd' | 'apiserver') =>
      (await podsOf(tenant, component))[0]?.status?.podIP;
    nodes = (await host.list(core.NODES)).map(
      ({ status }) => status?.addresses?.find(({ type }) => type === 'InternalIP')?.address,
    );
    addresses = {
      peer: addressOf(await space.read(core.PODS, 'peer')),
      api: ['kubernetes.default', 443],
      etcd: [await podIp(ours, 'etcd'), ETCD_PORT],
      otherPod: addressOf(await theirSpace.read(core.PODS, 'web')),
      otherService: [(await theirSpace.read(core.SERVICES, 'web')).spec?.clusterIP, 80],
      otherEtcd: [await podIp(theirs, 'etcd'), ETCD_PORT],
      otherApi: [await podIp(theirs, 'apiserver'), 6443],
      hostPod: addressOf(await hostSpace.read(core.PODS, 'on-host')),
      hostApi: [(await read(core.SERVICES, { namespace: 'default', name: 'kubernetes' })).spec?.clusterIP, 443],
      hostDns: [(await read(core.SERVICES, { namespace: 'kube-system', name: 'kube-dns' })).spec?.clusterIP, 53],
      linkLocal: mock.address,
    };
  });

  afterAll(() => Promise.all(allowances.map((allowance) => host.delete(NESTED_ALLOWANCES, allowance))));

  const atNodes = (name: string, port: number | undefined): Record<string, Address> =>
    Object.fromEntries(nodes.map((address, index) => [`${name}${index}`, [address, port]]));

  const policy = (name: string, spec: object) =>
    space.create(core.NETWORK_POLICIES, name, {
      spec: { podSelector: {}, policyTypes: ['Ingress', 'Egress'], ...spec },
    });

  test('a pod reaches its own cluster and nothing else, though a pod of the host reaches all of it', async () => {
    await untilReaches(hostSpace, 'on-host', addresses, Object.keys(addresses));
    await untilReaches(space, 'client', addresses, ['peer', 'api']);
    await untilCondition(NESTED_CLUSTERS, ours, 'NetworkIsolated');
  });

  test("a tenant's policies are enforced, and allowing all opens no more than before", async () => {
    const made = [await policy('deny', {})];
    await untilReaches(space, 'client', addresses, []);
    await untilReaches(hostSpace, 'on-host', { peer: addresses.peer ?? [''], hostPod: addresses.hostPod ?? [''] }, [
      'hostPod',
    ]);
    const dns = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'kube-system' } },
      podSelector: { matchLabels: { 'k8s-app': 'kube-dns' } },
    };
    made.push(
      await policy('dns', {
        egress: [{ to: [dns], ports: ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53 })) }],
      }),
    );
    await space.untilPrints('client', 'nslookup -type=a kubernetes.default.svc.cluster.local', /Name:\s+kubernetes/);
    await untilReaches(space, 'client', addresses, []);

    const ranges = ['0.0.0.0/0', '10.0.0.0/8', '169.254.0.0/16'].map((cidr) => ({ to: [{ ipBlock: { cidr } }] }));
    made.push(await policy('all', { ingress: [{}], egress: [{}, { to: [{ namespaceSelector: {} }] }, ...ranges] }));
    await untilReaches(space, 'client', addresses, ['peer', 'api']);
    for (const one of made) await space.remove(core.NETWORK_POLICIES, one);
    await eventually(async () =>
      expect(await onHost(ours, core.NETWORK_POLICIES, made[0] as core.NetworkPolicy)).toBeUndefined(),
    );
    await untilReaches(space, 'client', addresses, ['peer', 'api']);
  });

  test("a pod reaches its cluster's node ports at every node, and no other port there", async () => {
    const { theirSpace } = given();
    const publish = (where: Space, app: string, nodePort?: number) =>
      where.create(core.SERVICES, 'outside', {
        spec: serviceSpec(app, { type: 'NodePort', ports: [{ port: 80, targetPort: PORT, nodePort }] }),
      });
    const [outside, theirOutside] = await Promise.all([publish(space, 'peer'), publish(theirSpace, 'web')]);
    const [port, theirPort] = [outside, theirOutside].map(({ spec }) => spec?.ports?.[0]?.nodePort);
    const own = atNodes('own', port);
    const all = { ...own, ...atNodes('theirs', theirPort), ...atNodes('kubelet', 10250) };
    await untilReaches(hostSpace, 'on-host', all, Object.keys(all));
    await untilReaches(space, 'client', all, Object.keys(own));

    const strict = await policy('strict', { policyTypes: ['Egress'] });
    await untilReaches(space, 'client', all, []);
    await space.patch(core.NETWORK_POLICIES, 'strict', { spec: { egress: [{}] } });
    await untilReaches(space, 'client', all, Object.keys(own));

    await Promise.all([space.remove(core.SERVICES, outside), theirSpace.remove(core.SERVICES, theirOutside)]);
    const taken = await eventually(() => publish(theirSpace, 'web', port));
    await untilReaches(hostSpace, 'on-host', own, Object.keys(own));
    await untilReaches(space, 'client', own, []);
    await space.remove(core.NETWORK_POLICIES, strict);
    await untilReaches(space, 'client', { ...own, peer: addresses.peer ?? [''] }, ['peer']);
    await theirSpace.remove(core.SERVICES, taken);
  });

  test('the node port of a Service with hand-written endpoints answers at every node, and opens only its own pod', async () => {
    const spec = serviceSpec(undefined, { type: 'NodePort' });
    const service = await space.create(core.SERVICES, 'manual', { spec });
    const subsets = [{ addresses: [{ ip: addresses.peer?.[0] ?? '' }], ports: [{ name: 'http', port: PORT }] }];
    await space.create(core.ENDPOINTS, 'manual', { subsets });
    const own = atNodes('own', service.spec?.ports?.[0]?.nodePort);
    await untilReaches(space, 'client', own, Object.keys(own));
    const [client] = addressOf(await space.read(core.PODS, 'client'));
    await expect(download(client, PORT)).rejects.toThrow(/ECONNREFUSED/);
    await space.remove(core.SERVICES, service);
    await eventually(() => expect(download(addresses.peer?.[0], PORT)).rejects.toThrow(/ECONNREFUSED/));
  });

  test('a load balancer opens its pod to the outside', async () => {
    const pod = await space.runPod('shop');
    await eventually(() => expect(download(...(addressOf(pod) as [string, number]))).rejects.toThrow(/ECONNREFUSED/));
    await space.create(core.SERVICES, 'shop', { spec: serviceSpec('shop', { type: 'LoadBalancer' }) });
    const { status } = await space.until(core.SERVICES, 'shop', {
      status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } },
    });
    await untilAnswers(status?.loadBalancer?.ingress?.[0]?.ip, 80, 'shop');
  });

  test('a link-local address opens to pods and webhooks only when both the NestedCluster and an allowance name it', async () => {
    const clientConfig = { url: `https://${LINK_LOCAL}:${addresses.linkLocal?.[1]}/` };
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['podtemplates'], operations: ['CREATE'] }];
    const webhooks = [
      {
        name: 'mock.example.test',
        clientConfig,
        rules,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 2,
      },
    ];
    await ours.client.create(VALIDATING_WEBHOOKS, { metadata: { name: 'mock' }, webhooks });
    const template = { metadata: space.at('try'), template: { spec: { containers: [container()] } } };
    const callWebhook = () =>
      expect(
        ours.client.create(core.resource('v1', 'PodTemplate', 'podtemplates'), template, { dryRun: true }),
      ).rejects.toThrow('failed calling webhook');
    const before = mock.calls;

    allowances.push(await allow(ours.namespace, { egressRanges: ['0.0.0.0/0'] }));
    await patchCluster(ours, { network: { allowedEgressRanges: ['0.0.0.0/0', `${LINK_LOCAL}/32`] } });
    await untilCondition(NESTED_CLUSTERS, ours, 'SettingsAllowed', {
      reason: 'BeyondAllowance',
      message: /169\.254\.77\.77\/32 in egressRanges/,
    });
    // Even with every range open, the other tenant's own isolation holds.
    const wide = ['peer', 'api', 'otherApi', 'hostPod', 'hostApi', 'hostDns'];
    await untilReaches(space, 'client', addresses, wide);
    await eventually(callWebhook);
    expect(mock.calls).toBe(before);

    allowances.push(await allow(ours.namespace, { egressRanges: [`${LINK_LOCAL}/32`] }));
    await eventually(async () => {
      await callWebhook();
      expect(mock.calls).toBeGreaterThan(before);
    });
    await untilReaches(space, 'client', addresses, [...wide, 'linkLocal']);
    await ours.client.delete(VALIDATING_WEBHOOKS, { metadata: { name: 'mock' } });
    await patchCluster(ours, { network: null });
    await untilReaches(space, 'client', addresses, ['peer', 'api']);
  });

  test('a host namespace can be opened, and isolation turned off, which leaves the other tenant isolated', async () => {
    allowances.push(await allow(ours.namespace, { egressNamespaces: [hostSpace.name], openNetwork: true }));
    await patchCluster(ours, { network: { allowedEgressNamespaces: [hostSpace.name] } });
    await untilReaches(space, 'client', addresses, ['peer', 'api', 'hostPod']);
    await patchCluster(ours, { network: { isolated: false } });
    await untilReaches(space, 'client', addresses, [
      'peer',
      'api',
      'etcd',
      'otherApi',
      'hostPod',
      'hostApi',
      'hostDns',
      'linkLocal',
    ]);
    await patchCluster(ours, { network: null });
    await untilReaches(space, 'client', addresses, ['peer', 'api']);
  });
}
