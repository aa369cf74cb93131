import type { Cluster } from '../../../api/cluster-api.js';
import type { Exposure } from '../../../api/exposure.js';
import { apiServerName, etcdClaimName, etcdName } from '../../../api/names.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import type { ObjectName } from '../../../kube/objects.js';
import type { StatefulSet } from '../../../kube/resources.js';
import type { Context } from '../../context.js';
import { COMPONENTS } from '../components/table.js';
import { cachedWorkload } from '../components/workloads.js';
import { clusterKey } from '../desired-state.js';
import { balancerState } from '../exposure/load-balancer.js';
import * as acceptance from './accept.js';
import type { Bounds } from './bounds.js';
import { hostnameUse } from './hostnames.js';
import { type Need, routedHostname } from './needs.js';
import { exposureAsItRuns, specAsItRuns, type Workloads } from './observed.js';
import { type AcceptedSettings, readAccepted } from './record.js';

// Gathers what a control plane has from the host, for the pure decisions. It writes nothing.

export const partOf = ({ metadata }: Cluster, nameOf: (cluster: string) => string): ObjectName => ({
  namespace: metadata.namespace,
  name: nameOf(metadata.name),
});

export const etcdOf = ({ caches }: Context, cluster: Cluster): StatefulSet | undefined =>
  caches.statefulSets.get(partOf(cluster, etcdName));

export function workloadsOf(context: Context, cluster: Cluster): Workloads {
  return Object.fromEntries(
    COMPONENTS.flatMap((one) => (one.field ? [[one.field, cachedWorkload(context, clusterKey(cluster), one)]] : [])),
  );
}

const hasRun = ({ etcd, apiServer }: Workloads): boolean => !!(etcd ?? apiServer);

/** A new control plane also has no record for a moment, but gets one long before its API answers. */
export function predatesBounds(context: Context, { status }: NestedControlPlane, cluster: Cluster): boolean {
  const hasAnswered = !!status?.initialization?.controlPlaneInitialized;
  return hasAnswered && hasRun(workloadsOf(context, cluster)) && !readAccepted(etcdOf(context, cluster));
}

export const boundsOf = ({ caches, settings }: Context, { metadata }: Cluster): Bounds => ({
  namespace: metadata.namespace ?? '',
  allowances: caches.allowances.list(),
  imageRegistry: settings.imageRegistry,
});

export interface EvaluatedWorkloads extends acceptance.WorkloadVerdict, Pick<AcceptedSettings, 'exempt'> {
  /** What its pods still have of the rights that were taken back. */
  readonly withdrawn: readonly Need[];
}

export function evaluateWorkloads(context: Context, object: NestedControlPlane, cluster: Cluster): EvaluatedWorkloads {
  const bounds = boundsOf(context, cluster);
  const workloads = workloadsOf(context, cluster);
  const accepted = readAccepted(etcdOf(context, cluster));
  const claim = context.caches.claims.get(partOf(cluster, etcdClaimName));
  const previous = accepted?.pods ?? (hasRun(workloads) ? specAsItRuns(bounds, object, workloads, claim) : undefined);
  const had = acceptance.beyondBounds(bounds, previous);
  const exempt = new Set(predatesBounds(context, object, cluster) ? had.map(acceptance.exemptionOf) : accepted?.exempt);
  const isWithdrawn = (need: Need): boolean => !exempt.has(acceptance.exemptionOf(need));
  const verdict = acceptance.acceptWorkloads(bounds, object.spec, previous, had.filter(isWithdrawn));
  const has = acceptance.beyondBounds(bounds, verdict.spec);
  return {
    ...verdict,
    exempt: has.filter((need) => !isWithdrawn(need)).map(acceptance.exemptionOf),
    withdrawn: has.filter(isWithdrawn),
  };
}

export async function evaluateExposure(
  context: Context,
  exposure: Exposure | undefined,
  cluster: Cluster,
  isFromBeforeBounds = false,
): Promise<acceptance.ExposureVerdict & Pick<AcceptedSettings, 'sharesHostname'>> {
  const { services, ingresses } = context.caches;
  const route = partOf(cluster, apiServerName);
  const accepted = readAccepted(etcdOf(context, cluster));
  const [asked, had] = [routedHostname(exposure), routedHostname(accepted?.exposure)];
  const takenHostnames: string[] = [];
  let hostname: string | undefined;
  for (const name of new Set([asked ?? [], had ?? []].flat())) {
    const before = name !== had ? undefined : accepted?.sharesHostname ? 'taken' : 'free';
    const { isTaken, isServed } = await hostnameUse(context, route, name, before);
    if (isTaken) takenHostnames.push(name);
    if (isServed) hostname = name;
  }
  const service = services.get(route);
  const bounds = { ...boundsOf(context, cluster), takenHostnames, ...balancerState(context.caches, cluster.metadata) };
  const previous = isFromBeforeBounds
    ? exposureAsItRuns(bounds, exposure, { service, ingress: ingresses.get(route), hostname })
    : { exposure: accepted?.exposure, exempt: accepted?.exempt ?? [] };
  const verdict = acceptance.acceptExposure(bounds, exposure, previous);
  return { ...verdict, sharesHostname: takenHostnames.includes(routedHostname(verdict.exposure) ?? '') || undefined };
}
