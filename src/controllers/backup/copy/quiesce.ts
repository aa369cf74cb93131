import { type BackupVolumes, DEFAULT_QUIESCE_SECONDS, type VolumeCopy } from '../../../api/backup-volumes.js';
import { ConditionType } from '../../../api/conditions.js';
import type { NestedBackup, PodCommands } from '../../../api/nested-backup.js';
import { timestamp } from '../../../kube/clock.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import type { Pod } from '../../../kube/resources.js';
import { infrastructureOf } from '../../caches.js';
import type { Context } from '../../context.js';
import { commandsFor, podCommands, runCommand } from './commands.js';
import { failed, isBlock, runPasses, WAS_DELETED } from './passes.js';
import { type Run, runName } from './run.js';
import { takeSnapshot } from './snapshots.js';
import { canRestart, claimOf, holdClaim, releaseVolumes, usersOf } from './users.js';

// The short time in which pods are stopped, or are between their commands. All volumes that need it share it, so that
// they agree with each other. Each step is stored before it acts, so a manager that restarts still ends it.

export type Quiesce = Required<NonNullable<NonNullable<NestedBackup['status']>['quiesce']>>;

export interface VolumeProgress {
  readonly volumes: VolumeCopy[];
  readonly quiesce?: Quiesce;
}

const AFTER_MILLISECONDS = 60_000;

export const isQuiescing = ({ phase }: VolumeCopy): boolean => phase === 'Quiescing';
const lastPassName = ({ owner }: Run, { volume }: VolumeCopy, { until }: Quiesce): string =>
  runName(owner, 'last-pass', volume, until);

async function usersByVolume(run: Run, volumes: readonly VolumeCopy[]): Promise<Map<VolumeCopy, Pod[]>> {
  const users = new Map<VolumeCopy, Pod[]>();
  for (const copy of volumes) {
    const claim = claimOf(run, copy.volume);
    users.set(copy, claim ? await usersOf(run, claim) : []);
  }
  return users;
}

/** Decides which commands run, and which pods stop. */
export async function beginQuiesce(run: Run, settings: BackupVolumes, volumes: VolumeCopy[]): Promise<VolumeProgress> {
  const users = await usersByVolume(
    run,
    volumes.filter((one) => isQuiescing(one) || one.consistency === 'Unchanged'),
  );
  const waiting = volumes.filter(isQuiescing);
  const podsOf = (these: readonly VolumeCopy[]): Pod[] => [...new Set(these.flatMap((one) => users.get(one) ?? []))];
  const commands = podsOf(waiting).flatMap((pod): PodCommands[] => {
    const entry = commandsFor(pod, settings.commands);
    const own = waiting.filter((one) => users.get(one)?.includes(pod)).map(({ volume }) => volume);
    return entry ? [podCommands(pod, entry, own)] : [];
  });
  const uncovered = waiting.filter(
    ({ volume, consistency }) =>
      settings.allowStop && consistency !== 'Snapshot' && !commands.some((one) => one.volumes.includes(volume)),
  );
  // A pod writes to all of its volumes as it shuts down, to those that had stood still too.
  const stopping = podsOf(uncovered).filter(canRestart);
  const others = volumes.filter((one) => !isQuiescing(one) && users.get(one)?.some((pod) => stopping.includes(pod)));
  const seconds = settings.quiesceTimeoutSeconds ?? DEFAULT_QUIESCE_SECONDS;
  return {
    volumes: volumes.map((one) => (others.includes(one) ? { ...one, phase: 'Quiescing' } : one)),
    quiesce: {
      step: 'Before',
      until: timestamp(new Date(run.context.now().getTime() + seconds * 1000)),
      stopped: [...uncovered, ...others].map(({ volume }) => volume),
      commands,
    },
  };
}

const timeLeft = ({ context }: Run, { until }: Quiesce): number => Date.parse(until) - context.now().getTime();

/** Returns whether any pod is still to stop. */
async function stopPods(run: Run, { stopped, until }: Quiesce): Promise<boolean> {
  let isAnyLeft = false;
  for (const claim of stopped.flatMap((volume) => claimOf(run, volume) ?? [])) {
    const pods = (await usersOf(run, claim)).filter(canRestart);
    await holdClaim(run.context, claim, until, pods);
    isAnyLeft ||= pods.length > 0;
  }
  return isAnyLeft;
}

async function before(run: Run, quiesce: Quiesce): Promise<Quiesce> {
  const { context, cluster, namespace } = run;
  if (timeLeft(run, quiesce) <= 0) return { ...quiesce, step: 'After' };
  // Only the syncer can start the pods again. A sleeping tenant is woken for that.
  const isSynced = isConditionTrue(infrastructureOf(context.caches, cluster), ConditionType.Ready);
  if (quiesce.stopped.length > 0 && !isSynced) return quiesce;
  const commands = await Promise.all(
    quiesce.commands.map((one) => runCommand(context, namespace, one, 'before', timeLeft(run, quiesce))),
  );
  if (timeLeft(run, quiesce) <= 0) return { ...quiesce, commands, step: 'After' };
  return { ...quiesce, commands, step: (await stopPods(run, quiesce)) ? 'Before' : 'Copy' };
}

export const TORN =
  'Its files changed while they were copied, so the copy may be torn. Give its StorageClass a VolumeSnapshotClass, give commands to run (--before, spec.volumes.commands), or allow a short stop (--allow-stop, spec.volumes.allowStop)';

const UNSTOPPABLE =
  'A pod that runs to completion writes to it, and such a pod is not stopped: back up when it has ended, or give commands to run';

async function lastPass(run: Run, address: string, quiesce: Quiesce, copy: VolumeCopy): Promise<VolumeCopy> {
  const claim = claimOf(run, copy.volume);
  if (!claim) return failed(copy, WAS_DELETED);
  const commands = quiesce.commands.filter(({ volumes }) => volumes.includes(copy.volume));
  const failure = commands.find((one) => one.failure)?.failure;
  if (failure) return failed(copy, failure);
  if (copy.consistency === 'Snapshot') {
    const snapshot = await takeSnapshot(run, copy, claim);
    if ('failure' in snapshot) return withoutSnapshot(copy, snapshot.failure);
    return snapshot.creationTime ? { ...copy, phase: 'Pending' } : copy;
  }
  const name = lastPassName(run, copy, quiesce);
  const hasCommands = commands.length > 0;
  const [user] = await usersOf(run, claim);
  const message = user && !canRestart(user) ? UNSTOPPABLE : TORN;
  // Decided now, since that pod may have ended when the pass does.
  if (isBlock(copy) && user && !hasCommands)
    return copy.snapshotID ? { ...copy, phase: 'Completed', consistency: 'Torn', message } : failed(copy, message);
  const isStopped = quiesce.stopped.includes(copy.volume) && !user;
  const isStoppedBlock = isBlock(copy) && isStopped;
  const state = await runPasses(run, address, copy, { name, claim, mostPasses: hasCommands || isStoppedBlock ? 1 : 2 });
  if ('failure' in state) return failed(copy, state.failure);
  if ('running' in state) return state.running;
  const done = { ...state.copied, phase: 'Completed' as const };
  if (hasCommands) return { ...done, consistency: 'Commands' };
  if (isStoppedBlock ? timeLeft(run, quiesce) > 0 : state.isSettled)
    return { ...done, consistency: isStopped ? 'Stopped' : 'Unchanged' };
  return { ...done, consistency: 'Torn', message };
}

/** The volume starts again, and is copied from its live files. */
export function withoutSnapshot(copy: VolumeCopy, cause: string): VolumeCopy {
  const message = `The host made no ${copy.consistency?.toLowerCase()}: ${cause}`.slice(0, 500);
  return { ...copy, phase: 'Pending', consistency: undefined, message };
}

/** Lets the pods go on. It needs nothing of the run, so it also ends one that was cancelled. */
export async function endQuiesce(context: Context, namespace: string, quiesce: Quiesce): Promise<PodCommands[]> {
  await releaseVolumes(context, quiesce.stopped);
  return Promise.all(quiesce.commands.map((one) => runCommand(context, namespace, one, 'after', AFTER_MILLISECONDS)));
}

/** What is left of a volume once the pods have gone on. An earlier pass may still be of use. */
function afterQuiesce(copy: VolumeCopy, commands: readonly PodCommands[]): VolumeCopy {
  const own = commands.filter(({ volumes }) => volumes.includes(copy.volume));
  const failure = own.find((one) => one.failure)?.failure;
  if (failure) return failed(copy, failure);
  if (!isQuiescing(copy)) return copy;
  const late =
    'The last pass did not end within spec.volumes.quiesceTimeoutSeconds, or the tenant was not being synced';
  if (own.length > 0 || !copy.snapshotID) return failed(copy, late);
  return { ...copy, phase: 'Completed', consistency: 'Torn', message: `${late}, so the copy may be torn` };
}

/** @param address The server's. Undefined while that is far from ready. */
export async function continueQuiesce(
  run: Run,
  address: string | undefined,
  volumes: VolumeCopy[],
  quiesce: Quiesce,
): Promise<VolumeProgress> {
  if (quiesce.step === 'After') {
    const commands = await endQuiesce(run.context, run.namespace, quiesce);
    return { volumes: volumes.map((one) => afterQuiesce(one, commands)) };
  }
  if (!volumes.some(isQuiescing)) return { volumes, quiesce: { ...quiesce, step: 'After' } };
  if (quiesce.step === 'Before') return { volumes, quiesce: await before(run, quiesce) };
  const next = await Promise.all(
    volumes.map(async (one) => (isQuiescing(one) && address ? lastPass(run, address, quiesce, one) : one)),
  );
  const isOver = !next.some(isQuiescing) || timeLeft(run, quiesce) <= 0;
  return { volumes: next, quiesce: isOver ? { ...quiesce, step: 'After' } : quiesce };
}
