import { expect, test } from '@jest/globals';
import { Fault, type NotReady, Progress } from '../api/conditions.js';
import { ApiError } from '../kube/errors.js';
import { Conditions, type ConditionState, NotReadyError } from './conditions.js';

const STARTING: NotReady = { reason: Progress.Starting, message: 'first' };
const TAKEN: NotReady = { reason: Fault.NameTaken, message: 'second' };
const apiError = (code: number, message: string): ApiError => new ApiError('create Secret', { code, message });

test.each<[string, (ConditionState | undefined)[], object]>([
  ['no state is True', [undefined], { status: 'True', reason: 'Ready', message: '' }],
  ['True can have a reason', [{ status: 'True', ...STARTING }], { status: 'True', ...STARTING }],
  ['False replaces True', [undefined, STARTING], { status: 'False', ...STARTING }],
  ['False stays, with its first reason', [STARTING, TAKEN, undefined], { status: 'False', ...STARTING }],
])('%s', (_, states, expected) => {
  const conditions = new Conditions();
  for (const state of states) conditions.set('Ready', state);
  expect(conditions.list()).toEqual([{ type: 'Ready', ...expected }]);
});

test('a phase that returns sets nothing', async () => {
  const conditions = new Conditions();
  expect(await conditions.phase('Ready', async () => 7)).toBe(7);
  expect(conditions.list()).toEqual([]);
});

test.each<[string, Error, string, boolean]>([
  ['a reason', new NotReadyError(Progress.Starting, 'soon'), Progress.Starting, false],
  [
    'a namespace that is going',
    apiError(403, 'no, because it is being terminated'),
    Progress.WaitingForDeletion,
    false,
  ],
  ['any other error', apiError(403, 'no'), Fault.ReconcileFailed, true],
])('a phase that ends with %s', async (_, error, reason, isKept) => {
  const conditions = new Conditions();
  expect(await conditions.phase('Ready', () => Promise.reject(error))).toBeUndefined();
  expect(conditions.whyFalse('Ready')?.reason).toBe(reason);
  expect(conditions.error).toBe(isKept ? error : undefined);
});

test('a conflict ends the whole reconcile', async () => {
  const conflict = apiError(409, 'changed');
  await expect(new Conditions().phase('Ready', () => Promise.reject(conflict))).rejects.toBe(conflict);
});
