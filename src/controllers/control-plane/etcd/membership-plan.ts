/** A member, as far as a change of membership cares. */
export interface MemberState {
  readonly ordinal: number;
  readonly isLearner: boolean;
  readonly answers: boolean;
  /** Its data is gone, or will go when its pod stops. */
  readonly lostData: boolean;
}

export interface MembershipStep {
  /** `await` is for a member that has to answer before anything may change. */
  readonly action: 'add' | 'promote' | 'remove' | 'await';
  readonly ordinal: number;
}

/** The one next step towards members 0 to `wanted - 1`, each with its data. Undefined when there is none to take. */
export function planMembership(members: readonly MemberState[], wanted: number): MembershipStep | undefined {
  const step = (action: MembershipStep['action'], { ordinal }: MemberState): MembershipStep => ({ action, ordinal });
  const isSurplus = (member: MemberState): boolean => member.ordinal >= wanted;
  const voters = members.filter((member) => !member.isLearner);

  // It will never vote again, so the quorum only gains by its going.
  const dead = voters.find((member) => !member.answers && (member.lostData || isSurplus(member)));
  if (dead && voters.some((member) => member.answers && !isSurplus(member))) return step('remove', dead);
  if (dead?.lostData) return step('remove', dead);

  const learner = members.find((member) => member.isLearner);
  if (learner) return step(isSurplus(learner) || learner.lostData ? 'remove' : 'promote', learner);

  const vacant = [...Array(wanted).keys()].find((ordinal) => !members.some((member) => member.ordinal === ordinal));
  const leaving = voters.findLast((member) => member.lostData && voters.length > 1) ?? voters.findLast(isSurplus);
  const silent = voters.find((member) => !member.answers);
  if (silent && (vacant !== undefined || leaving)) return step('await', silent);
  if (vacant !== undefined) return { action: 'add', ordinal: vacant };
  return leaving && step('remove', leaving);
}
