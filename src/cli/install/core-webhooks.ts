import { CLUSTERS } from '../../api/cluster-api.js';
import { sleep } from '../../kube/clock.js';
import { hasCode } from '../../kube/errors.js';
import type { Host } from '../host/host.js';

const PATIENCE_MILLISECONDS = 60_000;

/** Core's pod is ready a moment before its webhooks can be called, and the user's next command needs them. */
export async function awaitWebhooks({ client }: Host): Promise<void> {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      const probe = { metadata: { namespace: 'default', name: 'capn-probe' }, spec: { paused: true } };
      await client.create(CLUSTERS, probe, { dryRun: true });
      return;
    } catch (error) {
      // A refusal is an answer too.
      if (hasCode(error, 400, 403, 409, 422)) return;
      if (performance.now() > deadline) throw error;
    }
    await sleep(500);
  }
}
