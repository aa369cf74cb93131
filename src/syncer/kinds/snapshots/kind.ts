import assert from 'node:assert';
import { groupOf, type Resource } from '../../../kube/objects.js';
import { SNAPSHOT_CLASSES, SNAPSHOT_CONTENTS, type SnapshotContent, SNAPSHOTS } from '../../../kube/snapshots.js';
import type { CustomKind } from '../../../protocol/handover.js';
import type { Loop, Tenant } from '../../tenant.js';
import { classLoop } from '../classes/loop.js';
import type { CustomToHostKind, UncachedKind } from '../definition.js';
import { findSnapshotCaches, type SnapshotCaches } from './caches.js';
import { isDefaultSnapshotClass } from '../../../kube/snapshots.js';
import { isSnapshotClassAllowed, mirrorSnapshotClass } from './classes.js';
import { contentLoop } from './content-loop.js';
import { snapshotLoop } from './snapshot-loop.js';
import { handleOf } from './translate.js';

const asCustomKind = ({ apiVersion, kind, plural }: Resource): CustomKind => ({
  definition: `${plural}.${groupOf(apiVersion)}`,
  apiVersion,
  kind,
  plural,
  hasStatusPath: kind !== SNAPSHOT_CLASSES.kind,
  references: [],
});

const withCaches =
  (loop: (tenant: Tenant, caches: SnapshotCaches) => Loop) =>
  (tenant: Tenant): Loop => {
    const caches = findSnapshotCaches(tenant);
    assert(caches);
    return loop(tenant, caches);
  };

const snapshotClassLoop = (tenant: Tenant, { classes, hostClasses }: SnapshotCaches): Loop =>
  classLoop(tenant, {
    name: 'volumesnapshotclasses',
    inTenant: classes,
    onHost: hostClasses,
    isOffered: (name) => tenant.settings.mirrorClasses && isSnapshotClassAllowed(tenant.settings, name),
    isDefault: isDefaultSnapshotClass,
    defaultFor: ({ driver }) => driver,
    mirror: mirrorSnapshotClass,
  });

export const snapshots: CustomToHostKind = {
  type: 'custom',
  resource: SNAPSHOTS,
  enabled: (settings) => (settings.snapshots ? [asCustomKind(SNAPSHOTS)] : []),
  loop: withCaches(snapshotLoop),
  companions: [
    {
      kind: asCustomKind(SNAPSHOT_CONTENTS),
      tenantCache: { indexes: { handle: (content) => [handleOf(content as SnapshotContent)] } },
      loop: withCaches(contentLoop),
    },
    { kind: asCustomKind(SNAPSHOT_CLASSES), isMirrored: true, loop: withCaches(snapshotClassLoop) },
  ],
  updateVerbs: ['patch'],
  cleanup: 'delete',
  // A snapshot keeps its data when its class is taken away. Only new ones are refused.
  withdrawal: 'none',
};

/** The loop of the tenant's contents lists them when a host snapshot is missing. */
export const snapshotContents: UncachedKind = {
  type: 'uncached',
  resource: SNAPSHOT_CONTENTS,
  scope: 'Cluster',
  verbs: ['list'],
  loops: () => [],
};
