import { SECRET_PURPOSES, secretName } from '../../../api/names.js';
import { ifFound } from '../../../kube/errors.js';
import type { Informer } from '../../../kube/informer.js';
import { controllerOf, type KubeObject, type OwnerReference } from '../../../kube/objects.js';
import { ofCluster } from '../../caches.js';
import { clusterReference, patchIfUnchanged } from '../../owned.js';
import { certificatesName } from '../components/definition.js';
import { COMPONENTS } from '../components/table.js';
import type { BaseScope } from '../scope.js';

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
export async function ensureOwners({ context, desired, cluster }: BaseScope): Promise<void> {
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
