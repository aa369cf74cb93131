import { timestamp } from '../../../kube/clock.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { PersistentVolume } from '../../../kube/resources.js';
import * as api from '../../../kube/snapshots.js';
import { hostMetadata, hostName, type HostScope, withTenantNames } from '../../naming.js';
import { allowOnly } from '../../refusal.js';

// To a tenant, its workload namespace is the storage system: a snapshot's handle is the name of a VolumeSnapshot there.
// So a handle that a tenant writes can lead only to a snapshot of its own.

/** The handle that a content has, or will have once its snapshot is taken. */
export const handleOf = (content: api.SnapshotContent): string =>
  api.snapshotHandleOf(content) ?? hostName(content.spec.volumeSnapshotRef, content.metadata.uid ?? '');

/** Kubernetes' snapshot controller uses the same name, so a tenant that runs one gets no second content. */
export const contentNameOf = ({ metadata, spec, status }: api.Snapshot): string =>
  status?.boundVolumeSnapshotContentName ?? spec.source.volumeSnapshotContentName ?? `snapcontent-${metadata.uid}`;

/** The tenant's content for a new snapshot of a volume. */
export function contentFor(
  snapshot: api.Snapshot,
  volume: PersistentVolume,
  snapshotClass: api.SnapshotClass,
): api.SnapshotContent {
  allowOnly('spec', snapshot.spec, [], ['source', 'volumeSnapshotClassName']);
  allowOnly('spec.source', snapshot.spec.source, [], ['persistentVolumeClaimName']);
  const { namespace = '', name, uid } = snapshot.metadata;
  const { apiVersion, kind } = api.SNAPSHOTS;
  return {
    metadata: { name: contentNameOf(snapshot), finalizers: [api.CONTENT_FINALIZER] },
    spec: {
      deletionPolicy: snapshotClass.deletionPolicy,
      driver: volume.spec?.csi?.driver ?? '',
      source: { volumeHandle: volume.metadata.name },
      sourceVolumeMode: volume.spec?.volumeMode,
      volumeSnapshotClassName: snapshotClass.metadata.name,
      volumeSnapshotRef: { apiVersion, kind, namespace, name, uid },
    },
  };
}

/** It takes nothing from the content but the name of its snapshot. */
export function hostSnapshotFor(
  hostScope: HostScope,
  content: api.SnapshotContent,
  hostClaim: string,
  hostClass: string,
): api.Snapshot {
  return {
    metadata: hostMetadata(hostScope, content.spec.volumeSnapshotRef, handleOf(content)),
    spec: { source: { persistentVolumeClaimName: hostClaim }, volumeSnapshotClassName: hostClass },
  };
}

export function contentStatusFromHost(
  hostScope: HostScope,
  { spec, status: shown }: api.SnapshotContent,
  { metadata, status = {} }: api.Snapshot,
): api.SnapshotContent['status'] {
  const { creationTime, restoreSize, readyToUse = false, error } = status;
  const { namespace, name } = spec.volumeSnapshotRef;
  const message = error?.message?.replaceAll(metadata.name, () => name);
  return {
    snapshotHandle: metadata.name,
    readyToUse,
    // Not every driver can tell these again for a snapshot that the manager has bound anew.
    creationTime: shown?.creationTime || (creationTime ? Date.parse(creationTime) * 1e6 : undefined),
    restoreSize: shown?.restoreSize || (restoreSize === undefined ? undefined : parseQuantity(restoreSize)),
    error: error && { time: error.time, message: message && withTenantNames(message, hostScope, namespace, []) },
  };
}

function binaryQuantity(bytes: number): string {
  const units = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];
  const power = bytes === 0 ? 0 : units.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power}${units[power]}`;
}

export function snapshotStatusOf({ metadata, status = {} }: api.SnapshotContent): api.Snapshot['status'] {
  const { creationTime, restoreSize, readyToUse = false, error } = status;
  return {
    boundVolumeSnapshotContentName: metadata.name,
    readyToUse,
    creationTime: creationTime ? timestamp(new Date(Math.round(creationTime / 1e6))) : undefined,
    restoreSize: restoreSize === undefined ? undefined : binaryQuantity(restoreSize),
    error,
  };
}

/** A status that shows a refusal. Its time changes only with its message, so that a retry writes nothing. */
export function withError<Status extends { readyToUse?: boolean; error?: api.SnapshotError }>(
  status: Status | undefined,
  message: string,
  now: Date,
): Status {
  const error = status?.error?.message === message ? status.error : { message, time: timestamp(now) };
  return { ...status, readyToUse: false, error } as Status;
}
