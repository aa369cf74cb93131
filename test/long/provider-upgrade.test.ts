import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { tenantId } from '../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { PODS } from '../../src/kube/resources.js';
import { podSpec } from '../e2e/workloads/manifests.js';
import { podLives } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, isReady, read } from '../support/host.js';
import { runbook } from '../support/runbook.js';
import { clusterctl, lab, run } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createTenant, podsOf, type Tenant, untilCondition, untilSettled } from '../support/tenant.js';
import { withoutOutage } from '../support/writer.js';

const next = mkdtempSync(join(tmpdir(), 'capn-next-'));
afterAll(async () => {
  rmSync(next, { recursive: true });
  await lab(['up']);
});
const newNamespace = useLab('provider');

function edit(file: string, pattern: RegExp, replacement: string): void {
  const text = readFileSync(join(next, file), 'utf8');
  expect(text).toMatch(pattern);
  writeFileSync(join(next, file), text.replace(pattern, replacement));
}

async function runPod({ client }: Tenant, name: string): Promise<void> {
  const { metadata } = await client.create(PODS, { metadata: { namespace: 'default', name }, spec: podSpec() });
  await eventually(async () => expect(isReady(await read(PODS, metadata, client))).toBe(true), 120);
}

async function lives(tenant: Tenant): Promise<string[]> {
  const workloads = await host.list(PODS, { namespace: tenantId(tenant.namespace, tenant.name) });
  return [
    ...(await podLives(tenant)),
    ...workloads.map(({ metadata, status }) => `${metadata.uid} ${status?.containerStatuses?.[0]?.restartCount}`),
  ];
}

test('clusterctl upgrade to a provider with other pod templates restarts nothing until that is asked for', async () => {
  await run('bash', ['-c', 'git ls-files -coz --exclude-standard | xargs -0 cp --parents -t "$0"', next]);
  symlinkSync(resolve('node_modules'), join(next, 'node_modules'));
  edit('package.json', /("version": "\d+\.\d+\.)\d+/, '$199');
  edit('src/controllers/control-plane/pod.ts', /timeoutSeconds: 10,/, 'timeoutSeconds: 11,');
  const version = (await run(join(next, 'hack/lab'), ['publish'])).trim();

  const namespace = await newNamespace();
  const [tenant, ...others] = await Promise.all([
    createTenant({ namespace, name: 'demo' }),
    createTenant({ namespace, name: 'workers', workers: 1 }),
    createTenant({ namespace, name: 'ephemeral', controlPlane: { etcd: { storage: { type: 'Ephemeral' } } } }),
  ]);
  const all = [tenant, ...others];
  await Promise.all(all.map((one) => runPod(one, 'before').then(() => untilSettled(one))));
  const before = await Promise.all(all.map(lives));

  await withoutOutage(tenant, async () => {
    await clusterctl(['upgrade', 'apply', `--infrastructure=nested:${version}`, '--wait-providers']);
    for (const one of all)
      await untilCondition(NESTED_CONTROL_PLANES, one, 'UpToDate', { reason: 'RolloutNotRequested' });
    await Promise.all(all.map((one) => runPod(one, 'after')));
  });
  expect(await Promise.all(all.map(lives))).toEqual(before.map((pods) => expect.arrayContaining(pods)));

  await runbook('upgrades', 'Restarting', namespace);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'UpToDate');
  await eventually(async () => {
    const timeouts = (await podsOf(tenant)).map(({ spec }) => spec?.containers[0]?.livenessProbe?.timeoutSeconds);
    expect(timeouts).toEqual([11, 11, 11]);
  }, 240);
});
