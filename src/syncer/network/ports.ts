import type { PolicyPort } from '../../kube/resources.js';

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
