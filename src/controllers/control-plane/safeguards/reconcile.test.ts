import { expect, test } from '@jest/globals';
import type { OwnerReference } from '../../../kube/objects.js';
import { nextOwners } from './reconcile.js';

const part = (uid: string, kind = 'NestedControlPlane') => ({
  apiVersion: 'v',
  kind,
  name: 'demo',
  uid,
  controller: true,
});
const cluster = (uid: string) => ({ apiVersion: 'v', kind: 'Cluster', name: 'demo', uid });
const [OURS, CLUSTER] = [part('ours'), cluster('this')];

test.each<[string, OwnerReference[], OwnerReference[] | undefined]>([
  ['is settled', [OURS, CLUSTER], undefined],
  ['has only its part as an owner', [OURS], [OURS, CLUSTER]],
  ['has no owner', [], [OURS, CLUSTER]],
  ['was orphaned by its part', [CLUSTER], [OURS, CLUSTER]],
  ['belonged to a part that was replaced', [part('gone'), CLUSTER], [OURS, CLUSTER]],
  ['belongs to another part that exists', [part('other'), CLUSTER], undefined],
  ['belongs to another kind', [part('gone', 'NestedRestore'), CLUSTER], undefined],
  ['was left by an earlier Cluster', [part('gone'), cluster('earlier')], undefined],
  ['was left by a part of no known Cluster', [part('gone')], undefined],
])('an object that %s', (_, ownerReferences, wanted) => {
  const object = { metadata: { name: 'demo-ca', ownerReferences } };
  expect(nextOwners(object, OURS, CLUSTER, (uid) => uid !== 'gone')).toEqual(wanted);
});
