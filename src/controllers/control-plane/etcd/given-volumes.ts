import { Fault } from '../../../api/conditions.js';
import { componentLabels } from '../../../api/labels.js';
import { etcdClaimName } from '../../../api/names.js';
import { GIVE_TO_ANNOTATION, VOLUME_CLUSTER_ANNOTATION } from '../../../protocol/volumes.js';
import { CLAIMS, type PersistentVolume } from '../../../kube/resources.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { lookUp } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import { claimSpecFor, dataOf, keptVolumes, patchVolume } from './kept-volumes.js';

const ordinalOf = ({ spec }: PersistentVolume): number => Number(spec?.claimRef?.name?.split('-').at(-1));

function givenVolumes({ caches }: Context, { namespace, cluster }: DesiredState): PersistentVolume[] {
  return caches.etcdVolumes
    .list()
    .filter(({ metadata }) => metadata.annotations?.[GIVE_TO_ANNOTATION] === `${namespace}/${cluster}`);
}

async function reserve(context: Context, desired: DesiredState, volume: PersistentVolume): Promise<void> {
  const { namespace, cluster } = desired;
  const name = etcdClaimName(cluster, ordinalOf(volume));
  const metadata = { annotations: { [GIVE_TO_ANNOTATION]: null } };
  const claim = await lookUp(context, context.caches.claims, namespace, name);
  if (claim?.spec?.volumeName === volume.metadata.name) return patchVolume(context, volume, { metadata });
  const refuse = (why: string): NotReadyError =>
    new NotReadyError(
      Fault.ClaimFromEarlierCluster,
      `PersistentVolume ${volume.metadata.name} is given to this Cluster, but ${why}`,
    );
  if (claim || desired.initialized)
    throw refuse(`the Cluster already has an etcd: give the volume before the Cluster is created`);
  const { claimRef } = volume.spec ?? {};
  if (volume.status?.phase === 'Bound')
    throw refuse(`it is still bound: delete PersistentVolumeClaim ${claimRef?.namespace}/${claimRef?.name}`);
  // Members find each other by the names in their data, which only a quorum can change.
  const earlier = volume.metadata.annotations?.[VOLUME_CLUSTER_ANNOTATION];
  const hasPeers = context.caches.etcdVolumes
    .list()
    .some((one) => dataOf(one) === dataOf(volume) && ordinalOf(one) > 0);
  if (hasPeers && earlier !== `${namespace}/${cluster}`)
    throw refuse(`its etcd has several members, which start only under their own name: give it to Cluster ${earlier}`);
  await patchVolume(context, volume, {
    metadata,
    spec: { claimRef: { namespace, name, uid: null, resourceVersion: null } },
  });
}

/** Makes claims for the volumes that the host's administrator has given. Like any earlier claim, they need adopting. */
export async function claimGivenVolumes(context: Context, desired: DesiredState): Promise<void> {
  const { claims } = context.caches;
  const { namespace, cluster } = desired;
  for (const volume of givenVolumes(context, desired)) await reserve(context, desired, volume);
  for (const volume of keptVolumes(context, desired)) {
    const { name = '', uid } = volume.spec?.claimRef ?? {};
    if (uid || (await lookUp(context, claims, namespace, name))) continue;
    const metadata = { namespace, name, labels: componentLabels(cluster, 'etcd') };
    claims.remember(await context.host.create(CLAIMS, { metadata, spec: claimSpecFor(volume) }));
  }
}

/** Throws if a control plane with no claim is meant to have earlier data. It must not get an empty volume instead. */
export function refuseEmptyStart(context: Context, desired: DesiredState): void {
  const { namespace, cluster, reference, spec } = desired;
  const kept = keptVolumes(context, desired);
  const [given] = [...givenVolumes(context, desired), ...kept.filter((one) => !one.spec?.claimRef?.uid)];
  if (given) {
    const message = `PersistentVolume ${given.metadata.name} is given to this Cluster and has no claim yet: see the condition SafeguardsReady`;
    throw new NotReadyError(Fault.ClaimFromEarlierCluster, message);
  }
  const earlier = spec.etcd?.storage?.adoptExistingClaim && kept.find((one) => dataOf(one) !== reference.uid);
  if (!earlier) return;
  // The namespace may have been made again for somebody else.
  const message = `PersistentVolume ${earlier.metadata.name} has the etcd data of an earlier Cluster of this name: have the host's administrator annotate it with ${GIVE_TO_ANNOTATION}=${namespace}/${cluster}, or remove spec.etcd.storage.adoptExistingClaim to start empty`;
  throw new NotReadyError(Fault.ClaimFromEarlierCluster, message);
}
