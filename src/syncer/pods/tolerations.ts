import { isListed } from '../../api/patterns.js';
import type { Toleration } from '../../kube/resources.js';

// A taint is how the host keeps pods off a node, such as its control plane's. These only tell of a node's health.
// A cordon is not among them: the host takes a DaemonSet's pod for any other, and a drain would evict it for ever.
const CONDITION_TAINTS = [
  'not-ready',
  'unreachable',
  'memory-pressure',
  'disk-pressure',
  'pid-pressure',
  'network-unavailable',
].map((name) => `node.kubernetes.io/${name}`);

export const mayTolerate = (key: string, allowed: readonly string[]): boolean =>
  isListed(key, [...CONDITION_TAINTS, ...allowed]);

/** One that tolerates every key becomes one for each key that is allowed by name. */
export function allowedTolerations(
  tolerations: readonly Toleration[] | undefined,
  allowed: readonly string[],
): Toleration[] | undefined {
  const named = [...CONDITION_TAINTS, ...allowed.filter((key) => !key.endsWith('*'))];
  return tolerations?.flatMap((toleration) => {
    if (mayTolerate(toleration.key ?? '', allowed)) return toleration;
    return toleration.key ? [] : named.map((key) => ({ ...toleration, key }));
  });
}
