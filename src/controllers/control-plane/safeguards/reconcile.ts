import { clusterLabels, DATA_OF_ANNOTATION } from '../../../api/labels.js';
import { KEYRING_KEY, SECRET_PURPOSES, secretName } from '../../../api/names.js';
import { ifFound } from '../../../kube/errors.js';
import type { Informer } from '../../../kube/informer.js';
import { controllerOf, type KubeObject, type OwnerReference, secretText } from '../../../kube/objects.js';
import { SECRETS } from '../../../kube/resources.js';
import { parseKeyring } from '../../../pki/keyring.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { clusterReference, lookUp, patchIfUnchanged } from '../../owned.js';
import { certificatesName } from '../components/definition.js';
import { COMPONENTS } from '../components/table.js';
import type { DesiredState } from '../desired-state.js';
import { claimGivenVolumes } from '../etcd/given-volumes.js';
import * as keptData from '../etcd/kept-volumes.js';
import { admitKeys } from '../pki/encryption.js';
import type { BaseScope } from '../scope.js';
import { recordForReplacement } from './replacement.js';

/** Puts in place what lets the tenant outlive a mistaken deletion, and takes back what has outlived one. */
export async function reconcileSafeguards(scope: BaseScope): Promise<void> {
  const { context, desired } = scope;
  await ensureOwners(scope);
  if (desired.initialized) await recordForReplacement(scope);
  await rebindOwnVolumes(context, desired);
  await takeKeptKeys(context, desired);
  await keptData.keepVolumes(context, desired);
  await claimGivenVolumes(context, desired);
}

/** The part of that which starts nothing and takes nothing back. */
export async function keepSafeguardsWhilePaused(scope: BaseScope): Promise<void> {
  const { context, desired } = scope;
  await keptData.keepVolumes(context, desired);
  // On the target of a move, clusterctl is still creating the objects. It copies no status.
  if (!desired.initialized) return;
  await ensureOwners(scope);
  await recordForReplacement(scope);
}

/** A volume stays tied to its deleted claim until its claimRef names the new one. */
async function rebindOwnVolumes(context: Context, desired: DesiredState): Promise<void> {
  const claims = keptData.ownClaims(context, desired);
  for (const volume of keptData.keptVolumes(context, desired)) {
    const { name, uid } = volume.spec?.claimRef ?? {};
    const claim = claims.find(
      ({ metadata, spec }) => metadata.name === name && spec?.volumeName === volume.metadata.name,
    );
    if (claim && claim.metadata.uid !== uid && keptData.dataOf(volume) === desired.reference.uid)
      await keptData.patchVolume(context, volume, {
        spec: { claimRef: { uid: claim.metadata.uid, resourceVersion: null } },
      });
  }
}

async function takeKeptKeys(context: Context, desired: DesiredState): Promise<void> {
  const { namespace, cluster, reference, spec } = desired;
  const { secrets } = context.caches;
  const annotations = { [DATA_OF_ANNOTATION]: reference.uid };
  const name = secretName(cluster, 'encryption');
  for (const volume of await keptData.boundVolumes(context, desired)) {
    const isAdopted = (keptData.dataOf(volume) ?? reference.uid) !== reference.uid;
    if (!isAdopted && (!spec.etcd?.storage?.adoptExistingClaim || (await lookUp(context, secrets, namespace, name))))
      continue;
    const copy = await keptData.findKeysCopy(context, volume);
    const ring = parseKeyring(secretText(copy, KEYRING_KEY));
    if (isAdopted) {
      if (ring) await admitKeys(context, desired, ring);
      await keptData.patchVolume(context, volume, { metadata: { annotations } });
    } else if (copy) {
      const metadata = { namespace, name, labels: clusterLabels(cluster), annotations };
      secrets.remember(await context.host.create(SECRETS, { metadata, type: copy.type, data: copy.data }));
    }
  }
}

/**
 * The owners that an object should have, or undefined to leave it as it is.
 * @param exists Whether there is still an owner of that UID.
 */
export function nextOwners(
  object: KubeObject,
  controller: OwnerReference,
  cluster: OwnerReference,
  exists: (uid: string) => boolean,
): OwnerReference[] | undefined {
  const owners = object.metadata.ownerReferences ?? [];
  const current = controllerOf(object);
  const currentCluster = owners.find(({ kind }) => kind === cluster.kind);
  if (current?.uid === controller.uid) return currentCluster ? undefined : [...owners, cluster];
  // What an earlier Cluster of this name left is about to be collected.
  if (currentCluster && currentCluster.uid !== cluster.uid) return undefined;
  const isInherited = !!currentCluster && current?.kind === controller.kind && !exists(current.uid);
  if (current && !isInherited) return undefined;
  return [controller, cluster, ...owners.filter((one) => one !== current && one !== currentCluster)];
}

/**
 * Makes the Cluster a second owner of what its control plane made, so that the garbage collector takes nothing when
 * only that is deleted. It also gives the replacement of a deleted control plane what that one owned.
 */
async function ensureOwners({ context, desired, cluster }: BaseScope): Promise<void> {
  const { caches } = context;
  const parts = ofCluster(caches.controlPlanes, cluster.metadata);
  const exists = (uid: string): boolean => parts.some(({ metadata }) => metadata.uid === uid);
  const own = async <T extends KubeObject>(
    informer: Informer<T>,
    applies: (object: T) => boolean = () => true,
  ): Promise<void> => {
    for (const object of ofCluster(informer, cluster.metadata).filter(applies)) {
      const ownerReferences = nextOwners(object, desired.reference, clusterReference(cluster), exists);
      if (ownerReferences)
        await ifFound(patchIfUnchanged(context, informer, object, { metadata: { ownerReferences } }));
    }
  };
  // The encryption keys have no owner, like the data that they open.
  const secrets = [
    ...SECRET_PURPOSES.flatMap((one) => (one === 'encryption' ? [] : secretName(desired.cluster, one))),
    ...COMPONENTS.map((component) => certificatesName(desired.cluster, component)),
  ];
  await own(caches.secrets, ({ metadata }) => secrets.includes(metadata.name));
  await own(caches.services);
  await own(caches.statefulSets);
  await own(caches.deployments);
  await own(caches.ingresses);
  await own(caches.budgets);
  await own(caches.activatorSlices);
}
