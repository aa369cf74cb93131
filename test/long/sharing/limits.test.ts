import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';
import type { Space } from '../../support/workloads/space.js';
import { eventually } from '../../support/eventually.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { syncerPods } from '../../support/syncer.js';
import { createTenant, type Tenant, untilCondition } from '../../support/tenant.js';

// The API server takes seconds to store or delete each of the large ConfigMaps.
const FILLING_MILLISECONDS = 2_400_000;

async function capMemory(memory: string | null): Promise<void> {
  const target = ['--namespace=capn-system', 'deployment/capn-syncer'];
  const containers = [{ name: 'syncer', resources: { limits: { memory } } }];
  await kubectl(['patch', ...target, '--patch', JSON.stringify({ spec: { template: { spec: { containers } } } })]);
  await kubectl(['rollout', 'status', ...target, '--timeout=180s']);
  await eventually(async () => expect(await syncerPods()).toHaveLength(1));
}

afterAll(() => capMemory(null));
const newNamespace = useLab('limits');
let noisy: Tenant;
let loud: Space;
let quiet: Space;

const syncerLife = async () =>
  (await syncerPods()).map(({ metadata, status }) => [metadata.uid, status?.containerStatuses?.[0]?.restartCount]);

beforeAll(async () => {
  await capMemory('768Mi');
  const create = async () => createTenant({ namespace: await newNamespace(), name: 'demo' });
  const tenants = await Promise.all([create(), create()]);
  [noisy] = tenants;
  [loud, quiet] = await Promise.all([spaceIn(tenants[0]), spaceIn(tenants[1])]);
});

test(
  "a tenant that stores more than the syncer's whole memory stops alone",
  async () => {
    const before = await syncerLife();
    // Many small fields, which cost far more memory than their length: about 3 MiB a ConfigMap.
    const dataOf = (index: number) =>
      Object.fromEntries(Array.from({ length: 40_000 }, (_, key) => [`k${index}-${key}`, '']));
    for (let index = 0; index < 300; index++)
      await loud.create(core.CONFIG_MAPS, `large-${index}`, { data: dataOf(index) });
    await untilCondition(NESTED_CLUSTERS, noisy, 'WithinLimits', { reason: 'SyncStopped', message: /256 MiB/ });
    // Long enough for the noisy one to be tried again, more than once.
    for (const end = Date.now() + 90_000; Date.now() < end; )
      await quiet.remove(core.PODS, await quiet.runPod('steady'));
    for (let index = 0; index < 300; index++)
      await noisy.client.delete(core.CONFIG_MAPS, { metadata: loud.at(`large-${index}`) });
    await untilCondition(NESTED_CLUSTERS, noisy, 'WithinLimits');
    await loud.runPod('again');
    expect(await syncerLife()).toEqual(before);
  },
  FILLING_MILLISECONDS,
);
