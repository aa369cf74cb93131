import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import type { Logger } from 'pino';
import type { Client } from '../../../src/kube/client.js';
import { Controller, DONE, type Result } from '../../../src/kube/controller.js';
import type { Informer } from '../../../src/kube/informer.js';
import { isDeleting } from '../../../src/kube/objects.js';
import { claimBytes, parseQuantity } from '../../../src/kube/quantity.js';
import { CLAIMS, type Claim, PERSISTENT_VOLUMES } from '../../../src/kube/resources.js';
import * as api from '../../../src/kube/snapshots.js';
import type { Freezer } from './freezer.js';

// The controller side of the lab's CSI driver, for snapshots and clones. Each is a copy of its volume's directory.

export const CSI_DRIVER = 'csi.lab.local';

export interface Disks {
  readonly client: Client;
  /** Holds a directory for each volume and each snapshot. */
  readonly directory: string;
  /** Left out where no container runs. */
  readonly freezer?: Freezer;
}

const pathOf = ({ directory }: Disks, handle: string): string => join(directory, basename(handle));

/** With the files' owners and holes. What an earlier try has left is dropped. */
async function copy(disks: Disks, from: string, to: string): Promise<void> {
  await rm(pathOf(disks, to), { recursive: true, force: true });
  await mkdir(pathOf(disks, to), { recursive: true });
  await promisify(execFile)('cp', ['--archive', `${pathOf(disks, from)}/.`, pathOf(disks, to)]);
}

/** As the volume was at one moment. */
function copyVolume(disks: Disks, volume: string, to: string): Promise<void> {
  const work = (): Promise<void> => copy(disks, volume, to);
  return disks.freezer ? disks.freezer(volume, work) : work();
}

/** Fills a new volume from the claim that its own names, with the checks of Kubernetes' external provisioner. */
export async function cloneClaim(disks: Disks, claim: Claim, volume: string): Promise<void> {
  const { client } = disks;
  const name = claim.spec?.dataSource?.name ?? '';
  const source = await client.get(CLAIMS, { namespace: claim.metadata.namespace, name });
  if (source?.status?.phase !== 'Bound' || isDeleting(source))
    throw new Error(`claim ${name} is not bound, or is being deleted`);
  const csi = (await client.get(PERSISTENT_VOLUMES, { name: source.spec?.volumeName ?? '' }))?.spec?.csi;
  if (csi?.driver !== CSI_DRIVER) throw new Error(`claim ${name} is not of the driver ${CSI_DRIVER}`);
  if (claimBytes(claim) < claimBytes(source)) throw new Error(`the claim is smaller than claim ${name}`);
  await copyVolume(disks, csi.volumeHandle, volume);
}

/** Fills a new volume from its claim's snapshot, with the checks of Kubernetes' external provisioner. */
export async function restoreSnapshot(disks: Disks, claim: Claim, volume: string): Promise<void> {
  const { client } = disks;
  const name = { namespace: claim.metadata.namespace, name: claim.spec?.dataSource?.name ?? '' };
  const snapshot = await client.get(api.SNAPSHOTS, name);
  const bound = snapshot?.status?.readyToUse && snapshot.status.boundVolumeSnapshotContentName;
  const content = bound ? await client.get(api.SNAPSHOT_CONTENTS, { name: bound }) : undefined;
  const { snapshotHandle, restoreSize = 0 } = content?.status ?? {};
  if (!snapshot || !content || !snapshotHandle || !api.isContentOf(content, snapshot))
    throw new Error(`snapshot ${name.name} is not ready`);
  if (claimBytes(claim) < restoreSize) throw new Error(`the claim is smaller than snapshot ${name.name}`);
  await copy(disks, snapshotHandle, volume);
}

async function reconcileContent(disks: Disks, content: api.SnapshotContent | undefined): Promise<Result> {
  const { client } = disks;
  if (content?.spec.driver !== CSI_DRIVER) return DONE;
  const { metadata, spec } = content;
  const snapshotHandle = spec.source.snapshotHandle ?? `snapshot-${metadata.uid}`;
  if (isDeleting(content)) {
    if (spec.volumeSnapshotRef.uid && !metadata.annotations?.[api.BEING_DELETED_ANNOTATION]) return DONE;
    if (spec.deletionPolicy === 'Delete' && content.status?.snapshotHandle)
      await rm(pathOf(disks, snapshotHandle), { recursive: true, force: true });
    const finalizers = metadata.finalizers?.filter((one) => one !== api.CONTENT_FINALIZER);
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, finalizers } };
    await client.patch(api.SNAPSHOT_CONTENTS, metadata, patch);
    return DONE;
  }
  // A second copy would replace a snapshot that is already ready.
  if (content.status?.readyToUse || (await client.get(api.SNAPSHOT_CONTENTS, metadata))?.status?.readyToUse)
    return DONE;
  const { volumeHandle } = spec.source;
  const volume = volumeHandle ? await client.get(PERSISTENT_VOLUMES, { name: volumeHandle }) : undefined;
  if (volumeHandle) await copyVolume(disks, volumeHandle, snapshotHandle);
  const status = {
    snapshotHandle,
    readyToUse: existsSync(pathOf(disks, snapshotHandle)),
    creationTime: content.status?.creationTime ?? Date.now() * 1e6,
    restoreSize: parseQuantity(volume?.spec?.capacity?.storage ?? 0),
  };
  await client.patch(api.SNAPSHOT_CONTENTS, metadata, { status }, { subresource: 'status' });
  return DONE;
}

export function contentController(disks: Disks, contents: Informer<api.SnapshotContent>, log: Logger): Controller {
  const reconcile = ({ name }: { name: string }): Promise<Result> => reconcileContent(disks, contents.get({ name }));
  return new Controller({ name: 'snapshot-contents', log, reconcile }).watch(contents);
}
