import type { Cluster } from '../../api/cluster-api.js';
import { ConditionType, Fault, type NotReady, Progress } from '../../api/conditions.js';
import { backupFile, etcdClientName, etcdMemberName, jobName, serviceHost } from '../../api/names.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../api/nested-backup.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { needsStop } from '../../api/nested-restore.js';
import { isAwake } from '../../api/sleep.js';
import { normalizeVersion } from '../../api/version.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { retryAfter } from '../../kube/controller.js';
import { groupOf, isDeleting } from '../../kube/objects.js';
import { CUSTOM_DEFINITIONS, NAMESPACES } from '../../kube/resources.js';
import { withAssignedIds } from '../assigned-ids.js';
import { controlPlaneOf, ofCluster } from '../caches.js';
import type { Context } from '../context.js';
import { acceptedSpec, jobSpec } from '../control-plane/allowance/review.js';
import type { Lifecycle, ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import { type Owner, ownerFor } from '../owned.js';
import { initializedControlPlane } from '../tenant.js';
import { isFinal, type JobState, ownImage, POLL_MILLISECONDS, removeJobs, runJob } from './job-runner.js';
import { buildJob, snapshotMounts, storageMounts, taskStep } from './job.js';
import { readStorageSecrets } from './storage-secrets.js';

const { Ready } = ConditionType;

export function backupLifecycle(context: Context): Lifecycle<NestedBackup> {
  return {
    informer: context.caches.backups,
    summary: Ready,
    ended: { isTrueOf: isFinal, cleanUp: (backup) => removeJobs(context, backup) },
    reconcile,
    finalize,
  };
}

const ownerOf = (backup: NestedBackup): Owner => ownerFor(NESTED_BACKUPS, backup, backup.spec.clusterName);

async function reconcile(scope: ReconcileScope<NestedBackup>): Promise<ReconcileOutcome<NestedBackup>> {
  const { context, object: backup, cluster, conditions } = scope;
  const controlPlane = initializedControlPlane(context, cluster);
  const wait = (why: NotReady, status?: NestedBackup['status']): ReconcileOutcome<NestedBackup> => {
    conditions.set(Ready, why);
    return { status, result: retryAfter(POLL_MILLISECONDS) };
  };
  const file = backup.status?.file;
  if (!file) {
    const restore = ofCluster(context.caches.restores, cluster.metadata).find(
      (one) => needsStop(one) || one.status?.phase === 'Starting',
    );
    if (restore)
      return wait({ reason: Progress.Restoring, message: `Waiting for NestedRestore ${restore.metadata.name}` });
    const { namespace = '', name } = backup.metadata;
    const { storage, clusterName } = backup.spec;
    await readStorageSecrets(context, namespace, storage);
    // Stored before the Job exists, so that no file can outlive its object unnoticed.
    const chosen = backupFile(storage.prefix, namespace, clusterName, name, context.now());
    const starting = { reason: Progress.Starting, message: "The backup's Job is being created" };
    return wait(starting, { phase: 'Running', file: chosen });
  }
  if (!isAwake(controlPlane) && !isConditionTrue(controlPlane, ConditionType.EtcdReady))
    return wait({ reason: Progress.WaitingForEtcd, message: 'The tenant is asleep, and its etcd is being started' });

  const state = await takeBackup(scope, controlPlane, file);
  if ('waiting' in state) return wait(state.waiting);
  conditions.set(Ready, 'failure' in state ? { reason: Fault.BackupFailed, message: state.failure } : undefined);
  return { status: 'failure' in state ? { phase: 'Failed' } : { ...state.result, phase: 'Completed' } };
}

function takeBackup(
  { context, object: backup, cluster }: ReconcileScope<NestedBackup>,
  controlPlane: NestedControlPlane,
  file: string,
): Promise<JobState> {
  const owner = ownerOf(backup);
  const { namespace } = owner;
  const { storage } = backup.spec;
  const name = jobName(backup.metadata.name, 'take');
  return runJob(context, owner, name, async () => {
    // The newest that has run, since that one may have written to etcd.
    const kubernetesVersion =
      controlPlane.status?.versions?.at(-1)?.version ?? normalizeVersion(controlPlane.spec.version);
    const about = { namespace, cluster: owner.cluster, kubernetesVersion };
    const etcdHost = serviceHost(etcdClientName(owner.cluster), namespace);
    const steps = [taskStep(await ownImage(context), { action: 'take', storage, file, etcdHost, about })];
    // A claim that binds to its first node should end up where a restore can use it.
    const node =
      storage.claimName &&
      context.caches.pods.get({ namespace, name: etcdMemberName(owner.cluster, 0) })?.spec?.nodeName;
    const settings = await withAssignedIds(context, namespace, controlPlane, jobSpec(context, controlPlane, cluster));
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
  const owner = ownerOf(backup);
  const { storage, deletionPolicy } = backup.spec;
  const name = jobName(backup.metadata.name, 'remove');
  if (await removeJobs(context, backup, name))
    return { reason: Progress.WaitingForDeletion, message: "The backup's Job is being stopped" };
  const file = backup.status?.file;
  if (!file || deletionPolicy !== 'Delete') return undefined;
  // No Job can start in a namespace that is ending. The file then stays.
  const namespace = await context.host.get(NAMESPACES, { name: owner.namespace });
  if (!namespace || isDeleting(namespace)) return undefined;
  // Whoever deleted the whole kind did not ask for this file to go.
  const definition = await context.host.get(CUSTOM_DEFINITIONS, {
    name: `${NESTED_BACKUPS.plural}.${groupOf(NESTED_BACKUPS.apiVersion)}`,
  });
  if (!definition || isDeleting(definition)) return undefined;

  const state = await runJob(context, owner, name, async () => {
    await readStorageSecrets(context, owner.namespace, storage);
    const steps = [taskStep(await ownImage(context), { action: 'remove', storage, file })];
    const controlPlane = cluster && controlPlaneOf(context.caches, cluster);
    const accepted = (controlPlane && acceptedSpec(context, controlPlane, cluster)) ?? {};
    const settings = await withAssignedIds(context, owner.namespace, controlPlane, accepted);
    return buildJob(settings, { name, steps, mounts: storageMounts(storage), mustFinish: true });
  });
  if ('result' in state) return undefined;
  const cause = 'waiting' in state ? state.waiting : { reason: Fault.BackupFailed, message: state.failure };
  return { ...cause, message: `${cause.message}. To leave the file, set spec.deletionPolicy to Retain` };
}
