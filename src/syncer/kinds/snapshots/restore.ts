import { isDeleting, type ObjectName } from '../../../kube/objects.js';
import { isContentOf } from '../../../kube/snapshots.js';
import { Refusal, unsupported } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { findSnapshotCaches } from './caches.js';
import { hostSnapshotOf } from './host-snapshot.js';
import { contentNameOf, handleOf } from './translate.js';

/** The host's name and CSI driver of a snapshot that a claim is to be restored from. */
export function restoreSource(tenant: Tenant, name: ObjectName): { name: string; driver: string } {
  const caches = findSnapshotCaches(tenant);
  if (!caches)
    throw unsupported(
      'spec.dataSource',
      "the host does not serve VolumeSnapshots, or the NestedCluster's spec.storage.allowedSnapshotClasses is empty",
    );
  const waiting = (why: string): Refusal => new Refusal('Waiting', `The snapshot to restore, ${name.name}, ${why}`);
  const snapshot = caches.snapshots.get(name);
  if (!snapshot) throw waiting('does not exist in this namespace');
  if (isDeleting(snapshot)) throw waiting('is being deleted');
  const content = caches.contents.get({ name: contentNameOf(snapshot) });
  const host = content && isContentOf(content, snapshot) && hostSnapshotOf(tenant, caches, handleOf(content));
  if (!content || !host || !host.status?.readyToUse) throw waiting('is not ready to use');
  return { name: host.metadata.name, driver: content.spec.driver };
}
