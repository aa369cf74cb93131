import * as capi from '../api/cluster-api.js';
import { ConditionType, Fault, isFault, Notice, type NotReady, Progress } from '../api/conditions.js';
import type { ProviderObject } from '../api/kind.js';
import { FINALIZER } from '../api/labels.js';
import { DONE, type Result, retryAfter } from '../kube/controller.js';
import { ifFound, isConflict, messageOf } from '../kube/errors.js';
import type { Informer } from '../kube/informer.js';
import { isDeleting, type KubeObject, type ObjectName, type Resource } from '../kube/objects.js';
import { clusterOf, labelledCluster, namedCluster } from './caches.js';
import { Conditions, NotReadyError } from './conditions.js';
import type { Context } from './context.js';
import { patchIfUnchanged } from './owned.js';
import { patchStatus } from './status-writer.js';

const { Paused, Deleting } = ConditionType;

/** What one reconcile of one object is given. */
export interface ReconcileScope<T extends ProviderObject> {
  readonly context: Context;
  readonly object: T;
  readonly cluster: capi.Cluster;
  readonly conditions: Conditions;
}

/** How a reconcile ended, apart from the conditions that it set. */
export interface ReconcileOutcome<T extends ProviderObject> {
  /** Fields left out keep their value. */
  readonly status?: T['status'];
  /** Default: done. */
  readonly result?: Result;
  /** Thrown once the status has been written. */
  readonly error?: unknown;
}

/** What differs between our kinds. */
export interface Lifecycle<T extends ProviderObject> {
  readonly informer: Informer<T>;
  /** The condition that Cluster API mirrors. */
  readonly summary: string;
  readonly ignores?: (object: T) => boolean;
  /** For a kind whose work ends. After that its status stays as it is, whatever becomes of its Cluster. */
  readonly ended?: {
    readonly isTrueOf: (object: T) => boolean;
    /** Returns whether anything is left. */
    readonly cleanUp: (object: T) => Promise<boolean>;
  };
  readonly reconcile: (scope: ReconcileScope<T>) => Promise<ReconcileOutcome<T>>;
  /** For work that has to end once its Cluster is gone. Undefined to wait for a Cluster. */
  readonly withoutCluster?: (object: T, conditions: Conditions) => ReconcileOutcome<T> | undefined;
  /** Takes away what is no longer allowed. It runs when `reconcile` does not: during a pause, and after an error. */
  readonly revoke?: (context: Context, object: T, conditions: Conditions) => Promise<void>;
  /** What keeps a tenant working though its Cluster is paused. It must apply no change of the spec. */
  readonly whilePaused?: (scope: ReconcileScope<T>) => Promise<ReconcileOutcome<T>>;
  /** If given, the object gets our finalizer. Returns why it cannot be removed yet. The Cluster may be gone. */
  readonly finalize?: (context: Context, object: T, cluster: capi.Cluster | undefined) => Promise<NotReady | undefined>;
  /** What refers to the object. While that lives, a deleted object is reconciled as before, and not finalized. */
  readonly usedBy?: (object: T, cluster: capi.Cluster) => capi.Cluster | capi.Machine | undefined;
  /** Whether it is too late to cancel the object's work. It is then reconciled as before, while its Cluster lives. */
  readonly mustFinish?: (object: T) => boolean;
  /** Put on the object with the finalizer. */
  readonly annotations?: Readonly<Record<string, string>>;
}

/** What clears a fault is often something that we do not watch. */
export const FAULT_RETRY_MILLISECONDS = 5000;
/** For the rest that we do not watch: a user's own CA, TLSRoutes, etcd's size, the workload namespace, the host's zones. */
export const RESYNC_MILLISECONDS = { awake: 60_000, asleep: 600_000 } as const;

// With their backoff these take ten seconds, in which any cache has caught up.
const CONFLICT_TRIES = 8;

const asLasting = (error: unknown): unknown => (isConflict(error) ? new Error(messageOf(error)) : error);

export function passesFilter({ settings: { watchFilter } }: Context, { metadata }: KubeObject): boolean {
  return !watchFilter || metadata.labels?.[capi.WATCH_FILTER_LABEL] === watchFilter;
}

/** The one order of every reconcile: fetch, pause, finalizer, the kind's own work, one status write. */
export async function reconcileWith<T extends ProviderObject>(
  context: Context,
  lifecycle: Lifecycle<T>,
  name: ObjectName,
  failures: number,
): Promise<Result> {
  const object = lifecycle.informer.get(name);
  if (!object || lifecycle.ignores?.(object) || !passesFilter(context, object)) return DONE;
  if (isDeleting(object) && !hasFinalizer(object)) return DONE;
  if (!isDeleting(object) && lifecycle.ended?.isTrueOf(object))
    return (await lifecycle.ended.cleanUp(object)) ? retryAfter(FAULT_RETRY_MILLISECONDS) : DONE;

  const cluster = clusterOf(context.caches, object);
  if (!cluster && isDeletedForMove(object)) return DONE;
  const user = cluster && !isDeleting(cluster) ? lifecycle.usedBy?.(object, cluster) : undefined;
  const inUse = user && isDeleting(object) && !isDeleting(user) ? stillInUse(object, user) : undefined;
  const finishes = cluster && !isDeleting(cluster) && lifecycle.mustFinish?.(object);
  const finalizes = isDeleting(object) && !inUse && !finishes;
  const pause = pauseMessage(object, cluster);

  let conditions = new Conditions();
  let outcome: ReconcileOutcome<T>;
  let needsRevoke = !!pause;
  try {
    if (pause) {
      outcome = (cluster && (await lifecycle.whilePaused?.({ context, object, cluster, conditions }))) ?? {};
    } else if (finalizes) {
      const remaining = await lifecycle.finalize?.(context, object, cluster);
      if (!remaining) return await removeFinalizer(context, lifecycle.informer.resource, object).then(() => DONE);
      conditions.set(Deleting, { status: 'True', ...remaining });
      conditions.set(lifecycle.summary, remaining);
      outcome = { result: retryAfter(1000) };
    } else if (!cluster) {
      const ended = lifecycle.withoutCluster?.(object, conditions);
      if (!ended) throw new NotReadyError(Progress.WaitingForCluster, noClusterMessage(object));
      outcome = ended;
    } else {
      const scope = { context, object, cluster, conditions };
      outcome = await lifecycle.reconcile({ ...scope, object: await ensureFinalizer(scope, lifecycle) });
    }
  } catch (error) {
    // What a reconcile set before it broke off is only part of the picture.
    conditions = new Conditions();
    needsRevoke = true;
    if (pause) {
      outcome = { error };
    } else {
      const why = conditions.setFromError(lifecycle.summary, failures < CONFLICT_TRIES ? error : asLasting(error));
      if (finalizes) conditions.set(Deleting, { status: 'True', ...why });
      outcome = { result: isFault(why.reason) ? retryAfter(FAULT_RETRY_MILLISECONDS) : DONE };
    }
  }
  if (needsRevoke) await lifecycle.revoke?.(context, object, conditions);

  conditions.set(Paused, pause ? { status: 'True', message: pause } : { reason: Notice.NotPaused, message: '' });
  if (inUse) conditions.set(Deleting, { status: 'True', ...inUse });
  await patchStatus(context, lifecycle, object, conditions, outcome.status, !pause);
  const error = conditions.error ?? outcome.error;
  if (error) throw error;
  return outcome.result ?? DONE;
}

function noClusterMessage(object: ProviderObject): string {
  const named = namedCluster(object);
  if (named) return `Cluster ${named.name} does not exist in this namespace`;
  const labelled = labelledCluster(object);
  if (labelled) return `Cluster ${labelled.name}, named by the label ${capi.CLUSTER_NAME_LABEL}, does not exist`;
  return `No Cluster or Machine in this namespace refers to this ${object.kind} yet`;
}

/** Undefined if the object is not paused. */
function pauseMessage({ metadata }: ProviderObject, cluster: capi.Cluster | undefined): string | undefined {
  if (cluster?.spec?.paused) return `Cluster ${cluster.metadata.name} has spec.paused set`;
  if (metadata.annotations?.[capi.PAUSED_ANNOTATION] !== undefined)
    return `The annotation ${capi.PAUSED_ANNOTATION} is set`;
  return undefined;
}

export function hasFinalizer(object: ProviderObject): boolean {
  return object.metadata.finalizers?.includes(FINALIZER) ?? false;
}

/** The label comes with the finalizer, since it is the only record of what to clean up once the Cluster is gone. */
async function ensureFinalizer<T extends ProviderObject>(
  { context, object, cluster }: ReconcileScope<T>,
  { informer, annotations, finalize }: Lifecycle<T>,
): Promise<T> {
  if (!finalize || (hasFinalizer(object) && labelledCluster(object)?.name === cluster.metadata.name)) return object;
  const finalizers = [...new Set([...(object.metadata.finalizers ?? []), FINALIZER])];
  const labels = { [capi.CLUSTER_NAME_LABEL]: cluster.metadata.name };
  return patchIfUnchanged(context, informer, object, { metadata: { finalizers, labels, annotations } });
}

/** For a kind that belongs to no one Cluster. */
export async function addFinalizer<T extends KubeObject>(
  context: Context,
  informer: Informer<T>,
  object: T,
): Promise<T> {
  const finalizers = [...(object.metadata.finalizers ?? []), FINALIZER];
  return hasFinalizer(object) ? object : patchIfUnchanged(context, informer, object, { metadata: { finalizers } });
}

export async function removeFinalizer({ host }: Context, resource: Resource, object: KubeObject): Promise<void> {
  const { resourceVersion, finalizers = [] } = object.metadata;
  const metadata = { resourceVersion, finalizers: finalizers.filter((finalizer) => finalizer !== FINALIZER) };
  await ifFound(host.patch(resource, object.metadata, { metadata }));
}

const DELETE_FOR_MOVE_ANNOTATION = 'clusterctl.cluster.x-k8s.io/delete-for-move';

/** clusterctl removes the finalizers itself, and what the object made must stay on this host. */
export const isDeletedForMove = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.[DELETE_FOR_MOVE_ANNOTATION] !== undefined;

/** For a part that was deleted while the Cluster or Machine that refers to it lives. It then keeps working. */
function stillInUse(part: KubeObject, { kind, metadata }: capi.Cluster | capi.Machine): NotReady {
  const user = `${kind} ${metadata.name}`;
  return {
    reason: Fault.StillInUse,
    message: `This ${part.kind} was deleted, but ${user} still uses it, so it keeps working and nothing is destroyed. To finish the deletion, delete ${user}. To undo it, follow "A deleted part" in docs/how-to/deletion.md`,
  };
}
