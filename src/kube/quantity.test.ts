import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseQuantity } from './quantity.js';

test.each<[string | number, number]>([
  ['500m', 0.5],
  ['2Gi', 2 ** 31],
  ['1E', 1e18],
  ['1E3', 1000],
  ['-.5k', -500],
  ['100n', 1e-7],
  [3, 3],
])('%s is %d', (text, value) => {
  expect(parseQuantity(text)).toBe(value);
});

test.each(['', 'Gi', '1K', '1ki', '1 Gi', '1GB', '0x10', '1e3k'])('"%s" is no quantity', (text) => {
  expect(parseQuantity(text)).toBeNaN();
});

test('two spellings of one amount are equal', () => {
  const property = fc.property(fc.nat(1_000_000), (count) => {
    expect(parseQuantity(`${count}m`)).toBe(parseQuantity((count / 1000).toFixed(3)));
    expect(parseQuantity(`${count}Gi`)).toBe(parseQuantity(`${count * 1024}Mi`));
  });
  fc.assert(property, { seed: 1 });
});
