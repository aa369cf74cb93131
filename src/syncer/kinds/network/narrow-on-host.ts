import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import type { Client } from '../../../kube/client.js';
import { hasCode } from '../../../kube/errors.js';
import { NETWORK_POLICIES, type NetworkPolicy } from '../../../kube/resources.js';
import { Refusal } from '../../refusal.js';

/** Gives a host policy a narrower spec. If there is none, or the host refuses it, the policy is deleted. */
export async function narrowOnHost(
  host: Client,
  policy: NetworkPolicy,
  narrowed: () => NetworkPolicy['spec'],
  annotations: Readonly<Record<string, string>> = {},
): Promise<void> {
  const metadata = {
    resourceVersion: policy.metadata.resourceVersion,
    // Without its digest, the sync writes the whole policy again when it next runs.
    annotations: { ...annotations, [APPLIED_ANNOTATION]: null },
  };
  try {
    const spec = narrowed();
    if (spec) {
      await host.patch(NETWORK_POLICIES, policy.metadata, { metadata, spec });
      return;
    }
  } catch (error) {
    if (hasCode(error, 404)) return;
    if (!(error instanceof Refusal) && !hasCode(error, 400, 403, 413, 422)) throw error;
  }
  // Its pods stay isolated, by their labels.
  await host.delete(NETWORK_POLICIES, policy, { ifUnchanged: true });
}
