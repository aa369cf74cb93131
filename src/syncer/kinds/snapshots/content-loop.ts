import { isDeleting, namesOf, type ObjectName } from '../../../kube/objects.js';
import * as snapshot from '../../../kube/snapshots.js';
import * as protocol from '../../../protocol/volumes.js';
import { createOnHost, reconcilerOf } from '../../engine.js';
import { mergeMetadata } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import { finalizerSetter, statusWriter } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import { annotateIn } from '../storage/host-claim.js';
import type { SnapshotCaches } from './caches.js';
import { hostClassOf, hostSnapshotOf, hostSourceOf, isComingBack } from './host-snapshot.js';
import { isProtected } from './snapshot-loop.js';
import { contentNameOf, contentStatusFromHost, handleOf, hostSnapshotFor, withError } from './translate.js';

type Content = snapshot.SnapshotContent;

/**
 * Does the work of a CSI driver in the tenant: it takes and deletes each content's snapshot on the host.
 * As with a claim, only a deletion that we see deletes anything there.
 */
export function contentLoop(tenant: Tenant, own: SnapshotCaches): Loop {
  const { api, hostApi, hostScope } = tenant;
  const { snapshots, contents, hostSnapshots } = own;
  const writeStatus = statusWriter(api, contents);
  const setFinalizer = finalizerSetter(api, contents, snapshot.CONTENT_FINALIZER);
  const withHandle = (handle: string): Content[] => contents.lookUp('handle', handle);

  /** The manager goes by this once the tenant is gone. */
  function policyRecord(these: readonly Content[]): Record<string, string> {
    const isRetained = these.some(({ spec }) => spec.deletionPolicy !== 'Delete');
    return {
      [protocol.RECLAIM_POLICY_ANNOTATION]: isRetained ? 'Retain' : 'Delete',
      [protocol.POLICY_SOURCE_ANNOTATION]: tenant.settings.lastRestore ?? '',
    };
  }

  async function take(content: Content): Promise<void> {
    const { source, volumeSnapshotClassName = '' } = content.spec;
    const { claimName, driver } = hostSourceOf(tenant, source.volumeHandle ?? '');
    const hostClass = hostClassOf(tenant, own, volumeSnapshotClassName, driver);
    const { metadata, spec } = hostSnapshotFor(hostScope, content, claimName, hostClass.metadata.name);
    await setFinalizer(content, true);
    const annotations = policyRecord([content]);
    await createOnHost(tenant, hostSnapshots, { metadata: mergeMetadata(metadata, { annotations }), spec });
  }

  /** A backup must not take back a `Retain` that was set after it. */
  async function keepRetain(content: Content, host: snapshot.Snapshot): Promise<Content> {
    if (content.spec.deletionPolicy !== 'Delete' || !protocol.staysRetained(host, tenant.settings.lastRestore))
      return content;
    const patch = { spec: { deletionPolicy: 'Retain' } };
    const kept = contents.remember(await api.patch(snapshot.SNAPSHOT_CONTENTS, content.metadata, patch));
    const message =
      'Its deletion policy was set to Retain, which the snapshot had before it was restored or given here';
    await tenant.record(kept, { type: 'Normal', reason: 'SnapshotRetained', message });
    return kept;
  }

  /** The last of the contents that share a snapshot decides on it. */
  async function release(content: Content, handle: string, host: snapshot.Snapshot | undefined): Promise<void> {
    if (withHandle(handle).some((one) => !isOver(one))) return;
    if (!host) {
      // Only the host snapshot can tell the manager what is to become of the data.
      const message = `It is kept until the host has made snapshot ${handle} again, which was deleted there. If this continues, ask the host's administrator to see the events of its content`;
      if (await isComingBack(tenant, own, handle)) throw new Refusal('Waiting', message);
    } else if (content.spec.deletionPolicy !== 'Delete')
      await annotateIn(tenant, hostSnapshots, host, policyRecord([content]));
    // One with a content on the host is the manager's to delete, once it has lifted that content's protection.
    else if (host.status?.boundVolumeSnapshotContentName ?? host.spec.source.volumeSnapshotContentName)
      await annotateIn(tenant, hostSnapshots, host, { [protocol.RECLAIM_ANNOTATION]: 'true' });
    else await hostApi.delete(snapshot.SNAPSHOTS, host, { ifUnchanged: true });
  }

  /** A content that is deleted before its snapshot lasts as long as that does. */
  function isOver(content: Content): boolean {
    const holder = snapshots.get(content.spec.volumeSnapshotRef);
    return isDeleting(content) && !(holder && snapshot.isContentOf(content, holder) && isProtected(holder));
  }

  async function sync(cached: Content): Promise<void> {
    const handle = handleOf(cached);
    const found = hostSnapshotOf(tenant, own, handle);
    const content = found ? await keepRetain(cached, found) : cached;
    if (isOver(content)) {
      await release(content, handle, found);
      await setFinalizer(content, false);
    } else if (found) {
      // Before the rest, since the tenant can refuse the other writes.
      const host = await annotateIn(tenant, hostSnapshots, found, policyRecord(withHandle(handle)));
      const held = isDeleting(content) ? content : await setFinalizer(content, true);
      await writeStatus(held, contentStatusFromHost(hostScope, held, host));
    } else if (snapshot.snapshotHandleOf(content)) {
      // A new snapshot in its place would hold later data.
      const message = `This cluster has no snapshot ${handle} on the host. It was deleted there, or stayed behind in a clone or a move, or is not this cluster's. Ask the host's administrator for it`;
      throw new Refusal('Waiting', message);
    } else if (!isDeleting(content)) {
      await take(content);
    }
  }

  const untaken = (): ObjectName[] => namesOf(contents.list().filter((one) => !snapshot.snapshotHandleOf(one)));
  return {
    name: 'volumesnapshotcontents',
    workers: 2,
    reconcile: reconcilerOf<Content>({
      inTenant: (name) => contents.get(name),
      // The host's object is of another kind.
      onHost: () => undefined,
      tenantOnly: sync,
      both: sync,
      refused: async ({ metadata }, { message }) => {
        const content = contents.get(metadata);
        if (content) await writeStatus(content, withError(content.status, message, tenant.now()));
      },
    }),
    onSettings: () => namesOf(contents.list()),
    watch: (controller) =>
      controller
        .watch(contents, (content) => namesOf([content, ...withHandle(handleOf(content))]))
        .watch(hostSnapshots, ({ metadata }) => namesOf(withHandle(metadata.name)))
        .watch(snapshots, (one) => [{ name: contentNameOf(one) }])
        .watchGroups(own.hostClasses, untaken),
  };
}
