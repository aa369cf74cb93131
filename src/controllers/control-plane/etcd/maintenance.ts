import { ConditionType, Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { etcdMemberName } from '../../../api/names.js';
import { DEFAULT_ETCD_QUOTA } from '../../../api/nested-control-plane.js';
import type { WireAlarm } from '../../../etcd/client.js';
import type { KeyPair } from '../../../pki/certificate.js';
import { recordOwnerEvent } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import type { BaseScope, Scope } from '../scope.js';
import { type Member, type Quorum, readQuorum } from './quorum.js';
import { quotaBytes } from './settings.js';

const WARNING_SHARE = 0.8;
// Below the quota by a margin, or the next write would raise the alarm again.
const DISARM_SHARE = 0.9;
const WORTH_A_PAUSE_BYTES = 100 * 2 ** 20;

type Sized = Pick<Member, 'isLeader'> & { readonly contact?: Omit<NonNullable<Member['contact']>, 'client'> };

const isNearQuota = ({ contact }: Sized, quota: number): boolean => (contact?.fileBytes ?? 0) > quota * WARNING_SHARE;

const hasRoom = ({ contact }: Sized, quota: number): boolean => (contact?.fileBytes ?? 0) < quota * DISARM_SHARE;

/** A member serves nothing meanwhile, so there is none while another is away, and the leader comes last. */
export function nextToDefragment<T extends Sized>(members: readonly T[], quota: number): T | undefined {
  if (members.some(({ contact }) => !contact)) return undefined;
  const due = members.filter((member) => {
    const { fileBytes = 0, usedBytes = 0 } = member.contact ?? {};
    const free = fileBytes - usedBytes;
    return isNearQuota(member, quota) ? free > quota * 0.1 : free > Math.max(WORTH_A_PAUSE_BYTES, usedBytes);
  });
  return due.find(({ isLeader }) => !isLeader) ?? due[0];
}

/** Has the maintenance queue free what space it can, one member at a time, and sets EtcdSpaceAvailable from before that. */
export async function reclaimSpace(scope: Scope, authority: KeyPair, quorum: Quorum): Promise<void> {
  const { desired, object, maintenance, conditions } = scope;
  const membersNotReady = conditions.whyFalse(ConditionType.EtcdMembersReady);
  const isChanging = membersNotReady?.reason === Progress.ChangingMembers;
  const member = isChanging ? undefined : nextToDefragment(quorum.members, quotaBytes(desired));
  const run = (signal: AbortSignal): Promise<void> => compactAndDefragment(scope, authority, member?.id, signal);
  if (member || spaceAlarms(quorum).length > 0)
    maintenance.ensure(object, { kind: 'ReclaimSpace', id: member?.id ?? '', quorum, membersNotReady, run });
  else await maintenance.cancel(desired.reference.uid, 'ReclaimSpace');
  conditions.set(ConditionType.EtcdSpaceAvailable, whyShortOfSpace(desired, quorum));
}

const spaceAlarms = ({ alarms }: Quorum): WireAlarm[] => alarms.filter(({ alarm }) => alarm === 'NOSPACE');

async function compactAndDefragment(
  scope: BaseScope,
  authority: KeyPair,
  memberId: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { context, desired } = scope;
  // Read again, for connections that the signal can cut.
  const quorum = await readQuorum(scope, authority, signal);
  if (typeof quorum === 'string') return;
  const { leader, members, revision } = quorum;
  const quota = quotaBytes(desired);
  const alarms = spaceAlarms(quorum);
  // The API server compacts after a write of its own, which a full etcd refuses.
  if (alarms.length > 0) await leader.compact(revision);
  const fragmented = nextToDefragment(members, quota);
  if (fragmented && fragmented.id === memberId) {
    await fragmented.contact?.client.defragment();
    const message = `Defragmented etcd member ${etcdMemberName(desired.cluster, fragmented.ordinal)}`;
    await recordOwnerEvent(context, desired, 'EtcdDefragmented', message);
  } else if (members.every((member) => hasRoom(member, quota))) {
    for (const alarm of alarms) await leader.disarm(alarm);
  }
}

function whyShortOfSpace(desired: DesiredState, quorum: Quorum): NotReady | undefined {
  const limit = `its quota of ${desired.spec.etcd?.quota ?? DEFAULT_ETCD_QUOTA}`;
  const advice = 'Delete objects in the tenant, or raise spec.etcd.quota';
  if (spaceAlarms(quorum).length > 0) {
    const message = `etcd has reached ${limit} and refuses writes (alarm NOSPACE). ${advice}`;
    return { reason: Fault.EtcdFull, message };
  }
  return quorum.members.some((member) => isNearQuota(member, quotaBytes(desired)))
    ? { reason: Fault.EtcdNearQuota, message: `etcd has used over 80% of ${limit}. ${advice}` }
    : undefined;
}

export function whyCorrupt({ cluster }: DesiredState, { alarms, members }: Quorum): NotReady | undefined {
  const alarm = alarms.find((one) => one.alarm === 'CORRUPT');
  if (!alarm) return undefined;
  const member = members.find(({ id }) => id === alarm.memberID);
  const who = member ? `member ${etcdMemberName(cluster, member.ordinal)}` : 'a member';
  const message = `etcd found that ${who} differs from the others, and refuses requests (alarm CORRUPT). Delete that member's claim to replace it`;
  return { reason: Fault.EtcdCorrupt, message };
}

/** An alarm outlives the member that it is about. */
export async function disarmFormerMembers({ leader, alarms, members }: Quorum): Promise<void> {
  for (const alarm of alarms) {
    // Without an ID, etcd could not tell which member is wrong, and neither can we.
    if (alarm.memberID && !members.some(({ id }) => id === alarm.memberID)) await leader.disarm(alarm);
  }
}
