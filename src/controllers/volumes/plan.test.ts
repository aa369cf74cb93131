import { expect, test } from '@jest/globals';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import type { VolumeState } from '../../protocol/volumes.js';
import type { Claim, PersistentVolume } from '../../kube/resources.js';
import { type DeletionFacts, isDecided, isFromEarlierCluster, planUnclaimed, stateAfterDeletion } from './plan.js';
import { claimFor, isRecorded, leftBehind, recordOf, withState } from './record.js';

const OURS = 'nested.cluster.x-k8s.io';
const cluster = (uid = 'first', rest = {}) => ({ metadata: { namespace: 'team', name: 'demo', uid, ...rest } });
const hostClaim = { namespace: 'workloads', name: 'data' };

function claim(shortAnnotations: Record<string, string> = {}): Claim {
  const annotations = Object.fromEntries(
    Object.entries(shortAnnotations).map(([key, value]) => [`${OURS}/${key}`, value]),
  );
  return { metadata: { ...hostClaim, annotations }, spec: { resources: { requests: { storage: '1Gi' } } } };
}

function volume(state: VolumeState = 'InUse', of = claim(), policy = 'Delete'): PersistentVolume {
  const spec = { claimRef: hostClaim, capacity: { storage: '4Gi' }, persistentVolumeReclaimPolicy: policy };
  const patch = recordOf({ metadata: { name: 'pv' }, spec }, of, cluster().metadata, state);
  const annotations = Object.entries(patch.metadata.annotations ?? {}).filter(([, value]) => value !== null);
  return {
    metadata: {
      name: 'pv',
      labels: patch.metadata.labels,
      annotations: Object.fromEntries(annotations) as Record<string, string>,
    },
    spec: { ...spec, ...patch.spec },
  };
}

test("a volume in use is at Retain, needs no second write, and gets its class's policy back", () => {
  const recorded = volume();
  expect(recorded.spec?.persistentVolumeReclaimPolicy).toBe('Retain');
  expect(isRecorded(recorded, recordOf(recorded, claim(), cluster().metadata, 'InUse'))).toBe(true);
  expect(withState(recorded, 'Reclaimed').spec.persistentVolumeReclaimPolicy).toBe('Delete');
});

test('a claim that is made again asks for what it did, and an adopted one retains its volume', () => {
  const recorded = volume('InUse', claim({ 'reclaim-policy': 'Delete' }));
  const policy = (origin: 'own' | 'adopted') =>
    claimFor(recorded, hostClaim, 'id', origin).metadata.annotations?.[`${OURS}/reclaim-policy`];
  expect(claimFor(recorded, hostClaim, 'id', 'own').spec?.resources).toEqual(claim().spec?.resources);
  expect([policy('own'), policy('adopted')]).toEqual(['Delete', 'Retain']);
});

test('what a deletion has decided is not undone for the same Cluster', () => {
  expect(isDecided(volume('Reclaimed'), claim(), cluster())).toBe(true);
  expect(isDecided(volume('Retained'), claim(), cluster('second'))).toBe(false);
  expect(isDecided(volume('Reclaimed'), claim({ 'origin-uid': 'other' }), cluster())).toBe(false);
});

const adopting = { etcd: { storage: { adoptExistingClaim: true } } };
const takenOver = { ...volume('Retained'), spec: { claimRef: { namespace: 'admin', name: 'data' } } };

test.each<[string, PersistentVolume, ReturnType<typeof cluster>, object, string]>([
  ['its own Cluster', volume(), cluster(), {}, 'own'],
  ['its own Cluster, being deleted', volume(), cluster('first', { deletionTimestamp: 'now' }), {}, 'leave'],
  ['its own Cluster, once retained', volume('Retained'), cluster(), adopting, 'leave'],
  ['a later Cluster', volume('Retained'), cluster('second'), {}, 'leave'],
  ['a later Cluster, after a move', volume(), cluster('second'), {}, 'retain'],
  ['an adopting Cluster', volume('Retained'), cluster('second'), adopting, 'adopted'],
  ['a restored Cluster', volume('Retained'), cluster('second'), { restoreFrom: { backupName: 'b' } }, 'adopted'],
  ['an adopting Cluster, once reclaimed', volume('Reclaimed'), cluster('second'), adopting, 'leave'],
  ['an adopting Cluster, once the administrator has it', takenOver, cluster('second'), adopting, 'leave'],
])('a volume with no claim, and %s', (_, unclaimed, live, spec, expected) => {
  expect(planUnclaimed(unclaimed, live, { metadata: { name: 'demo' }, spec } as NestedControlPlane)).toBe(expected);
});

const made = (day: number) => ({ creationTimestamp: `2026-01-0${day}T00:00:00Z` });
const oldClaim = { ...claim(), metadata: { ...hostClaim, ...made(2) } };
const unrecorded = { metadata: { name: 'pv' }, spec: { persistentVolumeReclaimPolicy: 'Delete' } };
const plane = (day: number, controlPlaneInitialized = false): NestedControlPlane => ({
  metadata: { name: 'demo', ...made(day) },
  spec: { version: 'v1.34.3' },
  status: { initialization: { controlPlaneInitialized } },
});

test.each<[string, PersistentVolume, ReturnType<typeof cluster>, NestedControlPlane | undefined, boolean]>([
  ['its own Cluster, with a replaced control plane', volume(), cluster('first', made(1)), plane(3), false],
  ['a later Cluster', volume(), cluster('second', made(3)), plane(3, true), true],
  ['a later Cluster with no control plane', volume(), cluster('second', made(3)), undefined, true],
  ['a later Cluster with the same control plane', volume(), cluster('second', made(3)), plane(1, true), false],
  ['no record, and its own Cluster', unrecorded, cluster('first', made(1)), undefined, false],
  ['no record, and a later Cluster', unrecorded, cluster('second', made(3)), plane(3), true],
  ['no record, and a later Cluster that runs', unrecorded, cluster('second', made(3)), plane(3, true), false],
])("whether a volume is an earlier Cluster's, with %s", (_, recorded, live, controlPlane, expected) => {
  expect(isFromEarlierCluster(recorded, oldClaim, live, controlPlane)).toBe(expected);
});

test('a volume with no record that was left behind is retained, and does not name the later Cluster', () => {
  const { metadata, spec } = leftBehind(unrecorded, oldClaim, cluster('second', made(3)).metadata);
  expect(spec.persistentVolumeReclaimPolicy).toBe('Retain');
  expect(metadata.annotations).not.toHaveProperty([`${OURS}/cluster-uid`]);
  expect(metadata.annotations).toHaveProperty([`${OURS}/cluster-created`], made(2).creationTimestamp);
});

const shows = (policy: string) => ({ policies: new Map([['pv', policy]]) });
const deletes = { 'reclaim-policy': 'Delete' };
const retainedAfter = (source: string) => ({ 'reclaim-policy': 'Retain', 'reclaim-policy-source': source });

test.each<[string, Record<string, string>, Partial<DeletionFacts>, VolumeState]>([
  ['the tenant shows Retain', deletes, shows('Retain'), 'Retained'],
  ['the tenant shows Delete', { 'reclaim-policy': 'Retain' }, shows('Delete'), 'Reclaimed'],
  [
    'a backup brought Delete back',
    { 'reclaim-policy': 'Retain' },
    { ...shows('Delete'), lastRestore: 'r' },
    'Retained',
  ],
  ['Delete was set after a restore', retainedAfter('r'), { ...shows('Delete'), lastRestore: 'r' }, 'Reclaimed'],
  ['the tenant showed Delete before it was given the volume', retainedAfter('given'), shows('Delete'), 'Retained'],
  ['a restored tenant never retained it', deletes, { ...shows('Delete'), lastRestore: 'r' }, 'Reclaimed'],
  ['the tenant is retained', deletes, { ...shows('Delete'), retainsAll: true }, 'Retained'],
  ['the tenant is retained, and had deleted the claim', { reclaim: 'true' }, { retainsAll: true }, 'Reclaimed'],
  ['only the syncer has said Delete', deletes, {}, 'Reclaimed'],
  ['a syncer that is down had said Delete', deletes, { isSynced: false }, 'Retained'],
  ['nobody has said anything', {}, {}, 'Retained'],
  ['the tenant has no such volume', {}, { policies: new Map() }, 'Reclaimed'],
  ['the tenant retained it and deleted its object', { released: 'true' }, { policies: new Map() }, 'Retained'],
])('when a Cluster is deleted and %s', (_, shortAnnotations, known, expected) => {
  const deletion = { retainsAll: false, policies: undefined, isSynced: true, ...known };
  expect(stateAfterDeletion(volume(), claim(shortAnnotations), deletion)).toBe(expected);
});

test("a volume that the host's class retains is listed as retained", () => {
  const deletion = { retainsAll: false, isSynced: true, ...shows('Delete') };
  expect(stateAfterDeletion(volume('InUse', claim(), 'Retain'), claim(deletes), deletion)).toBe('Retained');
});
