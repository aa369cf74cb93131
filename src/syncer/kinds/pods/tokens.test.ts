import { expect, test } from '@jest/globals';
import { NOW } from '../../syncer.fixture.js';
import { refreshTime } from './tokens.js';

test.each([
  [[600], 480],
  [[3600, 600], 480],
  [[31_536_000], 86_400],
])('tokens that live %j seconds are asked for again after %i', (lifetimes, seconds) => {
  expect(refreshTime(NOW, lifetimes).getTime() - NOW.getTime()).toBe(seconds * 1000);
});
