import type { Logger } from 'pino';
import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { aborted } from '../../../kube/clock.js';
import { Informer } from '../../../kube/informer.js';
import { ENDPOINT_SLICES, type EndpointSlice, type Pod, PODS } from '../../../kube/resources.js';
import { listedIn, originOf } from '../../naming.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import { byAddress } from '../indexes.js';
import { mayLeadTo } from './translate.js';

const leanPod = ({ metadata: { namespace, name, resourceVersion }, status }: Pod): Pod => ({
  metadata: { namespace, name, resourceVersion },
  status: { phase: status?.phase, podIPs: status?.podIPs },
});

/** Those that are allowed only while a pod of the tenant has them. The host keeps its own slices up to date. */
function podAddresses(slice: EndpointSlice, allowedRanges: readonly string[]): string[] {
  const endpoints = originOf(slice).length > 0 ? (slice.endpoints ?? []) : [];
  return endpoints.flatMap(({ addresses }) => addresses).filter((address) => !mayLeadTo(address, allowedRanges));
}

/**
 * Takes an address out of hand-written EndpointSlices when its pod goes, since the host gives it to another pod. It
 * watches pods by itself, so that it works whatever state the sync is in, and only while a slice leads to one.
 */
export class EndpointGuard {
  readonly #recheck: () => void;
  readonly #log: Logger;
  readonly #signal: AbortSignal;
  #watch: { readonly pods: Informer<Pod>; readonly stop: AbortController } | undefined;
  #guarded = new Set<string>();

  /** @param recheck Asks for a call of `prune`. */
  constructor(recheck: () => void, log: Logger, signal: AbortSignal) {
    this.#recheck = recheck;
    this.#log = log;
    this.#signal = signal;
  }

  /** Takes note of a slice that the sync has written. */
  notice(slice: EndpointSlice, allowedRanges: readonly string[]): void {
    if (podAddresses(slice, allowedRanges).some((address) => !this.#guarded.has(address))) this.#recheck();
  }

  async prune(scope: WithdrawalScope): Promise<void> {
    const guarded = new Set<string>();
    await forEachOnHost(scope, ENDPOINT_SLICES, async (slice) => {
      const addresses = podAddresses(slice, scope.settings.allowedEndpointRanges);
      if (addresses.length === 0) return;
      const pods = await this.#pods(scope);
      if (this.#signal.aborted) return;
      const gone = new Set(addresses.filter((address) => !pods.has('address', address)));
      for (const address of addresses)
        if (!gone.has(address)) for (const set of [guarded, this.#guarded]) set.add(address);
      if (gone.size === 0) return;
      const { [APPLIED_ANNOTATION]: _digest, ...annotations } = slice.metadata.annotations ?? {};
      const endpoints = slice.endpoints?.filter((endpoint) => !endpoint.addresses.some((one) => gone.has(one)));
      await scope.host.replace(ENDPOINT_SLICES, { ...slice, metadata: { ...slice.metadata, annotations }, endpoints });
    });
    this.#guarded = guarded;
    if (guarded.size > 0) return;
    this.#watch?.stop.abort();
    this.#watch = undefined;
  }

  async #pods({ host, hostScope }: WithdrawalScope): Promise<Informer<Pod>> {
    if (!this.#watch) {
      const options = { ...listedIn(hostScope), log: this.#log, trim: leanPod, indexes: { address: byAddress } };
      const pods = new Informer(host, PODS, options);
      pods.onChange((pod, before) => {
        const isGone = (address: string): boolean => this.#guarded.has(address) && !pods.has('address', address);
        if (byAddress(before ?? pod).some(isGone)) this.#recheck();
      });
      this.#watch = { pods, stop: new AbortController() };
      void pods.run(AbortSignal.any([this.#signal, this.#watch.stop.signal]));
    }
    const { pods } = this.#watch;
    if (!pods.isCurrent) await Promise.race([pods.synced, aborted(this.#signal)]);
    return pods;
  }
}
