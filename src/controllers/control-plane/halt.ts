import { Fault, type Obstacle, Progress } from '../../api/conditions.js';
import type { Component } from '../../api/labels.js';
import { apiServerName, controllerManagerName, etcdName, initialRestoreName, schedulerName } from '../../api/names.js';
import { NESTED_RESTORES, type NestedRestore, needsStop } from '../../api/nested-restore.js';
import { findCondition } from '../../kube/conditions.js';
import { ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { lookUp, ownedBy } from '../owned.js';
import type { Blueprint } from './blueprint.js';
import { findClaim, isOurs, isStandIn } from './etcd/claim.js';
import { stopWorkload } from './workloads.js';

/** Why a control plane must not run. */
export interface Halt {
  /** Shown in `status.stoppedFor` once the pods are gone. */
  readonly id: string;
  readonly keepsEtcd: boolean;
  readonly obstacle: Obstacle;
}

function haltFor(restore: NestedRestore): Halt {
  const { name, uid = '' } = restore.metadata;
  const detail = findCondition(restore, 'Ready')?.message;
  const obstacle =
    restore.status?.phase === 'Failed'
      ? { reason: Fault.RestoreFailed, message: `NestedRestore ${name} failed: ${detail}. Delete it to try again` }
      : { reason: Progress.Restoring, message: `Stopped for NestedRestore ${name}${detail ? `: ${detail}` : ''}` };
  return { id: uid, keepsEtcd: false, obstacle };
}

/** A restore that is under way, or the one that a new control plane has to start from. */
export async function restoreHalt(
  context: Context,
  blueprint: Blueprint,
  stoppedFor: string | undefined,
): Promise<Halt | undefined> {
  const { namespace, cluster, initialized, spec, reference } = blueprint;
  const { restores } = context.caches;
  // One at a time: the one that the pods were stopped for goes on, and the rest wait in their order.
  const waiting = ofCluster(restores, { namespace, name: cluster }).filter(needsStop);
  const rank = ({ metadata, status }: NestedRestore): string =>
    `${status?.phase === 'Stopping' ? 1 : 0} ${metadata.uid === stoppedFor ? 0 : 1} ${metadata.creationTimestamp} ${metadata.name}`;
  const [active] = waiting.sort((a, b) => rank(a).localeCompare(rank(b)));
  if (active) return haltFor(active);
  if (initialized || !spec.restoreFrom) return undefined;
  // An earlier Cluster's data may be newer than the backup, so its claim goes the usual way.
  const claim = await findClaim(context, blueprint, 0);
  if (claim && !isOurs(blueprint, claim) && !isStandIn(claim)) {
    if (!spec.prepareMove) return undefined;
    const message = `PersistentVolumeClaim ${claim.metadata.name} is from before a move, and lacks what was written since: delete the claims of this etcd. If they are the newer data, remove spec.prepareMove`;
    throw new Blocked(Fault.ClaimFromEarlierCluster, message);
  }

  const name = initialRestoreName(cluster, spec.restoreFrom);
  const wanted = {
    metadata: { name },
    spec: { clusterName: cluster, source: spec.restoreFrom, controlPlaneUID: reference.uid },
  };
  const restore =
    (await lookUp(context, restores, namespace, name)) ??
    restores.remember(await context.host.create(NESTED_RESTORES, ownedBy<NestedRestore>(blueprint, wanted)));
  return restore.status?.phase === 'Starting' || restore.status?.phase === 'Completed' ? undefined : haltFor(restore);
}

/** Returns whether the pods are gone. etcd goes last, or the API servers would use up their grace period. */
export async function stopComponents(
  context: Context,
  blueprint: Blueprint,
  { keepsEtcd }: Pick<Halt, 'keepsEtcd'>,
): Promise<boolean> {
  const { cluster } = blueprint;
  const { deployments, statefulSets } = context.caches;
  const stop = (name: string, component: Component): Promise<boolean> =>
    stopWorkload(context, blueprint, { informer: deployments, name, component });
  const stopped = await Promise.all([
    stop(apiServerName(cluster), 'apiserver'),
    stop(controllerManagerName(cluster), 'controller-manager'),
    stop(schedulerName(cluster), 'scheduler'),
  ]);
  const etcd = { informer: statefulSets, name: etcdName(cluster), component: 'etcd' } as const;
  return stopped.every(Boolean) && (keepsEtcd || (await stopWorkload(context, blueprint, etcd)));
}
