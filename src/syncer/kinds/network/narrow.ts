import type { AllowRule } from '../../../isolation/allow-rules.js';
import * as allow from '../../../isolation/allow-rules.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { sameJson } from '../../../kube/digest.js';
import type { LabelSelector, NetworkPolicy, PolicyPeer } from '../../../kube/resources.js';
import { requirementsOf } from '../../../kube/selectors.js';
import { allowedBy, canMatch, commonPorts, distinct, type PermittedRule, withoutRepeats } from './overlap.js';

// The host's copy of a tenant's policy is cut down without the tenant's own, which cannot always be read.

/** The first selector itself, if the second adds nothing to it. */
function bothSelectors(own: LabelSelector | undefined, allowed: LabelSelector | undefined): LabelSelector | undefined {
  const tests = distinct(requirementsOf(own));
  const matchExpressions = distinct([...tests, ...requirementsOf(allowed)]);
  return matchExpressions.length === tests.length ? own : { matchExpressions };
}

function commonPeer(own: PolicyPeer, allowed: PermittedRule): PolicyPeer | undefined {
  if (own.ipBlock || allowed.peer.ipBlock) {
    const ipBlock = own.ipBlock && allowed.overlap(own.ipBlock);
    const size = (peer: PolicyPeer): unknown => [peer.ipBlock?.cidr, peer.ipBlock?.except?.length ?? 0];
    // Exceptions are only added, so the same number of them is the same block.
    return ipBlock && (sameJson(size({ ipBlock }), size(own)) ? own : { ipBlock });
  }
  const namespaceSelector = bothSelectors(own.namespaceSelector, allowed.peer.namespaceSelector);
  const podSelector = bothSelectors(own.podSelector, allowed.peer.podSelector);
  const isPossible = [namespaceSelector, podSelector].every((selector) => canMatch(requirementsOf(selector)));
  return isPossible ? { namespaceSelector, podSelector } : undefined;
}

function narrowRule(rule: AllowRule, permitted: readonly PermittedRule[]): AllowRule[] {
  // With no namespace selector, these are the tenant's own pods.
  if (!rule.peer.ipBlock && !rule.peer.namespaceSelector) return [rule];
  const parts = permitted.flatMap((allowed): AllowRule[] => {
    const ports = commonPorts(allowed.ports, rule.ports, 'neither');
    // An empty list would mean every port.
    const peer = ports?.length === 0 ? undefined : commonPeer(rule.peer, allowed);
    return peer ? [{ peer, ports }] : [];
  });
  return parts.some((part) => sameJson(part, rule)) ? [rule] : parts;
}

/** The spec of a host copy, with all of its traffic that these settings allow and no other. */
export function narrowedPolicy({ spec }: NetworkPolicy, settings: TenantSettings): NetworkPolicy['spec'] {
  const narrow = (rules: readonly AllowRule[], allowRules: readonly AllowRule[]): AllowRule[] => {
    const permitted = allowedBy(allowRules);
    return withoutRepeats(distinct(rules.flatMap((rule) => narrowRule(rule, permitted))));
  };
  const ingress = (spec?.ingress ?? []).flatMap(({ from = [], ports }) => from.map((peer) => ({ peer, ports })));
  const egress = (spec?.egress ?? []).flatMap(({ to = [], ports }) => to.map((peer) => ({ peer, ports })));
  const apiServer = { peer: allow.componentPeer(settings, 'apiserver') };
  return {
    ...spec,
    ingress: allow.ingressRules(narrow(ingress, [...allow.workloadIngress(settings), apiServer])),
    egress: allow.egressRules(narrow(egress, allow.workloadEgress(settings))),
  };
}
