import type { JsonPatch } from '../../../kube/client.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { hostnameRefusals } from '../../annotations/passed.js';
import { Refusal, refuseIfRejected } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import type { Copies } from '../copies/loop.js';
import { runningInputsOf } from './launch.js';
import { ephemeralPatch, podPatch, readinessPatch, resizePatch } from './updates.js';

/** Carries changes of a running pod down. One that is refused does not keep the others back. */
export async function pushChanges(
  tenant: Tenant,
  copies: Copies,
  pod: Pod,
  hostPod: Pod,
  mayResize: boolean,
): Promise<void> {
  let host = hostPod;
  let refusal: Refusal | undefined;
  const push = async (plan: () => JsonPatch, subresource?: string): Promise<boolean> => {
    try {
      const patch = plan();
      if (patch.length === 0) return true;
      // As a precondition: the patch names places in this very version.
      const guarded = [
        { op: 'replace', path: '/metadata/resourceVersion', value: host.metadata.resourceVersion },
        ...patch,
      ];
      const write = async (): Promise<Pod> =>
        tenant.hostCaches.pods.remember(
          await refuseIfRejected(tenant.hostApi.patch(PODS, host.metadata, guarded, { subresource })),
        );
      host = await (subresource === 'ephemeralcontainers' ? copies.providedFor(pod, write) : write());
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal ??= error;
      return false;
    }
  };
  const resized = mayResize && (await push(() => resizePatch(pod, host), 'resize'));
  await push(() => podPatch(pod, host, resized, runningInputsOf(tenant, pod)));
  await push(() => ephemeralPatch(pod, host, tenant.settings.pods.allowPrivileged), 'ephemeralcontainers');
  await push(() => readinessPatch(pod, host), 'status');
  refusal ??= hostnameRefusals(pod, tenant.settings);
  if (refusal) throw refusal;
}
