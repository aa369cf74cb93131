import { expect, test } from '@jest/globals';
import type { Figure } from './row.js';
import { table } from './table.js';

const line = (figure: Partial<Figure>) =>
  table({ row: [{ what: 'It', unit: 's', samples: [], ...figure }] }).split('\n')[2];

test('a ratio is of the medians, and is held against its goal', () => {
  const figure = { samples: [9, 3, 4], baseline: [1, 3] };
  expect(line({ ...figure, goal: { ratio: 2 } })).toBe('| `row` | It | 4 s (3–9) | 2 s | 2.00 | 2 × |');
  expect(line({ ...figure, goal: { ratio: 1.9 } })).toContain('missed');
});

test('a percentile is held against its goal', () => {
  const samples = Array.from({ length: 101 }, (_, index) => index);
  expect(line({ samples, percentile: 99, goal: { amount: 98 } })).toBe(
    '| `row` | It | 99 s |  |  | 98 s, **missed** |',
  );
});

test('a figure with no samples meets no goal', () => {
  expect(line({ goal: { amount: 1 } })).toContain('missed');
});
