import type { Member } from './survey.js';

const WARNING_SHARE = 0.8;
// Below the quota by a margin, or the next write would raise the alarm again.
const DISARM_SHARE = 0.9;
const WORTH_A_PAUSE_BYTES = 100 * 2 ** 20;

export type Sizes = Pick<NonNullable<Member['contact']>, 'fileBytes' | 'usedBytes'>;

type Sized = Pick<Member, 'isLeader'> & { readonly contact?: Sizes };

export const isNearQuota = ({ contact }: Sized, quota: number): boolean =>
  (contact?.fileBytes ?? 0) > quota * WARNING_SHARE;

export const hasRoom = ({ contact }: Sized, quota: number): boolean => (contact?.fileBytes ?? 0) < quota * DISARM_SHARE;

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
