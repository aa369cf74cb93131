import { expect, test } from '@jest/globals';
import { isConditionTrue, mergeConditions } from './conditions.js';

const [EARLY, LATE] = ['2030-01-01T00:00:00Z', '2030-01-02T00:00:00Z'];
const update = (type: string, status: 'True' | 'False', message = '') => ({ type, status, reason: 'Because', message });

test('conditions are sorted, others are kept, and a time moves only with the status', () => {
  const before = mergeConditions(
    [],
    ['C', 'B', 'A'].map((type) => update(type, 'True')),
    1,
    new Date(EARLY),
  );
  expect(mergeConditions(before, [update('B', 'False'), update('A', 'True', 'new')], 2, new Date(LATE))).toMatchObject([
    { type: 'A', status: 'True', message: 'new', lastTransitionTime: EARLY, observedGeneration: 2 },
    { type: 'B', status: 'False', message: '', lastTransitionTime: LATE, observedGeneration: 2 },
    { type: 'C', status: 'True', lastTransitionTime: EARLY, observedGeneration: 1 },
  ]);
});

test('a long message is cut between characters', () => {
  const cut = (message: string) => mergeConditions([], [update('A', 'True', message)], 1, new Date(EARLY))[0]?.message;
  expect(cut('😀'.repeat(2000))).toBe('😀'.repeat(1000));
  expect(cut(`x${'😀'.repeat(2000)}`)).toBe(`x${'😀'.repeat(999)}`);
});

test('only the status True counts as true', () => {
  const object = { status: { conditions: ['True', 'False', 'Unknown'].map((status) => ({ type: status, status })) } };
  expect(['True', 'False', 'Unknown', 'Absent'].filter((type) => isConditionTrue(object, type))).toEqual(['True']);
  expect(isConditionTrue(undefined, 'True')).toBe(false);
});
