import { sleep } from '../kube/clock.js';

const PATIENCE_MILLISECONDS = 20_000;
const PAUSE_MILLISECONDS = 500;

// How a connection fails when a host rejects it, or drops it.
const BLOCKED = /^(ECONNREFUSED|ECONNRESET|EHOSTUNREACH|ENETUNREACH|EPERM|ETIMEDOUT|EAI_AGAIN|ABORT_ERR)$/;

/** A name with several addresses fails with an error for each. */
function isBlocked(error: unknown): boolean {
  const { code = '', errors = [] } = error as { code?: string; errors?: unknown[] };
  return BLOCKED.test(code) || errors.some(isBlocked);
}

/** Repeats a request that cannot connect. Many hosts let a new pod through their NetworkPolicies only after some seconds. */
export async function onceReachable<Value>(request: () => Promise<Value>): Promise<Value> {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!isBlocked(error) || performance.now() > deadline) throw error;
    }
    await sleep(PAUSE_MILLISECONDS);
  }
}
