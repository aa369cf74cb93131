import { parseQuantity } from './quantity.js';
import type { Container, Pod } from './resources.js';

/** By resource name. CPU is in thousandths, so that every amount is a whole number and sums are exact. */
export type Amounts = ReadonlyMap<string, number>;

export const RESIZABLE = ['cpu', 'memory'];

/** One that Kubernetes only counts, such as `example.com/dongle`. */
export const isExtendedResource = (name: string): boolean => name.includes('/') && !name.includes('kubernetes.io/');

export function amountsOf(quantities: Readonly<Record<string, string>> = {}): Amounts {
  const amount = (name: string, text: string): number => Math.round(parseQuantity(text) * (name === 'cpu' ? 1000 : 1));
  return new Map(Object.entries(quantities).map(([name, text]) => [name, amount(name, text)]));
}

function combine(all: readonly Amounts[], how: (a: number, b: number) => number): Amounts {
  const result = new Map<string, number>();
  for (const amounts of all) for (const [name, amount] of amounts) result.set(name, how(result.get(name) ?? 0, amount));
  return result;
}

export const sumOf = (all: readonly Amounts[]): Amounts => combine(all, (a, b) => a + b);

/** A kubelet reports this from 1.36. */
interface PodAmounts {
  readonly allocatedResources?: Record<string, string>;
}

/** What a pod takes of its Node. An increase by a resize counts once the kubelet has granted it. */
export function requestsOf({ spec, status }: Pod): Amounts {
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  // A kubelet reports nothing for a container that it has yet to create, and also for one that asks for nothing.
  const known = statuses.filter((one) => one.allocatedResources ?? one.containerID);
  const allocated = new Map(known.map(({ name, allocatedResources }) => [name, allocatedResources]));
  const isPending = !!status?.conditions?.some(({ type }) => type === 'PodResizePending');
  const asked = ({ name, resources }: Container): Amounts => {
    const granted = amountsOf(allocated.get(name));
    const wanted = [...amountsOf(resources?.requests)];
    if (isPending && allocated.has(name))
      return new Map([...wanted.filter(([key]) => !RESIZABLE.includes(key)), ...granted]);
    return new Map(wanted.map(([key, amount]) => [key, Math.min(amount, granted.get(key) ?? amount)]));
  };
  const sidecars = new Map<string, number>();
  // An init container runs beside the sidecars before it. What it does not ask for cannot be at its peak then.
  const stages = (spec?.initContainers ?? []).map((container): Amounts => {
    const stage = new Map([...asked(container)].map(([key, amount]) => [key, amount + (sidecars.get(key) ?? 0)]));
    if (container.restartPolicy === 'Always') for (const [key, amount] of stage) sidecars.set(key, amount);
    return stage;
  });
  const peak = combine([...stages, sumOf([sidecars, ...(spec?.containers ?? []).map(asked)])], Math.max);
  const asAllocated = isPending && spec?.resources ? (status as PodAmounts).allocatedResources : undefined;
  const ofPod = amountsOf(asAllocated ?? spec?.resources?.requests);
  return sumOf([new Map([...peak, ...ofPod, ['pods', 1]]), amountsOf(spec?.overhead)]);
}
