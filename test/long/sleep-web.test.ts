import { beforeAll, expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { INGRESSES, SERVICES } from '../../src/kube/resources.js';
import { eventually } from '../support/eventually.js';
import { host, read, scaleManager } from '../support/host.js';
import { eventsAbout, putToSleep, sleepState, wakes } from '../support/sleep.js';
import { useLab } from '../support/suite.js';
import { scaleSyncer } from '../support/syncer.js';
import { createTenant, type Tenant, untilCondition } from '../support/tenant.js';
import * as web from '../support/web-site.js';
import { serviceSpec } from '../support/workloads/manifests.js';

const newNamespace = useLab('sleep-web');
let tenant: Tenant;

const setSleep = (settings: object) => host.patch(NESTED_CONTROL_PLANES, tenant, { spec: { sleep: settings } });

beforeAll(async () => {
  const namespace = await newNamespace();
  const controlPlane = { sleep: { afterIdleSeconds: 3600, stopWorkloads: true } };
  tenant = await createTenant({
    namespace,
    name: 'demo',
    controlPlane,
    infrastructure: await web.allowSite(namespace),
  });
  await web.addSite(tenant);
  await web.untilSiteAnswers(tenant);
});

test('a visitor keeps it awake for twice its idle time, and it sleeps once they have left', async () => {
  await setSleep({ afterIdleSeconds: 60 });
  expect(await web.answersDuring(tenant, 3000, () => sleep(130_000))).toEqual(['200 http 0']);
  expect([await sleepState(tenant), await eventsAbout(tenant, 'FallingAsleep')]).toEqual(['Awake', []]);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Asleep');
});

test('traffic that does not count as use still wakes it, and no request fails as it falls asleep under them', async () => {
  await setSleep({ afterIdleSeconds: 60, webTraffic: { countsAsUse: false } });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Asleep');
  await web.untilSiteStopped(tenant);
  const wokenTwice = () =>
    eventually(async () => {
      expect(await eventsAbout(tenant, 'Waking', ({ count = 1 }) => count > 1)).toHaveLength(1);
      expect(await sleepState(tenant)).toBe('Awake');
    }, 240);
  expect(await web.answersDuring(tenant, 500, wokenTwice)).toEqual(['200 http 0']);
  await setSleep({ afterIdleSeconds: 3600, webTraffic: null });
});

test('a syncer that stops leaves the Services with no manager, and each of two new ones passes a request on', async () => {
  await putToSleep(tenant);
  await web.untilSiteStopped(tenant);
  const endpoints = async () => (await web.webSlices(tenant)).map((slice) => slice.endpoints?.length ?? 0);
  try {
    await scaleManager(0);
    await scaleSyncer(0);
    expect(await endpoints()).toEqual([0, 0, 0]);
    await Promise.all([scaleManager(1), scaleSyncer(2)]);
    await eventually(async () => expect(await endpoints()).toEqual([2, 2, 2]));
    // For Traefik to learn of them. It then takes them in turn.
    await sleep(2000);
    expect(await sleepState(tenant)).toBe('Asleep');
    const answers = await Promise.all([1, 2, 3, 4].map(() => web.visit(tenant, 'plain')));
    expect(answers).toEqual(Array(4).fill('200 http 0'));
  } finally {
    await Promise.all([scaleManager(1), scaleSyncer(1)]);
  }
});

test('a Service that gets no ready pod ends in an answer that says so, and an event', async () => {
  await tenant.client.create(SERVICES, { metadata: { namespace: 'default', name: 'dead' }, spec: serviceSpec('dead') });
  await tenant.client.create(INGRESSES, web.ingressFor(tenant, 'dead', 'dead', 80));
  await eventually(async () => expect(await tenant.kubectl(['get', 'ingress', 'dead'])).toMatch(/\d+\.\d+\.\d+/));
  await putToSleep(tenant);
  await web.untilSiteStopped(tenant);
  expect(await web.visit(tenant, 'dead')).toMatch(/^503 This site has not started in time/);
  expect(await wakes(tenant)).toContain('Waking, for a web request to port 80 of Service default/dead');
  await eventually(async () => {
    expect(await eventsAbout(tenant, 'BackendNotReady')).toEqual([expect.stringContaining('Service default/dead')]);
    expect(await web.webSlices(tenant)).toEqual([]);
  });
  expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.sleep?.reason).toBe('WebTraffic');
});
