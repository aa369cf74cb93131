import type { BackupVolumes, VolumeCopy } from '../../../api/backup-volumes.js';
import { type Claim, PERSISTENT_VOLUMES, type Pod } from '../../../kube/resources.js';
import { removeCopies } from './clean-up.js';
import { commandsFor } from './commands.js';
import { MOST_AT_ONCE, shortened } from './copying.js';
import { failed, isBlock, runPasses, WAS_DELETED } from './passes.js';
import { selectorOfNode } from './placement.js';
import * as quiescing from './quiesce.js';
import { type Run, runName } from './run.js';
import type { Server } from './server.js';
import { stillClaim, stillMethodOf, stillName, takeSnapshot } from './snapshots.js';
import { canRestart, claimOf, usersOf } from './users.js';

// Takes each volume of a backup from Pending to its end. Until then, `consistency` is set only if it is read from a
// snapshot or a clone, or has had a first pass.

// A volume that changes now and then stands still for one of these.
const FIRST_PASSES = 3;

export const isUnfinished = ({ phase }: VolumeCopy): boolean => ['Pending', 'Copying', 'Quiescing'].includes(phase);
const isStill = ({ consistency }: VolumeCopy): boolean => consistency === 'Snapshot' || consistency === 'Clone';
const firstPassName = ({ owner }: Run, copy: VolumeCopy): string =>
  runName(owner, 'copy', copy.volume, String(isStill(copy)));

const hasCommands = (users: readonly Pod[], { commands }: BackupVolumes): boolean =>
  users.some((pod) => commandsFor(pod, commands));

/** Chooses how a volume is copied, and records where it is. */
export async function planVolume(run: Run, settings: BackupVolumes, copy: VolumeCopy): Promise<VolumeCopy> {
  const claim = claimOf(run, copy.volume);
  if (copy.phase !== 'Pending' || !claim) return copy;
  const users = await usersOf(run, claim);
  const node = users.find(({ spec }) => spec?.nodeName)?.spec?.nodeName;
  const volume = await run.context.host.get(PERSISTENT_VOLUMES, { name: copy.volume });
  if (!volume) return failed(copy, 'Its volume was deleted on the host');
  const placed = {
    ...copy,
    nodeAffinity: volume.spec?.nodeAffinity?.required ?? (node ? selectorOfNode(node) : undefined),
  };
  const consistency = settings.snapshots === false ? undefined : await stillMethodOf(run, copy);
  if (!hasCommands(users, settings)) return { ...placed, consistency };
  // A clone is made only once a pod asks for it, which would keep the commands apart for too long.
  return consistency === 'Snapshot' ? { ...placed, consistency, phase: 'Quiescing' } : placed;
}

async function copyStill(run: Run, address: string, copy: VolumeCopy, source: Claim): Promise<VolumeCopy> {
  const claim = await stillClaim(run, copy, source);
  if (!claim) return copy;
  const name = firstPassName(run, copy);
  const state = 'failure' in claim ? claim : await runPasses(run, address, copy, { name, claim, mostPasses: 1 });
  if ('failure' in state) return quiescing.withoutSnapshot(copy, state.failure);
  return 'running' in state ? { ...state.running, phase: 'Copying' } : { ...state.copied, phase: 'Completed' };
}

export const ONE_POD =
  'Its access mode is ReadWriteOncePod, so it cannot be read while its pod runs. Give its StorageClass a VolumeSnapshotClass, or allow a short stop (--allow-stop, spec.volumes.allowStop)';

async function copyLive(
  run: Run,
  address: string,
  settings: BackupVolumes,
  copy: VolumeCopy,
  claim: Claim,
): Promise<VolumeCopy> {
  const wasUsed = copy.phase === 'Pending' ? (await usersOf(run, claim)).length > 0 : copy.consistency === 'Torn';
  if (copy.phase === 'Pending' && wasUsed && copy.accessModes?.includes('ReadWriteOncePod'))
    return settings.allowStop ? { ...copy, phase: 'Quiescing' } : failed(copy, ONE_POD);
  // A pod may hold a block device's writes in memory, so one that is in use counts as torn.
  const mostPasses = isBlock(copy) && (wasUsed || run.isStopped) ? 1 : FIRST_PASSES;
  const state = await runPasses(run, address, copy, { name: firstPassName(run, copy), claim, mostPasses });
  if ('failure' in state) return failed(copy, state.failure);
  const consistency = isBlock(copy) && wasUsed ? 'Torn' : undefined;
  const whyNoSnapshot = copy.message?.startsWith('The host made no') ? copy.message : undefined;
  if ('running' in state)
    return { ...state.running, phase: 'Copying', consistency, message: whyNoSnapshot ?? state.running.message };
  const users = await usersOf(run, claim);
  const isSettled = isBlock(copy)
    ? !wasUsed && users.length === 0 && (state.isSettled || run.isStopped)
    : state.isSettled;
  const done: VolumeCopy = isSettled
    ? { ...state.copied, consistency: 'Unchanged' }
    : {
        ...state.copied,
        consistency: 'Torn',
        message: shortened([quiescing.TORN, whyNoSnapshot ?? []].flat().join('. ')),
      };
  const mayStop = !isSettled && settings.allowStop && (users.length === 0 || users.some(canRestart));
  return mayStop || hasCommands(users, settings)
    ? { ...done, phase: 'Quiescing', message: undefined }
    : { ...done, phase: 'Completed' };
}

async function advance(
  run: Run,
  address: string | undefined,
  settings: BackupVolumes,
  copy: VolumeCopy,
): Promise<VolumeCopy> {
  const claim = claimOf(run, copy.volume);
  if (!claim) return failed(copy, WAS_DELETED);
  if (address)
    return isStill(copy) ? copyStill(run, address, copy, claim) : copyLive(run, address, settings, copy, claim);
  // All snapshots are taken at the start, so that they are close in time.
  const snapshot = copy.consistency === 'Snapshot' ? await takeSnapshot(run, copy, claim) : {};
  return 'failure' in snapshot ? quiescing.withoutSnapshot(copy, snapshot.failure) : copy;
}

/** The names of the Jobs, claims and snapshots that the stored status still needs. */
function stillNeeded(run: Run, volumes: readonly VolumeCopy[]): string[] {
  return volumes
    .filter(isUnfinished)
    .flatMap((copy) => [
      ...(isStill(copy) ? [stillName(run, copy)] : []),
      ...(quiescing.isQuiescing(copy) ? [] : [firstPassName(run, copy)]),
    ]);
}

export async function backUpVolumes(
  run: Run,
  server: Server | undefined,
  settings: BackupVolumes,
  stored: quiescing.VolumeProgress,
): Promise<quiescing.VolumeProgress> {
  if (stored.quiesce) return quiescing.continueQuiesce(run, server?.address, stored.volumes, stored.quiesce);
  await removeCopies(run.context, run.owner, run.namespace, stillNeeded(run, stored.volumes));
  const isFirstPassLeft = stored.volumes.some(
    (one) => isUnfinished(one) && !quiescing.isQuiescing(one) && !isStill(one),
  );
  if (server?.isReady && !isFirstPassLeft && stored.volumes.some(quiescing.isQuiescing))
    return quiescing.beginQuiesce(run, settings, stored.volumes);

  let room = MOST_AT_ONCE - stored.volumes.filter(({ phase }) => phase === 'Copying').length;
  const volumes: VolumeCopy[] = [];
  for (const copy of stored.volumes) {
    const isDue = copy.phase === 'Pending' || copy.phase === 'Copying';
    const mayCopy = copy.phase === 'Copying' || room > 0;
    const next = isDue ? await advance(run, mayCopy ? server?.address : undefined, settings, copy) : copy;
    if (copy.phase === 'Pending' && next.phase === 'Copying') room--;
    volumes.push(next);
  }
  return { volumes };
}
