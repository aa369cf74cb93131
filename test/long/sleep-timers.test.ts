import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { JOBS, PODS } from '../../src/kube/resources.js';
import { untilDnsRuns } from '../support/workloads/tenant-space.js';
import { container, IDLE, IMAGE, podSpec } from '../support/workloads/manifests.js';
import { capn } from '../support/capn.js';
import { expectWorking, hasMark, leaveMark } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { kubectl } from '../support/shell.js';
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

test('a request that cannot wake it is refused after the longest hold, and a paused Cluster does wake', async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  const inNamespace = (...args: string[]) => kubectl(['-n', tenant.namespace, ...args]);
  await untilDnsRuns(tenant);
  await putToSleep(tenant);
  await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused');
  await inNamespace('create', 'quota', 'no-pods', '--hard=pods=0');
  await eventually(async () => expect(await inNamespace('get', 'quota', 'no-pods')).toContain('0/0'));
  await expect(tenant.kubectl(['get', '--raw', '/api'])).rejects.toThrow(/has not woken within 120 s/);
  await inNamespace('delete', 'quota', 'no-pods');
  // The StatefulSet's controller has backed off meanwhile, and a change brings it back.
  await inNamespace('annotate', 'statefulset', 'demo-etcd', 'example.com/retry=now');
  await expectWorking(tenant);
  await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
  await untilAvailable(tenant);
});

test('a CronJob that runs every minute misses no run, though it is asked to sleep', async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  await untilDnsRuns(tenant);
  await tenant.kubectl(['create', 'cronjob', 'tick', `--image=${IMAGE}`, '--schedule=* * * * *', '--', 'true']);
  // Just after a run. During one, the end of its pod would wake the tenant first.
  await eventually(() => tenant.kubectl(['wait', 'jobs', '--all', '--for=condition=Complete']), 120);
  await capn(['sleep', tenant.name, '-n', tenant.namespace]);
  await sleep(200_000);
  expect(await wakes(tenant)).toContain('Waking, for CronJob default/tick');
  // A Job is named after the minute that it is for.
  const minutes = (await tenant.client.list(JOBS)).map(({ metadata }) => Number(metadata.name.replace('tick-', '')));
  expect(minutes.length).toBeGreaterThanOrEqual(3);
  expect(Math.max(...minutes) - Math.min(...minutes)).toBe(minutes.length - 1);
});

test('a sleep that outlasts every certificate ends with one request', async () => {
  const controlPlane = { certificates: { lifetimeSeconds: 600 } };
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', controlPlane });
  await leaveMark(tenant);
  await untilDnsRuns(tenant);
  await putToSleep(tenant);
  await sleep(630_000);
  const { status } = await read(NESTED_CONTROL_PLANES, tenant);
  expect(Date.parse(status?.certificatesExpireAt ?? '')).toBeGreaterThan(Date.now());
  await expect(tenant.kubectl(['get', '--raw', '/api'])).rejects.toThrow(/logged in/);
  expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Asleep', []]);
  expect(await hasMark(await connectTenant(tenant))).toBe(true);
});
