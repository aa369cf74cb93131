import { Fault, Progress } from '../../api/conditions.js';
import { componentLabels, DATA_OF_ANNOTATION } from '../../api/labels.js';
import { etcdClaimName } from '../../api/names.js';
import { DEFAULT_ETCD_SIZE } from '../../api/nested-control-plane.js';
import { isDeleting } from '../../kube/objects.js';
import { parseQuantity } from '../../kube/quantity.js';
import { CLAIMS, type Claim } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { lookUp } from '../owned.js';
import type { Blueprint } from './blueprint.js';
import { NEVER_BOUND_CLASS } from './etcd.js';

const sizeOf = (claim: Claim): number => parseQuantity(claim.spec?.resources?.requests?.storage ?? 0);

export const isStandIn = (claim: Claim): boolean => claim.spec?.storageClassName === NEVER_BOUND_CLASS;

/** It has no owner reference: only our finalizer may delete a tenant's data, never the garbage collector. */
function buildClaim({ cluster, namespace, reference, spec }: Blueprint): Claim {
  const { className, size = DEFAULT_ETCD_SIZE } = spec.etcd?.storage ?? {};
  return {
    metadata: {
      namespace,
      name: etcdClaimName(cluster),
      labels: componentLabels(cluster, 'etcd'),
      annotations: { [DATA_OF_ANNOTATION]: reference.uid },
    },
    spec: {
      accessModes: ['ReadWriteOnce'],
      storageClassName: className,
      resources: { requests: { storage: String(size) } },
    },
  };
}

export async function ensureClaim(context: Context, blueprint: Blueprint): Promise<Claim> {
  const { claims } = context.caches;
  const wanted = buildClaim(blueprint);
  const { name, labels, annotations } = wanted.metadata;
  const live = await lookUp(context, claims, blueprint.namespace, name);

  if (blueprint.initialized && (!live || isDeleting(live) || isStandIn(live))) {
    const state = live && !isStandIn(live) ? 'is being deleted, and goes when the etcd pod stops' : 'is gone';
    const advice = 'Put a restored claim of that name in its place and set spec.etcd.storage.adoptExistingClaim';
    throw new Blocked(
      Fault.ClaimMissing,
      `PersistentVolumeClaim ${name} ${state}. etcd will not start empty. ${advice}`,
    );
  }
  if (!live) return claims.remember(await context.host.create(CLAIMS, wanted));
  if (isDeleting(live))
    throw new Blocked(Progress.WaitingForDeletion, `PersistentVolumeClaim ${name} is being replaced`);

  const isOurs = live.metadata.annotations?.[DATA_OF_ANNOTATION] === blueprint.reference.uid;
  const adopts = blueprint.spec.etcd?.storage?.adoptExistingClaim;
  const wantedClass = wanted.spec?.storageClassName ?? live.spec?.storageClassName;
  const otherClass = wantedClass !== live.spec?.storageClassName;
  const isOutdated = isOurs && !adopts && !live.spec?.volumeName && (otherClass || sizeOf(wanted) !== sizeOf(live));
  if (isStandIn(live) || isOutdated) {
    // It has never had a volume, so nothing is lost.
    await context.host.delete(CLAIMS, live, { ifUnchanged: true });
    throw new Blocked(Progress.WaitingForDeletion, `PersistentVolumeClaim ${name} is being replaced`);
  }
  if (isOurs && otherClass && !adopts && !blueprint.initialized) {
    const message = `PersistentVolumeClaim ${name} already has a volume of class ${live.spec?.storageClassName}: set spec.etcd.storage.className back, or delete the claim and the etcd pod`;
    throw new Blocked(Fault.InvalidSetting, message);
  }
  if (isOurs) return live;
  if (!adopts) {
    const message = `PersistentVolumeClaim ${name} was not made for this Cluster: delete it for a new tenant, or set spec.etcd.storage.adoptExistingClaim to start from its data`;
    throw new Blocked(Fault.ClaimFromEarlierCluster, message);
  }
  return claims.remember(await context.host.patch(CLAIMS, live.metadata, { metadata: { labels, annotations } }));
}

export async function growClaim(context: Context, blueprint: Blueprint, live: Claim): Promise<void> {
  const wanted = buildClaim(blueprint);
  if (live.status?.phase !== 'Bound' || sizeOf(wanted) <= sizeOf(live)) return;
  const patch = { spec: { resources: wanted.spec?.resources } };
  context.caches.claims.remember(await context.host.patch(CLAIMS, live.metadata, patch));
}
