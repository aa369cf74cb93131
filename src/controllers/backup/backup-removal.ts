import type { Cluster } from '../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import { jobName } from '../../api/names.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import { backupTag } from '../../backup/repository.js';
import { groupOf, isDeleting, keyOf } from '../../kube/objects.js';
import { CUSTOM_DEFINITIONS, type Job, NAMESPACES, type Pod } from '../../kube/resources.js';
import { withAssignedIds } from '../assigned-ids.js';
import { controlPlaneOf } from '../caches.js';
import type { Context } from '../context.js';
import { acceptedSpec } from '../control-plane/allowance/review.js';
import { REMOVE_SCRIPT } from './copy/scripts.js';
import { buildJob, engineStep, storageMounts, taskStep } from './job.js';
import { ownImage, runJob } from './job-runner.js';
import { readStorageSecrets } from './storage-secrets.js';
import { backupOwner, restoreUsing, turnBefore } from './turns.js';

async function removalJob(
  context: Context,
  backup: NestedBackup,
  cluster: Cluster | undefined,
  name: string,
): Promise<Job> {
  const { namespace, cluster: clusterName } = backupOwner(backup);
  const { storage } = backup.spec;
  const { file = '', repository } = backup.status ?? {};
  await readStorageSecrets(context, namespace, storage);
  const controlPlane = cluster && controlPlaneOf(context.caches, cluster);
  const { imageRegistry } = context.settings;
  const accepted = (controlPlane && acceptedSpec(context, controlPlane, cluster)) ?? {
    imageRegistry,
    runAs: undefined,
  };
  const settings = await withAssignedIds(context, namespace, controlPlane, accepted);
  const origin = repository && keyOf({ namespace, name: clusterName });
  const steps = [
    taskStep(await ownImage(context), { action: 'remove', storage, file, origin }),
    ...(repository ? [engineStep('restic', settings, REMOVE_SCRIPT, backupTag(file))] : []),
  ];
  return buildJob(settings, { name, steps, mounts: storageMounts(storage), mustFinish: true });
}

async function warnOfDamage(context: Context, backup: NestedBackup, { status }: Pod): Promise<void> {
  const cause = status?.containerStatuses?.find(({ name }) => name === 'restic')?.state?.terminated?.message?.trim();
  const message = `The data of its volumes stays in repository ${backup.status?.repository} for now, because that is damaged (${cause}). Take a backup with --repair, and delete those that fail capn backups --verify. If no backup is left there, delete that folder`;
  if (cause) await context.record(backup, { type: 'Warning', reason: 'SpaceNotFreed', message });
}

/** Deletes the files of a deleted backup, if its policy says so. Returns why that has not ended. */
export async function removeFiles(
  context: Context,
  backup: NestedBackup,
  cluster: Cluster | undefined,
): Promise<NotReady | undefined> {
  const owner = backupOwner(backup);
  if (!backup.status?.file || backup.spec.deletionPolicy !== 'Delete') return undefined;
  // No Job can start in a namespace that is ending. The file then stays.
  const namespace = await context.host.get(NAMESPACES, { name: owner.namespace });
  if (!namespace || isDeleting(namespace)) return undefined;
  // Whoever deleted the whole kind did not ask for this file to go.
  const definition = await context.host.get(CUSTOM_DEFINITIONS, {
    name: `${NESTED_BACKUPS.plural}.${groupOf(NESTED_BACKUPS.apiVersion)}`,
  });
  if (!definition || isDeleting(definition)) return undefined;

  const name = jobName(backup.metadata.name, 'remove');
  const hasBegun = context.caches.jobs.get({ namespace: owner.namespace, name });
  const other =
    !hasBegun && (restoreUsing(context, backup) ?? (backup.status.repository && turnBefore(context, backup)));
  if (other)
    return { reason: Progress.WaitingForDeletion, message: `Waiting for ${other.kind} ${keyOf(other.metadata)}` };
  const state = await runJob(context, owner, name, () => removalJob(context, backup, cluster, name));
  if ('result' in state) {
    await warnOfDamage(context, backup, state.pod);
    return undefined;
  }
  const cause = 'waiting' in state ? state.waiting : { reason: Fault.BackupFailed, message: state.failure };
  return { ...cause, message: `${cause.message}. To leave the file, set spec.deletionPolicy to Retain` };
}
