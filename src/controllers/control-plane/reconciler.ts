import { BLOCK_MOVE_ANNOTATION, type Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { apiServerName, etcdClaimName } from '../../api/names.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../api/nested-control-plane.js';
import type { Finding } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import type { Informer } from '../../kube/informer.js';
import type { KubeObject, ObjectName } from '../../kube/objects.js';
import { NAMESPACES } from '../../kube/resources.js';
import { controlPlaneOf, labelledCluster, ofCluster, referredTo } from '../caches.js';
import type { Context } from '../context.js';
import { FAULT_RETRY_MILLISECONDS, type Lifecycle, type Report } from '../lifecycle.js';
import { Blocked } from '../obstacle.js';
import { ensureOwned } from '../owned.js';
import { knownHosts } from './address.js';
import { apiService } from './api-service.js';
import { ensureAuthorities } from './authorities.js';
import { blueprintOf } from './blueprint.js';
import { ensureComponents } from './components.js';
import { ensureCredentials } from './credentials.js';
import { dismantle } from './deletion.js';
import { addressObstacle, ensureRoutes, findAddress } from './exposure.js';
import { Phases } from '../phases.js';
import { probeApi, staleCertificate } from './probe.js';
import { hostServiceRanges, serviceRangeFinding } from './service-ranges.js';
import { clearStaleLease } from './stale-lease.js';
import { answers, findingsOf, statusOf } from './status.js';

const {
  Available,
  CertificatesReady,
  EndpointReady,
  APIServerReady,
  EtcdReady,
  ControllerManagerReady,
  SchedulerReady,
} = ConditionType;

// For what we do not watch: the user's own CA, TLSRoutes, host nodes, and the path to the API.
const RESYNC_MILLISECONDS = 120_000;

export function controlPlaneLifecycle(context: Context): Lifecycle<NestedControlPlane> {
  return {
    informer: context.caches.controlPlanes,
    summary: Available,
    annotations: { [BLOCK_MOVE_ANNOTATION]: "clusterctl move would leave etcd's data behind" },
    reconcile: (object, cluster) => reconcile(context, object, cluster),
    finalize: (object) => dismantle(context, object),
  };
}

export function watchForControlPlanes({ caches }: Context, controller: Controller): void {
  const controlPlanes = (cluster: ObjectName | undefined): ObjectName[] =>
    ofCluster(caches.controlPlanes, cluster).map(({ metadata }) => metadata);
  controller.watch(caches.clusters, (cluster) => [
    ...referredTo(cluster, cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES),
    ...controlPlanes(cluster.metadata),
  ]);
  const watchParts = <T extends KubeObject>(informer: Informer<T>): void => {
    controller.watch(informer, (part) => controlPlanes(labelledCluster(part)));
  };
  watchParts(caches.nestedClusters);
  watchParts(caches.secrets);
  watchParts(caches.services);
  watchParts(caches.ingresses);
  watchParts(caches.claims);
  watchParts(caches.statefulSets);
  watchParts(caches.deployments);
  watchParts(caches.pods);
}

async function reconcile(
  context: Context,
  object: NestedControlPlane,
  cluster: Cluster,
): Promise<Report<NestedControlPlane>> {
  const { caches, settings } = context;
  if (controlPlaneOf(caches, cluster)?.metadata.uid !== object.metadata.uid) {
    const message = `The spec.controlPlaneRef of Cluster ${cluster.metadata.name} does not name this NestedControlPlane`;
    throw new Blocked(Progress.WaitingForCluster, message);
  }
  const [infrastructure] = referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS);
  const blueprint = blueprintOf(object, cluster, infrastructure && caches.nestedClusters.get(infrastructure), settings);
  const { namespace } = blueprint;
  if (
    !blueprint.initialized &&
    (await context.host.get(NAMESPACES, { name: namespace }))?.metadata.labels?.[TENANT_LABEL]
  ) {
    const message = `Namespace ${namespace} holds a tenant's workloads, so the syncer could read this Cluster's keys: use another`;
    throw new Blocked(Fault.WorkloadNamespaceRefused, message);
  }
  const phases = new Phases();

  const service =
    (await phases.run(EndpointReady, () => ensureOwned(context, blueprint, caches.services, apiService(blueprint)))) ??
    caches.services.get({ namespace, name: apiServerName(blueprint.cluster) });
  if (!service) phases.note(APIServerReady, phases.obstacle(EndpointReady));
  const external = findAddress(context, blueprint, service, object.status?.externalEndpoint);
  await phases.run(EndpointReady, async () => {
    phases.note(EndpointReady, await ensureRoutes(context, blueprint, object));
    phases.note(EndpointReady, service && (await addressObstacle(context, blueprint, service, external)));
  });

  const credentials = await phases.run(CertificatesReady, async () => {
    const authorities = await ensureAuthorities(context, blueprint);
    const reach = { names: knownHosts(blueprint, service), external };
    return { authorities, renewAt: await ensureCredentials(context, blueprint, authorities, reach) };
  });
  const ranges = await phases.run(APIServerReady, () => hostServiceRanges(context));
  const components = await ensureComponents(context, blueprint, phases, credentials?.authorities, ranges);

  const loading = credentials && (await staleCertificate(context, blueprint, components.apiServer.pods));
  phases.note(CertificatesReady, loading);
  phases.note(EndpointReady, loading);
  const unreachable = components.apiServer.serving ? await probeApi(context, blueprint) : undefined;
  const survey = { ...components, unreachable, blocked: (condition: string) => phases.obstacle(condition) };
  if (credentials && answers(survey)) {
    const clear = (component: 'controller-manager' | 'scheduler'): Promise<void> =>
      clearStaleLease(context, blueprint, credentials.authorities.ca, component);
    if (components.controllerManager.workload)
      await phases.run(ControllerManagerReady, () => clear('controller-manager'));
    if (components.scheduler?.workload) await phases.run(SchedulerReady, () => clear('scheduler'));
  }

  const findings = [...findingsOf(blueprint, survey), ...(ranges ? [serviceRangeFinding(cluster, ranges)] : [])];
  const claim = caches.claims.get({ namespace, name: etcdClaimName(blueprint.cluster) });
  const etcdVolumeSize = claim?.status?.phase === 'Bound' ? claim.spec?.resources?.requests?.storage : undefined;
  const due = [credentials?.renewAt.getTime(), Date.parse(blueprint.spec.rollout?.after ?? '')];
  return {
    findings,
    status: { ...statusOf(blueprint, survey), externalEndpoint: external, etcdVolumeSize },
    result: retryAfter(loading ? 500 : nextLook(findings, due, context.now())),
    failure: phases.failure,
  };
}

function nextLook(findings: readonly Finding[], due: readonly (number | undefined)[], now: Date): number {
  const parts: string[] = [
    CertificatesReady,
    EndpointReady,
    EtcdReady,
    APIServerReady,
    ControllerManagerReady,
    SchedulerReady,
  ];
  const isSettled = findings.every(({ type, holds }) => holds || !parts.includes(type));
  const waits = due.map((time) => (time ?? 0) - now.getTime()).filter((wait) => wait > 0);
  return Math.min(isSettled ? RESYNC_MILLISECONDS : FAULT_RETRY_MILLISECONDS, ...waits);
}
