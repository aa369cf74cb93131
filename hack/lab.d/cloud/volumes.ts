import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { Controller, DONE, type Result } from '../../../src/kube/controller.js';
import type { Informer } from '../../../src/kube/informer.js';
import { isDeleting, type ObjectName } from '../../../src/kube/objects.js';
import { parseQuantity } from '../../../src/kube/quantity.js';
import {
  CLAIMS,
  type Claim,
  type Node,
  PERSISTENT_VOLUMES,
  type PersistentVolume,
  type StorageClass,
} from '../../../src/kube/resources.js';
import { SNAPSHOTS } from '../../../src/kube/snapshots.js';
import { CSI_DRIVER, cloneClaim, type Disks, restoreSnapshot } from './snapshots.js';

const PROVISIONERS = ['lab.local/volumes', CSI_DRIVER];
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';
const WANTED_PROVISIONER = 'volume.kubernetes.io/storage-provisioner';
const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
const HOSTNAME = 'kubernetes.io/hostname';

export interface Storage extends Disks {
  readonly log: Logger;
  /** `directory`, as the nodes see it. */
  readonly directoryOnNodes: string;
  readonly claims: Informer<Claim>;
  readonly classes: Informer<StorageClass>;
  readonly nodes: Informer<Node>;
  readonly volumes: Informer<PersistentVolume>;
}

const isOurs = (volume: PersistentVolume): boolean =>
  PROVISIONERS.includes(volume.metadata.annotations?.[PROVISIONED_BY] ?? '');

function isUsable({ spec, status }: Node): boolean {
  const ready = status?.conditions?.some((condition) => condition.type === 'Ready' && condition.status === 'True');
  return Boolean(ready && spec?.providerID?.startsWith('lab://') && !spec.unschedulable);
}

function isAllowed({ metadata }: Node, { allowedTopologies }: StorageClass): boolean {
  if (!allowedTopologies?.length) return true;
  return allowedTopologies.some((term) =>
    term.matchLabelExpressions?.every(({ key, values }) => values.some((value) => value === metadata.labels?.[key])),
  );
}

function nodeFor({ nodes }: Storage, claim: Claim, storageClass: StorageClass): string | undefined {
  if (storageClass.volumeBindingMode === 'WaitForFirstConsumer') return claim.metadata.annotations?.[SELECTED_NODE];
  const candidates = nodes.list().filter((node) => isUsable(node) && isAllowed(node, storageClass));
  // Blind to the pod, as a cloud is. A UID is random, so the volumes spread.
  return candidates[Number.parseInt(claim.metadata.uid?.slice(0, 8) ?? '0', 16) % candidates.length]?.metadata.name;
}

async function provision(storage: Storage, claim: Claim): Promise<Result> {
  const { namespace, name: claimName, uid, annotations } = claim.metadata;
  const name = `pvc-${uid}`;
  const storageClass = storage.classes.get({ name: claim.spec?.storageClassName ?? '' });
  // The controller manager sets the annotation once it has found no existing volume that fits.
  const provisioner = annotations?.[WANTED_PROVISIONER] ?? '';
  if (!PROVISIONERS.includes(provisioner) || !storageClass || storage.volumes.get({ name })) return DONE;
  const isCsi = provisioner === CSI_DRIVER;
  const isRestore = isCsi && claim.spec?.dataSource?.kind === SNAPSHOTS.kind;
  const isClone = isCsi && claim.spec?.dataSource?.kind === CLAIMS.kind;
  if (
    claim.spec?.volumeMode === 'Block' ||
    (claim.spec?.dataSourceRef && !isRestore && !isClone) ||
    claim.spec?.selector
  ) {
    return { outcome: 'terminal', cause: 'block volumes, selectors and this data source are not supported' };
  }
  const node = nodeFor(storage, claim, storageClass);
  if (!node) return DONE;

  // Owned by root like a new disk, so a pod that forgets fsGroup fails here as it would in a cloud.
  await mkdir(join(storage.directory, name), { recursive: true, mode: 0o755 });
  if (isRestore) await restoreSnapshot(storage, claim, name);
  if (isClone) await cloneClaim(storage, claim, name);
  const onNode = { matchExpressions: [{ key: HOSTNAME, operator: 'In', values: [node] }] };
  const source = isCsi
    ? { csi: { driver: CSI_DRIVER, volumeHandle: name } }
    : {
        local: { path: join(storage.directoryOnNodes, name) },
        nodeAffinity: { required: { nodeSelectorTerms: [onNode] } },
      };
  storage.volumes.remember(
    await storage.client.create(PERSISTENT_VOLUMES, {
      metadata: { name, annotations: { [PROVISIONED_BY]: provisioner } },
      spec: {
        accessModes: claim.spec?.accessModes,
        capacity: claim.spec?.resources?.requests,
        claimRef: { apiVersion: 'v1', kind: CLAIMS.kind, namespace, name: claimName, uid },
        ...source,
        persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
        storageClassName: storageClass.metadata.name,
      },
    }),
  );
  return DONE;
}

/** A directory has no size, so only the records grow. The API server has already checked that the class allows it. */
async function expand({ client, volumes }: Storage, claim: Claim): Promise<Result> {
  const volume = volumes.get({ name: claim.spec?.volumeName ?? '' });
  const wanted = claim.spec?.resources?.requests?.storage;
  const present = claim.status?.capacity?.storage;
  if (!volume || !isOurs(volume) || !wanted || !present || parseQuantity(wanted) <= parseQuantity(present)) return DONE;
  const capacity = { storage: wanted };
  await client.patch(PERSISTENT_VOLUMES, volume.metadata, { spec: { capacity } });
  await client.patch(CLAIMS, claim.metadata, { status: { capacity } }, { subresource: 'status' });
  return DONE;
}

async function reconcileClaim(storage: Storage, name: ObjectName): Promise<Result> {
  const claim = storage.claims.get(name);
  if (!claim || isDeleting(claim)) return DONE;
  return claim.spec?.volumeName ? expand(storage, claim) : provision(storage, claim);
}

async function reclaim({ client, directory, volumes }: Storage, name: ObjectName): Promise<Result> {
  const volume = volumes.get(name);
  if (!volume || !isOurs(volume)) return DONE;
  if (volume.status?.phase !== 'Released' || volume.spec?.persistentVolumeReclaimPolicy !== 'Delete') return DONE;
  await rm(join(directory, name.name), { recursive: true, force: true });
  await client.delete(PERSISTENT_VOLUMES, volume);
  return DONE;
}

export function volumeControllers(storage: Storage): Controller[] {
  const { log, claims, classes, nodes, volumes } = storage;
  const unbound = (): ObjectName[] => claims.list().flatMap((claim) => (claim.spec?.volumeName ? [] : claim.metadata));
  return [
    new Controller({ name: 'claims', log, reconcile: (name) => reconcileClaim(storage, name) })
      .watch(claims)
      .watch(classes, unbound)
      .watch(nodes, unbound),
    new Controller({ name: 'volumes', log, reconcile: (name) => reclaim(storage, name) }).watch(volumes),
  ];
}
