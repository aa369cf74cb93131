import { expect, test } from '@jest/globals';
import { ORIGIN_ANNOTATION } from '../../api/labels.js';
import { ORIGINAL_POLICY_ANNOTATION, RECLAIM_POLICY_ANNOTATION } from '../../protocol/volumes.js';
import { arePoliciesCurrent, describeLosses } from './losses.js';

const volume = (name: string, policy: string, ofClass = 'Delete') => ({
  metadata: {
    name,
    annotations: {
      [ORIGIN_ANNOTATION]: `shop/${name}`,
      [RECLAIM_POLICY_ANNOTATION]: policy,
      [ORIGINAL_POLICY_ANNOTATION]: ofClass,
    },
  },
  spec: { capacity: { storage: '1Gi' } },
});
const VOLUMES = [volume('cache', 'Delete'), volume('orders', 'Retain'), volume('logs', 'Delete', 'Retain')];

test.each([
  [{}, VOLUMES, ['etcd', 'shop/cache'], ['shop/orders', 'shop/logs']],
  [{ deletionPolicy: 'Retain' }, VOLUMES, [], ['etcd', 'shop/cache', 'shop/orders', 'shop/logs']],
  [{ deletionPolicy: 'Retain', type: 'Ephemeral' }, [], ['etcd'], []],
  [{}, undefined, ['etcd', 'every volume'], []],
  [{ deletionPolicy: 'Retain' }, undefined, [], ['etcd', 'every volume']],
] as const)('with %j, each thing is named once, as destroyed or as kept (%#)', (storage, volumes, destroyed, kept) => {
  const parts = describeLosses({ etcd: { storage } }, { volumes, snapshots: [] }, true).split('This keeps:');
  expect(parts.map((text) => text.match(/etcd|every volume|shop\/\w+/g) ?? [])).toEqual([destroyed, kept]);
});

test.each([
  ['True', 'Ready', ['shop/new']],
  ['False', 'Asleep', ['shop/new']],
  ['False', 'SyncStopped', ['shop/cache', 'shop/orders', 'shop/new']],
] as const)('with Ready %s and %s, a volume whose policy is not known is not promised', (status, reason, inDoubt) => {
  const conditions = [{ type: 'Ready', status, reason, message: '', lastTransitionTime: '' }];
  const isCurrent = arePoliciesCurrent({ metadata: { name: 'demo' }, status: { conditions } });
  const unrecorded = { metadata: { name: 'new', annotations: { [ORIGIN_ANNOTATION]: 'shop/new' } } };
  const [destroyed, kept] = describeLosses({}, { volumes: [...VOLUMES, unrecorded] }, isCurrent).split('This keeps:');
  expect(destroyed?.match(/shop\/\w+(?=, unless it is Retain in the tenant)/g)).toEqual(inDoubt);
  expect(kept).toContain('shop/logs');
});

test('a user who may list volumes but not snapshots is told of both', () => {
  const [destroyed] = describeLosses({}, { volumes: VOLUMES }, true).split('This keeps:');
  expect(destroyed).toMatch(/shop\/cache.*its volume snapshots whose deletion policy is not Retain/s);
});
