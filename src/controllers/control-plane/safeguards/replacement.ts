import type { Cluster } from '../../../api/cluster-api.js';
import { DATA_OF_ANNOTATION, DOMAIN } from '../../../api/labels.js';
import { secretName } from '../../../api/names.js';
import type { NestedControlPlaneStatus } from '../../../api/nested-control-plane.js';
import type { Informer } from '../../../kube/informer.js';
import { isDeleting, type KubeObject } from '../../../kube/objects.js';
import { type Secret, SECRETS } from '../../../kube/resources.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import { dataOf, keptVolumes } from '../etcd/kept-volumes.js';
import type { BaseScope } from '../scope.js';

// A deletion cannot be taken back, so a deleted NestedControlPlane is replaced by a new object with no status.
// What that needs to carry on is recorded on the encryption keys, which every tenant that has answered has.

const CLUSTER_UID_ANNOTATION = `${DOMAIN}/cluster-uid`;
const LAST_STATUS_ANNOTATION = `${DOMAIN}/last-status`;

/** The part of a status that cannot be observed again. */
function lasting(status: NestedControlPlaneStatus = {}): NestedControlPlaneStatus {
  const { version, versions, sleep, lastRestore, externalEndpoint, workloadsStoppedAt } = status;
  return { version, versions, sleep, lastRestore, externalEndpoint, workloadsStoppedAt };
}

function keysOf({ caches }: Context, { metadata }: Cluster): Secret | undefined {
  return caches.secrets.get({ namespace: metadata.namespace, name: secretName(metadata.name, 'encryption') });
}

/** For a control plane that has answered. */
export async function recordForReplacement({ context, object, cluster }: BaseScope): Promise<void> {
  const keys = keysOf(context, cluster);
  const annotations = {
    [DATA_OF_ANNOTATION]: object.metadata.uid,
    [CLUSTER_UID_ANNOTATION]: cluster.metadata.uid,
    [LAST_STATUS_ANNOTATION]: isDeleting(object) ? JSON.stringify(lasting(object.status)) : null,
  };
  const isRecorded = Object.entries(annotations).every(
    ([key, value]) => (keys?.metadata.annotations?.[key] ?? null) === value,
  );
  if (!keys || isRecorded) return;
  context.caches.secrets.remember(await context.host.patch(SECRETS, keys.metadata, { metadata: { annotations } }));
}

/**
 * If this very Cluster had another control plane, takes over its data and returns the status to go on from.
 * A new Cluster of the same name has another UID, and inherits nothing.
 */
export async function replacePredecessor(scope: BaseScope): Promise<NestedControlPlaneStatus | undefined> {
  const { context, desired, cluster } = scope;
  const { caches, host } = context;
  const keys = keysOf(context, cluster);
  const recorded = keys?.metadata.annotations ?? {};
  const predecessor = keys && dataOf(keys);
  if (!predecessor || recorded[CLUSTER_UID_ANNOTATION] !== cluster.metadata.uid) return undefined;
  if (ofCluster(caches.controlPlanes, cluster.metadata).some(({ metadata }) => metadata.uid === predecessor))
    return undefined;
  const takeOver = async <T extends KubeObject>(informer: Informer<T>, objects: readonly T[]): Promise<void> => {
    const patch = { metadata: { annotations: { [DATA_OF_ANNOTATION]: desired.reference.uid } } };
    for (const one of objects)
      if (dataOf(one) === predecessor) informer.remember(await host.patch(informer.resource, one.metadata, patch));
  };
  await takeOver(caches.claims, ofCluster(caches.claims, cluster.metadata));
  await takeOver(caches.etcdVolumes, keptVolumes(context, desired));
  await takeOver(caches.backups, ofCluster(caches.backups, cluster.metadata));
  const last = JSON.parse(recorded[LAST_STATUS_ANNOTATION] ?? '{}') as NestedControlPlaneStatus;
  return { ...lasting(last), externalManagedControlPlane: true, initialization: { controlPlaneInitialized: true } };
}
