import { DOMAIN } from '../../api/labels.js';
import type { Admission } from '../../api/nested-cluster.js';
import { canonicalJson } from '../../kube/digest.js';
import { jsonOrNone } from '../../kube/lenient-json.js';
import { STATEFUL_SETS, type StatefulSet } from '../../kube/resources.js';
import type { Context } from '../context.js';

// An owner can replace a NestedCluster, and so lose its status. The admission therefore has a copy on etcd's StatefulSet.

const ADMISSION_ANNOTATION = `${DOMAIN}/admission`;

export const copyOn = (etcd: StatefulSet | undefined): Admission | undefined =>
  jsonOrNone(etcd?.metadata.annotations?.[ADMISSION_ANNOTATION]) as Admission | undefined;

export async function writeCopy(
  { host, caches }: Context,
  etcd: StatefulSet,
  admission: Admission | undefined,
): Promise<void> {
  const text = admission && canonicalJson({ ...admission, message: undefined });
  if (text === etcd.metadata.annotations?.[ADMISSION_ANNOTATION]) return;
  const patch = { metadata: { annotations: { [ADMISSION_ANNOTATION]: text ?? null } } };
  caches.statefulSets.remember(await host.patch(STATEFUL_SETS, etcd.metadata, patch));
}
