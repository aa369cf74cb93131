import * as protocol from '../../protocol/run-once.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { hasCode } from '../../kube/errors.js';
import type { ObjectName } from '../../kube/objects.js';
import { PODS, type Pod, SECRETS } from '../../kube/resources.js';
import type { Context } from '../context.js';

// Time for a syncer to do this itself, and for a kubelet to report on a pod that was deleted by force.
const WAIT_MILLISECONDS = 10_000;

async function saveLastState({ host }: Context, pod: Pod): Promise<void> {
  const { namespace, uid = '' } = pod.metadata;
  const annotations = { [protocol.LAST_STATE_ANNOTATION]: JSON.stringify(protocol.lastStateOf(pod)) };
  try {
    const secrets = await host.list(SECRETS, { namespace, labelSelector: { [protocol.HOST_POD_LABEL]: uid } });
    for (const { metadata } of secrets) await host.patch(SECRETS, metadata, { metadata: { annotations } });
  } catch (error) {
    // A refusal must not hang a drain. The Secret alone still keeps the pod from running again.
    if (!hasCode(error, 400, 403, 404, 413, 422)) throw error;
  }
}

/** Lets a deleted host pod go when no syncer does, and keeps its end for the syncer. It needs no Cluster. */
export async function reconcileRunOncePod(context: Context, name: ObjectName): Promise<Result> {
  const { host, caches, now } = context;
  const cached = caches.runOncePods.get(name);
  if (!cached || !protocol.isPastGrace(cached)) return DONE;
  const wait = Date.parse(cached.metadata.deletionTimestamp ?? '') + WAIT_MILLISECONDS - now().getTime();
  if (wait > 0) return retryAfter(wait);
  const pod = await host.get(PODS, name);
  if (!pod || pod.metadata.uid !== cached.metadata.uid || !protocol.hasRunOnceFinalizer(pod)) return DONE;
  await saveLastState(context, pod);
  await host.patch(PODS, name, protocol.withoutRunOnce(pod));
  return DONE;
}
