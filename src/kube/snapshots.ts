import type { Client } from './client.js';
import { ifFound } from './errors.js';
import { keyOf, type KubeObject } from './objects.js';
import { resource } from './resources.js';

// The API of Kubernetes' volume snapshots, which CustomResourceDefinitions add.

export const SNAPSHOT_GROUP = 'snapshot.storage.k8s.io';
const VERSION = `${SNAPSHOT_GROUP}/v1`;

export interface SnapshotError {
  message?: string;
  time?: string;
}

export interface Snapshot extends KubeObject {
  spec: {
    source: { persistentVolumeClaimName?: string; volumeSnapshotContentName?: string };
    volumeSnapshotClassName?: string;
  };
  status?: {
    boundVolumeSnapshotContentName?: string;
    creationTime?: string;
    readyToUse?: boolean;
    restoreSize?: string | number;
    error?: SnapshotError;
  };
}

export interface SnapshotContent extends KubeObject {
  spec: {
    deletionPolicy: string;
    driver: string;
    source: { volumeHandle?: string; snapshotHandle?: string };
    sourceVolumeMode?: string;
    volumeSnapshotClassName?: string;
    volumeSnapshotRef: { apiVersion?: string; kind?: string; namespace: string; name: string; uid?: string };
  };
  status?: {
    snapshotHandle?: string;
    /** In nanoseconds since 1970. */
    creationTime?: number;
    readyToUse?: boolean;
    /** In bytes. */
    restoreSize?: number;
    error?: SnapshotError;
  };
}

export interface SnapshotClass extends KubeObject {
  driver: string;
  deletionPolicy: string;
  parameters?: Record<string, string>;
}

export const SNAPSHOTS = resource<Snapshot>(VERSION, 'VolumeSnapshot');
export const SNAPSHOT_CONTENTS = resource<SnapshotContent>(VERSION, 'VolumeSnapshotContent');
export const SNAPSHOT_CLASSES = resource<SnapshotClass>(VERSION, 'VolumeSnapshotClass', 'volumesnapshotclasses');

export const SNAPSHOTS_DEFINITION = `${SNAPSHOTS.plural}.${SNAPSHOT_GROUP}`;

export const DEFAULT_SNAPSHOT_CLASS = 'snapshot.storage.kubernetes.io/is-default-class';

export const isDefaultSnapshotClass = ({ metadata }: SnapshotClass): boolean =>
  metadata.annotations?.[DEFAULT_SNAPSHOT_CLASS] === 'true';

export const CONTENT_FINALIZER = 'snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection';
/** On a content. A CSI driver's sidecar lets a bound one go only with this. */
export const BEING_DELETED_ANNOTATION = 'snapshot.storage.kubernetes.io/volumesnapshot-being-deleted';

/** The storage system's name for the snapshot, once it has one. */
export const snapshotHandleOf = ({ spec, status }: SnapshotContent): string | undefined =>
  spec.source.snapshotHandle ?? status?.snapshotHandle;

export const isContentOf = ({ spec }: SnapshotContent, { metadata }: Snapshot): boolean =>
  spec.volumeSnapshotRef.uid === metadata.uid;

/** Whether they are bound, or each names the other and the snapshot controller has yet to bind them. */
export function isHeldBy(content: SnapshotContent, snapshot: Snapshot): boolean {
  const reference = content.spec.volumeSnapshotRef;
  if (reference.uid) return isContentOf(content, snapshot);
  const isAsked = snapshot.spec.source.volumeSnapshotContentName === content.metadata.name;
  return isAsked && keyOf(reference) === keyOf(snapshot.metadata);
}

/** Whether a cluster has all three kinds. */
export async function servesSnapshots(client: Client): Promise<boolean> {
  const text = await ifFound(client.text(`/apis/${VERSION}`));
  const { resources = [] } = JSON.parse(text ?? '{}') as { resources?: { name: string }[] };
  return [SNAPSHOTS, SNAPSHOT_CONTENTS, SNAPSHOT_CLASSES].every(({ plural }) =>
    resources.some(({ name }) => name === plural),
  );
}
