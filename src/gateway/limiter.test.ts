import { setImmediate } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import type { Handover } from '../protocol/handover.js';
import { settings } from '../syncer/syncer.fixture.js';
import { TenantLimiter } from './limiter.js';

const tenant = (id: string, requestsPerSecond = 500) =>
  ({ id, settings: settings({ limits: { ...settings().limits, requestsPerSecond } }) }) as Handover;
const times = <T>(count: number, make: () => Promise<T>) => Promise.all(Array.from({ length: count }, make));

test('a tenant past its rate is refused, and another is not', async () => {
  const limiter = new TenantLimiter();
  await expect(times(50, () => limiter.acquire(tenant('busy', 1), 'stream'))).rejects.toMatchObject({ status: 429 });
  await expect(limiter.acquire(tenant('quiet', 1), 'stream')).resolves.toBeDefined();
});

test.each([
  ['stream', 1000, 'streams'],
  ['longCommand', 16, 'commands of over 16 KiB'],
] as const)('each %s is counted until it ends', async (kind, most, plural) => {
  const limiter = new TenantLimiter();
  const [release] = await times(most, () => limiter.acquire(tenant('a'), kind));
  await expect(limiter.acquire(tenant('a'), kind)).rejects.toThrow(
    `${plural} at once for this cluster (limit ${most})`,
  );
  release?.();
  await expect(limiter.acquire(tenant('a'), kind)).resolves.toBeDefined();
});

test('reviews past the limit are queued', async () => {
  const limiter = new TenantLimiter();
  const [release] = await times(8, () => limiter.acquire(tenant('a'), 'review'));
  const next = limiter.acquire(tenant('a'), 'review').then(() => 'in');
  expect(await Promise.race([next, setImmediate('waiting')])).toBe('waiting');
  release?.();
  expect(await next).toBe('in');
});
