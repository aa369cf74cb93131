import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { PODS } from '../../src/kube/resources.js';
import { container, IDLE, podSpec } from '../e2e/workloads/manifests.js';
import { hasMark, leaveMark } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { putToSleep, sleepState, wakes } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import { connectTenant, createTenant, type Tenant, untilAvailable, untilCondition } from '../support/tenant.js';

const newNamespace = useLab('sleep-timers');

async function runPod(tenant: Tenant, name: string, script: string): Promise<void> {
  const spec = podSpec({ restartPolicy: 'Never', containers: [container(script)] });
  await eventually(() => tenant.client.create(PODS, { metadata: { namespace: 'default', name }, spec }));
  await tenant.kubectl(['wait', '--for=condition=Ready', `pod/${name}`, '--timeout=50s']);
}

test('a silent exec, and then a silent followed log, each keep it awake for twice its idle time', async () => {
  const controlPlane = { sleep: { afterIdleSeconds: 60 } };
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', controlPlane });
  const late = 'sleep 120; echo done';
  await runPod(tenant, 'shell', IDLE);
  expect(await tenant.kubectl(['exec', 'shell', '--', 'sh', '-c', late])).toBe('done\n');
  await runPod(tenant, 'slow', late);
  expect(await tenant.kubectl(['logs', '--follow', 'slow'])).toBe('done\n');
  expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Awake', []]);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Asleep');
});

test('a request to a paused Cluster is refused after the longest hold, and wakes it once the pause ends', async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  await putToSleep(tenant);
  await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused');
  await expect(tenant.kubectl(['get', '--raw', '/api'])).rejects.toThrow(/has not woken within 120 s/);
  await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
  await untilAvailable(tenant);
});

test('a sleep that outlasts every certificate ends with one request', async () => {
  const controlPlane = { certificates: { lifetimeSeconds: 600 } };
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', controlPlane });
  await leaveMark(tenant);
  await putToSleep(tenant);
  await sleep(630_000);
  const { status } = await read(NESTED_CONTROL_PLANES, tenant);
  expect(Date.parse(status?.certificatesExpireAt ?? '')).toBeGreaterThan(Date.now());
  await expect(tenant.kubectl(['get', '--raw', '/api'])).rejects.toThrow(/logged in/);
  expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Asleep', []]);
  expect(await hasMark(await connectTenant(tenant))).toBe(true);
});
