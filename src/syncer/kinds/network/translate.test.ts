import { describe, expect, test } from '@jest/globals';
import { hostRangesToDeny, NAMESPACE_NAME_LABEL } from '../../../isolation/allow-rules.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { componentLabels, TENANT_LABEL } from '../../../api/labels.js';
import { isInBlock } from '../../../kube/ranges.js';
import type { LabelSelector, NetworkPolicy, PolicyPeer, PolicyPort } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { hostLabels } from '../../naming.js';
import { HOST_SCOPE, hostPod, pod, settings, wire } from '../../syncer.fixture.js';
import { type Direction, isolationPolicies, policyLabels, type PublishedService } from './isolation.js';
import { narrowedPolicy } from './narrow.js';
import { translatePolicy } from './translate.js';
import fc from 'fast-check';

type Labels = Record<string, string>;
type Spec = NonNullable<NetworkPolicy['spec']>;

interface End {
  ip: string;
  namespace?: string;
  namespaceLabels?: Labels;
  labels?: Labels;
}

/** What the Kubernetes documentation says that a set of policies does, for one end of a TCP connection. */
function allows(policies: NetworkPolicy[], direction: Direction, self: End, other: End, port: number): boolean {
  const selecting = policies.filter(
    ({ metadata, spec }) =>
      metadata.namespace === self.namespace &&
      spec?.policyTypes?.includes(direction) &&
      matches(spec.podSelector, self.labels),
  );
  const isPeer = ({ ipBlock, namespaceSelector, podSelector }: PolicyPeer) => {
    if (ipBlock) return isInBlock(other.ip, ipBlock);
    const namespaceLabels = { ...other.namespaceLabels, [NAMESPACE_NAME_LABEL]: other.namespace ?? '' };
    return (
      !!other.namespace &&
      (namespaceSelector ? matches(namespaceSelector, namespaceLabels) : other.namespace === self.namespace) &&
      matches(podSelector, other.labels)
    );
  };
  const isPort = ({ protocol = 'TCP', port: first = port, endPort }: PolicyPort) =>
    protocol === 'TCP' && Number(first) <= port && port <= (endPort ?? Number(first));
  const rules = selecting.flatMap(
    ({ spec }) =>
      (direction === 'Ingress'
        ? spec?.ingress?.map(({ from, ports }) => ({ peers: from, ports }))
        : spec?.egress?.map(({ to, ports }) => ({ peers: to, ports }))) ?? [],
  );
  return (
    selecting.length === 0 ||
    rules.some(({ peers, ports }) => (!peers?.length || peers.some(isPeer)) && (!ports?.length || ports.some(isPort)))
  );
}

const NAMESPACES = ['shop', 'blog'].map((name) => ({ metadata: { name, labels: { [NAMESPACE_NAME_LABEL]: name } } }));
const OWN = ['shop', 'blog'].flatMap((namespace, first) =>
  ['web', 'db'].map((app, second): End => ({ ip: `10.244.${first}.${second}`, namespace, labels: { app } })),
);
const [WEB] = OWN as [End];
const OUTSIDE = {
  otherTenant: {
    ip: '10.244.9.1',
    namespace: 'theirs',
    namespaceLabels: { [TENANT_LABEL]: 'other' },
    labels: { [TENANT_LABEL]: 'other', ...hostLabels('shop', { app: 'web' }) },
  },
  otherApi: { ip: '10.244.9.2', namespace: 'team', labels: componentLabels('other', 'apiserver') },
  etcd: { ip: '10.244.9.3', namespace: 'team', labels: componentLabels('demo', 'etcd') },
  api: { ip: '10.244.9.4', namespace: 'team', labels: componentLabels('demo', 'apiserver') },
  edge: { ip: '10.244.9.5', namespace: 'edge', labels: { app: 'web' } },
  linkLocal: { ip: '169.254.7.7' },
  linkLocalByNat64: { ip: '64:ff9b::a9fe:707' },
  node: { ip: '10.99.0.11' },
  internet: { ip: '203.0.113.9' },
} satisfies Record<string, End>;

/** The host with these policies in the tenant's namespace `shop`. With `earlier`, they were last synced under those. */
function world(
  specs: Spec[],
  given: Partial<TenantSettings> = {},
  published: PublishedService[] = [],
  earlier?: Partial<TenantSettings>,
) {
  const written = specs.map((spec, index) => ({ metadata: { namespace: 'shop', name: `p${index}` }, spec }));
  const inputs = { hostScope: HOST_SCOPE, settings: settings(given), namespaces: NAMESPACES, published };
  const policies = wire([
    // Isolation that is turned off stays until the next sync.
    ...isolationPolicies(
      HOST_SCOPE,
      inputs.settings.network.isolated ? inputs.settings : settings(earlier ?? given),
      published,
    ),
    ...written.flatMap((one) =>
      earlier
        ? wire(translatePolicy(one, { ...inputs, settings: settings(earlier) })).map((copy) => ({
            ...copy,
            spec: narrowedPolicy(copy, inputs.settings),
          }))
        : translatePolicy(one, inputs),
    ),
  ]);
  const onHost = (end: End): End => {
    if (!OWN.includes(end)) return end;
    const own = pod({}, { namespace: end.namespace, labels: end.labels });
    const { labels } = hostPod(own, {
      policyLabels: policyLabels(own, end.namespace === 'shop' ? written : []),
    }).metadata;
    return { ip: end.ip, namespace: HOST_SCOPE.namespace, namespaceLabels: { [TENANT_LABEL]: HOST_SCOPE.id }, labels };
  };
  const passes = (direction: Direction, other: End, port = 80, self = WEB) =>
    allows(policies, direction, onHost(self), onHost(other), port);
  const open = (direction: Direction, port = 80) =>
    Object.entries(OUTSIDE).flatMap(([name, end]) => (passes(direction, end, port) ? name : []));
  return { written, passes, open };
}

const network = (more: Partial<TenantSettings['network']>) => ({ network: { ...settings().network, ...more } });
const egressTo = (peer: PolicyPeer): Spec => ({ podSelector: {}, policyTypes: ['Egress'], egress: [{ to: [peer] }] });

describe('network isolation', () => {
  test("lets pods reach the internet and their API, and be reached by the host's pods", () => {
    const { open } = world([]);
    expect([open('Egress'), open('Egress', 6443), open('Ingress')]).toEqual([
      ['internet'],
      ['api', 'internet'],
      ['api', 'edge'],
    ]);
  });

  test("opens a tenant's kubelet ports and the gateway's port behind them, and nothing else of either", () => {
    const gateway = { ip: '10.244.9.6', namespace: 'capn-system', labels: { 'app.kubernetes.io/name': 'capn-syncer' } };
    const reached = (specs: Spec[], nodePorts: number[]) => {
      const to = { addresses: [OUTSIDE.node.ip], gatewayPort: 11_000, gatewayNamespace: 'capn-system', host: 'a' };
      const { passes } = world(specs, { kubeletPorts: { ...to, nodePorts } });
      return [OUTSIDE.node, gateway].map((end) =>
        [10_250, 11_000, 11_001, 30_001, 30_002].filter((port) => passes('Egress', end, port)),
      );
    };
    expect(reached([], [30_001])).toEqual([[30_001], [11_000]]);
    expect(reached([egressTo({ ipBlock: { cidr: '10.99.0.0/24' } })], [30_001])).toEqual([[30_001], [11_000]]);
    expect(reached([], [])).toEqual([[], []]);
  });

  test('opens a link-local address only by name', () => {
    expect(world([], network({ allowedEgressRanges: ['0.0.0.0/0'] })).open('Egress')).not.toContain('linkLocal');
    expect(world([], network({ allowedEgressRanges: ['169.254.7.7/32'] })).open('Egress')).toEqual([
      'linkLocal',
      'internet',
    ]);
  });

  test("shuts the host's public addresses, with or without a tenant's policy, until a range allows them", () => {
    const hostRanges = hostRangesToDeny(['203.0.113.9', '2001:db8:1::/64', '10.99.0.11', 'node-1']);
    const dialled = ['203.0.113.9', '64:ff9b::cb00:7109', '2001:db8:1::5', '203.0.113.10', '2001:db8:2::5'];
    const reached = (specs: Spec[], allowedEgressRanges: string[] = []) =>
      dialled.filter((ip) =>
        world(specs, { hostRanges, ...network({ allowedEgressRanges }) }).passes('Egress', { ip }),
      );
    const others = ['203.0.113.10', '2001:db8:2::5'];
    expect(hostRanges).toEqual(['203.0.113.9/32', '2001:db8:1::/64']);
    expect(reached([])).toEqual(others);
    expect(reached([egressTo({ ipBlock: { cidr: '0.0.0.0/0' } })])).toEqual(others);
    expect(reached([egressTo({ ipBlock: { cidr: '203.0.113.0/24' } })])).toEqual(['203.0.113.10']);
    expect(reached([], ['203.0.113.0/24'])).toEqual(['203.0.113.9', ...others]);
  });

  test("lets pods ask any resolver but the host's cluster DNS, until its namespace is allowed", () => {
    const dns = { ip: '10.244.8.1', namespace: 'kube-system', labels: { 'k8s-app': 'kube-dns' } };
    const asked = (specs: Spec[], allowedEgressNamespaces: string[] = []) => {
      const { passes } = world(specs, { hostDnsAddresses: ['10.244.8.1/32'], ...network({ allowedEgressNamespaces }) });
      return [dns, OUTSIDE.edge, OUTSIDE.node, OUTSIDE.linkLocal].map((end) => passes('Egress', end, 53));
    };
    expect(asked([])).toEqual([false, true, true, true]);
    expect(asked([{ podSelector: {}, policyTypes: ['Egress'], egress: [{}] }])).toEqual([false, true, true, true]);
    expect(asked([egressTo({ ipBlock: { cidr: '10.244.8.1/32' } })])).toEqual([false, false, false, false]);
    expect(asked([], ['kube-system'])).toEqual([true, true, true, true]);
  });

  test('stays small on a host with thousands of public nodes, however many rules a tenant writes', () => {
    const nodes = Array.from({ length: 2000 }, (_, index) => [
      `${11 + (index % 80)}.${(index * 7) % 256}.${index >> 8}.1`,
      `2001:db8:${index.toString(16)}::/64`,
    ]).flat();
    const given = { hostRanges: hostRangesToDeny(nodes) };
    const egress = Array.from({ length: 1000 }, (_, index) => ({ ports: [{ port: 1000 + index }] }));
    const { written, passes } = world([{ podSelector: {}, policyTypes: ['Egress'], egress }], given);
    const inputs = { hostScope: HOST_SCOPE, settings: settings(given), namespaces: [], published: [] };
    const size = (policies: NetworkPolicy[]) => JSON.stringify(policies).length;
    expect(size(isolationPolicies(HOST_SCOPE, inputs.settings, []))).toBeLessThan(30_000);
    expect(size(written.flatMap((one) => translatePolicy(one, inputs)))).toBeLessThan(500_000);
    const dialled = ['11.0.0.1', '2001:db8:7cf::1', '203.0.113.9'];
    expect(dialled.filter((ip) => passes('Egress', { ip }, 1999))).toEqual(['203.0.113.9']);
  });

  test('does not open a control plane with its namespace', () => {
    expect(world([], network({ allowedEgressNamespaces: ['team', 'edge', 'theirs'] })).open('Egress')).toEqual([
      'edge',
      'internet',
    ]);
  });

  test("opens a published port to anyone, until the tenant's policy says who", () => {
    const published = [
      { name: 'lb', pods: { matchLabels: hostLabels('shop', { app: 'web' }) }, ports: [{ port: 80 }] },
    ];
    const reached = (specs: Spec[], port: number) =>
      world(specs, {}, published)
        .open('Ingress', port)
        .filter((name) => ['node', 'internet'].includes(name));
    const office: Spec = {
      podSelector: {},
      policyTypes: ['Ingress'],
      ingress: [{ from: [{ ipBlock: { cidr: '203.0.113.0/24' } }] }],
    };
    expect([reached([], 80), reached([], 81), reached([office], 80), reached([office], 81)]).toEqual([
      ['node', 'internet'],
      [],
      ['internet'],
      [],
    ]);
  });
});

describe("a tenant's policy", () => {
  test("reaches its API by the Service's address", () => {
    expect(world([egressTo({ ipBlock: { cidr: '10.96.0.9/32' } })]).open('Egress', 6443)).toEqual(['api']);
  });

  test("can name the host's ingress namespace", () => {
    const from = [{ namespaceSelector: { matchLabels: { [NAMESPACE_NAME_LABEL]: 'edge' } } }];
    expect(world([{ podSelector: {}, policyTypes: ['Ingress'], ingress: [{ from }] }]).open('Ingress')).toEqual([
      'api',
      'edge',
    ]);
  });

  test('never opens a published port that it names otherwise, for being perhaps the same', () => {
    const published = [{ name: 'lb', pods: {}, ports: [{ port: 'admin' }] }];
    const policy = {
      metadata: { namespace: 'shop', name: 'a' },
      spec: { podSelector: {}, policyTypes: ['Ingress'], ingress: [{ ports: [{ port: 9090 }] }] },
    };
    expect(
      JSON.stringify(
        translatePolicy(policy, { hostScope: HOST_SCOPE, settings: settings(), namespaces: [], published }),
      ),
    ).not.toContain('admin');
  });

  test('is refused before it can grow out of hand', () => {
    const many = Array.from({ length: 5000 }, (_, index) => index + 1);
    const egress = [{ to: many.map(() => ({ podSelector: {} })), ports: many.map((port) => ({ port })) }];
    expect(() => world([{ podSelector: {}, policyTypes: ['Egress'], egress }])).toThrow('Split it');
  });

  test('still works where there is no isolation', () => {
    const open = network({ isolated: false });
    expect(world([], open).open('Egress')).toEqual(Object.keys(OUTSIDE));
    expect(world([egressTo({ ipBlock: { cidr: '10.99.0.0/24' } })], open).open('Egress')).toEqual(['node']);
  });

  const pods = fc.constantFrom<LabelSelector>(
    {},
    { matchLabels: { app: 'web' } },
    { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['web'] }] },
    { matchLabels: { [TENANT_LABEL]: 'other' } },
  );
  const spaces = fc.constantFrom<LabelSelector>(
    {},
    ...['shop', 'blog', 'edge', 'team', 'theirs', 'workloads'].map((name) => ({
      matchLabels: { [NAMESPACE_NAME_LABEL]: name },
    })),
    { matchLabels: { no: 'such' } },
  );
  const podPeer = fc.oneof(
    fc.record({ podSelector: pods }),
    fc.record({ namespaceSelector: spaces, podSelector: pods }, { requiredKeys: ['namespaceSelector'] }),
  );
  const blockPeer = fc
    .constantFrom('0.0.0.0/0', '::/0', '0.0.0.0/1', '10.0.0.0/8', '169.254.0.0/16', '169.254.7.7/32', '::ffff:0:0/96')
    .map((cidr) => ({ ipBlock: { cidr } }));
  const ports = fc.array(
    fc.constantFrom<PolicyPort>({ port: 80 }, { port: 53 }, { port: 1, endPort: 65535 }, { protocol: 'UDP' }, {}),
    { maxLength: 2 },
  );
  const specsOf = (peer: fc.Arbitrary<PolicyPeer>) => {
    const peers = fc.array(peer, { maxLength: 2 });
    const spec = fc.record({
      podSelector: pods,
      policyTypes: fc.subarray(['Ingress', 'Egress'], { minLength: 1 }),
      ingress: fc.array(fc.record({ from: peers, ports }), { maxLength: 2 }),
      egress: fc.array(fc.record({ to: peers, ports }), { maxLength: 2 }),
    });
    return fc.array(spec, { maxLength: 2 });
  };
  const connection = fc.tuple(fc.constantFrom<Direction>('Ingress', 'Egress'), fc.constantFrom(53, 80, 2379, 6443));
  const SEEDED = { seed: 1, numRuns: 300 };

  test('never opens what isolation blocks', () => {
    const isolation = world([]);
    fc.assert(
      fc.property(specsOf(fc.oneof(podPeer, blockPeer)), connection, (specs, [direction, port]) => {
        expect(isolation.open(direction, port)).toEqual(expect.arrayContaining(world(specs).open(direction, port)));
      }),
      SEEDED,
    );
  });

  test('keeps, when the settings change without it, exactly the traffic that both settings allow', () => {
    const rights = fc
      .record({
        isolated: fc.boolean(),
        allowedEgressRanges: fc.subarray(['0.0.0.0/0', '10.99.0.0/24', '169.254.7.7/32']),
        allowedEgressNamespaces: fc.subarray(['edge', 'team']),
        allowedIngressRanges: fc.subarray(['10.99.0.0/16', '203.0.113.0/24']),
      })
      .chain((one) => fc.constantFrom(network(one), { ...network(one), hostRanges: ['203.0.113.9/32'] }));
    // An address also matches a pod on some hosts, which no selector can be cut down to.
    const ends = [...OWN, OUTSIDE.linkLocal, OUTSIDE.node, OUTSIDE.internet];
    const all: Spec = { podSelector: {}, policyTypes: ['Ingress', 'Egress'] };
    const cases = fc.record({ drawn: specsOf(fc.oneof(podPeer, blockPeer)), connection, before: rights, now: rights });
    fc.assert(
      fc.property(cases, ({ drawn, connection: [direction, port], before, now }) => {
        const specs = [all, ...drawn];
        const [was, kept, fresh] = [world(specs, before), world(specs, now, [], before), world(specs, now)];
        const hasBlocks = JSON.stringify(drawn).includes('ipBlock');
        const isWrong = (end: End) => {
          const isAllowed = was.passes(direction, end, port) && fresh.passes(direction, end, port);
          return kept.passes(direction, end, port) ? !isAllowed : isAllowed && (ends.includes(end) || !hasBlocks);
        };
        expect([...OWN, ...Object.values(OUTSIDE)].filter(isWrong)).toEqual([]);
      }),
      { ...SEEDED, numRuns: 100 },
    );
  });

  test("does among the tenant's pods what it does on a plain cluster", () => {
    fc.assert(
      fc.property(specsOf(podPeer), connection, fc.constantFrom(...OWN), (specs, [direction, port], self) => {
        const { written, passes } = world(specs);
        expect(OWN.map((other) => passes(direction, other, port, self))).toEqual(
          OWN.map((other) => allows(written, direction, self, other, port)),
        );
      }),
      SEEDED,
    );
  });
});
