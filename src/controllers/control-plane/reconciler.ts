import { BLOCK_MOVE_ANNOTATION, type Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { apiServerName, etcdClaimName } from '../../api/names.js';
import { NESTED_CLUSTERS } from '../../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane, STOPPED_FOR_MOVE } from '../../api/nested-control-plane.js';
import type { Finding } from '../../kube/conditions.js';
import { type Controller, retryAfter } from '../../kube/controller.js';
import type { Informer } from '../../kube/informer.js';
import type { KubeObject, ObjectName } from '../../kube/objects.js';
import { NAMESPACES } from '../../kube/resources.js';
import { controlPlaneOf, labelledCluster, ofCluster, referredTo } from '../caches.js';
import type { Context } from '../context.js';
import { FAULT_RETRY_MILLISECONDS, type Lifecycle, type Report } from '../lifecycle.js';
import { Blocked, finding } from '../obstacle.js';
import { ensureOwned } from '../owned.js';
import { knownHosts } from './address.js';
import { apiService } from './api-service.js';
import { authoritiesEnd, ensureAuthorities } from './authorities.js';
import { rotateAuthority } from './authority-rotation.js';
import { type Blueprint, blueprintOf } from './blueprint.js';
import { ensureComponents } from './components.js';
import { ensureCredentials } from './credentials.js';
import { dismantle } from './deletion.js';
import { advanceKeyring } from './encryption.js';
import { type Halt, restoreHalt, stopComponents } from './halt.js';
import { blockMove, isLeaving, MOVE_BLOCK, moveHalt, NOT_PREPARED, prepareMove } from './move.js';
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
  EtcdMembersReady,
  EtcdSpaceAvailable,
  ControllerManagerReady,
  SchedulerReady,
  AuthoritySettled,
  EncryptionSettled,
  Movable,
} = ConditionType;

// For what we do not watch: the user's own CA, TLSRoutes, host nodes, etcd's size and the path to the API.
const RESYNC_MILLISECONDS = 60_000;

export function controlPlaneLifecycle(context: Context): Lifecycle<NestedControlPlane> {
  return {
    informer: context.caches.controlPlanes,
    summary: Available,
    annotations: { [BLOCK_MOVE_ANNOTATION]: MOVE_BLOCK },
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
  watchParts(caches.backups);
  watchParts(caches.restores);
  watchParts(caches.secrets);
  watchParts(caches.services);
  watchParts(caches.ingresses);
  watchParts(caches.claims);
  watchParts(caches.statefulSets);
  watchParts(caches.deployments);
  watchParts(caches.budgets);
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
    return { authorities, ...(await ensureCredentials(context, blueprint, authorities, reach)) };
  });
  const expiries = credentials && {
    certificatesExpireAt: new Date(credentials.expireAt).toISOString(),
    authoritiesExpireAt: authoritiesEnd(credentials.authorities).toISOString(),
  };

  const restored = ofCluster(caches.restores, cluster.metadata).find(
    ({ status }) => status?.phase === 'Swapping' || status?.phase === 'Starting',
  );
  const known = { ...expiries, ...(restored && { lastRestore: restored.metadata.uid }) };

  const restoring = await restoreHalt(context, blueprint, object.status?.stoppedFor);
  const leaving =
    !restoring && isLeaving(blueprint)
      ? await phases.run(Movable, () => moveHalt(context, blueprint, object))
      : undefined;
  // A request that only failed to be read must not start an API server under a move.
  if (!leaving && phases.failure && object.status?.stoppedFor) throw phases.failure;
  if (!leaving) await blockMove(context, blueprint, object);
  if (!leaving) phases.note(Movable, NOT_PREPARED);
  const halt = restoring ?? leaving;
  if (halt) return halted(context, blueprint, object, phases, halt, known);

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

  const rotation =
    credentials &&
    (await phases.run(AuthoritySettled, () =>
      rotateAuthority(context, blueprint, credentials.authorities.ca, components),
    ));
  phases.note(AuthoritySettled, rotation?.obstacle);
  if (credentials && answers(survey)) {
    const advance = (): Promise<Obstacle | undefined> =>
      advanceKeyring(context, blueprint, credentials.authorities.ca, components.apiServer);
    phases.note(EncryptionSettled, await phases.run(EncryptionSettled, advance));
  } else {
    phases.note(EncryptionSettled, { reason: Progress.WaitingForAPIServer, message: 'Waiting for the API server' });
  }

  const findings = [...findingsOf(blueprint, survey), ...(ranges ? [serviceRangeFinding(cluster, ranges)] : [])];
  const claim = caches.claims.get({ namespace, name: etcdClaimName(blueprint.cluster) });
  const etcdVolumeSize = claim?.status?.phase === 'Bound' ? claim.spec?.resources?.requests?.storage : undefined;
  const requests = [blueprint.spec.rollout?.after, blueprint.spec.apiServer?.encryption?.rotateAfter];
  const due = [credentials?.renewAt, rotation?.dueAt, ...requests.map((time) => Date.parse(time ?? ''))];
  // Nothing that we watch changes when a pod has loaded a file, or a learner has caught up.
  const polls = loading || phases.obstacle(EtcdMembersReady)?.reason === Progress.ChangingMembers;
  return {
    findings,
    status: {
      ...statusOf(blueprint, survey),
      ...known,
      externalEndpoint: external,
      etcdVolumeSize,
      stoppedFor: undefined,
    },
    result: retryAfter(polls ? 1000 : nextLook(findings, due, context.now())),
    failure: phases.failure,
  };
}

async function halted(
  context: Context,
  blueprint: Blueprint,
  object: NestedControlPlane,
  phases: Phases,
  halt: Halt,
  status: NestedControlPlane['status'],
): Promise<Report<NestedControlPlane>> {
  const isStopped = await stopComponents(context, blueprint, halt);
  if (!isStopped)
    phases.note(Movable, { reason: Progress.StoppedForMove, message: 'Waiting for the API servers to stop' });
  else if (halt.id === STOPPED_FOR_MOVE) await phases.run(Movable, () => prepareMove(context, blueprint, object));
  const down = [Available, APIServerReady, ControllerManagerReady, ...(halt.keepsEtcd ? [] : [EtcdReady])];
  return {
    findings: [
      ...down.map((type) => finding(type, halt.obstacle)),
      ...[CertificatesReady, EndpointReady, Movable].map((type) => finding(type, phases.obstacle(type))),
    ],
    status: { ...status, readyReplicas: 0, availableReplicas: 0, stoppedFor: isStopped ? halt.id : undefined },
    result: retryAfter(FAULT_RETRY_MILLISECONDS),
    failure: phases.failure,
  };
}

function nextLook(findings: readonly Finding[], due: readonly (number | undefined)[], now: Date): number {
  const parts: string[] = [
    CertificatesReady,
    EndpointReady,
    EtcdReady,
    EtcdMembersReady,
    EtcdSpaceAvailable,
    APIServerReady,
    ControllerManagerReady,
    SchedulerReady,
    EncryptionSettled,
  ];
  const isSettled = findings.every(({ type, holds }) => holds || !parts.includes(type));
  const waits = due.map((time) => (time ?? 0) - now.getTime()).filter((wait) => wait > 0);
  return Math.min(isSettled ? RESYNC_MILLISECONDS : FAULT_RETRY_MILLISECONDS, ...waits);
}
