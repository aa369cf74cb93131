import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { whileFrozen } from '../../bench/freeze.js';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { tenantId } from '../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { sleep } from '../../src/kube/clock.js';
import { findCondition } from '../../src/kube/conditions.js';
import { LEASES, PODS } from '../../src/kube/resources.js';
import { podSpec } from '../support/workloads/manifests.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { scaleSyncer, syncerPods, untilOnHost } from '../support/syncer.js';
import { createTenant, type Tenant, untilCondition } from '../support/tenant.js';

afterAll(() => scaleSyncer(1));
const newNamespace = useLab('replicas');
let tenants: Tenant[];

const holderOf = async ({ namespace, name }: Tenant) =>
  (await read(LEASES, { namespace: 'capn-system-tenants', name: tenantId(namespace, name) })).spec?.holderIdentity;

/** Makes pods all through `work`. Each must get one host pod, and keep it. */
async function keepingPods(prefix: string, work: () => Promise<unknown>): Promise<void> {
  const state = { isWorking: true };
  const spec = podSpec({ schedulingGates: [{ name: 'example.com/test' }] });
  const write = async (tenant: Tenant) => {
    const made = [];
    for (let count = 0; state.isWorking; count++) {
      const pod = await tenant.client.create(PODS, {
        metadata: { namespace: 'default', name: `${prefix}-${count}` },
        spec,
      });
      made.push({ pod, uid: (await untilOnHost(tenant, PODS, pod)).metadata.uid });
      await sleep(200);
    }
    expect(made.length).toBeGreaterThan(0);
    for (const { pod, uid } of made) expect((await untilOnHost(tenant, PODS, pod)).metadata.uid).toBe(uid);
  };
  await Promise.all([work().finally(() => (state.isWorking = false)), ...tenants.map(write)]);
}

/** The replicas that were seen to hold a tenant after their process had ended. */
async function gapsDuring(work: () => Promise<unknown>): Promise<string[]> {
  const state = { isWorking: true };
  const gaps = new Set<string>();
  const look = async (tenant: Tenant) => {
    for (; state.isWorking; await sleep(200)) {
      const name = await holderOf(tenant);
      if (!name) continue;
      const pod = await host.get(PODS, { namespace: 'capn-system', name });
      // A new replica can take a tenant before its kubelet has reported it as running.
      const { state, lastState } = pod?.status?.containerStatuses?.[0] ?? {};
      const hasEnded = !pod || state?.terminated || (!state?.running && lastState?.terminated);
      if (hasEnded && name === (await holderOf(tenant))) gaps.add(name);
    }
  };
  await Promise.all([work().finally(() => (state.isWorking = false)), ...tenants.map(look)]);
  return [...gaps];
}

async function untilHeldByLivePods(): Promise<void> {
  await eventually(async () => {
    const pods = (await syncerPods()).map(({ metadata }) => metadata.name);
    expect(pods).toHaveLength(2);
    for (const tenant of tenants) expect(pods).toContain(await holderOf(tenant));
  }, 120);
}

beforeAll(async () => {
  const namespace = await newNamespace();
  tenants = await Promise.all(['a', 'b'].map((name) => createTenant({ namespace, name })));
});

test('tenants move with a second replica and with a rollout, with no gap, and no host pod is made twice', async () => {
  await keepingPods('rollout', async () => {
    await scaleSyncer(2);
    const before = await Promise.all(tenants.map(holderOf));
    const readySince = () =>
      Promise.all(
        tenants.map(async (one) => findCondition(await read(NESTED_CLUSTERS, one), 'Ready')?.lastTransitionTime),
      );
    const since = await readySince();
    const gaps = await gapsDuring(async () => {
      await kubectl(['-n', 'capn-system', 'rollout', 'restart', 'deployment/capn-syncer']);
      await kubectl(['-n', 'capn-system', 'rollout', 'status', 'deployment/capn-syncer']);
      await untilHeldByLivePods();
    });
    expect(gaps).toEqual([]);
    expect(await readySince()).toEqual(since);
    for (const tenant of tenants) expect(before).not.toContain(await holderOf(tenant));
  });
});

test('the tenants of a replica that hangs go to another', async () => {
  await keepingPods('crash', async () => {
    const [name = ''] = await Promise.all(tenants.map(holderOf));
    await whileFrozen(host, name, async () => {
      for (const tenant of tenants) await eventually(async () => expect(await holderOf(tenant)).not.toBe(name));
    });
    await untilHeldByLivePods();
  });
});

test('no tenant is available while the only syncer hangs', async () => {
  await scaleSyncer(1);
  const [pod] = await syncerPods();
  await whileFrozen(host, pod?.metadata.name ?? '', async () => {
    for (const tenant of tenants) {
      await untilCondition(NESTED_CLUSTERS, tenant, 'Ready', { reason: 'SyncerUnavailable' });
      await untilCondition(CLUSTERS, tenant, 'Available', { status: 'False' });
    }
  });
  for (const tenant of tenants) await untilCondition(CLUSTERS, tenant, 'Available');
});
