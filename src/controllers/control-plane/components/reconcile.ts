import { ConditionType, type NotReady } from '../../../api/conditions.js';
import { awaitsSuspension } from '../../../api/nested-restore.js';
import { findCondition } from '../../../kube/conditions.js';
import { isDeleting } from '../../../kube/objects.js';
import { type Claim, type Deployment, DEPLOYMENTS } from '../../../kube/resources.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { removeOwned } from '../../owned.js';
import type { DesiredState, ClusterKey } from '../desired-state.js';
import { ensureKeyring, ringFile } from '../pki/encryption.js';
import { cachedClaims } from '../etcd/claim.js';
import { reconcileEtcd } from '../etcd/reconcile.js';
import { isEphemeral } from '../etcd/settings.js';
import { earlyReadyPod } from '../health/early-readiness.js';
import { whyUnreachable } from '../health/probe.js';
import type { Scope } from '../scope.js';
import { type ApiClient, apiClientWorkload } from './api-client.js';
import { API_SERVER, apiServerWorkload } from './api-server.js';
import { CONTROLLER_MANAGER } from './controller-manager.js';
import type { ComponentDefinition } from './definition.js';
import { ETCD } from './etcd.js';
import type { PlannedWorkload } from './rollout.js';
import { API_CLIENTS, COMPONENTS } from './table.js';
import * as workloads from './workloads.js';

/** The components of one control plane as they run now. */
export interface ControlPlaneState {
  readonly etcd: workloads.ComponentState;
  /** How many vote. Undefined when etcd could not be asked. */
  readonly etcdMembers?: number;
  readonly apiServer: workloads.ComponentState;
  /** Why the API did not answer through its Service, though a pod is ready. */
  readonly unreachable: NotReady | undefined;
  /** Only those that this tenant has. */
  readonly clients: readonly workloads.ComponentState[];
  /** Every Deployment has been given its template for the present authorities. */
  readonly isApplied: boolean;
  /** The components whose newer template is held back. */
  readonly heldBack: readonly ComponentDefinition[];
}

const { EtcdReady, APIServerReady } = ConditionType;

export const apiAnswers = ({ apiServer, unreachable }: ControlPlaneState): boolean => apiServer.serving && !unreachable;

/** The API clients that are not optional, and the optional ones that have a Deployment. */
export const deployedClients = (context: Context, key: ClusterKey): ApiClient[] =>
  API_CLIENTS.filter((client) => !client.isWanted || workloads.cachedWorkload(context, key, client));

export function wantedClients(context: Context, desired: DesiredState): ApiClient[] {
  const deployed = deployedClients(context, desired);
  return API_CLIENTS.filter((client) => client.isWanted?.(desired) ?? deployed.includes(client));
}

/**
 * Starts and updates the components in order, each once the one before it can take it, so that none crashes into a
 * back-off. Without authorities or Service ranges it only observes.
 */
export async function reconcileComponents(
  scope: Scope,
  serviceRanges: readonly string[] | undefined,
): Promise<ControlPlaneState> {
  const { context, desired, conditions, credentials } = scope;
  const heldBack: ComponentDefinition[] = [];
  const apply = async (component: ComponentDefinition, planned: PlannedWorkload<Deployment>): Promise<void> => {
    if (await conditions.phase(component.condition, () => workloads.ensureWorkload(scope, component, planned)))
      heldBack.push(component);
  };

  const authorities = credentials?.authorities;
  const etcdResult = authorities && (await conditions.phase(EtcdReady, () => reconcileEtcd(scope, authorities)));
  if (etcdResult?.isHeldBack) heldBack.push(ETCD);
  const etcdMembers = etcdResult?.voters;
  const etcd = await workloads.observe(scope, ETCD, unboundClaim(context, desired));
  // One member of several may be away for long, and the API servers must not wait for it.
  const isEtcdSteady = etcd.rolledOut || (etcdMembers ?? 1) > 1;

  const earlyStart = desired.isStarting ? earlyStartOf(etcd, context.now()) : undefined;
  const startsEarly = earlyStart === 'allowed';
  if (earlyStart === 'expired') await conditions.phase(APIServerReady, () => workloads.stopWorkload(scope, API_SERVER));
  // Not before etcd has its volume: until then the data, and so the keys, may be an earlier Cluster's.
  const keyring =
    etcdResult &&
    (etcd.serving || startsEarly) &&
    (await conditions.phase(APIServerReady, () => ensureKeyring(context, desired)));
  const dataGeneration = isEphemeral(desired) ? (etcd.pods[0]?.metadata.uid ?? '') : '';
  const inputs = authorities &&
    serviceRanges &&
    keyring && { authorities, serviceRanges, dataGeneration, keyringFile: ringFile(keyring) };
  if (inputs && (isEtcdSteady || startsEarly)) await apply(API_SERVER, apiServerWorkload(desired, inputs));
  await conditions.phase(APIServerReady, () => workloads.ensureBudget(scope, API_SERVER, desired.spec.replicas ?? 1));
  const apiServer = await observeApiServer(scope);

  const mayApplyClients = inputs && isEtcdSteady && isReadyForClients(scope, apiServer);
  const wanted = wantedClients(context, desired);
  const clients: workloads.ComponentState[] = [];
  for (const client of API_CLIENTS) {
    const pods = wanted.includes(client) ? client.replicas(desired.spec) : 0;
    if (client.hasBudget) await conditions.phase(client.condition, () => workloads.ensureBudget(scope, client, pods));
    if (wanted.includes(client)) {
      if (mayApplyClients) await apply(client, apiClientWorkload(client, desired, inputs));
      clients.push(await workloads.observe(scope, client));
    } else {
      const unused = workloads.cachedWorkload(context, desired, client);
      await conditions.phase(client.condition, () => removeOwned(context, desired, DEPLOYMENTS, unused));
    }
  }
  const isApplied = !!mayApplyClients && !API_CLIENTS.some(({ condition }) => conditions.whyFalse(condition));
  const unreachable = apiServer.serving ? await whyUnreachable(scope) : undefined;
  return { etcd, etcdMembers, apiServer, unreachable, clients, heldBack, isApplied };
}

/** A pod that is ready ahead of its kubelet's probe serves as soon as the Service leads to it. */
async function observeApiServer(scope: Scope): Promise<workloads.ComponentState> {
  const state = await workloads.observe(scope, API_SERVER);
  const pod =
    !state.serving && scope.service?.spec?.publishNotReadyAddresses && earlyReadyPod(scope.context, scope.desired);
  if (!pod) return state;
  const ready = { ...pod, status: { ...pod.status, conditions: [{ type: 'Ready', status: 'True' }] } };
  return { ...state, pods: [ready], serving: true };
}

// An API server waits 20 s for etcd and then exits. This, and the time to the next reconcile, must stay below that.
const EARLY_START_MILLISECONDS = 10_000;

/**
 * At a first start or a wake, whether an API server's pod may come up beside that of a lone etcd which is not ready.
 * That saves the seconds of its own start. `expired` is for an etcd that turns out to need longer.
 */
export function earlyStartOf(
  { workload, pods: [pod], serving }: workloads.ComponentState,
  now: Date,
): 'allowed' | 'expired' | undefined {
  const scheduled = pod && !isDeleting(pod) ? findCondition(pod, 'PodScheduled') : undefined;
  if (serving || workload?.spec?.replicas !== 1 || scheduled?.status !== 'True') return undefined;
  const [container] = pod?.status?.containerStatuses ?? [];
  const isRunning = !!container?.state?.running && container.restartCount === 0;
  const since = isRunning ? container.state?.running?.startedAt : scheduled.lastTransitionTime;
  return now.getTime() - Date.parse(since ?? '') < EARLY_START_MILLISECONDS ? 'allowed' : 'expired';
}

function unboundClaim(context: Context, desired: DesiredState): Claim | undefined {
  const claims = isEphemeral(desired) ? [] : cachedClaims(context, desired);
  return claims.find((claim) => claim && claim.status?.phase !== 'Bound');
}

/** A client may never be newer than an API server, so the clients also wait for its rollout. */
function isReadyForClients(
  { context, desired, cluster, conditions }: Scope,
  apiServer: workloads.ComponentState,
): boolean {
  if (conditions.whyFalse(APIServerReady)) return false;
  if (ofCluster(context.caches.restores, cluster.metadata).some(awaitsSuspension)) return false;
  // At a start or after a sleep, one API server that finds no node must not leave the tenant without controllers.
  const areStopped = !workloads.cachedWorkload(context, desired, CONTROLLER_MANAGER)?.spec?.replicas;
  return apiServer.rolledOut || (areStopped && servesOneTemplate(apiServer));
}

const servesOneTemplate = ({ serving, workload }: workloads.ComponentState): boolean =>
  serving &&
  workload?.status?.observedGeneration === workload?.metadata.generation &&
  workload?.status?.updatedReplicas === workload?.status?.replicas;

/** Returns whether the pods are gone. etcd goes last, or the API servers would use up their grace period. */
export async function stopComponents(scope: Scope, { keepsEtcd }: { readonly keepsEtcd: boolean }): Promise<boolean> {
  const { desired, maintenance } = scope;
  await maintenance.cancel(desired.reference.uid, keepsEtcd ? 'RewriteSecrets' : undefined);
  const others = COMPONENTS.filter((component) => component !== ETCD);
  const stopped = await Promise.all(others.map((component) => workloads.stopWorkload(scope, component)));
  return stopped.every(Boolean) && (keepsEtcd || (await workloads.stopWorkload(scope, ETCD)));
}
