import { expect, test } from '@jest/globals';
import { integerUpTo, parseClusterName, parseSeconds } from './arguments.js';

test.each([
  ['90s', 90],
  ['10m', 600],
  ['1h30m', 5400],
  ['1.5h', 5400],
  ['2d1h', 176_400],
  ['0s', 0],
])('%s is %d seconds', (text, seconds) => {
  expect(parseSeconds(text)).toBe(seconds);
});

test.each(['', '10', '1w', '-1s', 'm', '1 h', '10ms'])('%j is no duration', (text) => {
  expect(() => parseSeconds(text)).toThrow('with a unit');
});

test.each(['a', '1.b-c', 'x'.repeat(63)])('%s can name a Cluster', (name) => {
  expect(parseClusterName(name)).toBe(name);
});

test.each(['', 'Demo', 'a_b', '-a', 'a.', 'a..b', 'a/b', 'a,b=c', 'a\n', 'x'.repeat(64)])('%j cannot', (name) => {
  expect(() => parseClusterName(name)).toThrow('at most 63');
});

test.each(['', '-1', '1.5', '1e1', '0x1', '11'])('%j is no number up to 10', (text) => {
  expect(() => integerUpTo(10)(text)).toThrow('from 0 to 10');
});
