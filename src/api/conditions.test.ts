import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { ConditionType, Fault, Progress } from './conditions.js';

test('the manual explains every condition and reason', () => {
  const manual = readFileSync('docs/how-to/troubleshooting.md', 'utf8');
  const names = Object.values({ ...ConditionType, ...Progress, ...Fault });
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});
