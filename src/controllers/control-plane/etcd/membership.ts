import { type NotReady, Progress } from '../../../api/conditions.js';
import { etcdMemberName } from '../../../api/names.js';
import { EtcdRefusal } from '../../../etcd/client.js';
import { isDeleting } from '../../../kube/objects.js';
import { CLAIMS, type Pod, PODS } from '../../../kube/resources.js';
import type { Context } from '../../context.js';
import { ensureOwned } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import type { Scope } from '../scope.js';
import { claimOrdinals, createClaim, findClaim, holdsData, isOurs, isPlaceholder, refuseForeign } from './claim.js';
import { type MembershipStep, type MemberState, planMembership } from './membership-plan.js';
import type { Member, Quorum } from './quorum.js';
import { foundNoData, joiningSettings, peerUrl } from './settings.js';

export function memberPod({ caches }: Context, { namespace, cluster }: DesiredState, ordinal: number): Pod | undefined {
  return caches.pods.get({ namespace, name: etcdMemberName(cluster, ordinal) });
}

async function stateOf(context: Context, desired: DesiredState, member: Member): Promise<MemberState> {
  const { ordinal, isLearner, hasStarted, contact } = member;
  const hasVolume = holdsData(await findClaim(context, desired, ordinal));
  const isWiped = !contact && !isLearner && foundNoData(memberPod(context, desired, ordinal));
  return { ordinal, isLearner, answers: !!contact, lostData: hasStarted && (!hasVolume || isWiped) };
}

/**
 * Takes one step towards the wanted members, and says what it is waiting for. All its state is etcd's own list,
 * so it can be cut off anywhere.
 */
export async function changeMembership(scope: Scope, quorum: Quorum, wanted: number): Promise<NotReady | undefined> {
  const { context, desired } = scope;
  const { members } = quorum;
  for (const member of members.length === 1 ? members : []) {
    // Data that was given by a Cluster of another name holds that one's address, where no new member would find it.
    const url = peerUrl(desired, etcdMemberName(desired.cluster, member.ordinal));
    if (member.peerUrl !== url) await quorum.leader.setPeerUrl(member.id, url);
  }
  await ensureOwned(context, desired, context.caches.secrets, joiningSettings(desired, members));
  for (const ordinal of claimOrdinals(context, desired)) {
    if (!members.some((member) => member.ordinal === ordinal)) await discardVolume(context, desired, ordinal);
  }
  const step = planMembership(await Promise.all(members.map((member) => stateOf(context, desired, member))), wanted);
  if (!step) return undefined;

  const doing = {
    add: 'is being added',
    promote: 'is catching up',
    remove: 'is being removed',
    await: 'has to answer before the members can change',
  };
  const message = `etcd member ${etcdMemberName(desired.cluster, step.ordinal)} ${doing[step.action]}`;
  try {
    await takeStep(scope, quorum, step);
    return { reason: Progress.ChangingMembers, message };
  } catch (error) {
    // It refuses a learner that lags, and any change in the first seconds after a member has come back.
    if (!(error instanceof EtcdRefusal)) throw error;
    return { reason: Progress.ChangingMembers, message: `${message}: ${error.message}` };
  }
}

async function takeStep(scope: Scope, quorum: Quorum, { action, ordinal }: MembershipStep): Promise<void> {
  const { context, desired, maintenance } = scope;
  // A rewrite of Secrets may be using the member that leaves. It starts again afterwards.
  const change = (request: () => Promise<unknown>): Promise<unknown> =>
    maintenance.cancel(desired.reference.uid).then(request);
  const { leader, members } = quorum;
  const member = members.find((one) => one.ordinal === ordinal);
  const claim = await findClaim(context, desired, ordinal);
  if (action === 'add') {
    if (claim) refuseForeign(desired, claim);
    // Not while an earlier member's volume is there. So a learner's claim is always its own.
    if (!claim || isPlaceholder(claim))
      await change(() => leader.addLearner(peerUrl(desired, etcdMemberName(desired.cluster, ordinal))));
  } else if (action === 'promote' && member) {
    if (claim && isPlaceholder(claim)) await context.host.delete(CLAIMS, claim);
    else if (!claim) await createClaim(context, desired, ordinal);
    else if (member.contact) await change(() => leader.promote(member.id));
  } else if (action === 'remove' && member) {
    // A leader that is removed leaves the rest to wait out an election.
    const successor = member.isLeader && members.find((one) => one !== member && one.contact && !one.isLearner);
    await change(() => (successor ? leader.transferLeadership(successor.id) : leader.remove(member.id)));
  }
}

/** Of a former member. Its pod goes too, because it would hold the claim. */
async function discardVolume(context: Context, desired: DesiredState, ordinal: number): Promise<void> {
  const claim = await findClaim(context, desired, ordinal);
  if (!claim || !(isOurs(desired, claim) || isPlaceholder(claim))) return;
  if (!isDeleting(claim)) await context.host.delete(CLAIMS, claim);
  const pod = memberPod(context, desired, ordinal);
  if (pod?.spec?.nodeName && !isDeleting(pod)) await context.host.delete(PODS, pod);
}
