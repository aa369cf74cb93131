import type { Cluster } from '../../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady } from '../../../api/conditions.js';
import type { Exposure } from '../../../api/exposure.js';
import { clusterLabels } from '../../../api/labels.js';
import { apiServerName, loadBalancerName } from '../../../api/names.js';
import type { NestedControlPlane, NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { ON_NODES, PORTS_ANNOTATION } from '../../../isolation/load-balancer-ports.js';
import { covers } from '../../../kube/covers.js';
import { digest, sameJson } from '../../../kube/digest.js';
import { controllerOf, type KubeObject, type Resource } from '../../../kube/objects.js';
import { INGRESSES, SERVICES } from '../../../kube/resources.js';
import { type Caches, labelledCluster } from '../../caches.js';
import { type Conditions, NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { applyChanged } from '../../owned.js';
import { COMPONENTS } from '../components/table.js';
import { cachedWorkload } from '../components/workloads.js';
import { clusterKey } from '../desired-state.js';
import { balancerState, cachedBalancer, isPickedPort } from '../exposure/load-balancer.js';
import { findTlsRoutes } from '../exposure/reconcile.js';
import { apiService } from '../exposure/resources.js';
import { boundedPart, type ExposureVerdict, withoutPriorities } from './accept.js';
import { type Bounds, describeNeeds } from './bounds.js';
import {
  boundsOf,
  etcdOf,
  type EvaluatedWorkloads,
  evaluateExposure,
  evaluateWorkloads,
  partOf,
  predatesBounds,
  workloadsOf,
} from './evaluate.js';
import { type Need, withValuesOf } from './needs.js';
import { readAccepted, writeAccepted } from './record.js';

const { EndpointReady, SettingsAllowed } = ConditionType;

/** A NestedControlPlane, held to the allowances of its namespace. */
export interface SettingsReview {
  /** What to run with. Undefined if it may not start. */
  readonly spec: NestedControlPlaneSpec | undefined;
  /** For the condition SettingsAllowed. */
  readonly notAllowed: NotReady | undefined;
  /** Why it is not exposed as it asks. */
  readonly notExposed: NotReady | undefined;
}

function stateOf(
  asked: NestedControlPlaneSpec,
  spec: SettingsReview['spec'],
  { withdrawn }: EvaluatedWorkloads,
): string {
  if (!spec) return 'The control plane has not been started';
  if (sameJson(boundedPart(spec), boundedPart(asked)))
    return 'The control plane keeps running with settings that no NestedAllowance allows, and cannot add to them';
  return withdrawn.length > 0
    ? 'Changes have not been applied, and wait until the settings that are no longer allowed are removed'
    : 'Settings that are not allowed have not been applied, nor have the other changes made with them';
}

function reviewOf(
  bounds: Bounds,
  asked: NestedControlPlaneSpec,
  pods: EvaluatedWorkloads,
  route: ExposureVerdict,
): SettingsReview {
  const spec = pods.spec && withValuesOf(pods.spec, route, ['exposure']);
  const state = stateOf(asked, spec, pods);
  const beyond = (what: string, needs: readonly Need[]): NotReady => ({
    reason: Fault.BeyondAllowance,
    message: `${what}. ${describeNeeds(bounds, needs)}`,
  });
  const lacking = [...pods.lacking, ...route.lacking];
  const exposed = route.exposure ? 'The API server is exposed as it was before' : 'The API server is not exposed';
  return {
    spec,
    notAllowed: lacking.length > 0 ? beyond(state, lacking) : undefined,
    notExposed: route.outcome === 'accepted' ? undefined : beyond(exposed, route.lacking),
  };
}

/** Those that no running workload has, as after a sleep or a restore, so that taking them away restarts nothing. */
function unusedPriorities(context: Context, cluster: Cluster, withdrawn: readonly Need[]): Need[] {
  const running = COMPONENTS.flatMap((one) => cachedWorkload(context, clusterKey(cluster), one) ?? []).filter(
    ({ spec }) => spec?.replicas !== 0,
  );
  return withdrawn.filter(({ name }) => !running.some(({ spec }) => spec?.template.spec?.priorityClassName === name));
}

/** Decides what the control plane runs with, and records that before anything is built from it. */
export async function reviewSettings(
  context: Context,
  object: NestedControlPlane,
  cluster: Cluster,
): Promise<SettingsReview> {
  const isFromBeforeBounds = predatesBounds(context, object, cluster);
  const route = await evaluateExposure(context, object.spec.exposure, cluster, isFromBeforeBounds);
  const pods = evaluateWorkloads(context, object, cluster);
  const review = reviewOf(boundsOf(context, cluster), object.spec, pods, route);
  const { exposure, sharesHostname } = route;
  await annotateLoadBalancer(context, cluster, object.spec.exposure, exposure);
  if (!review.spec) return review;
  const etcd = etcdOf(context, cluster);
  const exempt = [...route.exempt, ...pods.exempt];
  const recorded = withValuesOf(boundedPart(review.spec), {}, ['exposure']);
  if (etcd) await writeAccepted(context, etcd, { pods: recorded, exposure, exempt, sharesHostname });
  return { ...review, spec: withoutPriorities(review.spec, unusedPriorities(context, cluster, pods.withdrawn)) };
}

/** The settings for the control plane's Jobs, which run as its pods do. Undefined if it may not start. */
export function acceptedSpec(
  context: Context,
  object: NestedControlPlane,
  cluster: Cluster,
): NestedControlPlaneSpec | undefined {
  const { spec, withdrawn } = evaluateWorkloads(context, object, cluster);
  return spec && withoutPriorities(spec, withdrawn);
}

/** The same, for a Job that has to wait for them. */
export function jobSpec(context: Context, object: NestedControlPlane, cluster: Cluster): NestedControlPlaneSpec {
  const spec = acceptedSpec(context, object, cluster);
  if (spec) return spec;
  const message = `NestedControlPlane ${object.metadata.name} asks for more than is allowed: see its condition ${SettingsAllowed}`;
  throw new NotReadyError(Fault.BeyondAllowance, message);
}

/** The NestedControlPlane that made this part, whatever its labels now say. */
export function makerOf({ controlPlanes }: Caches, part: KubeObject | undefined): NestedControlPlane | undefined {
  const owner = part && controllerOf(part);
  const object = owner && controlPlanes.get({ namespace: part.metadata.namespace, name: owner.name });
  return object?.metadata.uid === owner?.uid ? object : undefined;
}

/**
 * Takes away an exposure that is no longer allowed, and changes nothing else. It needs neither the Cluster nor the
 * NestedControlPlane, and sets the conditions that one should then show.
 * @param part Any object with the Cluster's label.
 */
export async function withdrawExposure(context: Context, part: KubeObject, conditions: Conditions): Promise<void> {
  const metadata = labelledCluster(part);
  if (!metadata) return;
  const cluster = { metadata };
  const { etcd, apiServer } = workloadsOf(context, cluster);
  const accepted = readAccepted(etcdOf(context, cluster));
  // What it has counts, and not what it asks for. With no record, it is from before the bounds or has never started.
  const exposure = accepted || apiServer ? accepted?.exposure : await addressOnHost(context, cluster);
  const route = exposure && (await evaluateExposure(context, exposure, cluster));
  if (!route || route.outcome === 'accepted') return;
  if (exposure.type === 'LoadBalancer') await annotateLoadBalancer(context, cluster, exposure, undefined);
  await removeExposure(context, cluster);

  const object = makerOf(context.caches, etcd ?? context.caches.services.get(partOf(cluster, apiServerName)));
  if (!object) return;
  const pods = evaluateWorkloads(context, object, cluster);
  const { notAllowed, notExposed } = reviewOf(boundsOf(context, cluster), { ...object.spec, exposure }, pods, route);
  conditions.set(SettingsAllowed, notAllowed);
  conditions.set(EndpointReady, notExposed);
}

// The Service and the route of an API server, found by name and label. Their owner may be gone.

/** The address that they hold. Their annotations are left out, since the host adds its own. */
async function addressOnHost(context: Context, cluster: Cluster): Promise<Exposure | undefined> {
  const name = partOf(cluster, apiServerName);
  const service = context.caches.services.get(name)?.spec;
  const ingress = context.caches.ingresses.get(name)?.spec;
  if (service?.type === 'LoadBalancer')
    return { type: 'LoadBalancer', service: { loadBalancerClass: service.loadBalancerClass } };
  const balancer = cachedBalancer(context.caches, cluster.metadata)?.spec;
  if (balancer) {
    const port = balancer.ports?.find((one) => !isPickedPort(one.port))?.port;
    return { type: 'LoadBalancer', service: { loadBalancerClass: balancer.loadBalancerClass, port } };
  }
  if (ingress) return { type: 'Ingress', host: ingress.rules?.[0]?.host };
  const routes = await findTlsRoutes(context);
  const route = routes && (await context.host.get(routes, name));
  return route && { type: 'TLSRoute', host: (route.spec as { hostnames?: string[] }).hostnames?.[0] };
}

/** A load balancer that is removed no longer shows where it was, and would be made again. Giving it up removes the annotation. */
async function annotateLoadBalancer(
  { host, caches }: Context,
  cluster: Cluster,
  asked: Exposure | undefined,
  given: Exposure | undefined,
): Promise<void> {
  const service = caches.services.get(partOf(cluster, apiServerName));
  if (!service || given?.service?.annotations?.[PORTS_ANNOTATION] !== undefined) return;
  const value = asked?.type === 'LoadBalancer' && balancerState(caches, cluster.metadata).isAtNodes ? ON_NODES : null;
  if (value === (service.metadata.annotations?.[PORTS_ANNOTATION] ?? null)) return;
  const patch = { metadata: { annotations: { [PORTS_ANNOTATION]: value } } };
  caches.services.remember(await host.patch(SERVICES, service.metadata, patch));
}

async function makeInternal(context: Context, cluster: Cluster): Promise<void> {
  const { services } = context.caches;
  const live = services.get(partOf(cluster, apiServerName));
  if (!live) return;
  const wanted = apiService({ cluster: cluster.metadata.name, spec: {} });
  // With the version, so that an owner which has just gone is not put back for the garbage collector to act on.
  const { namespace, ownerReferences, resourceVersion } = live.metadata;
  const labels = { ...wanted.metadata.labels, ...clusterLabels(cluster.metadata.name) };
  const metadata = { ...wanted.metadata, namespace, labels, ownerReferences, resourceVersion };
  await applyChanged(context, services, live, { ...wanted, metadata }, digest(wanted));
}

async function removeExposure(context: Context, cluster: Cluster): Promise<void> {
  const remove = async (resource: Resource | undefined, nameOf = apiServerName): Promise<void> => {
    const route = resource && (await context.host.get(resource, partOf(cluster, nameOf)));
    if (route && covers(route.metadata.labels, clusterLabels(cluster.metadata.name)))
      await context.host.delete(resource, route);
  };
  await Promise.all([
    remove(INGRESSES),
    remove(SERVICES, loadBalancerName),
    makeInternal(context, cluster),
    findTlsRoutes(context).then(remove),
  ]);
}
