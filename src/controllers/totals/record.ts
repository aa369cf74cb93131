import { DOMAIN } from '../../api/labels.js';
import type { Admission } from '../../api/nested-cluster.js';
import { canonicalJson } from '../../kube/digest.js';
import { jsonOrNone } from '../../kube/lenient-json.js';
import { type Secret, SECRETS } from '../../kube/resources.js';
import type { Context } from '../context.js';

// An owner can replace a NestedCluster, and so lose its status. The admission therefore has a copy on the tenant's
// hand-over Secret, which only the manager can write.

const ADMISSION_ANNOTATION = `${DOMAIN}/admission`;

export const copyOn = (handover: Secret | undefined): Admission | undefined =>
  jsonOrNone(handover?.metadata.annotations?.[ADMISSION_ANNOTATION]) as Admission | undefined;

export async function writeCopy(
  { host, caches }: Context,
  handover: Secret,
  admission: Admission | undefined,
): Promise<void> {
  const text = admission && canonicalJson({ ...admission, message: undefined });
  if (text === handover.metadata.annotations?.[ADMISSION_ANNOTATION]) return;
  const patch = { metadata: { annotations: { [ADMISSION_ANNOTATION]: text ?? null } } };
  caches.handovers.remember(await host.patch(SECRETS, handover.metadata, patch));
}
