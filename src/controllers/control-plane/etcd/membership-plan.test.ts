import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type MemberState, planMembership } from './membership-plan.js';

/** A letter for each ordinal: voter, silent, dead with its data lost, about to lose it, learner, or vacant. */
function seatsOf(text: string): MemberState[] {
  return text
    .split('')
    .flatMap((letter, ordinal) =>
      letter === '-'
        ? []
        : { ordinal, isLearner: letter === 'l', answers: !'sd'.includes(letter), lostData: 'da'.includes(letter) },
    );
}

test.each([
  ['v', 1, undefined],
  ['v', 3, 'add 1'],
  ['vl', 3, 'promote 1'],
  ['vl', 1, 'remove 1'],
  ['v-v', 3, 'add 1'],
  ['vvv', 1, 'remove 2'],
  ['vsv', 1, 'remove 1'],
  ['svv', 1, 'await 0'],
  ['vvs', 5, 'await 2'],
  ['vsv', 3, undefined],
  ['dvv', 3, 'remove 0'],
  ['avv', 3, 'remove 0'],
  ['avs', 3, 'await 2'],
  ['a', 1, undefined],
  ['a', 3, 'add 1'],
  ['dvv', 1, 'remove 0'],
  ['-vv', 1, 'add 0'],
])('from %s to %d members: %s', (members, wanted, expected) => {
  const step = planMembership(seatsOf(members), wanted);
  expect(step && `${step.action} ${step.ordinal}`).toBe(expected);
});

test('any cluster with a quorum reaches its size and never loses the quorum', () => {
  const hasQuorum = (members: MemberState[]) => {
    const voters = members.filter(({ isLearner }) => !isLearner);
    return voters.filter(({ answers }) => answers).length * 2 > voters.length;
  };
  const starts = fc
    .array(fc.constantFrom('v', 'v', 'd', 'a', '-'), { minLength: 1, maxLength: 5 })
    .map((letters) => seatsOf(letters.join('')));
  const property = fc.property(starts.filter(hasQuorum), fc.constantFrom(1, 3, 5), (start, wanted) => {
    let members = start;
    for (let steps = 0; steps < 30; steps++) {
      const step = planMembership(members, wanted);
      if (!step) break;
      const others = members.filter(({ ordinal }) => ordinal !== step.ordinal);
      const joined = { ordinal: step.ordinal, isLearner: step.action === 'add', answers: true, lostData: false };
      members = step.action === 'remove' ? others : [...others, joined].sort((a, b) => a.ordinal - b.ordinal);
      expect(step.action).not.toBe('await');
      expect(hasQuorum(members)).toBe(true);
    }
    expect(members.map(({ ordinal, isLearner }) => !isLearner && ordinal)).toEqual([...Array(wanted).keys()]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
