import type { Cluster, Machine } from '../api/cluster-api.js';
import { Fault, type NotReady } from '../api/conditions.js';
import type { KubeObject } from '../kube/objects.js';

const DELETE_FOR_MOVE_ANNOTATION = 'clusterctl.cluster.x-k8s.io/delete-for-move';

/** clusterctl removes the finalizers itself, and what the object made must stay on this host. */
export const isDeletedForMove = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.[DELETE_FOR_MOVE_ANNOTATION] !== undefined;

/** For a part that was deleted while the Cluster or Machine that refers to it lives. It then keeps working. */
export function stillInUse(part: KubeObject, { kind, metadata }: Cluster | Machine): NotReady {
  const user = `${kind} ${metadata.name}`;
  return {
    reason: Fault.StillInUse,
    message: `This ${part.kind} was deleted, but ${user} still uses it, so it keeps working and nothing is destroyed. To finish the deletion, delete ${user}. To undo it, follow "A deleted part" in docs/how-to/deletion.md`,
  };
}
