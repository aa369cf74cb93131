import { expect } from '@jest/globals';
import type { Pod } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { PORT } from '../../support/workloads/manifests.js';
import type { Space } from '../../support/workloads/space.js';

export type Address = readonly [host: string | undefined, port?: number];

export const addressOf = ({ status }: Pod): Address => [status?.podIP, PORT];

/** Waits until a pod can connect to just the named ones of these addresses. */
export function untilReaches(
  space: Space,
  pod: string,
  addresses: Record<string, Address>,
  open: readonly string[],
): Promise<void> {
  const script = Object.entries(addresses)
    .map(([name, [address, port]]) => {
      if (!address || !port) throw new Error(`${name} has no address`);
      return `(timeout 3 nc ${address} ${port} </dev/null >/dev/null 2>&1 && echo ${name}) &`;
    })
    .join(' ');
  return eventually(async () => {
    const reached = await space.kubectl(['exec', pod, '--', 'sh', '-c', `${script} wait`]);
    expect(reached.split('\n').filter(Boolean).sort()).toEqual([...open].sort());
  }, 90);
}
