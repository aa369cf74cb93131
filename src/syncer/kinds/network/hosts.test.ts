import { describe, expect, test } from '@jest/globals';
import { isWithin, parseRange } from '../../../kube/ranges.js';
import type { PolicyPeer, PolicyPort } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import {
  ADDRESSES,
  type Host,
  hostWith,
  NODE_PORT,
  type Packet,
  type Scenario,
  THEIR_NODE_PORT,
} from './host.fixture.js';

// These hosts cannot be run in the lab, so the policies are judged by the rules in their source.

/** The pods and Services of a peer, as amazon-network-policy-controller-k8s resolves them in pkg/resolvers. */
function resolvedOnEks(host: Host, home: string | undefined, peer: PolicyPeer, ports?: PolicyPort[]) {
  if (peer.ipBlock) return [{ ...peer.ipBlock, ports }];
  const isIn = (namespace: string | undefined) =>
    peer.namespaceSelector
      ? host.namespaces.some(
          ({ metadata }) => metadata.name === namespace && matches(peer.namespaceSelector, metadata.labels),
        )
      : namespace === home;
  const pods = host.pods
    .filter(({ metadata }) => isIn(metadata.namespace) && matches(peer.podSelector, metadata.labels))
    .map(({ status }) => ({ cidr: `${status?.podIPs?.[0]?.ip}/32`, except: [], ports }));
  const services = host.services
    .filter(
      ({ metadata, spec }) => spec?.clusterIP && isIn(metadata.namespace) && matches(peer.podSelector, spec.selector),
    )
    .map(({ spec }) => ({
      cidr: `${spec?.clusterIP}/32`,
      except: [],
      // Only the first port of the Service with that target.
      ports: ports?.flatMap(
        (one) => spec?.ports?.find((its) => its.targetPort === one.port && its.protocol === one.protocol) ?? [],
      ),
    }));
  return [...pods, ...services];
}

/** aws-network-policy-agent, pkg/fwruleprocessor: the longest prefix decides, and an exception is a prefix that denies. */
function leavesOnEks(host: Host, [from, to, port, protocol]: Packet): boolean {
  const source = host.pods.find(({ metadata }) => metadata.name === from)?.metadata;
  const entries = host.policies
    .filter(
      ({ metadata, spec }) => metadata.namespace === source?.namespace && matches(spec?.podSelector, source?.labels),
    )
    .flatMap(({ spec }) => spec?.egress ?? [])
    .flatMap(({ to: peers = [], ports }) =>
      peers.flatMap((peer) => resolvedOnEks(host, source?.namespace, peer, ports)),
    );
  const longest = (ranges: readonly string[]) =>
    Math.max(
      -1,
      ...ranges.filter((range) => isWithin(ADDRESSES[to], range)).map((range) => parseRange(range)?.[1] ?? 0),
    );
  const allowing = longest(entries.map(({ cidr }) => cidr));
  if (longest(entries.flatMap(({ except = [] }) => except)) > allowing) return false;
  const hasPort = (one: PolicyPort) =>
    (one.protocol ?? 'TCP') === (protocol ?? 'TCP') &&
    Number(one.port ?? port) <= port &&
    port <= Number(one.endPort ?? one.port ?? port);
  // An entry inherits the ports of the wider ones that do not except it.
  return entries.some(
    ({ cidr, except = [], ports }) => longest([cidr]) >= 0 && longest(except) < 0 && (ports?.some(hasPort) ?? true),
  );
}

describe("on EKS, which judges a packet while it has a Service's address", () => {
  const OPEN: Packet[] = [
    ['client', 'apiService', 443],
    ['client', 'apiService', 6443],
    ['client', 'dnsService', 53, 'UDP'],
    ['client', 'webService', 82],
    ['client', 'databaseService', 5432],
    ['client', 'databaseService', 15432],
    ['client', 'nodeResolver', 53, 'UDP'],
    ['client', 'linkLocal', 53, 'UDP'],
    ['client', 'internet', 443],
    ['client', 'internet6', 443],
    ['client', 'node', NODE_PORT],
    ['client', 'publicNode', NODE_PORT],
    ['api', 'hostDnsService', 53, 'UDP'],
    ['api', 'nodeResolver', 53, 'UDP'],
  ];
  const SHUT: Packet[] = [
    ['client', 'hostDnsService', 53, 'UDP'],
    ['client', 'hostDns', 53, 'UDP'],
    ['client', 'hostApiService', 443],
    ['client', 'linkLocal', 80],
    ['client', 'privateHost', 443],
    ['client', 'privateByNat64', 443],
    ['client', 'node', THEIR_NODE_PORT],
    ['client', 'publicNode', 10250],
    ['api', 'linkLocal', 80],
  ];

  test.each<[string, Scenario]>([
    ['by default', {}],
    ['under a policy that allows everything', { policy: { policyTypes: ['Egress'], egress: [{}] } }],
  ])("a pod reaches its API, its Services and the node's resolver, and not the host's DNS, %s", (_name, scenario) => {
    const host = hostWith(scenario);
    expect([...OPEN, ...SHUT].filter((packet) => leavesOnEks(host, packet))).toEqual(OPEN);
  });

  test.each<[string, Scenario['policy']]>([
    ['by default', undefined],
    ['under a policy that allows everything', { policyTypes: ['Egress'], egress: [{}] }],
  ])('without the internet, only the control plane has a resolver outside the tenant, %s', (_name, policy) => {
    const host = hostWith({ network: { allowInternet: false }, policy });
    const isLost = ([from, to]: Packet) => from === 'client' && /^(internet|nodeResolver|linkLocal)/.test(to);
    const outward: Packet[] = [
      ['client', 'internet', 53, 'UDP'],
      ['dns', 'nodeResolver', 53, 'UDP'],
      ['dns', 'dockerResolver', 41953, 'UDP'],
      ['api', 'internet', 443],
      ['api', 'internet', 53, 'UDP'],
      ['api', 'internet6', 53, 'UDP'],
    ];
    const left = [...OPEN, ...SHUT, ...outward].filter((packet) => leavesOnEks(host, packet));
    expect(left).toEqual(OPEN.filter((packet) => !isLost(packet)));
  });

  test('no exception of another rule cancels a range that is allowed', () => {
    const host = hostWith({ network: { allowedEgressRanges: ['0.0.0.0/0'] } });
    expect([...OPEN, ...SHUT].filter((packet) => !leavesOnEks(host, packet))).toEqual([
      ['client', 'linkLocal', 80],
      ['client', 'privateByNat64', 443],
      ['api', 'linkLocal', 80],
    ]);
  });
});

describe('on Cilium, where a selector is also tried on the labels of what is not a pod', () => {
  const from = [{ namespaceSelector: { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] } }];
  const policy = { policyTypes: ['Ingress', 'Egress'], ingress: [{}, { from }], egress: [{}, { to: from }] };

  // pkg/k8s/network_policy.go adds a test for a namespace only to a namespace selector that is absent or empty.
  test.each<[string, Scenario]>([
    ['by default', {}],
    ["under a tenant's policy", { policy }],
    ['with a namespace allowed', { network: { allowedEgressNamespaces: ['platform'] } }],
  ])('no peer matches the world %s', (_name, scenario) => {
    const peers = hostWith(scenario).policies.flatMap(({ spec }) => [
      ...(spec?.ingress ?? []).flatMap((rule) => rule.from ?? []),
      ...(spec?.egress ?? []).flatMap((rule) => rule.to ?? []),
    ]);
    const selecting = peers.filter(({ namespaceSelector = {} }) => Object.keys(namespaceSelector).length > 0);
    expect(selecting).not.toEqual([]);
    expect(selecting.filter((peer) => matches(peer.namespaceSelector, {}) && matches(peer.podSelector, {}))).toEqual(
      [],
    );
  });

  test('the port behind an Ingress is open by a rule with no peer, since no other matches its ingress', () => {
    const { pods, policies } = hostWith();
    const web = pods.find(({ metadata }) => metadata.name === 'web')?.metadata;
    const ports = policies
      .filter(({ metadata, spec }) => metadata.namespace === web?.namespace && matches(spec?.podSelector, web?.labels))
      .flatMap(({ spec }) => spec?.ingress ?? [])
      .flatMap((rule) => (rule.from ? [] : (rule.ports?.map(({ port }) => port) ?? 'all')));
    expect(ports).toEqual([8081, 8080]);
  });
});
