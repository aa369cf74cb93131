import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { DATA_OF_ANNOTATION, ETCD_OF_LABEL, MANAGED_LABELS } from '../../../api/labels.js';
import { etcdClaimName, KEYRING_KEY, keysNamespace, secretName, tenantId } from '../../../api/names.js';
import { DEFAULT_ETCD_SIZE, MOST_ETCD_MEMBERS } from '../../../api/nested-control-plane.js';
import { covers } from '../../../kube/covers.js';
import { ifFound } from '../../../kube/errors.js';
import { keyOf, type KubeObject, secretText } from '../../../kube/objects.js';
import * as core from '../../../kube/resources.js';
import { parseKeyring } from '../../../pki/keyring.js';
import { ORIGINAL_POLICY_ANNOTATION, VOLUME_CLUSTER_ANNOTATION } from '../../../protocol/volumes.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { applyChanged, ensureApplied, lookUp, type Owner, patchIfUnchanged } from '../../owned.js';

// A namespace is emptied in no set order, so it is too late to act once it is being deleted. etcd's volumes are
// therefore always at Retain, each with a copy of the encryption keys elsewhere, until the manager releases them.

export const dataOf = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[DATA_OF_ANNOTATION];

/** The kept volumes that are, were or are to be bound to this Cluster's etcd claims, whoever's data they hold. */
export function keptVolumes({ caches }: Context, { namespace, cluster }: Owner): core.PersistentVolume[] {
  const names = Array.from({ length: MOST_ETCD_MEMBERS }, (_, ordinal) => etcdClaimName(cluster, ordinal));
  return names.flatMap((name) => caches.etcdVolumes.lookUp('claim', keyOf({ namespace, name })));
}

export function ownClaims({ caches }: Context, { namespace, cluster, reference }: Owner): core.Claim[] {
  return ofCluster(caches.claims, { namespace, name: cluster }).filter((claim) => dataOf(claim) === reference.uid);
}

/** Anyone can name a volume in a claim. Only the volume can say that it is that claim's. */
export async function boundVolumes(context: Context, owner: Owner): Promise<core.PersistentVolume[]> {
  const volumes: core.PersistentVolume[] = [];
  for (const { metadata, spec } of ownClaims(context, owner)) {
    const volume = spec?.volumeName && (await lookUp(context, context.caches.etcdVolumes, undefined, spec.volumeName));
    if (volume && volume.spec?.claimRef?.uid === metadata.uid) volumes.push(volume);
  }
  return volumes;
}

export function claimSpecFor({ metadata, spec }: core.PersistentVolume): core.Claim['spec'] {
  return {
    accessModes: spec?.accessModes,
    storageClassName: spec?.storageClassName ?? '',
    resources: { requests: { storage: spec?.capacity?.storage ?? DEFAULT_ETCD_SIZE } },
    volumeName: metadata.name,
  };
}

export function findKeysCopy(context: Context, { metadata }: core.PersistentVolume): Promise<core.Secret | undefined> {
  return lookUp(context, context.caches.secrets, keysNamespace(context.settings.providerNamespace), metadata.name);
}

export async function patchVolume(context: Context, volume: core.PersistentVolume, patch: object): Promise<void> {
  await patchIfUnchanged(context, context.caches.etcdVolumes, volume, patch);
}

/** Sets the bound volumes to Retain, says on them whose they are, and copies the keys that open them. */
export async function keepVolumes(context: Context, owner: Owner): Promise<void> {
  const { namespace, cluster, reference } = owner;
  const { secrets } = context.caches;
  const labels = { [ETCD_OF_LABEL]: tenantId(namespace, cluster) };
  const annotations = { [VOLUME_CLUSTER_ANNOTATION]: `${namespace}/${cluster}`, [DATA_OF_ANNOTATION]: reference.uid };
  const keys = secrets.get({ namespace, name: secretName(cluster, 'encryption') });
  for (const volume of await boundVolumes(context, owner)) {
    // Another tenant's copy must not be overwritten before its keys have been taken from it.
    if ((dataOf(volume) ?? reference.uid) !== reference.uid) continue;
    const original =
      volume.metadata.annotations?.[ORIGINAL_POLICY_ANNOTATION] ?? volume.spec?.persistentVolumeReclaimPolicy;
    const kept = {
      metadata: { labels, annotations: { ...annotations, [ORIGINAL_POLICY_ANNOTATION]: original } },
      spec: { persistentVolumeReclaimPolicy: 'Retain' },
    };
    if (!covers(volume, kept)) await patchVolume(context, volume, kept);
    if (!keys || !parseKeyring(secretText(keys, KEYRING_KEY))) continue;
    const name = { namespace: keysNamespace(context.settings.providerNamespace), name: volume.metadata.name };
    const live = await findKeysCopy(context, volume);
    if (!live) await ensureApplied(context, core.NAMESPACES, { metadata: { name: name.namespace } });
    const metadata = { ...name, labels: { ...MANAGED_LABELS, ...labels }, annotations };
    await applyChanged(context, secrets, live, { metadata, type: CLUSTER_SECRET_TYPE, data: keys.data });
  }
}

/** A volume whose class retains it stays as it is, with its keys. */
export async function releaseVolume(context: Context, volume: core.PersistentVolume): Promise<void> {
  const policy = volume.metadata.annotations?.[ORIGINAL_POLICY_ANNOTATION] ?? 'Retain';
  if (policy === 'Retain') return;
  const copy = await findKeysCopy(context, volume);
  if (copy) await context.host.delete(core.SECRETS, copy);
  const annotations = {
    [VOLUME_CLUSTER_ANNOTATION]: null,
    [DATA_OF_ANNOTATION]: null,
    [ORIGINAL_POLICY_ANNOTATION]: null,
  };
  const metadata = { labels: { [ETCD_OF_LABEL]: null }, annotations };
  await ifFound(patchVolume(context, volume, { metadata, spec: { persistentVolumeReclaimPolicy: policy } }));
}

/** For a tenant that is deleted and not retained. It reads no cache. */
export async function releaseAllVolumes(context: Context, { namespace, cluster, reference }: Owner): Promise<void> {
  const { host, settings } = context;
  const ours = { [ETCD_OF_LABEL]: tenantId(namespace, cluster) };
  const volumes = await host.list(core.PERSISTENT_VOLUMES, { labelSelector: ours });
  for (const volume of volumes) {
    // One that the host's administrator has since given to another claim is no longer ours to destroy.
    const { claimRef } = volume.spec ?? {};
    if (dataOf(volume) === reference.uid && claimRef?.namespace === namespace && claimRef.uid)
      await releaseVolume(context, volume);
  }
  const copies = await host.list(core.SECRETS, {
    namespace: keysNamespace(settings.providerNamespace),
    labelSelector: ours,
  });
  for (const copy of copies) {
    const hasVolume = volumes.some(({ metadata }) => metadata.name === copy.metadata.name);
    if (dataOf(copy) === reference.uid && !hasVolume) await host.delete(core.SECRETS, copy);
  }
}
