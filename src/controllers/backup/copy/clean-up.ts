import { tenantId } from '../../../api/names.js';
import { ifFound } from '../../../kube/errors.js';
import { isDeleting, type KubeObject } from '../../../kube/objects.js';
import * as core from '../../../kube/resources.js';
import { isContentOf, type Snapshot, SNAPSHOT_CONTENTS, SNAPSHOTS } from '../../../kube/snapshots.js';
import type { Context } from '../../context.js';
import { type Owner, removeIfPresent } from '../../owned.js';
import { workloadNamespaces } from '../../volumes/record.js';
import { isEnding } from '../job-runner.js';
import { runLabels } from './run.js';
import { clientName, hasRun, serverName } from './server.js';

// What a run has made in the workload namespace has no owner there, so the garbage collector leaves it to us.

/** A class with the policy Retain would otherwise keep a disk of every run. */
async function deleteClaim({ host, caches }: Context, claim: core.Claim): Promise<void> {
  const volume = caches.volumes.get({ name: claim.spec?.volumeName ?? '' });
  const wasMadeForIt =
    volume?.spec?.claimRef?.uid === claim.metadata.uid &&
    (volume?.metadata.creationTimestamp ?? '') >= (claim.metadata.creationTimestamp ?? '');
  if (volume && wasMadeForIt && volume.spec?.persistentVolumeReclaimPolicy !== 'Delete')
    await host.patch(core.PERSISTENT_VOLUMES, volume.metadata, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  await host.delete(core.CLAIMS, claim, { ifUnchanged: true });
}

async function deleteSnapshot({ host }: Context, snapshot: Snapshot): Promise<void> {
  const name = snapshot.status?.boundVolumeSnapshotContentName ?? `snapcontent-${snapshot.metadata.uid}`;
  const content = await host.get(SNAPSHOT_CONTENTS, { name });
  if (content?.spec.source.volumeHandle && isContentOf(content, snapshot) && content.spec.deletionPolicy !== 'Delete')
    await host.patch(SNAPSHOT_CONTENTS, content.metadata, { spec: { deletionPolicy: 'Delete' } });
  await host.delete(SNAPSHOTS, snapshot);
}

/** Deletes a run's Jobs, claims and snapshots, but for those with the given names. Returns whether any is left. */
export async function removeCopies(
  context: Context,
  owner: Owner,
  namespace: string,
  spared: readonly string[] = [],
): Promise<boolean> {
  const { host } = context;
  const ofRun = { namespace, labelSelector: runLabels(owner) };
  const unwanted = <T extends KubeObject>(objects: T[] = []): T[] =>
    objects.filter(({ metadata }) => !spared.includes(metadata.name));
  const [jobs, claims, snapshots] = await Promise.all([
    host.list(core.JOBS, ofRun).then(unwanted),
    host.list(core.CLAIMS, ofRun).then(unwanted),
    ifFound(host.list(SNAPSHOTS, ofRun)).then(unwanted),
  ]);
  for (const job of jobs) if (!isDeleting(job)) await host.delete(core.JOBS, job, { propagationPolicy: 'Foreground' });
  for (const claim of claims) if (!isDeleting(claim)) await deleteClaim(context, claim);
  for (const snapshot of snapshots) if (!isDeleting(snapshot)) await deleteSnapshot(context, snapshot);
  return jobs.some((job) => isEnding(context, job));
}

/** Returns whether it is still running. Its credential opens nothing after that. */
export async function stopServer(context: Context, owner: Owner): Promise<boolean> {
  const { host, caches } = context;
  const job = caches.jobs.get({ namespace: owner.namespace, name: serverName(owner) });
  if (job && !isDeleting(job)) await host.delete(core.JOBS, job, { propagationPolicy: 'Foreground' });
  return !!job && isEnding(context, job);
}

/**
 * Removes all that a run has made. Returns whether some of it is still going.
 * @param isDeleted Whether the owner is. The garbage collector may then have taken the Service that marks a run.
 */
export async function removeRun(context: Context, owner: Owner, isDeleted = false): Promise<boolean> {
  if (!isDeleted && !hasRun(context, owner)) return false;
  const namespaces = await workloadNamespaces(context, tenantId(owner.namespace, owner.cluster));
  for (const { metadata } of namespaces) {
    // The server stays until they have gone, so that they can remove their locks.
    if (await removeCopies(context, owner, metadata.name)) return true;
    for (const kind of [core.SECRETS, core.NETWORK_POLICIES])
      await removeIfPresent(context, kind, { namespace: metadata.name, name: clientName(owner) });
  }
  if (await stopServer(context, owner)) return true;
  for (const kind of [core.SECRETS, core.NETWORK_POLICIES, core.SERVICES])
    await removeIfPresent(context, kind, { namespace: owner.namespace, name: serverName(owner) });
  return false;
}
