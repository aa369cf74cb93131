import { expect, test } from '@jest/globals';
import { isHostnameListed, isListed } from './patterns.js';

test.each([
  ['a', ['a'], true],
  ['ab', ['a'], false],
  ['a/b', ['a/*'], true],
  ['a/*', ['a/b'], false],
  ['*', ['a*'], false],
  ['a*', ['*'], true],
  ['a', [], false],
])('%j in %j: %s', (text, patterns, listed) => {
  expect(isListed(text, patterns)).toBe(listed);
});

test.each([
  ['a.team.test', true],
  ['a.b.team.test', true],
  ['*.team.test', true],
  ['team.test', false],
  ['otherteam.test', false],
  ['*.test', false],
  ['shop.test', true],
  ['*.shop.test', false],
])('the hostname %j: %s', (hostname, listed) => {
  expect(isHostnameListed(hostname, ['*.team.test', 'shop.test'])).toBe(listed);
});
