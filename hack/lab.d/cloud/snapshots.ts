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
import { type Claim, PERSISTENT_VOLUMES } from '../../../src/kube/resources.js';
import * as api from '../../../src/kube/snapshots.js';

// The controller side of the lab's CSI driver, for snapshots. One is a copy of its volume's directory.

export const CSI_DRIVER = 'csi.lab.local';

interface Disks {
  readonly client: Client;
  /** Holds a directory for each volume and each snapshot. */
  readonly directory: string;
}

const pathOf = ({ directory }: Disks, handle: string): string => join(directory, basename(handle));

/** With the files' owners. */
async function copy(disks: Disks, from: string, to: string): Promise<void> {
  await mkdir(pathOf(disks, to), { recursive: true });
  await promisify(execFile)('cp', ['--archive', `${pathOf(disks, from)}/.`, pathOf(disks, to)]);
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
  // A second copy would add later files to a snapshot that is already ready.
  if (content.status?.readyToUse || (await client.get(api.SNAPSHOT_CONTENTS, metadata))?.status?.readyToUse)
    return DONE;
  const { volumeHandle } = spec.source;
  const volume = volumeHandle ? await client.get(PERSISTENT_VOLUMES, { name: volumeHandle }) : undefined;
  if (volumeHandle) await copy(disks, volumeHandle, snapshotHandle);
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
