import { TENANT_LABEL } from '../../api/labels.js';
import { DEFAULT_CAPACITY, type NestedMachine } from '../../api/nested-machine.js';
import type { Client } from '../../kube/client.js';
import { asText } from '../../kube/quantity.js';
import { type Amounts, amountsOf, requestsOf, sumOf } from '../../kube/requests.js';
import { type Node, PODS } from '../../kube/resources.js';

// A Machine's pods may be spread over many host nodes, but each pod must fit on one. So where its spec gives no
// amount, it offers what one host node can give.

type Capacity = Record<string, string>;

const SIZED = ['cpu', 'memory', 'ephemeral-storage'] as const;
const DEFAULTS = amountsOf(DEFAULT_CAPACITY);

// Part of a host node is left for the control planes and agents that come later.
const LARGEST_SHARE = 3 / 4;
// A Machine keeps its size, so it must not be tiny for good because the host was busy when it came.
const SMALLEST_SHARE = 1 / 4;
// Each costs a list of its pods.
const MOST_MEASURED = 5;

/** For each of `SIZED`, the part of the default that a host node can give. */
function partsOn(node: Node, taken: Amounts | undefined): number[] {
  const allocatable = amountsOf(node.status?.allocatable);
  return SIZED.map((name) => {
    const whole = allocatable.get(name);
    if (!whole) return 1;
    const room = Math.min(whole * LARGEST_SHARE, Math.max(whole * SMALLEST_SHARE, whole - (taken?.get(name) ?? 0)));
    return Math.min(1, room / (DEFAULTS.get(name) ?? room));
  });
}

const total = (parts: readonly number[]): number => parts.reduce((a, b) => a + b, 0);

/**
 * @param hostNodes Those that can take the Machine's pods. With none, nothing is known and the defaults stand.
 * @param taken By node name: what the host's own pods request there.
 */
export function capacityOf(
  machine: NestedMachine['spec'],
  hostNodes: readonly Node[],
  taken: ReadonlyMap<string, Amounts> = new Map(),
): Capacity {
  // All from one node, since a pod needs them together.
  const [best] = hostNodes
    .map((node) => partsOn(node, taken.get(node.metadata.name)))
    .sort((a, b) => total(b) - total(a));
  const sized = SIZED.flatMap((name, index) => {
    const part = best?.[index] ?? 1;
    const amount = Math.round(part * (DEFAULTS.get(name) ?? 0));
    return part < 1 ? [[name, name === 'cpu' ? `${amount}m` : `${Math.floor(amount / 2 ** 20)}Mi`] as const] : [];
  });
  return asText({ ...DEFAULT_CAPACITY, ...Object.fromEntries(sized), ...machine?.capacity });
}

/** As `capacityOf`, less what the host's own pods take of its largest nodes. Tenants' pods are what the room is for. */
export async function measureCapacity(
  host: Client,
  machine: NestedMachine['spec'],
  hostNodes: readonly Node[],
): Promise<Capacity> {
  const size = (node: Node): number => total(partsOn(node, undefined));
  const largest = hostNodes.toSorted((a, b) => size(b) - size(a)).slice(0, MOST_MEASURED);
  const taken = new Map<string, Amounts>();
  for (const { metadata } of largest) {
    const fieldSelector = `spec.nodeName=${metadata.name},status.phase!=Succeeded,status.phase!=Failed`;
    taken.set(
      metadata.name,
      sumOf(await host.collect(PODS, requestsOf, { fieldSelector, labelSelector: `!${TENANT_LABEL}` })),
    );
  }
  return capacityOf(machine, largest, taken);
}

/** The amounts that a Node has after a resize. What a user has added to them stays, if it is known what we gave it. */
export function resized(
  live: Readonly<Capacity> = {},
  given: object | undefined,
  desired: Readonly<Capacity>,
): Capacity {
  const added = Object.entries(live).filter(([name]) => given && !Object.hasOwn(given, name));
  return { ...Object.fromEntries(added), ...desired };
}
