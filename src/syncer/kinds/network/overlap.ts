import { type AllowRule, plainBlocks } from '../../../isolation/allow-rules.js';
import { canonicalJson } from '../../../kube/digest.js';
import { overlapWith } from '../../../kube/range-sets.js';
import type { IpBlock } from '../../../kube/ranges.js';
import type { PolicyPort } from '../../../kube/resources.js';
import { matches, type Requirement } from '../../../kube/selectors.js';
import { unsupported } from '../../refusal.js';

// The rule for the internet has a hundred ranges, and more on a host with public addresses. Each copy has them all.
const MOST_RANGES = 20_000;

/** An allow rule, with the means to cut a tenant's block of addresses down to it. */
export interface PermittedRule extends AllowRule {
  readonly overlap: (block: IpBlock) => IpBlock | undefined;
}

/** For one policy: it refuses once that has cost too much. */
export function allowedBy(allowRules: readonly AllowRule[]): PermittedRule[] {
  let ranges = 0;
  return allowRules.map((allowRule) => {
    const cut = allowRule.peer.ipBlock && overlapWith(allowRule.peer.ipBlock);
    const known = new Map<string, IpBlock | undefined>();
    const overlap = (block: IpBlock): IpBlock | undefined => {
      const key = canonicalJson(block);
      if (known.has(key)) return known.get(key);
      const common = cut?.(block);
      known.set(key, common);
      for (const { except = [] } of common ? plainBlocks(common) : []) ranges += 1 + except.length;
      if (ranges > MOST_RANGES)
        throw unsupported('The policy', `its blocks need over ${MOST_RANGES} ranges on the host. Split it`);
      return common;
    };
    return { ...allowRule, overlap };
  });
}

export function canMatch(tests: readonly Requirement[]): boolean {
  return tests.every(({ key, operator, values = [] }) => {
    const selector = { matchExpressions: tests.filter((test) => test.key === key) };
    return operator !== 'In' || values.some((value) => matches(selector, { [key]: value }));
  });
}

export const distinct = <Item>(items: readonly Item[]): Item[] => [
  ...new Map(items.map((item) => [canonicalJson(item), item])).values(),
];

/** Rules for the same block become one, with all their ports. */
export function withoutRepeats(allowRules: readonly AllowRule[]): AllowRule[] {
  // Most of them share their block, which can be long.
  const keys = new Map<IpBlock, string>();
  const rules = new Map<unknown, AllowRule[]>();
  allowRules.forEach((allowRule, index) => {
    const { ipBlock } = allowRule.peer;
    if (ipBlock && !keys.has(ipBlock)) keys.set(ipBlock, canonicalJson(ipBlock));
    const key = ipBlock ? keys.get(ipBlock) : index;
    if (!rules.has(key)) rules.set(key, []);
    rules.get(key)?.push(allowRule);
  });
  return [...rules.values()].flatMap(([first, ...others]) => {
    const lists = [first, ...others].map((one) => one?.ports);
    return first
      ? { ...first, ports: lists.every((list) => list !== undefined) ? distinct(lists.flat()) : undefined }
      : [];
  });
}

function commonPort(allowed: PolicyPort, asked: PolicyPort, byName: 'asked' | 'neither'): PolicyPort[] {
  const protocol = asked.protocol ?? 'TCP';
  if (protocol !== (allowed.protocol ?? 'TCP')) return [];
  if (allowed.port === undefined) return [asked];
  if (asked.port === undefined) return [{ ...allowed, protocol }];
  if (typeof asked.port !== typeof allowed.port) return byName === 'asked' ? [asked] : [];
  if (typeof asked.port === 'string' || typeof allowed.port === 'string')
    return asked.port === allowed.port ? [{ protocol, port: allowed.port }] : [];
  const port = Math.max(asked.port, allowed.port);
  const endPort = Math.min(asked.endPort ?? asked.port, allowed.endPort ?? allowed.port);
  if (port > endPort) return [];
  return [port < endPort ? { protocol, port, endPort } : { protocol, port }];
}

/**
 * The ports in both lists, where undefined is all of them.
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
