import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Snapshot, SnapshotClass } from '../../../kube/snapshots.js';
import { frozen, HOST_SCOPE, NOW, SEEDED, wire } from '../../syncer.fixture.js';
import {
  contentFor,
  contentStatusFromHost,
  handleOf,
  hostSnapshotFor,
  snapshotStatusOf,
  withError,
} from './translate.js';

const snapshot: Snapshot = frozen({
  metadata: { namespace: 'shop', name: 'daily', uid: 'u' },
  spec: { source: { persistentVolumeClaimName: 'data' } },
});
const volume = { metadata: { name: 'pvc-1' }, spec: { csi: { driver: 'disks.test', volumeHandle: 'pvc-1' } } };
const own: SnapshotClass = { metadata: { name: 'own' }, driver: 'elsewhere.test', deletionPolicy: 'Retain' };
const made = contentFor(snapshot, volume, own);
const content = frozen({ ...made, metadata: { ...made.metadata, uid: 'c' } });
const onHost = frozen(hostSnapshotFor(HOST_SCOPE, content, 'host-claim', 'usual'));
const shown = (status: Snapshot['status']) =>
  snapshotStatusOf(wire({ ...content, status: contentStatusFromHost(HOST_SCOPE, content, { ...onHost, status }) }));

test("a content has its volume's driver and its class's policy, and its handle never changes", () => {
  expect(content).toMatchObject({
    metadata: { name: 'snapcontent-u' },
    spec: { driver: 'disks.test', deletionPolicy: 'Retain', volumeSnapshotRef: snapshot.metadata },
  });
  expect(handleOf(content)).toBe('daily-shop-d03d68bd34444a6f');
});

test('a field of a snapshot that we do not know is refused', () => {
  const source = { ...snapshot.spec.source, namespace: 'other' };
  expect(() => contentFor({ ...snapshot, spec: { source } }, volume, own)).toThrow('spec.source.namespace is refused');
});

test("whatever a content says, its host snapshot is the tenant's, and of the given claim and class", () => {
  const text = fc.string();
  const reference = fc.record({ namespace: text, name: text, uid: text });
  fc.assert(
    fc.property(reference, fc.dictionary(text, text), text, (volumeSnapshotRef, labels, other) => {
      const spec = {
        ...content.spec,
        volumeSnapshotRef,
        volumeSnapshotClassName: other,
        source: { volumeHandle: other },
      };
      const given = { metadata: { name: other, uid: 'c', labels, annotations: labels }, spec };
      const { metadata, ...rest } = hostSnapshotFor(HOST_SCOPE, given, 'host-claim', 'usual');
      expect(rest).toEqual({ spec: onHost.spec });
      expect(metadata).toMatchObject({ namespace: 'workloads', name: expect.stringMatching(/^[a-z][-a-z0-9]{0,62}$/) });
      expect(Object.keys({ ...metadata.labels, ...metadata.annotations })).toHaveLength(volumeSnapshotRef.uid ? 4 : 3);
    }),
    SEEDED,
  );
});

test("a snapshot shows the host's time and size exactly, by way of its content", () => {
  const bytes = fc.tuple(fc.nat(5000), fc.nat(3)).map(([count, power]) => count * 1024 ** power);
  fc.assert(
    fc.property(fc.integer({ min: 1e9, max: 4e9 }), bytes, (seconds, size) => {
      const creationTime = new Date(seconds * 1000).toISOString().replace('.000', '');
      const status = shown({ creationTime, restoreSize: String(size), readyToUse: true });
      expect([status?.creationTime, parseQuantity(status?.restoreSize ?? '')]).toEqual([creationTime, size]);
    }),
    SEEDED,
  );
  expect(shown({ restoreSize: '2048Mi' })).toMatchObject({ restoreSize: '2Gi', readyToUse: false });
});

test("a status has the tenant's names, and not the host's content", () => {
  const error = { message: `cannot take workloads/${onHost.metadata.name}` };
  expect(shown({ boundVolumeSnapshotContentName: 'hidden', error })).toEqual({
    boundVolumeSnapshotContentName: 'snapcontent-u',
    readyToUse: false,
    error: { message: 'cannot take shop/daily' },
  });
});

test('an error keeps its time for as long as its message', () => {
  const first = withError({ readyToUse: true }, 'full', new Date(0));
  expect(withError(first, 'full', NOW)).toEqual({
    readyToUse: false,
    error: { message: 'full', time: '1970-01-01T00:00:00Z' },
  });
  expect(withError(first, 'gone', NOW)).toMatchObject({ error: { time: '2030-01-01T12:00:00Z' } });
});
