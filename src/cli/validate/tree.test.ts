import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { plainValue } from './tree.js';

// As kubectl reads them.
test.each([
  ['no', false],
  ['ON', true],
  ['y', true],
  ['~', null],
  ['1.30', 1.3],
  ['0644', 420],
  ['0o17', 15],
  ['089', 89],
  ['-0x1F', -31],
  ['0b11', 3],
  ['1_000', 1000],
  ['4e9', 4e9],
  ['.5', 0.5],
  ['+1.', 1],
])('%s is %p', (text, value) => {
  expect(plainValue(text)).toBe(value);
});

test.each(['nO', '1:30', '2030-01-01', '1.34.3', '4Gi', '_1', '.', '-e', 'e3', '1e999', '0x'])(
  '%s stays text',
  (text) => {
    expect(plainValue(text)).toBe(text);
  },
);

test('a number that JSON wrote is read back', () => {
  const property = fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (number) => {
    expect(plainValue(JSON.stringify(number))).toBe(JSON.parse(JSON.stringify(number)));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
