import { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import type { Cluster } from '../api/cluster-api.js';
import { Fault, Notice, type NotReady } from '../api/conditions.js';
import { hostRangesToDeny } from '../isolation/allow-rules.js';
import { sleep } from '../kube/clock.js';
import { sameJson } from '../kube/digest.js';
import { ifFound, messageOf } from '../kube/errors.js';
import { summarize } from '../kube/range-sets.js';
import { canonicalRange } from '../kube/ranges.js';
import { type EndpointSlice, type Node, SERVICE_CIDRS } from '../kube/resources.js';
import type { TenantSettings } from '../protocol/handover.js';
import { internalIps } from '../protocol/kubelet-ports.js';
import type { Caches } from './caches.js';
import { NotReadyError } from './conditions.js';
import type { Context } from './context.js';

// Nodes come and go in groups, and each change rewrites a policy of every tenant.
const SETTLE_MILLISECONDS = 1000;
const SERVICE_RANGE_MILLISECONDS = 60_000;
const MOST_DNS_RANGES = 64;

const rangesOf = ({ spec, status }: Node): string[] => [
  ...(spec?.podCIDRs ?? []),
  ...(status?.addresses ?? []).map(({ address }) => address),
];

const addressesIn = (slices: readonly EndpointSlice[]): string[] =>
  slices.flatMap(({ endpoints }) => endpoints ?? []).flatMap(({ addresses }) => addresses);

const unlessEmpty = (list: string[]): string[] | undefined => (list.length > 0 ? list : undefined);

type Sources = Pick<Caches, 'nodes' | 'hostApiSlices' | 'hostDnsSlices'>;
type Addresses = Pick<TenantSettings, 'hostRanges' | 'hostDnsAddresses' | 'nodeAddresses'>;

/** The host's addresses that tenants may not connect to: the public ones of its Nodes, pods, Services and API servers, and its DNS. */
export class HostRanges extends EventEmitter<{ change: [] }> {
  readonly #caches: Sources;
  readonly #log: Logger;
  #serviceRanges: string[] = [];
  #current: Addresses = { hostRanges: undefined, hostDnsAddresses: undefined };

  constructor(caches: Sources, log: Logger) {
    super();
    this.#caches = caches;
    this.#log = log;
  }

  get current(): Addresses {
    return this.#current;
  }

  /** Only a privileged tenant needs the nodes' addresses, which would rewrite the hand-over of each at every new node. */
  forTenant({ pods }: Pick<TenantSettings, 'pods'>): Addresses {
    return { ...this.#current, nodeAddresses: pods.allowPrivileged ? this.#current.nodeAddresses : undefined };
  }

  /** Runs `work` once the ranges are known, and keeps them current until the signal. */
  async during(serviceRanges: () => Promise<string[]>, signal: AbortSignal, work: () => Promise<void>): Promise<void> {
    const { nodes, hostApiSlices, hostDnsSlices } = this.#caches;
    let timer: NodeJS.Timeout | undefined;
    const soon = (): void => {
      timer ??= setTimeout(() => {
        timer = undefined;
        this.#update();
      }, SETTLE_MILLISECONDS);
    };
    const subscriptions = [
      hostApiSlices.onChange(soon),
      hostDnsSlices.onChange(soon),
      nodes.onChange((node, before) => {
        if (!before || !nodes.get(node.metadata) || !sameJson(rangesOf(node), rangesOf(before))) soon();
      }),
    ];
    const readServiceRanges = async (): Promise<void> => {
      const ranges = await serviceRanges().catch((error: unknown) => {
        // Each NestedControlPlane says so in a condition.
        this.#log.debug({ cause: messageOf(error) }, "cannot read the host's Service range");
        return this.#serviceRanges;
      });
      if (!sameJson(ranges, this.#serviceRanges)) soon();
      this.#serviceRanges = ranges;
    };
    const keepReading = async (): Promise<void> => {
      while (!signal.aborted) {
        await sleep(SERVICE_RANGE_MILLISECONDS, signal);
        if (!signal.aborted) await readServiceRanges();
      }
    };
    try {
      await readServiceRanges();
      this.#update();
      await Promise.all([work(), keepReading()]);
    } finally {
      for (const unsubscribe of subscriptions) unsubscribe();
      clearTimeout(timer);
    }
  }

  #update(): void {
    const { nodes, hostApiSlices, hostDnsSlices } = this.#caches;
    const own = [...nodes.list().flatMap(rangesOf), ...addressesIn(hostApiSlices.list()), ...this.#serviceRanges];
    // Some hosts judge a query while it still has a Service's address. A rule for pods opens their Services there.
    const dns = [...addressesIn(hostDnsSlices.list()), ...this.#serviceRanges];
    const ofNodes = nodes.list().flatMap(internalIps);
    const current = {
      nodeAddresses: unlessEmpty([...new Set(ofNodes.flatMap((address) => canonicalRange(address) ?? []))].sort()),
      hostRanges: unlessEmpty(hostRangesToDeny(own)),
      hostDnsAddresses: unlessEmpty(summarize(dns, MOST_DNS_RANGES)),
    };
    if (sameJson(current, this.#current)) return;
    this.#current = current;
    this.emit('change');
  }
}

/** The host's Service ranges, which every tenant shares so that a Service can have one address on both sides. */
export async function hostServiceRanges({ host, settings }: Context): Promise<string[]> {
  if (settings.serviceCidr) return settings.serviceCidr.split(',');
  const published = await ifFound(host.get(SERVICE_CIDRS, { name: 'kubernetes' }));
  if (published?.spec?.cidrs) return published.spec.cidrs;
  const message =
    "The host does not publish its Service range, as is usual before Kubernetes 1.33: give it in the manager's --service-cidr (CAPN_SERVICE_CIDR for clusterctl)";
  throw new NotReadyError(Fault.InvalidSetting, message);
}

export function whyRangesIgnored(cluster: Cluster, ranges: readonly string[]): NotReady | undefined {
  const asked = cluster.spec?.clusterNetwork?.services?.cidrBlocks?.join(', ');
  const used = ranges.join(', ');
  if (!asked || asked === used) return undefined;
  const message = `The Cluster's spec.clusterNetwork.services (${asked}) is ignored: a tenant uses the host's range, ${used}`;
  return { reason: Notice.Ignored, message };
}
