import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { API_PORT, ETCD_PORT, GATEWAY_PORT } from '../../src/api/names.js';
import { mayConnect, type Party } from '../../src/isolation/evaluation.js';
import type { NetworkPolicy } from '../../src/kube/resources.js';
import {
  ADDRESSES,
  hostWith,
  NODE_PORT,
  type Packet,
  type Scenario,
  THEIR_NODE_PORT,
} from '../../src/syncer/kinds/network/host.fixture.js';
import { lab, run } from '../support/shell.js';

// kind's policy engine needs a netfilter queue, which not every kernel has, so only its evaluator is run. It sees a packet
// after the node has translated its destination.

let engine: string;

beforeAll(async () => {
  engine = join((await lab(['policy-engine'])).trim(), 'policy-engine');
});

/** An API server drops an empty list of rules, which the engine would read as allowing everything, and fills in protocols. */
function asStored({ metadata, spec }: NetworkPolicy): object {
  const stored = (rules: readonly { ports?: object[] }[] = []) =>
    rules.length > 0
      ? rules.map((rule) => ({ ...rule, ports: rule.ports?.map((port) => ({ protocol: 'TCP', ...port })) }))
      : undefined;
  return { metadata, spec: { ...spec, ingress: stored(spec?.ingress), egress: stored(spec?.egress) } };
}

async function expectVerdicts(
  scenario: Scenario,
  passed: readonly Packet[],
  dropped: readonly Packet[],
): Promise<void> {
  const { namespaces, pods, policies } = hostWith(scenario);
  const all = [...passed, ...dropped];
  const packets = all.map(([from, to, port, protocol = 'TCP']) => ({
    from: ADDRESSES[from],
    to: ADDRESSES[to],
    port,
    protocol,
  }));
  const input = JSON.stringify({ namespaces, pods, policies: policies.map(asStored), packets });
  const verdicts = JSON.parse(await run(engine, [], { input })) as boolean[];
  expect(all.filter((_packet, index) => verdicts[index])).toEqual(passed);

  // The manager judges a web activator's clients by itself, and must agree.
  const partyAt = (address: string): Party => {
    const pod = pods.find(({ status }) => status?.podIPs?.[0]?.ip === address);
    const namespace = namespaces.find(({ metadata }) => metadata.name === pod?.metadata.namespace);
    const own = policies.filter(({ metadata }) => metadata.namespace === pod?.metadata.namespace);
    return { address, workload: pod && namespace && { pod, namespace, policies: own } };
  };
  const disputed = packets.filter(
    ({ from, to, port, protocol }, index) =>
      protocol === 'TCP' && mayConnect(partyAt(from), partyAt(to), port) !== verdicts[index],
  );
  expect(disputed).toEqual([]);
}

const PASSED: Packet[] = [
  // A query to the node's resolver, once the node has sent it on to Docker's.
  ['dns', 'dockerResolver', 41953, 'UDP'],
  ['dns', 'dockerResolver', 36017],
  ['client', 'dockerResolver', 60999, 'UDP'],
  ['dns', 'nodeResolver', 53, 'UDP'],
  ['client', 'dns', 53, 'UDP'],
  ['client', 'web', 8082],
  ['client', 'api', API_PORT],
  ['client', 'database', 5432],
  ['client', 'internet', 443],
  ['client', 'internet6', 443],
  ['client', 'node', NODE_PORT],
  ['client', 'publicNode', NODE_PORT],
  ['node', 'web', 8080],
  ['privateHost', 'web', 8081],
  ['hostPod', 'web', 8082],
  ['api', 'web', 8443],
  ['api', 'etcd', ETCD_PORT],
  ['api', 'syncer', GATEWAY_PORT],
  ['api', 'hostDns', 53, 'UDP'],
  ['controllers', 'api', API_PORT],
  ['manager', 'etcd', ETCD_PORT],
  ['internet', 'api', API_PORT],
];

const DROPPED: Packet[] = [
  ['dns', 'hostDns', 53, 'UDP'],
  ['client', 'hostDns', 53],
  ['client', 'dockerResolver', 10250],
  ['client', 'loopback', 41953, 'UDP'],
  ['client', 'node', 41953, 'UDP'],
  ['client', 'node', 10250],
  ['client', 'publicNode', 10250],
  ['client', 'node', THEIR_NODE_PORT],
  ['client', 'node', NODE_PORT, 'UDP'],
  ['client', 'privateHost', NODE_PORT],
  ['client', 'privateByNat64', 443],
  ['client', 'linkLocal', 80],
  ['client', 'hostPod', 80],
  ['client', 'database', 22],
  ['client', 'etcd', ETCD_PORT],
  ['client', 'theirApi', API_PORT],
  ['client', 'theirWeb', 8080],
  ['theirClient', 'node', NODE_PORT],
  ['theirClient', 'web', 8081],
  ['theirClient', 'dns', 53, 'UDP'],
  ['theirApi', 'web', 8081],
  ['theirApi', 'etcd', ETCD_PORT],
  ['privateHost', 'web', 8082],
  ['privateHost', 'client', 8081],
  ['node', 'etcd', ETCD_PORT],
  ['api', 'linkLocal', 80],
  ['api', 'node', 10250],
  ['manager', 'controllers', 10257],
];

const BOTH = ['Ingress', 'Egress'];

test("a tenant's pods resolve outside names and reach what is theirs, and nothing else", () =>
  expectVerdicts({}, PASSED, DROPPED));

test('a policy that allows everything changes nothing', () =>
  expectVerdicts({ policy: { policyTypes: BOTH, ingress: [{}], egress: [{}] } }, PASSED, DROPPED));

test('a policy that allows nothing leaves only the way in for the API server', () => {
  const isSelected = (party: string) => party === 'client' || party === 'web';
  const isLeft = ([from, to]: Packet) => from === 'api' || (!isSelected(from) && !isSelected(to));
  return expectVerdicts({ policy: { policyTypes: BOTH } }, PASSED.filter(isLeft), [
    ...PASSED.filter((one) => !isLeft(one)),
    ...DROPPED,
  ]);
});

test('a policy for a range opens the node ports in it, and no other port there', () =>
  expectVerdicts(
    { policy: { policyTypes: ['Egress'], egress: [{ to: [{ ipBlock: { cidr: '172.18.0.0/16' } }] }] } },
    [['client', 'node', NODE_PORT]],
    [['client', 'publicNode', NODE_PORT], ['client', 'internet', 443], ...DROPPED],
  ));

test("with every range allowed, a pod reaches only another tenant's published ports, and no link-local address", () =>
  expectVerdicts(
    { network: { allowedEgressRanges: ['0.0.0.0/0'] } },
    [...PASSED, ['client', 'privateHost', 443], ['client', 'theirWeb', 8080], ['client', 'theirWeb', 8081]],
    [
      ['client', 'theirWeb', 8082],
      ['client', 'theirClient', 8080],
      ['client', 'etcd', ETCD_PORT],
      ['client', 'linkLocal', 80],
    ],
  ));

test.each<[string, Scenario['policy']]>([
  ['by default', undefined],
  ['under a policy that allows everything', { policyTypes: BOTH, ingress: [{}], egress: [{}] }],
])('without the internet, nothing reaches it and pods ask only their own DNS, %s', (_name, policy) => {
  const isLost = ([, to]: Packet) => to.startsWith('internet') || to.endsWith('Resolver');
  return expectVerdicts(
    { network: { allowInternet: false }, policy },
    PASSED.filter((one) => !isLost(one)),
    [...PASSED.filter(isLost), ...DROPPED, ['dns', 'hostPod', 53], ['api', 'internet', 443], ['api', 'internet', 53]],
  );
});
