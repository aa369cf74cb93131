import { expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { PODS } from '../../src/kube/resources.js';
import { podSpec } from '../support/workloads/manifests.js';
import { useCheckouts } from '../support/checkout.js';
import { allPodLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { isReady, read } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { clusterctl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createTenant, podsOf, type Tenant, untilCondition, untilSettled } from '../support/tenant.js';
import { withoutOutage } from '../support/writer.js';

const checkouts = useCheckouts();
const newNamespace = useLab('provider');

async function runPod({ client }: Tenant, name: string): Promise<void> {
  const { metadata } = await client.create(PODS, { metadata: { namespace: 'default', name }, spec: podSpec() });
  await eventually(async () => expect(isReady(await read(PODS, metadata, client))).toBe(true), 120);
}

test('clusterctl upgrade to a provider with other pod templates restarts nothing until that is asked for', async () => {
  const next = await checkouts.ofNextVersion();
  next.edit('src/controllers/control-plane/components/pod.ts', /timeoutSeconds: 10,/, 'timeoutSeconds: 11,');
  const version = (await next.lab(['publish'])).trim();

  const namespace = await newNamespace();
  const [tenant, ...others] = await Promise.all([
    createTenant({ namespace, name: 'demo' }),
    createTenant({ namespace, name: 'workers', workers: 1 }),
    createTenant({ namespace, name: 'ephemeral', controlPlane: { etcd: { storage: { type: 'Ephemeral' } } } }),
  ]);
  const all = [tenant, ...others];
  await Promise.all(all.map((one) => runPod(one, 'before').then(() => untilSettled(one))));
  const before = await Promise.all(all.map(allPodLives));

  await withoutOutage(tenant, async () => {
    await clusterctl(['upgrade', 'apply', `--infrastructure=nested:${version}`, '--wait-providers']);
    for (const one of all)
      await untilCondition(NESTED_CONTROL_PLANES, one, 'UpToDate', { reason: 'RolloutNotRequested' });
    await Promise.all(all.map((one) => runPod(one, 'after')));
  });
  expect(await Promise.all(all.map(allPodLives))).toEqual(before.map((pods) => expect.arrayContaining(pods)));

  await runbook('how-to/upgrades', 'Restarting', namespace);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'UpToDate');
  await eventually(async () => {
    const timeouts = (await podsOf(tenant)).map(({ spec }) => spec?.containers[0]?.livenessProbe?.timeoutSeconds);
    expect(timeouts).toEqual([11, 11, 11]);
  }, 240);
});
