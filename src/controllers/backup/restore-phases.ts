import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { jobName } from '../../api/names.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { awaitsSuspension, type NestedRestore } from '../../api/nested-restore.js';
import { newSealKey, SEAL_KEY, type TaskResult, unseal } from '../../backup/task.js';
import { isConditionTrue, findCondition } from '../../kube/conditions.js';
import { encodeSecretData, isDeleting, secretText } from '../../kube/objects.js';
import { CLAIMS, SECRETS } from '../../kube/resources.js';
import { parseKeyring } from '../../pki/keyring.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import type { DesiredState } from '../control-plane/desired-state.js';
import { admitKeys } from '../control-plane/pki/encryption.js';
import { claimOrdinals, createClaim, findClaim, holdsData, refuseForeign } from '../control-plane/etcd/claim.js';
import { memberPod } from '../control-plane/etcd/membership.js';
import { isEphemeral } from '../control-plane/etcd/settings.js';
import { isLeaving } from '../control-plane/move/prepare.js';
import { findOwned, ownedBy, type Owner } from '../owned.js';
import { buildJob, dataMounts, storageMounts, taskStep } from './job.js';
import { type JobState, ownImage, removeJobs, runJob } from './job-runner.js';
import { suspendCronJobs } from './restore-cron-jobs.js';
import { revisionBump, suspendsCronJobs, unpackStep, versionMismatch } from './restore-plan.js';
import { readStorageSecrets } from './storage-secrets.js';
import { compareVolumes } from './volumes.js';

// Each phase returns the status that ends it, or throws: `NotReadyError` to wait, `RestoreFailedError` to give up.

export class RestoreFailedError extends Error {}

export interface RestoreScope {
  readonly context: Context;
  readonly restore: NestedRestore;
  readonly owner: Owner;
  readonly cluster: Cluster;
  readonly controlPlane: NestedControlPlane;
  readonly desired: DesiredState;
}

type Status = NonNullable<NestedRestore['status']>;
type Source = Required<Pick<NonNullable<Status['source']>, 'storage' | 'file'>> & { sha256?: string };

const waitFor = (what: string): NotReadyError => new NotReadyError(Progress.Restoring, `Waiting for ${what}`);

function resultOf(state: JobState): TaskResult {
  if ('waiting' in state) throw new NotReadyError(state.waiting.reason, state.waiting.message);
  if ('failure' in state) throw new RestoreFailedError(state.failure);
  return state.result;
}

function sourceOf({ context, restore, owner }: RestoreScope): Source {
  const { backupName = '', storage, file, sha256 } = restore.status?.source ?? restore.spec.source;
  if (storage && file) return { storage, file, sha256 };
  const backup = context.caches.backups.get({ namespace: owner.namespace, name: backupName });
  if (!backup)
    throw new NotReadyError(
      Fault.InvalidSetting,
      `NestedBackup ${backupName} does not exist in this namespace: check spec.source.backupName`,
    );
  if (backup.status?.phase === 'Failed')
    throw new RestoreFailedError(`NestedBackup ${backupName} has failed: restore another backup`);
  if (backup.status?.phase !== 'Completed' || !backup.status.file)
    throw waitFor(`NestedBackup ${backupName} to complete`);
  return { storage: backup.spec.storage, file: backup.status.file, sha256: sha256 ?? backup.status.sha256 };
}

export async function verify(scope: RestoreScope): Promise<Status> {
  const { context, restore, owner, desired } = scope;
  if (isEphemeral(desired))
    throw new RestoreFailedError(
      'A restore needs Persistent etcd storage, and this Cluster has Ephemeral: restore into a new Cluster',
    );
  if (isLeaving(desired))
    throw new RestoreFailedError('The Cluster is prepared for a move: remove spec.prepareMove first');
  const source = sourceOf(scope);
  const name = jobName(restore.metadata.name, 'verify');
  const verified = resultOf(
    await runJob(context, owner, name, async () => {
      await readStorageSecrets(context, owner.namespace, source.storage);
      const steps = [taskStep(await ownImage(context), { action: 'verify', ...source })];
      // Staging mounts the backup's claim beside etcd's. If no node has both, that must show while the tenant runs.
      const node = source.storage.claimName && memberPod(context, desired, 0)?.spec?.nodeName;
      const near = node ? { node, isRequired: true } : undefined;
      return buildJob(desired.spec, { name, steps, mounts: storageMounts(source.storage), near });
    }),
  );
  const { sha256, kubernetesVersion = '', revision, origin } = verified;
  const mismatch = versionMismatch(kubernetesVersion, desired.spec.version);
  if (mismatch) throw new RestoreFailedError(mismatch);
  const suspends = suspendsCronJobs(desired, restore.spec.source.suspendCronJobs, origin);
  return { phase: 'Stopping', source: { ...source, sha256, suspendCronJobs: suspends }, snapshotRevision: revision };
}

export async function stop({ context, restore, controlPlane, desired }: RestoreScope): Promise<Status> {
  if (controlPlane.status?.stoppedFor !== restore.metadata.uid) throw waitFor('the control plane to stop');
  const claim = await findClaim(context, desired, 0);
  if (claim) refuseForeign(desired, claim);
  if (claim && !holdsData(claim)) {
    if (!isDeleting(claim)) await context.host.delete(CLAIMS, claim);
    throw waitFor(`PersistentVolumeClaim ${claim.metadata.name} to be replaced`);
  }
  if (!claim) await createClaim(context, desired, 0);
  return { phase: 'Staging' };
}

/** Puts the restored data beside the present data. A failure leaves the tenant as it was. */
export async function stage(scope: RestoreScope): Promise<Status> {
  const { context, restore, owner, desired } = scope;
  const { secrets } = context.caches;
  const source = sourceOf(scope);
  const name = jobName(restore.metadata.name, 'stage');
  const wanted = ownedBy(owner, { metadata: { name }, data: encodeSecretData({ [SEAL_KEY]: newSealKey() }) });
  const sealSecret =
    (await findOwned(context, owner, secrets, name)) ?? secrets.remember(await context.host.create(SECRETS, wanted));
  const { sealedKeys = '' } = resultOf(
    await runJob(context, owner, name, async () => {
      const bump = revisionBump(restore.status?.snapshotRevision ?? 0, context.now());
      const steps = [
        taskStep(await ownImage(context), { action: 'fetch', ...source }),
        unpackStep(desired, bump, owner.reference.uid),
      ];
      const mounts = {
        ...storageMounts(source.storage),
        ...dataMounts(owner.cluster),
        seal: { secret: { secretName: name } },
      };
      return buildJob(desired.spec, { name, steps, mounts });
    }),
  );
  const keys = parseKeyring(unseal(secretText(sealSecret, SEAL_KEY), sealedKeys));
  if (!keys) throw new RestoreFailedError("The backup's encryption keys are unreadable: restore another backup");
  await admitKeys(context, desired, keys);
  return { phase: 'Swapping' };
}

export async function swap({ context, restore, owner, desired }: RestoreScope): Promise<Status> {
  const name = jobName(restore.metadata.name, 'swap');
  if (!holdsData(await findClaim(context, desired, 0)))
    throw new RestoreFailedError("etcd's claim was lost during the restore: create a new NestedRestore");
  await removeJobs(context, restore, name);
  const state = await runJob(context, owner, name, async () => {
    const steps = [taskStep(await ownImage(context), { action: 'swap' })];
    return buildJob(desired.spec, { name, steps, mounts: dataMounts(owner.cluster), mustFinish: true });
  });
  if ('failure' in state) throw new NotReadyError(Fault.RestoreFailed, state.failure);
  resultOf(state);
  // The other members would make a quorum on the old data. They join again, empty.
  const others = claimOrdinals(context, desired).filter((ordinal) => ordinal > 0);
  for (const ordinal of others) {
    const claim = await findClaim(context, desired, ordinal);
    if (claim) refuseForeign(desired, claim);
    if (claim && !isDeleting(claim)) await context.host.delete(CLAIMS, claim);
  }
  if (others.length > 0) throw waitFor("the other members' claims to be deleted");
  return { phase: 'Starting' };
}

export async function start({ context, restore, cluster, controlPlane }: RestoreScope): Promise<Status> {
  await removeJobs(context, restore);
  const available = findCondition(controlPlane, ConditionType.Available);
  if (controlPlane.status?.stoppedFor && controlPlane.status.stoppedFor !== restore.metadata.uid) {
    throw new RestoreFailedError('The control plane was stopped again before it had started on this data');
  }
  const isRestored = controlPlane.status?.lastRestore === restore.metadata.uid;
  if (isRestored && awaitsSuspension(restore) && isConditionTrue(controlPlane, ConditionType.APIServerReady))
    return { phase: 'Starting', ...(await suspendCronJobs(context, cluster)) };
  // Its deletion must not wait for a control plane that may never start on this data.
  if (isRestored && isDeleting(restore) && !awaitsSuspension(restore)) {
    const message = `NestedRestore ${restore.metadata.name} was deleted too late to cancel it: the data has been replaced`;
    await context.record(controlPlane, { type: 'Warning', reason: 'RestoreNotCancelled', message });
    return { phase: 'Completed' };
  }
  if (!isRestored || available?.status !== 'True') {
    throw waitFor(`the control plane to start${controlPlane.status?.stoppedFor ? '' : `: ${available?.message}`}`);
  }
  return { phase: 'Completed', ...(await compareVolumes(context, cluster)) };
}
