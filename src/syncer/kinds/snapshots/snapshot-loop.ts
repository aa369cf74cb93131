import { isDeleting, keyOf, namesOf, type ObjectName } from '../../../kube/objects.js';
import type { Claim } from '../../../kube/resources.js';
import {
  isContentOf,
  type Snapshot,
  SNAPSHOT_CONTENTS,
  type SnapshotContent,
  SNAPSHOTS,
} from '../../../kube/snapshots.js';
import { reconcilerOf } from '../../engine.js';
import { Refusal } from '../../refusal.js';
import { finalizerSetter, statusWriter } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { SnapshotCaches } from './caches.js';
import { defaultSnapshotClass } from './classes.js';
import { hostClassOf, hostSourceOf } from './host-snapshot.js';
import { contentFor, contentNameOf, snapshotStatusOf, withError } from './translate.js';

// These are the names that Kubernetes' snapshot controller uses.
const AS_SOURCE_FINALIZER = 'snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection';
const BOUND_FINALIZER = 'snapshot.storage.kubernetes.io/volumesnapshot-bound-protection';
const CLAIM_FINALIZER = 'snapshot.storage.kubernetes.io/pvc-as-source-protection';

/** It has a content, or is about to get one, and has not yet let go of it. */
export const isProtected = ({ metadata }: Snapshot): boolean => !!metadata.finalizers?.includes(AS_SOURCE_FINALIZER);

const isBeingTaken = (snapshot: Snapshot): boolean =>
  isProtected(snapshot) && !isDeleting(snapshot) && !snapshot.status?.readyToUse && !snapshot.status?.creationTime;

const sourceOf = ({ metadata, spec }: Snapshot): ObjectName => ({
  namespace: metadata.namespace,
  name: spec.source.persistentVolumeClaimName ?? '',
});

/** The snapshot that a claim still needs to get its data from: one name, or none. */
function awaitedBy({ metadata: { namespace }, spec, status }: Claim): ObjectName[] {
  const source = spec?.dataSource;
  return source?.kind === SNAPSHOTS.kind && status?.phase === 'Pending' ? [{ namespace, name: source.name }] : [];
}

/** Does the work of Kubernetes' snapshot controller in the tenant: it binds each snapshot to a content. */
export function snapshotLoop(tenant: Tenant, own: SnapshotCaches): Loop {
  const { api, caches } = tenant;
  const { snapshots, contents, classes } = own;
  const writeStatus = statusWriter(api, snapshots);
  const setAsSource = finalizerSetter(api, snapshots, AS_SOURCE_FINALIZER);
  const setBound = finalizerSetter(api, snapshots, BOUND_FINALIZER);
  const setOnClaim = finalizerSetter(api, caches.claims, CLAIM_FINALIZER);
  const shownErrors = new Map<string, string>();

  async function take(snapshot: Snapshot): Promise<void> {
    const source = sourceOf(snapshot);
    const claim = caches.claims.get(source);
    const waiting = (why: string): Refusal => new Refusal('Waiting', `PersistentVolumeClaim ${source.name} ${why}`);
    if (!claim) throw waiting('does not exist');
    if (isDeleting(claim) && !claim.metadata.finalizers?.includes(CLAIM_FINALIZER)) throw waiting('is being deleted');
    const volume = caches.volumes.get({ name: claim.spec?.volumeName ?? '' });
    if (claim.status?.phase !== 'Bound' || !volume) throw waiting('is not bound to a volume');
    const { driver } = hostSourceOf(tenant, volume.metadata.name);
    const asked = snapshot.spec.volumeSnapshotClassName;
    const name = asked ?? defaultSnapshotClass(classes.list(), driver).metadata.name;
    const hostClass = hostClassOf(tenant, own, name, driver);
    const content = contentFor(snapshot, volume, classes.get({ name }) ?? hostClass);

    const { metadata } = await setAsSource(snapshot, true);
    if (!asked) {
      const patch = { metadata: { uid: metadata.uid }, spec: { volumeSnapshotClassName: name } };
      snapshots.remember(await api.patch(SNAPSHOTS, metadata, patch));
    }
    await setOnClaim(claim, true);
    contents.remember(await api.create(SNAPSHOT_CONTENTS, content));
    const message = `Waiting for the host to take snapshot ${keyOf(metadata)}`;
    await tenant.record(snapshot, { type: 'Normal', reason: 'CreatingSnapshot', message });
  }

  /** Only a content that names the snapshot, and that no other snapshot has had. */
  async function bind(snapshot: Snapshot, content: SnapshotContent): Promise<void> {
    const { metadata, spec } = content;
    if (spec.volumeSnapshotRef.uid || keyOf(spec.volumeSnapshotRef) !== keyOf(snapshot.metadata)) {
      const message = `VolumeSnapshotContent ${metadata.name} is another snapshot's. Create a content with the same snapshotHandle for this one`;
      throw new Refusal('Waiting', message);
    }
    await setAsSource(snapshot, true);
    const reference = { ...spec.volumeSnapshotRef, uid: snapshot.metadata.uid };
    const patch = { metadata: { resourceVersion: metadata.resourceVersion }, spec: { volumeSnapshotRef: reference } };
    contents.remember(await api.patch(SNAPSHOT_CONTENTS, metadata, patch));
  }

  async function recordProgress({ status: before }: Snapshot, snapshot: Snapshot): Promise<void> {
    const { creationTime, readyToUse, error } = snapshot.status ?? {};
    const note = (reason: string, text: string): Promise<boolean> =>
      tenant.record(snapshot, { type: 'Normal', reason, message: `Snapshot ${keyOf(snapshot.metadata)} ${text}` });
    if (creationTime && !before?.creationTime) await note('SnapshotCreated', 'has been taken');
    if (readyToUse && !before?.readyToUse) await note('SnapshotReady', 'is ready to use');
    if (error?.message && error.message !== before?.error?.message)
      await tenant.record(snapshot, { type: 'Warning', reason: 'SnapshotFailed', message: error.message });
  }

  async function releaseClaim(snapshot: Snapshot): Promise<void> {
    const source = sourceOf(snapshot);
    const claim = caches.claims.get(source);
    if (!claim?.metadata.finalizers?.includes(CLAIM_FINALIZER)) return;
    const isNeeded = snapshots.list().some((one) => isBeingTaken(one) && keyOf(sourceOf(one)) === keyOf(source));
    if (!isNeeded) await setOnClaim(claim, false);
  }

  async function finalize(snapshot: Snapshot): Promise<void> {
    // From the API, since its policy may have been changed just before.
    const found = await api.get(SNAPSHOT_CONTENTS, { name: contentNameOf(snapshot) });
    const content = found && isContentOf(found, snapshot) ? found : undefined;
    const key = keyOf(snapshot.metadata);
    const user = content && caches.claims.list().find((one) => awaitedBy(one).some((name) => keyOf(name) === key));
    if (user && isProtected(snapshot))
      throw new Refusal('Waiting', `It is kept until PersistentVolumeClaim ${user.metadata.name} is bound or deleted`);
    await releaseClaim(snapshot);
    const isTakenAlong = content?.spec.deletionPolicy === 'Delete';
    if (isTakenAlong && !isDeleting(content)) await api.delete(SNAPSHOT_CONTENTS, content, { ifUnchanged: true });
    const released = await setAsSource(snapshot, false);
    if (!isTakenAlong) await setBound(released, false);
  }

  /** A step that writes the content ends there, since that write brings us back. */
  async function sync(snapshot: Snapshot): Promise<void> {
    if (isDeleting(snapshot)) return finalize(snapshot);
    const name = contentNameOf(snapshot);
    const content = contents.get({ name });
    const isNew = !snapshot.status?.boundVolumeSnapshotContentName && !snapshot.spec.source.volumeSnapshotContentName;
    if (!content && isNew) return take(snapshot);
    if (!content) throw new Refusal('Waiting', `VolumeSnapshotContent ${name} does not exist`);
    if (!isContentOf(content, snapshot)) return bind(snapshot, content);
    const held = await setBound(await setAsSource(snapshot, true), content.spec.deletionPolicy === 'Delete');
    const shown = await writeStatus(held, snapshotStatusOf(content));
    await recordProgress(snapshot, shown);
    await releaseClaim(shown);
  }

  /** Only once: a snapshot controller in the tenant puts its own words there, and we must not take turns with it. */
  async function showRefusal(snapshot: Snapshot, { message }: Refusal): Promise<void> {
    const key = keyOf(snapshot.metadata);
    if (isDeleting(snapshot) || shownErrors.get(key) === message) return;
    await writeStatus(snapshot, withError(snapshot.status, message, tenant.now()));
    shownErrors.set(key, message);
  }

  const unbound = (): ObjectName[] =>
    namesOf(snapshots.list().filter(({ status }) => !status?.boundVolumeSnapshotContentName));
  return {
    name: 'volumesnapshots',
    workers: 2,
    reconcile: reconcilerOf<Snapshot>({
      inTenant: (name) => {
        const snapshot = snapshots.get(name);
        if (!snapshot?.status?.error) shownErrors.delete(keyOf(name));
        return snapshot;
      },
      // Its content is what stands for an object on the host.
      onHost: () => undefined,
      tenantOnly: sync,
      both: sync,
      refused: showRefusal,
    }),
    onSettings: unbound,
    watch: (controller) =>
      controller
        .watch(snapshots)
        .watch(contents, ({ spec }) => [spec.volumeSnapshotRef])
        .watch(caches.claims, awaitedBy)
        .watchGroups(caches.claims, unbound)
        .watchGroups(classes, unbound)
        .watchGroups(own.hostClasses, unbound),
  };
}
