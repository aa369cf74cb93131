import { expect } from '@jest/globals';
import { sleep } from '../../src/kube/clock.js';
import { ApiError, isConflict, messageOf } from '../../src/kube/errors.js';
import { SECRETS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { uniqueName } from './host.js';
import type { Tenant } from './tenant.js';

export interface Writes {
  readonly acknowledged: string[];
  /** Of the writes that an ordinary client would have seen fail. */
  readonly failures: string[];
}

const namespace = 'default';

/** Writes Secrets, which also have to be decrypted, all through `work`. `current` may change its tenant on the way. */
export async function writeDuring(current: () => Tenant, work: () => Promise<unknown>): Promise<Writes> {
  const writes: Writes = { acknowledged: [], failures: [] };
  const prefix = uniqueName('write');
  const state = { isWorking: true };
  const write = (name: string) =>
    current().client.create(SECRETS, { metadata: { namespace, name }, data: { name: btoa(name) } });
  const writing = (async () => {
    for (let count = 0; state.isWorking; count++) {
      const name = `${prefix}-${count}`;
      try {
        // A lost connection gets one more try. The client itself honours a 429, and any other answer is final.
        await write(name).catch((error: unknown) =>
          error instanceof ApiError ? Promise.reject(error) : sleep(1000).then(() => write(name)),
        );
        writes.acknowledged.push(name);
      } catch (error) {
        // The first try went through, though its answer was lost.
        if (isConflict(error)) writes.acknowledged.push(name);
        else writes.failures.push(`${new Date().toISOString()} ${messageOf(error)}`);
      }
      await sleep(500);
    }
  })();
  try {
    await work();
  } finally {
    state.isWorking = false;
    await writing;
  }
  return writes;
}

export async function expectKept({ client }: Tenant, { acknowledged }: Writes): Promise<void> {
  expect(acknowledged.length).toBeGreaterThan(0);
  const secrets = await eventually(() => client.list(SECRETS, { namespace }), 120);
  const stored = new Set(secrets.map(({ data }) => atob(data?.name ?? '')));
  expect(acknowledged.filter((name) => !stored.has(name))).toEqual([]);
}

/** No acknowledged write is lost. Some may fail. */
export async function underWrites(tenant: Tenant, work: () => Promise<unknown>): Promise<Writes> {
  const writes = await writeDuring(() => tenant, work);
  await expectKept(tenant, writes);
  return writes;
}

export async function withoutOutage(tenant: Tenant, work: () => Promise<unknown>): Promise<void> {
  expect((await underWrites(tenant, work)).failures).toEqual([]);
}
