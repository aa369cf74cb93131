import type { VolumeCopy } from '../../../api/backup-volumes.js';
import { CLONE_ANNOTATION } from '../../../api/labels.js';
import { isListed } from '../../../isolation/patterns.js';
import { hasCode, ifFound } from '../../../kube/errors.js';
import { type KubeObject, prevailingDefault, type Resource } from '../../../kube/objects.js';
import { parseQuantity } from '../../../kube/quantity.js';
import { type Claim, CLAIMS, PERSISTENT_VOLUMES, STORAGE_CLASSES } from '../../../kube/resources.js';
import * as api from '../../../kube/snapshots.js';
import { LONGEST_COPY_SECONDS, type Run, runMetadata, runName } from './run.js';

// Where the host can, a backup reads a volume that was made from a snapshot or as a clone, and so stands still.

// A snapshot's error is often only a conflict, which its controller tries again.
const ERROR_MILLISECONDS = 60_000;
// With no controller, a snapshot gets no status at all.
const SILENCE_MILLISECONDS = 120_000;

/** That of the snapshot and of the claim. */
export const stillName = ({ owner }: Run, { volume }: VolumeCopy): string => runName(owner, 'snapshot', volume);

async function snapshotClassFor({ context: { host }, grant }: Run, volume: string): Promise<string | undefined> {
  const driver = (await host.get(PERSISTENT_VOLUMES, { name: volume }))?.spec?.csi?.driver;
  const usable = ((driver && (await ifFound(host.list(api.SNAPSHOT_CLASSES)))) || []).filter(
    (one) => one.driver === driver && isListed(one.metadata.name, grant.settings.allowedSnapshotClasses ?? ['*']),
  );
  return (prevailingDefault(usable.filter(api.isDefaultSnapshotClass)) ?? usable[0])?.metadata.name;
}

/** No API says whether a driver's clone shows a single moment, so its class has to. */
export async function stillMethodOf(run: Run, copy: VolumeCopy): Promise<'Snapshot' | 'Clone' | undefined> {
  const { hostClassName: name } = copy;
  const storageClass = name && (await run.context.host.get(STORAGE_CLASSES, { name }));
  if (!storageClass) return undefined;
  if (await snapshotClassFor(run, copy.volume)) return 'Snapshot';
  return storageClass.metadata.annotations?.[CLONE_ANNOTATION] === 'true' ? 'Clone' : undefined;
}

async function ensure<T extends KubeObject>(
  run: Run,
  resource: Resource<T>,
  name: string,
  spec: () => Promise<object> | object,
): Promise<T | { failure: string }> {
  const { host } = run.context;
  const metadata = runMetadata(run, name);
  try {
    return (
      (await host.get(resource, metadata)) ?? (await host.create(resource, { metadata, spec: await spec() } as never))
    );
  } catch (error) {
    if (!hasCode(error, 400, 403, 404, 422)) throw error;
    return { failure: error.message };
  }
}

export type SnapshotState = { readonly failure: string } | NonNullable<api.Snapshot['status']>;

/** Its `creationTime` is set once the moment is fixed, and `readyToUse` may follow much later. */
export async function takeSnapshot(run: Run, copy: VolumeCopy, claim: Claim): Promise<SnapshotState> {
  const snapshot = await ensure(run, api.SNAPSHOTS, stillName(run, copy), async () => ({
    source: { persistentVolumeClaimName: claim.metadata.name },
    volumeSnapshotClassName: await snapshotClassFor(run, copy.volume),
  }));
  if ('failure' in snapshot) return snapshot;
  const { metadata, status = {} } = snapshot;
  const age = run.context.now().getTime() - Date.parse(metadata.creationTimestamp ?? '');
  if (status.readyToUse) return status;
  if (status.error && age > ERROR_MILLISECONDS) return { failure: status.error.message ?? 'it has an error' };
  return age > (status.boundVolumeSnapshotContentName ? LONGEST_COPY_SECONDS * 1000 : SILENCE_MILLISECONDS)
    ? { failure: `VolumeSnapshot ${metadata.name} was not ready in time: check the host's snapshot controller` }
    : status;
}

/** The claim to read. Undefined while its snapshot is not ready. */
export async function stillClaim(
  run: Run,
  copy: VolumeCopy,
  claim: Claim,
): Promise<Claim | { failure: string } | undefined> {
  const snapshot = copy.consistency === 'Snapshot' ? await takeSnapshot(run, copy, claim) : undefined;
  if (snapshot && 'failure' in snapshot) return snapshot;
  if (snapshot && !snapshot.readyToUse) return undefined;
  const name = stillName(run, copy);
  const [storage] = [copy.size ?? 0, copy.capacity ?? 0, snapshot?.restoreSize ?? 0].sort(
    (a, b) => parseQuantity(b) - parseQuantity(a),
  );
  return ensure(run, CLAIMS, name, () => ({
    accessModes: copy.accessModes,
    volumeMode: copy.volumeMode,
    storageClassName: copy.hostClassName,
    resources: { requests: { storage } },
    dataSource: snapshot
      ? { apiGroup: api.SNAPSHOT_GROUP, kind: api.SNAPSHOTS.kind, name }
      : { kind: CLAIMS.kind, name: claim.metadata.name },
  }));
}
