import { isGood } from '../../api/backup-volumes.js';
import { ConditionType, Fault } from '../../api/conditions.js';
import { jobName } from '../../api/names.js';
import { awaitsBinding, awaitsSuspension, isForClaims } from '../../api/nested-restore.js';
import { FORMAT_WITH_VOLUMES } from '../../backup/archive.js';
import { newSealKey, SEAL_KEY, type TaskResult, unseal } from '../../backup/task.js';
import { isConditionTrue, findCondition } from '../../kube/conditions.js';
import { encodeSecretData, isDeleting, keyOf, secretText } from '../../kube/objects.js';
import { CLAIMS, type Pod, SECRETS } from '../../kube/resources.js';
import { parseKeyring } from '../../pki/keyring.js';
import { NotReadyError } from '../conditions.js';
import { admitKeys } from '../control-plane/pki/encryption.js';
import { claimOrdinals, createClaim, findClaim, holdsData, refuseForeign } from '../control-plane/etcd/claim.js';
import { memberPod } from '../control-plane/etcd/membership.js';
import { isEphemeral } from '../control-plane/etcd/settings.js';
import { isLeaving } from '../control-plane/move/prepare.js';
import { findOwned, ownedBy } from '../owned.js';
import { bindClaims } from './copy/binding.js';
import { selectForRestore } from './copy/restore-selection.js';
import { startServerEarly } from './copy/server.js';
import { buildJob, dataMounts, storageMounts, taskStep } from './job.js';
import { detailsOf, type JobState, ownImage, removeJobs, runJob } from './job-runner.js';
import { suspendCronJobs } from './restore-cron-jobs.js';
import { revisionBump, suspendsCronJobs, unpackStep, versionMismatch } from './restore-plan.js';
import { RestoreFailedError, type RestoreScope, type RestoreStep, sourceOf, waitFor } from './restore-scope.js';
import { filledVolumes, keepingRetain, stopClaims, swapClaims, swapFilled } from './restore-volumes.js';
import { readStorageSecrets } from './storage-secrets.js';
import { compareVolumes } from './volumes.js';

function resultOf(state: JobState): TaskResult & { readonly pod: Pod } {
  if ('waiting' in state) throw new NotReadyError(state.waiting.reason, state.waiting.message);
  if ('failure' in state) throw new RestoreFailedError(state.failure);
  return { ...state.result, pod: state.pod };
}

export async function verify(scope: RestoreScope): Promise<RestoreStep> {
  const { context, restore, owner, desired } = scope;
  const asked = restore.spec.source;
  if (isEphemeral(desired) && !isForClaims(restore))
    throw new RestoreFailedError(
      'A restore needs Persistent etcd storage, and this Cluster has Ephemeral: restore into a new Cluster',
    );
  if (isLeaving(desired))
    throw new RestoreFailedError('The Cluster is prepared for a move: remove spec.prepareMove first');
  const source = sourceOf(scope);
  const takesVolumes = asked.volumes?.enabled !== false;
  // A NestedBackup lists its volumes even if it could not store that list.
  const backup = context.caches.backups.get({ namespace: owner.namespace, name: asked.backupName ?? '' });
  const readsList = takesVolumes && !backup?.status?.volumes;
  if (takesVolumes && !asked.volumes?.skipClaims && backup?.status?.volumes?.some(isGood)) {
    const origin = keyOf({ namespace: owner.namespace, name: backup.spec.clusterName });
    await startServerEarly({ ...scope, ...source, settings: desired.spec, origin }, true);
  }
  const name = jobName(restore.metadata.name, 'verify');
  const verified = resultOf(
    await runJob(context, owner, name, async () => {
      await readStorageSecrets(context, owner.namespace, source.storage);
      const volumes = readsList ? 'list' : undefined;
      const steps = [taskStep(await ownImage(context), { action: 'verify', ...source, volumes })];
      // Staging mounts the backup's claim beside etcd's. If no node has both, that must show while the tenant runs.
      const node = source.storage.claimName && memberPod(context, desired, 0)?.spec?.nodeName;
      const near = node ? { node, isRequired: true } : undefined;
      return buildJob(desired.spec, { name, steps, mounts: storageMounts(source.storage), near });
    }),
  );
  const { sha256, formatVersion, kubernetesVersion = '', revision, origin, pod } = verified;
  const mismatch = !isForClaims(restore) && versionMismatch(kubernetesVersion, desired.spec.version);
  if (mismatch) throw new RestoreFailedError(mismatch);
  const hasList = readsList && formatVersion === FORMAT_WITH_VOLUMES;
  const inBackup = hasList ? (await detailsOf(context.host, pod, 'verify')).volumes : backup?.status?.volumes;
  const selection = selectForRestore((takesVolumes && inBackup) || [], asked.volumes);
  if ('error' in selection) throw new RestoreFailedError(selection.error);
  const { volumes } = selection;
  const suspends = !!asked.suspendJobs || suspendsCronJobs(desired, asked.suspendCronJobs, origin);
  return {
    phase: volumes.some(({ phase }) => phase === 'Pending') ? 'Filling' : 'Stopping',
    source: { ...source, sha256, suspendCronJobs: suspends },
    snapshotRevision: revision,
    backupOf: origin,
    volumes: volumes.length > 0 ? volumes : undefined,
  };
}

export async function stop(scope: RestoreScope): Promise<RestoreStep> {
  const { context, restore, controlPlane, desired } = scope;
  if (isForClaims(restore)) return stopClaims(scope);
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
export async function stage(scope: RestoreScope): Promise<RestoreStep> {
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
  return { phase: 'Swapping', volumes: await keepingRetain(scope) };
}

export async function swap(scope: RestoreScope): Promise<RestoreStep> {
  const { context, restore, owner, desired } = scope;
  if (isForClaims(restore)) return swapClaims(scope);
  const name = jobName(restore.metadata.name, 'swap');
  if (!holdsData(await findClaim(context, desired, 0)))
    throw new RestoreFailedError("etcd's claim was lost during the restore: create a new NestedRestore");
  await removeJobs(context, restore, name);
  const state = await runJob(context, owner, name, async () => {
    const steps = [taskStep(await ownImage(context), { action: 'swap' })];
    return buildJob(desired.spec, { name, steps, mounts: dataMounts(owner.cluster), mustFinish: true });
  });
  const swapped = await swapFilled(scope);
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
  return { phase: 'Starting', ...swapped };
}

export async function start(scope: RestoreScope): Promise<RestoreStep> {
  const { context, restore, cluster, controlPlane } = scope;
  await removeJobs(context, restore);
  const available = findCondition(controlPlane, ConditionType.Available);
  if (controlPlane.status?.stoppedFor && controlPlane.status.stoppedFor !== restore.metadata.uid) {
    throw new RestoreFailedError('The control plane was stopped again before it had started on this data');
  }
  const isRestored = controlPlane.status?.lastRestore === restore.metadata.uid;
  const isUnprepared = awaitsSuspension(restore) || awaitsBinding(restore);
  if (isRestored && isUnprepared && isConditionTrue(controlPlane, ConditionType.APIServerReady)) {
    await bindClaims(context, cluster, filledVolumes(scope));
    const suspended =
      awaitsSuspension(restore) && (await suspendCronJobs(context, cluster, !!restore.spec.source.suspendJobs));
    return { phase: 'Starting', claimsBound: true, ...suspended };
  }
  // Its deletion must not wait for a control plane that may never start on this data.
  if (isRestored && isDeleting(restore) && !awaitsSuspension(restore) && !(isUnprepared && filledVolumes(scope)[0])) {
    const message = `NestedRestore ${restore.metadata.name} was deleted too late to cancel it: the data has been replaced`;
    await context.record(controlPlane, { type: 'Warning', reason: 'RestoreNotCancelled', message });
    return { phase: 'Completed' };
  }
  if (!isRestored || isUnprepared || available?.status !== 'True') {
    throw waitFor(`the control plane to start${controlPlane.status?.stoppedFor ? '' : `: ${available?.message}`}`);
  }
  return { phase: 'Completed', ...(await compareVolumes(context, cluster)) };
}
