import type { Informer } from '../../../kube/informer.js';
import type { KubeObject, Resource } from '../../../kube/objects.js';
import * as api from '../../../kube/snapshots.js';
import type { Tenant } from '../../tenant.js';

export interface SnapshotCaches {
  readonly snapshots: Informer<api.Snapshot>;
  readonly contents: Informer<api.SnapshotContent>;
  readonly classes: Informer<api.SnapshotClass>;
  readonly hostSnapshots: Informer<api.Snapshot>;
  readonly hostClasses: Informer<api.SnapshotClass>;
}

/** Undefined if the tenant has no snapshots. Outside the snapshots' own loops, the tenant's side may not be filled yet. */
export function findSnapshotCaches({ customCaches }: Tenant): SnapshotCaches | undefined {
  const own = customCaches.find(({ entry }) => entry.resource === api.SNAPSHOTS);
  if (!own) return undefined;
  const cacheOf = <T extends KubeObject>({ kind }: Resource<T>, side: 'inTenant' | 'onHost'): Informer<T> =>
    [own, ...own.companions].find((one) => one.kind.kind === kind)?.[side] as unknown as Informer<T>;
  return {
    snapshots: cacheOf(api.SNAPSHOTS, 'inTenant'),
    contents: cacheOf(api.SNAPSHOT_CONTENTS, 'inTenant'),
    classes: cacheOf(api.SNAPSHOT_CLASSES, 'inTenant'),
    hostSnapshots: cacheOf(api.SNAPSHOTS, 'onHost'),
    hostClasses: cacheOf(api.SNAPSHOT_CLASSES, 'onHost'),
  };
}
