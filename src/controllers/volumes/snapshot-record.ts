import { TENANT_LABEL } from '../../api/labels.js';
import type { Client } from '../../kube/client.js';
import { ifFound } from '../../kube/errors.js';
import type { Claim, PersistentVolume } from '../../kube/resources.js';
import * as api from '../../kube/snapshots.js';
import { asVolume, volumeState } from '../../protocol/volumes.js';
import type { Context } from '../context.js';
import { isRecorded, type VolumePatch, workloadNamespaces } from './record.js';

export const asClaim = ({ metadata }: api.Snapshot): Claim => ({ metadata });

/** Only over the version that was read. */
export async function patchContent({ host }: Context, content: PersistentVolume, patch: VolumePatch): Promise<void> {
  if (isRecorded(content, patch)) return;
  const metadata = { ...patch.metadata, resourceVersion: content.metadata.resourceVersion };
  const spec = { deletionPolicy: patch.spec.persistentVolumeReclaimPolicy };
  await host.patch(api.SNAPSHOT_CONTENTS, content.metadata, { metadata, spec });
}

/** From the API, since a cache could miss one. A content that has only just been made has no label yet. */
export async function undecidedContents(
  context: Context,
  id: string,
): Promise<[PersistentVolume, Claim | undefined][]> {
  const { host } = context;
  const labelSelector = { [TENANT_LABEL]: id };
  const labelled = await ifFound(host.list(api.SNAPSHOT_CONTENTS, { labelSelector }));
  if (!labelled) return [];
  const snapshots: api.Snapshot[] = [];
  for (const { metadata } of await workloadNamespaces(context, id))
    snapshots.push(...((await ifFound(host.list(api.SNAPSHOTS, { namespace: metadata.name, labelSelector }))) ?? []));
  const undecided = labelled.filter((one) => volumeState(asVolume(one)) === 'InUse');
  for (const snapshot of snapshots) {
    const name = snapshot.status?.boundVolumeSnapshotContentName;
    if (!name || labelled.some(({ metadata }) => metadata.name === name)) continue;
    const content = await host.get(api.SNAPSHOT_CONTENTS, { name });
    if (content && api.isContentOf(content, snapshot)) undecided.push(content);
  }
  return undecided.map((content) => {
    const snapshot = snapshots.find((one) => api.isContentOf(content, one));
    return [asVolume(content), snapshot && asClaim(snapshot)];
  });
}

/** The deletion policies that a tenant shows, by the host's content. Its handles are the names of the host's snapshots. */
export async function contentPolicies(
  tenant: Client,
  contents: readonly PersistentVolume[],
): Promise<Map<string, string | undefined>> {
  const byHandle = new Map<string | undefined, string>();
  for (const shown of (await ifFound(tenant.list(api.SNAPSHOT_CONTENTS))) ?? []) {
    const handle = api.snapshotHandleOf(shown);
    if (byHandle.get(handle) !== 'Retain') byHandle.set(handle, shown.spec.deletionPolicy);
  }
  return new Map(contents.map(({ metadata, spec }) => [metadata.name, byHandle.get(spec?.claimRef?.name ?? '')]));
}
