import { type BackupStorage, PASSPHRASE_KEY } from '../../../api/backup-storage.js';
import { BLOCK_MOVE_ANNOTATION, CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { clusterLabels, MOVE_LABEL, TENANT_LABEL } from '../../../api/labels.js';
import { moveBackupName, secretName, tenantId } from '../../../api/names.js';
import { NESTED_BACKUPS } from '../../../api/nested-backup.js';
import { type NestedControlPlane, STOPPED_FOR_MOVE } from '../../../api/nested-control-plane.js';
import { findCondition } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { isDeleting, keyOf } from '../../../kube/objects.js';
import { NAMESPACES, type Pod, PODS } from '../../../kube/resources.js';
import { isStopped, stopPod } from '../../backup/copy/users.js';
import { readStorageSecrets } from '../../backup/storage-secrets.js';
import { NotReadyError } from '../../conditions.js';
import { handoverName } from '../../context.js';
import { ensureOwned, lookUp, nameTaken, patchIfUnchanged } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import type { BaseScope } from '../scope.js';
import { MOVE_VOLUMES, removeFirstCopy } from './first-copy.js';

export const MOVE_BLOCK = "clusterctl move would leave etcd's data behind: run capn prepare-move first";

export const NOT_PREPARED: NotReady = { reason: Progress.NotPrepared, message: MOVE_BLOCK };

/** The request travels with the object, and only the UID distinguishes the source from the target. */
export const isLeaving = ({ spec, reference }: DesiredState): boolean =>
  spec.prepareMove?.controlPlaneUID === reference.uid;

const isBlocked = ({ metadata }: NestedControlPlane): boolean => BLOCK_MOVE_ANNOTATION in (metadata.annotations ?? {});

/** Before an API server may run: with its first write, the backup for the move is out of date. */
export async function blockMove(scope: BaseScope): Promise<void> {
  const { context, desired, object } = scope;
  if (!isLeaving(desired)) await removeFirstCopy(scope);
  const metadata = { annotations: { [BLOCK_MOVE_ANNOTATION]: MOVE_BLOCK } };
  if (!isBlocked(object)) await patchIfUnchanged(context, context.caches.controlPlanes, object, { metadata });
  const stale = context.caches.backups.get({ namespace: desired.namespace, name: moveBackupName(desired.cluster) });
  if (!stale?.metadata.labels?.[MOVE_LABEL] || isDeleting(stale)) return;
  // That of an earlier Cluster is what another host has started from. And a move must not wait for a storage that it has given up.
  const wasCancelled =
    !isLeaving(desired) && stale.status?.repository && stale.status.clusterUID === scope.cluster.metadata.uid;
  if (wasCancelled) await context.host.patch(NESTED_BACKUPS, stale.metadata, { spec: { deletionPolicy: 'Delete' } });
  await context.host.delete(NESTED_BACKUPS, stale);
}

/** With the API servers gone: stops the tenant's pods, takes the backup, points the target at it and lifts the block. */
export async function prepareMove(scope: BaseScope): Promise<void> {
  const { context, desired, object } = scope;
  const { namespace, cluster, spec } = desired;
  const storage = spec.prepareMove?.storage;
  if (!storage) return;
  await stopWorkloadsForMove(scope);
  const labels = { ...clusterLabels(cluster), [MOVE_LABEL]: 'true' };
  // It has no owner, so it stays on this host.
  const wanted = {
    metadata: { namespace, name: moveBackupName(cluster), labels },
    spec: {
      clusterName: cluster,
      storage,
      volumes: spec.prepareMove?.leaveVolumes ? { enabled: false } : MOVE_VOLUMES,
    },
  };
  const backup =
    (await lookUp(context, context.caches.backups, namespace, wanted.metadata.name)) ??
    context.caches.backups.remember(await context.host.create(NESTED_BACKUPS, wanted));
  if (!backup.metadata.labels?.[MOVE_LABEL]) throw nameTaken(backup);
  const { phase, file, sha256 } = backup.status ?? {};
  const subject = `NestedBackup ${backup.metadata.name}`;
  const detail = findCondition(backup, 'Ready')?.message ?? 'it is starting';
  const { volumes = wanted.spec.volumes } = backup.spec;
  const isOutdated = !sameJson([backup.spec.storage, volumes], [storage, wanted.spec.volumes]);
  if (isDeleting(backup) || isOutdated) {
    await blockMove(scope);
    throw new NotReadyError(Progress.WaitingForDeletion, `${subject} is being replaced: ${detail}`);
  }
  if (phase === 'Failed' || phase === 'PartiallyFailed')
    throw new NotReadyError(Fault.BackupFailed, `${subject} failed: ${detail}. Delete it to try again`);
  if (phase !== 'Completed') throw new NotReadyError(Progress.BackingUp, `Waiting for ${subject}: ${detail}`);

  const restoreFrom = { storage: await travellingStorage(scope, storage), file, sha256 };
  if (sameJson(spec.restoreFrom, restoreFrom) && !isBlocked(object)) return;
  const { s3, passphraseSecretName } = restoreFrom.storage;
  // A merge patch has to name what an earlier source had and this one lacks.
  const whole = { claimName: null, prefix: null, passphraseSecretName, s3: { region: null, ...s3 } };
  await patchIfUnchanged(context, context.caches.controlPlanes, object, {
    metadata: { annotations: { [BLOCK_MOVE_ANNOTATION]: null } },
    spec: {
      restoreFrom: {
        ...restoreFrom,
        backupName: null,
        suspendCronJobs: null,
        suspendJobs: null,
        volumes: null,
        storage: whole,
      },
    },
  });
}

/** clusterctl takes only the Secrets that the Cluster owns, and deletes them here. So it is given copies. */
async function travellingStorage({ context, desired }: BaseScope, storage: BackupStorage): Promise<BackupStorage> {
  const { passphrase, s3 } = await readStorageSecrets(context, desired.namespace, storage);
  const name = secretName(desired.cluster, 'move');
  const data = { ...s3?.data, [PASSPHRASE_KEY]: passphrase.data?.[PASSPHRASE_KEY] ?? '' };
  await ensureOwned(context, desired, context.caches.secrets, { metadata: { name }, type: CLUSTER_SECRET_TYPE, data });
  return { passphraseSecretName: name, s3: storage.s3 && { ...storage.s3, secretName: name } };
}

/** Stops the tenant's pods on this host, so that none runs beside its replacement. Throws until all have stopped. */
async function stopWorkloadsForMove({ context, desired, object: { status } }: BaseScope): Promise<void> {
  const { host, caches } = context;
  const id = tenantId(desired.namespace, desired.cluster);
  // The status first has to say that they were stopped, or some would not return if the move is cancelled.
  const isRecorded = status?.stoppedFor === STOPPED_FOR_MOVE && !!status.workloadsStoppedAt;
  if (!isRecorded || caches.handovers.get(handoverName(context, id))?.data?.['client.key'])
    throw new NotReadyError(Progress.StoppedForMove, 'Waiting for the NestedCluster to stop syncing the tenant');
  const ours = { [TENANT_LABEL]: id };
  const running: Pod[] = [];
  for (const { metadata } of await host.list(NAMESPACES, { labelSelector: ours })) {
    const pods = await host.list(PODS, { namespace: metadata.name, labelSelector: ours });
    running.push(...pods.filter((pod) => !isStopped(pod)));
  }
  for (const pod of running) await stopPod(context, pod);
  const [first] = running;
  if (!first) return;
  const message = `Waiting for the tenant's pods to stop on this host: ${running.length} left, such as Pod ${keyOf(first.metadata)}`;
  throw new NotReadyError(Progress.StoppedForMove, message);
}
