import { expect, test } from '@jest/globals';
import type { Cluster } from '../api/cluster-api.js';
import type { ProviderObject } from '../api/kind.js';
import { type ConditionUpdate, mergeConditions } from '../kube/conditions.js';
import { Metrics } from '../kube/metrics.js';
import { keyOf, type KubeObject, type ObjectName } from '../kube/objects.js';
import { addTenantGauges, tenantConditions } from './tenant-metrics.js';

const namespace = 'team';

// Our objects are named apart from the Cluster, as under a ClusterClass.
const cluster = (name: string, kind = 'NestedControlPlane'): Cluster => ({
  metadata: { namespace, name },
  spec: {
    controlPlaneRef: { apiGroup: 'controlplane.cluster.x-k8s.io', kind, name: `${name}-part` },
    infrastructureRef: { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'NestedCluster', name: `${name}-part` },
  },
});

function partOf(name: string, conditions: Record<string, boolean>): ProviderObject {
  const updates = Object.entries(conditions).map(
    ([type, isTrue]): ConditionUpdate => ({ type, status: isTrue ? 'True' : 'False', reason: type, message: '' }),
  );
  const status = { conditions: mergeConditions([], updates, 1, new Date(0)) };
  return { metadata: { namespace, name: `${name}-part` }, status };
}

function cachesOf(clusters: Cluster[], controlPlanes: ProviderObject[] = [], nestedClusters: ProviderObject[] = []) {
  const cache = (objects: ProviderObject[]) => ({
    get: (name: ObjectName) => objects.find(({ metadata }) => keyOf(metadata) === keyOf(name)),
  });
  return {
    clusters: { list: () => clusters },
    controlPlanes: cache(controlPlanes),
    nestedClusters: cache(nestedClusters),
  };
}

const stateOf = (caches: ReturnType<typeof cachesOf>, isWatched: (object: KubeObject) => boolean = () => true) =>
  Object.fromEntries(tenantConditions(caches, isWatched).map(({ condition, isTrue }) => [condition, isTrue]));

test('a tenant has the conditions of both objects, and one that both have is true if either is', () => {
  const controlPlane = partOf('a', { Available: true, EtcdReady: false, Paused: false });
  const infrastructure = partOf('a', { Ready: true, Paused: true });
  expect(stateOf(cachesOf([cluster('a')], [controlPlane], [infrastructure]))).toEqual({
    Available: true,
    EtcdReady: false,
    Ready: true,
    Paused: true,
    Deleting: false,
  });
});

test('a tenant whose objects are missing is unavailable', () => {
  expect(stateOf(cachesOf([cluster('a')]))).toEqual({ Available: false, Ready: false, Paused: false, Deleting: false });
});

test('a tenant is deleting for as long as its Cluster is', () => {
  const deleting = { ...cluster('a'), metadata: { namespace, name: 'a', deletionTimestamp: '2026-01-01T00:00:00Z' } };
  expect(stateOf(cachesOf([deleting]))).toMatchObject({ Deleting: true });
});

test("another provider's Cluster and another manager's tenant are left out", () => {
  expect(stateOf(cachesOf([cluster('a', 'KubeadmControlPlane')]))).toEqual({});
  const controlPlane = partOf('a', { Available: true });
  expect(stateOf(cachesOf([cluster('a')], [controlPlane]), (object) => object !== controlPlane)).toEqual({});
});

test('a scrape shows each tenant, and nothing of one that has gone', async () => {
  const clusters = [cluster('a'), cluster('b')];
  const metrics = new Metrics();
  addTenantGauges(
    metrics.registry,
    () => tenantConditions(cachesOf(clusters, [partOf('a', { Available: true })]), () => true),
    () => [],
  );
  const scrape = async () =>
    (await metrics.registry.metrics()).split('\n').filter((line) => line.includes('Available'));
  const a = 'capn_tenant_condition{namespace="team",cluster="a",condition="Available"} 1';
  expect(await scrape()).toEqual([a, 'capn_tenant_condition{namespace="team",cluster="b",condition="Available"} 0']);
  clusters.pop();
  expect(await scrape()).toEqual([a]);
});
