import type { VolumeCopy } from '../../api/backup-volumes.js';
import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady, Progress } from '../../api/conditions.js';
import { MOVE_LABEL } from '../../api/labels.js';
import {
  backupFile,
  etcdClientName,
  etcdMemberName,
  jobName,
  moveBackupName,
  serviceHost,
  tenantId,
} from '../../api/names.js';
import type { NestedBackup } from '../../api/nested-backup.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { isReplacing } from '../../api/nested-restore.js';
import { isAwake } from '../../api/sleep.js';
import { normalizeVersion } from '../../api/version.js';
import { FORMAT_WITH_VOLUMES } from '../../backup/archive.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { DONE, retryAfter } from '../../kube/controller.js';
import { isDeleting, keyOf } from '../../kube/objects.js';
import { SECRETS } from '../../kube/resources.js';
import { withAssignedIds } from '../assigned-ids.js';
import { ofCluster } from '../caches.js';
import type { Conditions } from '../conditions.js';
import type { Context } from '../context.js';
import { jobSpec } from '../control-plane/allowance/review.js';
import type { Lifecycle, ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import { removeOwned } from '../owned.js';
import { initializedControlPlane } from '../tenant.js';
import { workloadNamespaces } from '../volumes/record.js';
import { removeFiles } from './backup-removal.js';
import { abandoned, type BackupStep, planVolumes, reconcileVolumes, withoutVolumes } from './backup-volumes.js';
import { removeRun } from './copy/clean-up.js';
import { endQuiesce, type Quiesce } from './copy/quiesce.js';
import type { RunRequest } from './copy/run.js';
import { selectVolumes } from './copy/selection.js';
import { startServerEarly } from './copy/server.js';
import { isEnding, isFinal, type JobState, ownImage, POLL_MILLISECONDS, removeJobs, runJob } from './job-runner.js';
import { buildJob, snapshotMounts, storageMounts, taskStep } from './job.js';
import { readStorageSecrets } from './storage-secrets.js';
import { backupOwner, turnBefore } from './turns.js';

const { Ready } = ConditionType;

// While pods are stopped, every moment counts.
const QUIESCE_POLL_MILLISECONDS = 400;

export function backupLifecycle(context: Context): Lifecycle<NestedBackup> {
  return {
    informer: context.caches.backups,
    summary: Ready,
    ended: { isTrueOf: isFinal, cleanUp: (backup) => cleanUp(context, backup) },
    reconcile,
    // A pause must not leave a database locked.
    whilePaused: async (scope) => (scope.object.status?.quiesce ? reconcile(scope) : {}),
    withoutCluster: (backup, conditions) =>
      backup.status?.file ? outcomeOf(abandoned(backup), conditions) : undefined,
    finalize,
  };
}

/** Returns whether anything is left. */
async function cleanUp(context: Context, backup: NestedBackup, spared?: string): Promise<boolean> {
  const owner = backupOwner(backup);
  const list = context.caches.secrets.get({
    namespace: owner.namespace,
    name: jobName(backup.metadata.name, 'record'),
  });
  await removeOwned(context, owner, SECRETS, list);
  return (
    (await removeRun(context, owner, isDeleting(backup) && !!backup.status?.volumes)) ||
    (await removeJobs(context, backup, spared)).some((job) => isEnding(context, job))
  );
}

async function reconcile(scope: ReconcileScope<NestedBackup>): Promise<ReconcileOutcome<NestedBackup>> {
  return outcomeOf(await nextStep(scope), scope.conditions);
}

function outcomeOf({ status, why }: BackupStep, conditions: Conditions): ReconcileOutcome<NestedBackup> {
  conditions.set(Ready, why);
  const poll = status.quiesce ? QUIESCE_POLL_MILLISECONDS : POLL_MILLISECONDS;
  return { status, result: isFinal({ status }) ? DONE : retryAfter(poll) };
}

async function nextStep(scope: ReconcileScope<NestedBackup>): Promise<BackupStep> {
  const { context, object: backup, cluster } = scope;
  const { file, sha256, clusterUID = cluster.metadata.uid } = backup.status ?? {};
  if (clusterUID !== cluster.metadata.uid) return abandoned(backup);
  const controlPlane = initializedControlPlane(context, cluster);
  if (!file) return begin(scope);
  const owner = backupOwner(backup);
  const settings = await withAssignedIds(
    context,
    owner.namespace,
    controlPlane,
    jobSpec(context, controlPlane, cluster),
  );
  const request = {
    context,
    owner,
    cluster,
    settings,
    storage: backup.spec.storage,
    file,
    origin: keyOf(cluster.metadata),
    repair: backup.spec.volumes?.repair,
    isStopped: !!backup.metadata.labels?.[MOVE_LABEL] && backup.metadata.name === moveBackupName(owner.cluster),
  };
  return sha256 ? reconcileVolumes(request, backup) : takeObjects(request, backup, controlPlane);
}

function cachedVolumes({ caches }: Context, { metadata, spec }: NestedBackup): VolumeCopy[] {
  const id = tenantId(metadata.namespace ?? '', spec.clusterName);
  return selectVolumes(caches.workloadClaims.lookUp('tenant', id), caches.volumes.lookUp('tenant', id), spec.volumes);
}

async function begin({ context, object: backup, cluster }: ReconcileScope<NestedBackup>): Promise<BackupStep> {
  const restore = ofCluster(context.caches.restores, cluster.metadata).find(isReplacing);
  if (restore)
    return {
      status: {},
      why: { reason: Progress.Restoring, message: `Waiting for NestedRestore ${restore.metadata.name}` },
    };
  const { namespace = '', name } = backup.metadata;
  const { storage, clusterName } = backup.spec;
  await readStorageSecrets(context, namespace, storage);
  const volumes = cachedVolumes(context, backup);
  const hasAny = volumes.some(({ phase }) => phase !== 'Skipped');
  return {
    status: {
      phase: 'Running',
      // Stored before the Job exists, so that no file can outlive its object unnoticed.
      file: backupFile(storage.prefix, namespace, clusterName, name, context.now()),
      clusterUID: cluster.metadata.uid,
      formatVersion: hasAny ? FORMAT_WITH_VOLUMES : undefined,
      volumes: volumes.length > 0 ? volumes : undefined,
    },
    why: { reason: Progress.Starting, message: "The backup's Job is being created" },
  };
}

async function takeObjects(
  request: RunRequest,
  backup: NestedBackup,
  controlPlane: NestedControlPlane,
): Promise<BackupStep> {
  const { context } = request;
  if (!isAwake(controlPlane) && !isConditionTrue(controlPlane, ConditionType.EtcdReady)) {
    const message = 'The tenant is asleep, and its etcd is being started';
    return { status: {}, why: { reason: Progress.WaitingForEtcd, message } };
  }
  const withVolumes = backup.status?.formatVersion === FORMAT_WITH_VOLUMES;
  const state = await runTake(request, backup, controlPlane, withVolumes);
  if ('failure' in state)
    return {
      status: { phase: 'Failed', volumes: undefined },
      why: { reason: Fault.BackupFailed, message: state.failure },
    };
  if ('result' in state) {
    if (!withVolumes) {
      const { status, why } = withoutVolumes(cachedVolumes(context, backup));
      return { status: { ...state.result, ...status }, why };
    }
    const status = { ...state.result, volumes: await planVolumes(request, backup) };
    return { status, why: { reason: Progress.BackingUp, message: 'The objects are stored' } };
  }
  if (withVolumes && !turnBefore(context, backup)) await startServerEarly(request, false);
  return { status: {}, why: state.waiting };
}

function runTake(
  { context, owner, settings, storage, file }: RunRequest,
  backup: NestedBackup,
  controlPlane: NestedControlPlane,
  withVolumes: boolean,
): Promise<JobState> {
  const { namespace } = owner;
  const name = jobName(backup.metadata.name, 'take');
  return runJob(context, owner, name, async () => {
    // The newest that has run, since that one may have written to etcd.
    const kubernetesVersion =
      controlPlane.status?.versions?.at(-1)?.version ?? normalizeVersion(controlPlane.spec.version);
    const about = { namespace, cluster: owner.cluster, kubernetesVersion };
    const etcdHost = serviceHost(etcdClientName(owner.cluster), namespace);
    const steps = [taskStep(await ownImage(context), { action: 'take', storage, file, etcdHost, about, withVolumes })];
    // A claim that binds to its first node should end up where a restore can use it.
    const node =
      storage.claimName &&
      context.caches.pods.get({ namespace, name: etcdMemberName(owner.cluster, 0) })?.spec?.nodeName;
    return buildJob(settings, {
      near: node ? { node, isRequired: false } : undefined,
      name,
      steps,
      mounts: { ...storageMounts(storage), ...snapshotMounts(owner.cluster) },
    });
  });
}

async function finalize(
  context: Context,
  backup: NestedBackup,
  cluster: Cluster | undefined,
): Promise<NotReady | undefined> {
  const { namespace = '', name } = backup.metadata;
  const { quiesce } = backup.status ?? {};
  if (quiesce) {
    for (const { metadata } of await workloadNamespaces(context, tenantId(namespace, backup.spec.clusterName)))
      await endQuiesce(context, metadata.name, quiesce as Quiesce);
    const { backups } = context.caches;
    const ended = { status: { quiesce: null } };
    backups.remember(await context.host.patch(backups.resource, backup.metadata, ended, { subresource: 'status' }));
  }
  if (quiesce || (await cleanUp(context, backup, jobName(name, 'remove'))))
    return { reason: Progress.WaitingForDeletion, message: "The backup's Jobs are being stopped" };
  return removeFiles(context, backup, cluster);
}
