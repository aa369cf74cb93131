import { Fault, type Obstacle } from '../../../api/conditions.js';
import { etcdMemberName } from '../../../api/names.js';
import { DEFAULT_ETCD_QUOTA } from '../../../api/nested-control-plane.js';
import type { Context } from '../../context.js';
import { tell } from '../../owned.js';
import type { Blueprint } from '../blueprint.js';
import type { Quorum } from './survey.js';
import { hasRoom, isNearQuota, nextToDefragment } from './upkeep-plan.js';
import { quotaBytes } from './workload.js';

/** Frees what space it can, one member at a time, and says how etcd stood for space before that. */
export async function keepUp(context: Context, blueprint: Blueprint, quorum: Quorum): Promise<Obstacle | undefined> {
  const { leader, members, revision } = quorum;
  const quota = quotaBytes(blueprint);
  const alarms = quorum.alarms.filter(({ alarm }) => alarm === 'NOSPACE');
  // The API server compacts after a write of its own, which a full etcd refuses.
  if (alarms.length > 0) await leader.compact(revision);

  const fragmented = nextToDefragment(members, quota);
  if (fragmented) {
    await fragmented.contact?.client.defragment();
    const message = `Defragmented etcd member ${etcdMemberName(blueprint.cluster, fragmented.ordinal)}`;
    await tell(context, blueprint, 'EtcdDefragmented', message);
  } else if (members.every((member) => hasRoom(member, quota))) {
    for (const alarm of alarms) await leader.disarm(alarm);
  }

  const limit = `its quota of ${blueprint.spec.etcd?.quota ?? DEFAULT_ETCD_QUOTA}`;
  const advice = 'Delete objects in the tenant, or raise spec.etcd.quota';
  if (alarms.length > 0) {
    return {
      reason: Fault.EtcdFull,
      message: `etcd has reached ${limit} and refuses writes (alarm NOSPACE). ${advice}`,
    };
  }
  return members.some((member) => isNearQuota(member, quota))
    ? { reason: Fault.EtcdNearQuota, message: `etcd has used over 80% of ${limit}. ${advice}` }
    : undefined;
}

export function corruption({ cluster }: Blueprint, { alarms, members }: Quorum): Obstacle | undefined {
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
