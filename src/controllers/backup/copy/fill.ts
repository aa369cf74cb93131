import type { VolumeCopy } from '../../../api/backup-volumes.js';
import { Fault, type NotReady } from '../../../api/conditions.js';
import { hasCode } from '../../../kube/errors.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, STORAGE_CLASSES } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import { removeCopies } from './clean-up.js';
import type { Placement } from './copy-job.js';
import { MOST_AT_ONCE, runCopy, shortened } from './copying.js';
import { isBlock } from './passes.js';
import { amongNodes, forNewVolume, type Placed } from './placement.js';
import { classFor, restoredClaimSpec } from './restore-selection.js';
import { nodeRightsOf, type Run, runLabels, runMetadata, runName } from './run.js';
import { FILL_SCRIPT } from './scripts.js';

// A restore copies each volume into a new claim. That has no tenant label yet, so no pod of the tenant can get it.

export const newClaimName = ({ owner }: Pick<Run, 'owner'>, { volume }: VolumeCopy): string =>
  runName(owner, 'restored', volume);
const fillName = ({ owner }: Run, { volume }: VolumeCopy): string => runName(owner, 'fill', volume);

async function createClaim(run: Run, copy: VolumeCopy, asked: string | undefined): Promise<Claim> {
  const { host } = run.context;
  const storageClass = classFor(copy, {
    asked,
    mapped: run.infrastructure.storage?.classes,
    allowed: run.grant.settings.allowedClasses,
    onHost: await host.list(STORAGE_CLASSES),
  });
  if (typeof storageClass === 'string') throw new NotReadyError(Fault.InvalidSetting, `${copy.claim}: ${storageClass}`);
  const spec = { ...restoredClaimSpec(copy), storageClassName: storageClass.metadata.name };
  try {
    return await host.create(CLAIMS, { metadata: runMetadata(run, newClaimName(run, copy)), spec });
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    const message = `The host refuses a new claim for ${copy.claim}, which needs room beside the present one: ${error.message}`;
    throw new NotReadyError(Fault.ClaimNotBound, message);
  }
}

async function placementOf(
  run: Run,
  copy: VolumeCopy,
  claim: Claim,
  volumes: readonly VolumeCopy[],
): Promise<Placement> {
  const { host } = run.context;
  const className = claim.spec?.storageClassName ?? '';
  const isLate = (await host.get(STORAGE_CLASSES, { name: className }))?.volumeBindingMode === 'WaitForFirstConsumer';
  if (!isLate || claim.spec?.volumeName) return amongNodes(nodeRightsOf(run));
  const placed: Placed[] = [];
  for (const { newVolume: name, nodeAffinity: before } of volumes) {
    const now = name && (await host.get(PERSISTENT_VOLUMES, { name }))?.spec?.nodeAffinity?.required;
    if (now) placed.push({ before, now });
  }
  return forNewVolume(nodeRightsOf(run), copy.nodeAffinity, placed, className === copy.hostClassName);
}

export interface Filling {
  readonly volumes: VolumeCopy[];
  /** What may need a person. */
  readonly blocked?: NotReady;
}

/** @param className The class that was asked for, if one was. */
export async function fillVolumes(
  run: Run,
  address: string | undefined,
  stored: readonly VolumeCopy[],
  className: string | undefined,
): Promise<Filling> {
  const { context, owner, namespace } = run;
  const taken = stored.filter(({ phase }) => phase !== 'Skipped');
  // A Job that began before its server would use up its tries while that is stuck.
  const jobs = taken
    .filter(({ phase, copiedBytes }) => phase !== 'Completed' && (address || copiedBytes))
    .map((one) => fillName(run, one));
  await removeCopies(context, owner, namespace, [...jobs, ...taken.map((one) => newClaimName(run, one))]);
  const claims = await context.host.list(CLAIMS, { namespace, labelSelector: runLabels(owner) });
  const volumes = [...stored];
  let blocked: NotReady | undefined;
  for (const [index, copy] of stored.entries()) {
    if (copy.phase === 'Skipped' || copy.phase === 'Completed') continue;
    // All claims are made first, so that a lack of room shows at once.
    const name = newClaimName(run, copy);
    const claim = claims.find(({ metadata }) => metadata.name === name) ?? (await createClaim(run, copy, className));
    const copying = volumes.filter(({ phase }) => phase === 'Copying');
    // Where one goes depends on where the ones before it went.
    const mayStart = copying.length < MOST_AT_ONCE && copying.every(({ newVolume }) => newVolume);
    if (!address || (copy.phase === 'Pending' && !mayStart)) continue;
    const state = await runCopy(run, address, fillName(run, copy), async () => ({
      script: FILL_SCRIPT,
      args: [copy.snapshotID ?? ''],
      claimName: name,
      isBlock: isBlock(copy),
      access: 'write',
      placement: await placementOf(run, copy, claim, volumes),
    }));
    const bound = { ...copy, newVolume: claim.spec?.volumeName, message: undefined };
    if ('failure' in state) volumes[index] = { ...bound, phase: 'Failed', message: shortened(state.failure) };
    else if ('output' in state)
      volumes[index] = { ...bound, phase: bound.newVolume ? 'Completed' : 'Copying', copiedBytes: copy.bytes };
    else {
      volumes[index] = { ...bound, ...state.progress, bytes: copy.bytes, phase: 'Copying' };
      if (state.fault) blocked ??= { reason: state.fault, message: `${copy.claim}: ${state.progress.message}` };
    }
  }
  return { volumes, blocked };
}
