import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import type { Handover } from '../api/handover.js';
import { settings } from '../syncer/syncer.fixture.js';
import { Turnstile } from './turnstile.js';

const tenant = (id: string, requestsPerSecond = 500) =>
  ({ id, settings: settings({ limits: { ...settings().limits, requestsPerSecond } }) }) as Handover;
const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

test('a tenant past its rate is turned away, and another is not', async () => {
  const turnstile = new Turnstile();
  await expect(times(50, () => turnstile.enter(tenant('busy', 1), 'stream'))).rejects.toMatchObject({ status: 429 });
  await expect(turnstile.enter(tenant('quiet', 1), 'stream')).resolves.toBeDefined();
});

test('streams are counted until they end', async () => {
  const turnstile = new Turnstile();
  const [leave] = await times(1000, () => turnstile.enter(tenant('a'), 'stream'));
  await expect(turnstile.enter(tenant('a'), 'stream')).rejects.toThrow('1000 streams open');
  leave?.();
  await expect(turnstile.enter(tenant('a'), 'stream')).resolves.toBeDefined();
});

test('reviews past the most wait their turn', async () => {
  const turnstile = new Turnstile();
  const [leave] = await times(8, () => turnstile.enter(tenant('a'), 'review'));
  const next = turnstile.enter(tenant('a'), 'review').then(() => 'in');
  expect(await Promise.race([next, setImmediate('waiting')])).toBe('waiting');
  leave?.();
  expect(await next).toBe('in');
});
