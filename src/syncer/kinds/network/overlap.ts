import type { AllowRule } from '../../../isolation/allow-rules.js';
import { canonicalJson } from '../../../kube/digest.js';
import { overlapWith } from '../../../kube/range-sets.js';
import type { IpBlock } from '../../../kube/ranges.js';
import type { PolicyPort } from '../../../kube/resources.js';
import { unsupported } from '../../refusal.js';

// On a host with public addresses the rule for the internet has hundreds of exceptions, and each copy has them all.
const MOST_EXCEPTIONS = 20_000;
const FEW_EXCEPTIONS = 32;

/** An allow rule, with the means to cut a tenant's block of addresses down to it. */
export interface PermittedRule extends AllowRule {
  readonly overlap: (block: IpBlock) => IpBlock | undefined;
}

/** For one policy: it refuses once that has cost too much. */
export function allowedBy(allowRules: readonly AllowRule[]): PermittedRule[] {
  let exceptions = 0;
  return allowRules.map((allowRule) => {
    const cut = allowRule.peer.ipBlock && overlapWith(allowRule.peer.ipBlock);
    const known = new Map<string, IpBlock | undefined>();
    const overlap = (block: IpBlock): IpBlock | undefined => {
      const key = canonicalJson(block);
      if (known.has(key)) return known.get(key);
      const common = cut?.(block);
      known.set(key, common);
      exceptions += common?.except?.length ?? 0;
      if (exceptions > MOST_EXCEPTIONS)
        throw unsupported('The policy', `its blocks need over ${MOST_EXCEPTIONS} exceptions on the host. Split it`);
      return common;
    };
    return { ...allowRule, overlap };
  });
}

/** Rules for the same large block become one, with all their ports. */
export function withoutRepeats(allowRules: readonly AllowRule[]): AllowRule[] {
  const rules = new Map<unknown, AllowRule>();
  allowRules.forEach((allowRule, index) => {
    const { ipBlock } = allowRule.peer;
    const key = (ipBlock?.except?.length ?? 0) > FEW_EXCEPTIONS ? ipBlock : index;
    const earlier = rules.get(key);
    const ports = earlier
      ? earlier.ports && allowRule.ports && [...earlier.ports, ...allowRule.ports]
      : allowRule.ports;
    rules.set(key, { ...allowRule, ports });
  });
  return [...rules.values()];
}

function commonPort(allowed: PolicyPort, asked: PolicyPort, byName: 'asked' | 'neither'): PolicyPort[] {
  const protocol = asked.protocol ?? 'TCP';
  if (protocol !== (allowed.protocol ?? 'TCP')) return [];
  if (allowed.port === undefined) return [asked];
  if (asked.port === undefined || asked.port === allowed.port) return [{ protocol, port: allowed.port }];
  if (typeof asked.port !== typeof allowed.port) return byName === 'asked' ? [asked] : [];
  const isInRange =
    typeof asked.port === 'number' &&
    asked.port <= Number(allowed.port) &&
    Number(allowed.port) <= (asked.endPort ?? asked.port);
  return isInRange ? [{ protocol, port: allowed.port }] : [];
}

/**
 * The ports in both lists, where undefined is all of them. Those that are allowed are single ports.
 * @param byName Which to keep when one is a name and the other a number. Only a pod knows whether they are the same.
 */
export function commonPorts(
  allowed: readonly PolicyPort[] | undefined,
  asked: readonly PolicyPort[] | undefined,
  byName: 'asked' | 'neither',
): PolicyPort[] | undefined {
  if (!asked?.length) return allowed && [...allowed];
  return allowed ? allowed.flatMap((one) => asked.flatMap((other) => commonPort(one, other, byName))) : [...asked];
}
