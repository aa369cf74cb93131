import { DOMAIN, ORIGIN_ANNOTATION, ORIGIN_UID_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { keyOf, type Metadata, type ObjectName } from '../../kube/objects.js';
import { parseQuantity } from '../../kube/quantity.js';
import { type Claim, CLAIMS, type Namespace, NAMESPACES, type PersistentVolume } from '../../kube/resources.js';
import * as protocol from '../../protocol/volumes.js';
import type { Context } from '../context.js';
import { patchIfUnchanged } from '../owned.js';

// A volume records all that is needed to make its claim again, since it is what outlives a namespace.

/** Distinguishes a later Cluster of the same name from the volume's own. It follows the Cluster while the claim exists. */
export const CLUSTER_UID_ANNOTATION = `${DOMAIN}/cluster-uid`;
/** When that Cluster was created. A namespace that is younger is a new one of the same name. */
export const CLUSTER_CREATED_ANNOTATION = `${DOMAIN}/cluster-created`;
/** The host claim, as `namespace/name`. */
export const HOST_CLAIM_ANNOTATION = `${DOMAIN}/claim`;
/** What that claim asks for. A volume can be larger, and a quota counts the request. */
const REQUEST_ANNOTATION = `${DOMAIN}/request`;

const FROM_CLAIM = [
  ORIGIN_ANNOTATION,
  ORIGIN_UID_ANNOTATION,
  protocol.RECLAIM_POLICY_ANNOTATION,
  protocol.POLICY_SOURCE_ANNOTATION,
  protocol.RELEASED_ANNOTATION,
  protocol.GIVEN_ANNOTATION,
  protocol.TENANT_CLASS_ANNOTATION,
];

/** A merge patch. */
export interface VolumePatch {
  readonly metadata: { labels: Record<string, string>; annotations?: Record<string, string | null> };
  readonly spec: { persistentVolumeReclaimPolicy: string | undefined; claimRef?: object };
}

export const withState = (volume: PersistentVolume, state: protocol.VolumeState): VolumePatch => ({
  metadata: { labels: { [protocol.VOLUME_STATE_LABEL]: state } },
  spec: { persistentVolumeReclaimPolicy: state === 'Reclaimed' ? protocol.originalPolicy(volume) : 'Retain' },
});

/** Says on a volume whose it is. */
export function recordOf(
  volume: PersistentVolume,
  claim: Claim,
  cluster: Metadata,
  state: protocol.VolumeState,
): VolumePatch {
  const { metadata, spec } = withState(volume, state);
  const annotations = {
    ...Object.fromEntries(FROM_CLAIM.map((key) => [key, claim.metadata.annotations?.[key] ?? null])),
    [protocol.VOLUME_CLUSTER_ANNOTATION]: keyOf(cluster),
    ...(cluster.uid && { [CLUSTER_UID_ANNOTATION]: cluster.uid }),
    ...(cluster.creationTimestamp && { [CLUSTER_CREATED_ANNOTATION]: cluster.creationTimestamp }),
    [HOST_CLAIM_ANNOTATION]: keyOf(claim.metadata),
    [REQUEST_ANNOTATION]: claim.spec?.resources?.requests?.storage ?? null,
    [protocol.ORIGINAL_POLICY_ANNOTATION]: protocol.originalPolicy(volume) ?? null,
  };
  const labels = { ...metadata.labels, [TENANT_LABEL]: tenantId(cluster.namespace ?? '', cluster.name) };
  return { metadata: { labels, annotations }, spec };
}

/** Retains a volume of an earlier Cluster, and does not make it the present one's. */
export function leftBehind(volume: PersistentVolume, claim: Claim | undefined, cluster: ObjectName): VolumePatch {
  if (!claim || protocol.volumeState(volume)) return withState(volume, 'Retained');
  // Its claim is as good evidence of the namespace's age as its Cluster was.
  const { creationTimestamp } = claim.metadata;
  return recordOf(volume, claim, { namespace: cluster.namespace, name: cluster.name, creationTimestamp }, 'Retained');
}

export function isRecorded({ metadata, spec }: PersistentVolume, patch: VolumePatch): boolean {
  const has = (live: Record<string, string> = {}, wanted: Record<string, string | null> = {}): boolean =>
    Object.entries(wanted).every(([key, value]) => (live[key] ?? null) === value);
  return (
    has(metadata.labels, patch.metadata.labels) &&
    has(metadata.annotations, patch.metadata.annotations) &&
    spec?.persistentVolumeReclaimPolicy === patch.spec.persistentVolumeReclaimPolicy
  );
}

/** How a volume comes to a Cluster: it never left, an earlier Cluster of the name had it, or the administrator gave it. */
export type VolumeOrigin = 'own' | 'adopted' | 'given';

// Until the new tenant has said otherwise, its deletion must not take a volume that was retained.
// An adopted etcd may change the policy, and a backup may not.
export const ADOPTED = {
  [protocol.GIVEN_ANNOTATION]: 'true',
  [protocol.RECLAIM_POLICY_ANNOTATION]: 'Retain',
  [protocol.POLICY_SOURCE_ANNOTATION]: '',
};
const ON_ARRIVAL = {
  own: {},
  adopted: ADOPTED,
  given: { ...ADOPTED, [protocol.RELEASED_ANNOTATION]: 'true', [protocol.POLICY_SOURCE_ANNOTATION]: 'given' },
};

/** A host claim for a volume that has none. */
export function claimFor(
  { metadata, spec = {} }: PersistentVolume,
  at: ObjectName,
  id: string,
  origin: VolumeOrigin,
): Claim {
  const recorded = Object.entries(metadata.annotations ?? {}).filter(([key]) => FROM_CLAIM.includes(key));
  const capacity = spec.capacity?.storage ?? '0';
  const request = metadata.annotations?.[REQUEST_ANNOTATION] ?? capacity;
  return {
    metadata: {
      namespace: at.namespace,
      name: at.name,
      labels: { [TENANT_LABEL]: id },
      annotations: { ...Object.fromEntries(recorded), ...ON_ARRIVAL[origin] },
    },
    spec: {
      volumeName: metadata.name,
      accessModes: spec.accessModes,
      volumeMode: spec.volumeMode,
      storageClassName: spec.storageClassName ?? '',
      volumeAttributesClassName: spec.volumeAttributesClassName,
      resources: { requests: { storage: parseQuantity(request) < parseQuantity(capacity) ? request : capacity } },
    },
  };
}

/** Reserves a volume for a claim by name. It is never Available to other claims in between. */
export function reservationFor(volume: PersistentVolume, claim: Claim, cluster: Metadata): VolumePatch {
  const { metadata, spec } = recordOf(volume, claim, cluster, 'InUse');
  const { namespace, name } = claim.metadata;
  const { apiVersion, kind } = CLAIMS;
  const claimRef = { apiVersion, kind, namespace, name, uid: null, resourceVersion: null };
  return {
    metadata: { ...metadata, annotations: { ...metadata.annotations, [protocol.GIVE_TO_ANNOTATION]: null } },
    spec: { ...spec, claimRef },
  };
}

/** Anyone can put a tenant's label on a claim of their own, so only one in such a namespace counts. */
export const workloadNamespaces = ({ host }: Context, id: string): Promise<Namespace[]> =>
  host.list(NAMESPACES, { labelSelector: { [TENANT_LABEL]: id } });

/** Only over the version that was read. */
export async function patchVolume(context: Context, volume: PersistentVolume, patch: VolumePatch): Promise<void> {
  if (!patch.spec.claimRef && isRecorded(volume, patch)) return;
  await patchIfUnchanged(context, context.caches.volumes, volume, patch);
}
