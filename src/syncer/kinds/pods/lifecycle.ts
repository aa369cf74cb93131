import type { TenantSettings } from '../../../protocol/handover.js';
import { hasRunOnceFinalizer, isPastGrace } from '../../../protocol/run-once.js';
import { isDeleting } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { hasStarted, isFinished } from '../../../kube/workloads.js';
import { originUid } from '../../naming.js';
import { keepsResult, mayHaveRun, type RunHistory } from './run-once.js';
import { machineNamed } from './scheduling.js';
import { type LastStop, resumes } from './sleep.js';

// What the pod loop does next, from the tenant's pod and the host's. Nothing here reads or writes an API.

/** The caches, as functions so that a decision pays only for what it asks. */
export interface PodLookups {
  readonly settings: () => TenantSettings;
  readonly lastStop: (pod: Pod) => LastStop;
  readonly hasTokenSecret: (pod: Pod) => boolean;
  /** Whether a host pod that has no node would be placed differently if it were made now. */
  readonly isMisplaced: (pod: Pod, host: Pod) => boolean;
  readonly hostHasNode: (name: string) => boolean;
  readonly tenantHasNode: (name: string) => boolean;
  /** Whether the tenant's Node of that name is a mirror or a Machine's, as opposed to one that a user has registered. */
  readonly isOurNode: (name: string) => boolean;
}

export type StepWithoutHostPod =
  | 'none'
  /** The pod is deleted, or has lost a host pod that may have run. It must never start again. */
  | 'retire'
  /** The token Secret is from a host pod that never ran, and would later suggest that this one has. */
  | 'drop-stale-tokens'
  | 'start';

/** Whether it is bound to a Node that is not ours. Then its status and its end are for whoever stands behind that Node. */
function isForeign({ spec, status }: Pod, lookups: PodLookups): boolean {
  const node = spec?.nodeName;
  if (!node) return false;
  if (lookups.tenantHasNode(node)) return !lookups.isOurNode(node);
  // Restored data has pods that ran on Nodes which are gone. They need not wait for the tenant's garbage collector.
  return !status?.containerStatuses && !machineNamed(lookups.settings(), node) && !lookups.hostHasNode(node);
}

export function stepWithoutHostPod(pod: Pod, history: RunHistory, lookups: PodLookups): StepWithoutHostPod {
  if (history.run === 'never' && isForeign(pod, lookups)) return 'none';
  if (isDeleting(pod)) return 'retire';
  if (isFinished(pod)) return 'none';
  if (!hasStarted(pod) && history.run === 'never') return lookups.hasTokenSecret(pod) ? 'drop-stale-tokens' : 'start';
  const isUnseen = history.run === 'unknown' && !hasStarted(pod);
  const host = isUnseen ? { ...pod, status: { startTime: history.since } } : history.last;
  return resumes(pod, lookups.lastStop(pod), host) ? 'start' : 'retire';
}

export type StepWithHostPod =
  /** The host pod is for an earlier pod of the same name, as in a StatefulSet. It must go before this one starts. */
  | 'remove-earlier'
  /** The tenant has deleted the pod, or has marked it as finished. */
  | 'stop'
  /** A sleep or a backup is stopping the host pod. A new one is made when it has gone. */
  | 'await-restart'
  /** The host pod was deleted before it could run, so a new one may be made. */
  | 'release-unstarted'
  /** The host pod has no node yet, and the fields that place it cannot be edited. */
  | 'reschedule'
  /** The host has scheduled it, so the tenant's pod gets the same Node. */
  | 'bind'
  /** That Node is not mirrored yet, and the tenant would garbage-collect a pod that is bound to a missing one. */
  | 'await-node'
  /** The host pod has finished or is past its grace period. `stepAfterStatus` says what follows. */
  | 'copy-last-status'
  /** The usual case. `stepAfterStatus` says what follows. */
  | 'copy-status';

export function stepWithHostPod(pod: Pod, host: Pod, lookups: PodLookups): StepWithHostPod {
  if (originUid(host) !== pod.metadata.uid) return 'remove-earlier';
  if (isDeleting(pod) || (isFinished(pod) && !isFinished(host))) return 'stop';
  if (isDeleting(host) && resumes(pod, lookups.lastStop(pod), host)) return 'await-restart';
  if (isDeleting(host) && hasRunOnceFinalizer(host) && !mayHaveRun(pod, host)) return 'release-unstarted';
  const node = host.spec?.nodeName;
  if (!node && lookups.isMisplaced(pod, host)) return 'reschedule';
  const isOver = isFinished(host) || isPastGrace(host);
  if (node && !pod.spec?.nodeName && (!isOver || lookups.hostHasNode(node)))
    return lookups.tenantHasNode(node) ? 'bind' : 'await-node';
  return isOver ? 'copy-last-status' : 'copy-status';
}

export type StepAfterStatus =
  /** The host is deleting a pod that may have run, as in a drain, so the tenant's pod is deleted too. */
  | 'evict'
  | 'evict-and-release'
  /** The tenant has seen the pod's end, so the host pod needs our finalizer no longer. */
  | 'release'
  | 'none'
  /** Renew its tokens, and carry the tenant's changes to the host. */
  | 'update';

/** @param pod The tenant's pod as the status write returned it, and `before` as it was until then. */
export function stepAfterStatus(before: Pod, pod: Pod, host: Pod): StepAfterStatus {
  if (!isFinished(before) && isDeleting(host) && mayHaveRun(pod, host) && !keepsResult(pod, host))
    return isFinished(pod) ? 'evict-and-release' : 'evict';
  if (isFinished(pod)) return 'release';
  return isDeleting(host) || isFinished(host) ? 'none' : 'update';
}
