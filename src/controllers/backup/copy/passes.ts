import type { VolumeCopy } from '../../../api/backup-volumes.js';
import { backupTag } from '../../../backup/repository.js';
import { type Claim, PERSISTENT_VOLUMES } from '../../../kube/resources.js';
import type { CopyPlan } from './copy-job.js';
import { runCopy, shortened } from './copying.js';
import { type Passes, passesIn } from './output.js';
import { amongNodes, nearVolume, onNode } from './placement.js';
import { nodeRightsOf, type Run } from './run.js';
import { BACK_UP_SCRIPT } from './scripts.js';
import { usersOf } from './users.js';

export const failed = (copy: VolumeCopy, message: string): VolumeCopy => ({
  ...copy,
  phase: 'Failed',
  message: shortened(message),
  consistency: undefined,
  snapshotID: undefined,
});

export const WAS_DELETED = 'Its claim was deleted or replaced during the backup';

export const isBlock = ({ volumeMode }: VolumeCopy): boolean => volumeMode === 'Block';

export interface PassRequest {
  readonly name: string;
  /** The tenant's claim, or one that was made from it. */
  readonly claim: Claim;
  /** The Job ends after this many, or as soon as one finds nothing changed. */
  readonly mostPasses: number;
}

async function planOf(run: Run, copy: VolumeCopy, { claim, mostPasses }: PassRequest): Promise<Omit<CopyPlan, 'name'>> {
  const rights = nodeRightsOf(run);
  const isShared = claim.spec?.volumeName === copy.volume;
  const node = isShared && (await usersOf(run, claim)).find(({ spec }) => spec?.nodeName)?.spec?.nodeName;
  const affinity = (await run.context.host.get(PERSISTENT_VOLUMES, { name: copy.volume }))?.spec?.nodeAffinity
    ?.required;
  // A driver may make a volume from a snapshot only where its source is.
  const forStill = amongNodes(rights, affinity?.nodeSelectorTerms);
  return {
    script: BACK_UP_SCRIPT,
    args: [backupTag(run.file), copy.volume, String(mostPasses)],
    claimName: claim.metadata.name,
    isBlock: isBlock(copy),
    access: isShared ? 'shared' : 'read',
    placement: node ? onNode(rights.nodes, node) : isShared ? nearVolume(rights, affinity) : forStill,
  };
}

export type PassState =
  | { readonly copied: VolumeCopy; readonly isSettled: boolean }
  | { readonly failure: string }
  | { readonly running: VolumeCopy };

function withPasses(copy: VolumeCopy, { snapshotID, bytes, addedBytes }: Passes): VolumeCopy {
  const added = (copy.addedBytes ?? 0) + addedBytes;
  return { ...copy, snapshotID, bytes, copiedBytes: bytes, addedBytes: added, message: undefined };
}

/** Copies a volume's files to the repository. */
export async function runPasses(run: Run, address: string, copy: VolumeCopy, request: PassRequest): Promise<PassState> {
  const state = await runCopy(run, address, request.name, () => planOf(run, copy, request));
  if ('failure' in state) return state;
  if ('output' in state) {
    const passes = passesIn(state.output);
    return passes
      ? { copied: withPasses(copy, passes), isSettled: passes.isSettled }
      : { failure: 'restic gave no result' };
  }
  if (state.isOverdue) return { failure: state.progress.message ?? 'Its Job did not start' };
  return { running: { ...copy, message: undefined, ...state.progress } };
}
