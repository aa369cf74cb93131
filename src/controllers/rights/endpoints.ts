import { APPLIED_ANNOTATION, OUR_SLICE_LABELS, TENANT_LABEL } from '../../api/labels.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { labelSelector } from '../../kube/paths.js';
import { ENDPOINT_SLICES, type EndpointSlice, type Pod, PODS } from '../../kube/resources.js';
import { isFinished } from '../../kube/workloads.js';
import type { Context } from '../context.js';

const RECHECK_MILLISECONDS = 2000;

async function podAddresses(
  { host }: Context,
  { metadata: { namespace, labels } }: EndpointSlice,
): Promise<Set<string>> {
  const own = { [TENANT_LABEL]: labels?.[TENANT_LABEL] ?? '' };
  const addressesOf = (pod: Pod): string[] => (isFinished(pod) ? [] : (pod.status?.podIPs ?? []).map(({ ip }) => ip));
  return new Set(await host.collect(PODS, addressesOf, { namespace, labelSelector: own }));
}

/**
 * While no syncer runs, takes the addresses of pods that have gone out of tenants' hand-written EndpointSlices.
 * The syncer names a node on an endpoint only if it is a pod's.
 */
export async function pruneEndpointsWithoutSyncer(context: Context): Promise<Result> {
  const { host, syncer } = context;
  if (syncer.isAlive !== false) return DONE;
  const ours = `${labelSelector(OUR_SLICE_LABELS)},${TENANT_LABEL}`;
  let known: { namespace: string | undefined; addresses: Set<string> } | undefined;
  for await (const { items } of host.pages(ENDPOINT_SLICES, { labelSelector: ours })) {
    for (const slice of items.filter(({ endpoints }) => endpoints?.some(({ nodeName }) => nodeName))) {
      const { namespace, resourceVersion } = slice.metadata;
      // A list is in the order of namespaces.
      if (!known || known.namespace !== namespace) known = { namespace, addresses: await podAddresses(context, slice) };
      const { addresses: own } = known;
      const endpoints = slice.endpoints?.filter(
        ({ nodeName, addresses }) => !nodeName || addresses.every((one) => own.has(one)),
      );
      if (endpoints?.length === slice.endpoints?.length) continue;
      const metadata = { resourceVersion, annotations: { [APPLIED_ANNOTATION]: null } };
      await host.patch(ENDPOINT_SLICES, slice.metadata, { metadata, endpoints });
    }
  }
  return retryAfter(RECHECK_MILLISECONDS);
}
