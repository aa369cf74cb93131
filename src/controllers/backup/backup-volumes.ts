import { isGood, MOST_VOLUMES, type VolumeCopy } from '../../api/backup-volumes.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import { jobName } from '../../api/names.js';
import type { NestedBackup } from '../../api/nested-backup.js';
import { VOLUMES_KEY } from '../../backup/task.js';
import { encodeSecretData } from '../../kube/objects.js';
import { asBytes } from '../../kube/quantity.js';
import type { Pod } from '../../kube/resources.js';
import { NotReadyError } from '../conditions.js';
import { ensureOwned } from '../owned.js';
import { backUpVolumes, isUnfinished, planVolume } from './copy/back-up.js';
import { removeRun } from './copy/clean-up.js';
import { failed, WAS_DELETED } from './copy/passes.js';
import type { Quiesce } from './copy/quiesce.js';
import { observeRun, type RunRequest } from './copy/run.js';
import { FREE_SCRIPT } from './copy/scripts.js';
import { selectVolumes } from './copy/selection.js';
import { ensureServer, REFUSED } from './copy/server.js';
import { buildJob, engineStep, storageMounts, taskStep } from './job.js';
import { ownImage, runJob } from './job-runner.js';
import { turnBefore } from './turns.js';

// The second half of a backup. Its objects are stored by then, and stay whatever becomes of its volumes.

type Status = NonNullable<NestedBackup['status']>;

export interface BackupStep {
  readonly status: Status;
  /** Undefined once it has completed. */
  readonly why: NotReady | undefined;
}

/** Once the objects are taken, so that every claim among those is here: as it is now, or as one that has just gone. */
export async function planVolumes(request: RunRequest, { spec, status }: NestedBackup): Promise<VolumeCopy[]> {
  const earlier = status?.volumes ?? [];
  const run = await observeRun(request).catch((error: unknown) => {
    if (!(error instanceof NotReadyError)) throw error;
  });
  if (!run) return lost(earlier, 'The workload namespace was deleted during the backup');
  const volumes: VolumeCopy[] = [];
  for (const copy of selectVolumes(run.claims, run.context.caches.volumes.lookUp('tenant', run.id), spec.volumes))
    volumes.push(await planVolume(run, spec.volumes ?? {}, copy));
  const gone = earlier.filter(
    ({ volume, phase }) => phase === 'Pending' && !volumes.some((one) => one.volume === volume),
  );
  return [...lost(gone, WAS_DELETED), ...volumes].slice(0, MOST_VOLUMES + 1);
}

const MOST_NAMED = 5;

/** Why a backup whose volumes have all ended is not Completed, if it is not. */
export function whyPartial(volumes: readonly VolumeCopy[]): NotReady | undefined {
  const bad = volumes.filter((one) => one.phase !== 'Skipped' && !isGood(one));
  if (bad.length === 0) return undefined;
  const byCause = new Map<string, string[]>();
  for (const { claim, phase, message } of bad) {
    const cause = `${phase === 'Failed' ? 'was not copied' : 'is torn'}: ${message}`;
    byCause.set(cause, [...(byCause.get(cause) ?? []), claim]);
  }
  const named = [...byCause].slice(0, MOST_NAMED).map(([cause, claims]) => {
    const more = claims.length > MOST_NAMED ? ` and ${claims.length - MOST_NAMED} more` : '';
    return `The volume of ${claims.slice(0, MOST_NAMED).join(', ')}${more} ${cause}.`;
  });
  return {
    reason: bad.some(({ phase }) => phase === 'Failed') ? Fault.VolumeMissed : Fault.VolumeTorn,
    message: `${named.join(' ')} The objects and the other volumes can be restored. status.volumes lists them all`,
  };
}

/** One line on how far the volumes of a backup or a restore have come. */
export function progressOf(volumes: readonly VolumeCopy[]): string {
  const taken = volumes.filter(({ phase }) => phase !== 'Skipped');
  const sum = (field: 'bytes' | 'copiedBytes'): string =>
    asBytes(taken.reduce((all, one) => all + (one[field] ?? 0), 0));
  const waiting = taken.find((one) => isUnfinished(one) && one.message);
  const done = taken.filter((one) => !isUnfinished(one)).length;
  const counts = `${done} of ${taken.length} volumes done, ${sum('copiedBytes')} of ${sum('bytes')} copied`;
  return waiting ? `${counts}. ${waiting.claim}: ${waiting.message}` : counts;
}

const ONLY_BY_NAME = 'What it had copied can be restored only through this NestedBackup';

const backingUp = (message: string): NotReady => ({ reason: Progress.BackingUp, message });

/** Writes the list of volumes beside the backup's file. Only with that can they be restored. */
async function record(request: RunRequest, { metadata, status = {} }: NestedBackup): Promise<BackupStep> {
  const { context, owner, settings, storage, file } = request;
  const { volumes = [], sha256 = '', repository } = status;
  // What a failed copy has stored must not keep the storage full. Anywhere else, the next copy starts from it.
  const origin = repository && volumes.some(({ message }) => message?.startsWith(REFUSED)) ? request.origin : undefined;
  // A claim may not be usable on two nodes at once.
  if ((await removeRun(context, owner)) && (storage.claimName || origin))
    return { status: {}, why: backingUp(progressOf(volumes)) };
  const name = jobName(metadata.name, 'record');
  const state = await runJob(context, owner, name, async () => {
    const data = encodeSecretData({ [VOLUMES_KEY]: JSON.stringify(volumes) });
    await ensureOwned(context, owner, context.caches.secrets, { metadata: { name }, data });
    const steps = [
      taskStep(await ownImage(context), { action: 'record', storage, file, sha256, origin }),
      ...(origin ? [engineStep('restic', settings, FREE_SCRIPT)] : []),
    ];
    return buildJob(settings, {
      name,
      steps,
      mounts: { ...storageMounts(storage), run: { secret: { secretName: name } } },
    });
  });
  if ('waiting' in state) return { status: {}, why: state.waiting };
  if ('result' in state || state.pods?.some(hasRecorded)) return endedWith(volumes);
  const unlisted = `The list of volumes was not stored: ${state.failure}. ${ONLY_BY_NAME}`;
  const message = [unlisted, whyPartial(volumes)?.message ?? []].flat().join('. ');
  return { status: { phase: 'PartiallyFailed' }, why: { reason: Fault.VolumesNotListed, message } };
}

/** Freeing space comes after that, and may fail. */
const hasRecorded = ({ status }: Pod): boolean =>
  !!status?.initContainerStatuses?.some(({ name, state }) => name === 'record' && state?.terminated?.exitCode === 0);

const lost = (volumes: readonly VolumeCopy[], cause: string): VolumeCopy[] =>
  volumes.map((one) => (one.phase === 'Skipped' || one.phase === 'Failed' ? one : failed(one, cause)));

/** For a backup that began with no volume to copy. One may have been bound since, and be among its objects. */
export const withoutVolumes = (present: readonly VolumeCopy[]): BackupStep =>
  endedWith(lost(present, 'It got its volume only after the backup had begun'));

function endedWith(volumes: VolumeCopy[]): BackupStep {
  const why = whyPartial(volumes);
  return {
    status: { phase: why ? 'PartiallyFailed' : 'Completed', volumes: volumes.length > 0 ? volumes : undefined },
    why,
  };
}

/** For a backup whose Cluster has gone. No Job can run for it any more, so only its status lists its volumes. */
export function abandoned({ status = {} }: NestedBackup): BackupStep {
  const message = 'The Cluster was deleted during the backup';
  if (!status.sha256)
    return { status: { phase: 'Failed', volumes: undefined }, why: { reason: Fault.BackupFailed, message } };
  const volumes = status.volumes?.map((one) => (isUnfinished(one) ? failed(one, message) : one));
  const why = {
    reason: Fault.VolumesNotListed,
    message: `${message}. ${ONLY_BY_NAME}`,
  };
  return { status: { phase: 'PartiallyFailed', volumes, quiesce: undefined }, why };
}

export async function reconcileVolumes(request: RunRequest, backup: NestedBackup): Promise<BackupStep> {
  const { context } = request;
  const { volumes: stored = [], quiesce, repository } = backup.status ?? {};
  const settings = backup.spec.volumes ?? {};
  if (!quiesce && !stored.some(isUnfinished)) return record(request, backup);
  const other = turnBefore(context, backup);
  if (other) return { status: {}, why: backingUp(`Waiting for NestedBackup ${other.metadata.name}`) };

  const run = await observeRun(request);
  const withVolumes = (volumes: VolumeCopy[], status?: Status): BackupStep => ({
    status: { ...status, volumes },
    why: backingUp(progressOf(volumes)),
  });
  const { server, waiting, isOverdue, failure } = await ensureServer(run, false);
  const cause = failure ?? (isOverdue && waiting?.message);
  if (cause && stored.some(isUnfinished))
    return withVolumes(stored.map((one) => (isUnfinished(one) ? failed(one, cause) : one)));
  // Stored before any copy exists, so that none can outlive its object unnoticed.
  if (server && !repository) {
    const message = `Repository ${server.folder} was damaged. This backup stores again what is missing, but earlier ones may be incomplete: check them with capn backups --verify`;
    if (server.wasDamaged) await context.record(backup, { type: 'Warning', reason: 'RepositoryDamaged', message });
    return withVolumes(stored, { repository: server.folder });
  }

  const next = await backUpVolumes(run, server, settings, {
    volumes: stored,
    quiesce: quiesce as Quiesce | undefined,
  });
  const step = withVolumes(next.volumes, { quiesce: next.quiesce });
  return waiting ? { ...step, why: backingUp(`The server for the storage: ${waiting.message}`) } : step;
}
