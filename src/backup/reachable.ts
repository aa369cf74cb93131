import { sleep } from '../kube/clock.js';

const PATIENCE_MILLISECONDS = 20_000;
const PAUSE_MILLISECONDS = 500;

// How a connection fails when a host rejects it, or drops it.
const BLOCKED = new Set(['ECONNREFUSED', 'EHOSTUNREACH', 'ENETUNREACH', 'ETIMEDOUT', 'EAI_AGAIN', 'ABORT_ERR']);

/** Repeats a request that cannot connect. Many hosts let a new pod through their NetworkPolicies only after some seconds. */
export async function onceReachable<Value>(request: () => Promise<Value>): Promise<Value> {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (!BLOCKED.has((error as { code?: string }).code ?? '') || performance.now() > deadline) throw error;
    }
    await sleep(PAUSE_MILLISECONDS);
  }
}
