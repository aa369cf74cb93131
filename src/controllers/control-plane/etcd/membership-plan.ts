/** A member, as far as a change of membership cares. */
export interface Seat {
  readonly ordinal: number;
  readonly isLearner: boolean;
  readonly answers: boolean;
  /** Its data is gone, or will go when its pod stops. */
  readonly lostData: boolean;
}

export interface Step {
  /** `await` is for a member that has to answer before anything may change. */
  readonly action: 'add' | 'promote' | 'remove' | 'await';
  readonly ordinal: number;
}

/** The one next step towards members 0 to `wanted - 1`, each with its data. Undefined when there is none to take. */
export function planMembership(seats: readonly Seat[], wanted: number): Step | undefined {
  const step = (action: Step['action'], { ordinal }: Seat): Step => ({ action, ordinal });
  const isSurplus = (seat: Seat): boolean => seat.ordinal >= wanted;
  const voters = seats.filter((seat) => !seat.isLearner);

  // It will never vote again, so the quorum only gains by its going.
  const dead = voters.find((seat) => !seat.answers && (seat.lostData || isSurplus(seat)));
  if (dead && voters.some((seat) => seat.answers && !isSurplus(seat))) return step('remove', dead);
  if (dead?.lostData) return step('remove', dead);

  const learner = seats.find((seat) => seat.isLearner);
  if (learner) return step(isSurplus(learner) || learner.lostData ? 'remove' : 'promote', learner);

  const vacant = [...Array(wanted).keys()].find((ordinal) => !seats.some((seat) => seat.ordinal === ordinal));
  const leaving = voters.findLast((seat) => seat.lostData && voters.length > 1) ?? voters.findLast(isSurplus);
  const silent = voters.find((seat) => !seat.answers);
  if (silent && (vacant !== undefined || leaving)) return step('await', silent);
  if (vacant !== undefined) return { action: 'add', ordinal: vacant };
  return leaving && step('remove', leaving);
}
