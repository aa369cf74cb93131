import { expect, test } from '@jest/globals';
import type { LabelSelector } from './resources.js';
import { matches } from './selectors.js';

const where = (key: string, operator: string, ...values: string[]) => ({
  matchExpressions: [{ key, operator, values }],
});

test.each<[LabelSelector | undefined, boolean]>([
  [undefined, true],
  [{ matchLabels: { a: '1', empty: '' } }, true],
  [{ matchLabels: { b: '' } }, false],
  [where('a', 'In', '1', '2'), true],
  [where('a', 'NotIn', '1'), false],
  [where('b', 'NotIn', '1'), true],
  [where('empty', 'Exists'), true],
  [where('constructor', 'Exists'), false],
  [where('a', 'DoesNotExist'), false],
  [where('b', 'DoesNotExist'), true],
  [{ matchLabels: { a: '1' }, ...where('b', 'Exists') }, false],
])('%j matches: %s', (selector, expected) => {
  expect(matches(selector, { a: '1', empty: '' })).toBe(expected);
});
