import { RUNS_COMMAND_ANNOTATION } from '../../api/labels.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { isConflict, messageOf } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { printNotice } from '../output.js';

const CONFLICT_TRIES = 5;

/** Such a claim goes when its command ends, so no other run may count on it. */
export const runsCommand = ({ metadata }: NestedClusterClaim): boolean =>
  metadata.annotations?.[RUNS_COMMAND_ANNOTATION] !== undefined;

/** Returns false if a later run with the same --name counts on the claim. */
async function deleteUnlessReused({ client }: Host, { metadata }: NestedClusterClaim): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    const live = await client.get(NESTED_CLUSTER_CLAIMS, metadata);
    if (!live || live.metadata.uid !== metadata.uid || isDeleting(live)) return true;
    if (live.spec.wakeAfter) return false;
    try {
      await client.delete(NESTED_CLUSTER_CLAIMS, live, { ifUnchanged: true });
      return true;
    } catch (error) {
      if (!isConflict(error) || tries === CONFLICT_TRIES) throw error;
    }
  }
}

/** For a claim whose command has ended, or for which we have stopped waiting. */
export async function release(host: Host, claim: NestedClusterClaim): Promise<void> {
  const command = `capn delete ${claim.metadata.name}${asFlags(host.flags)}`;
  try {
    if (runsCommand(claim)) await host.client.delete(NESTED_CLUSTER_CLAIMS, claim);
    else if (!(await deleteUnlessReused(host, claim)))
      printNotice(`The claim stays, because more than one run has asked for it. To delete it: ${command}`);
  } catch (error) {
    const remedy = claim.spec.lifetime ? 'It goes when its lifetime ends' : `Run ${command}`;
    printNotice(`Cannot release the claim: ${messageOf(error)}. ${remedy}.`);
  }
}
