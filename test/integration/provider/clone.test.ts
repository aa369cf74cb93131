import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS, MANAGED_BY_ANNOTATION } from '../../../src/api/cluster-api.js';
import { APP_LABEL, SERVICE_NAME_LABEL } from '../../../src/api/labels.js';
import { SYNCER_NAME } from '../../../src/api/names.js';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import type { Resource } from '../../../src/kube/objects.js';
import {
  CLAIMS,
  CONFIG_MAPS,
  DEPLOYMENTS,
  ENDPOINT_SLICES,
  JOBS,
  PODS,
  SECRETS,
  SERVICES,
} from '../../../src/kube/resources.js';
import { BUNDLE, capn } from '../../support/capn.js';
import { hasMark, leaveMark } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { allow, createNamespace, host, read } from '../../support/host.js';
import { recognizeNodeErrors } from '../../support/in-process/backup-pod.js';
import { bindVolumesLate } from '../../support/in-process/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { onHost, untilOnHost } from '../../support/syncer.js';
import { connectTenant, createTenant, type Tenant, untilMachines } from '../../support/tenant.js';
import { podSpec, serviceSpec } from '../../support/workloads/manifests.js';

const provider = useProvider();
let source: Tenant;

const inDefault = (name: string) => ({ namespace: 'default', name });
const named = (name: string) => ({ namespace: source.namespace, name });
const cloning = (...args: string[]) => ['-n', source.namespace, 'clone', '--objects-only', ...args];

async function expectNoScratch(): Promise<void> {
  const kinds: Resource[] = [SECRETS, CLAIMS, NESTED_BACKUPS];
  const left = kinds.map((kind) => host.get(kind, named('debug-clone')));
  expect((await Promise.all(left)).filter(Boolean)).toEqual([]);
}

beforeAll(async () => {
  recognizeNodeErrors();
  await bindVolumesLate(provider.host);
  // The command makes no Cluster on a host that has no syncer's Deployment.
  const labels = { name: 'syncer' };
  await host.create(DEPLOYMENTS, {
    metadata: { namespace: 'kube-system', name: 'syncer', labels: { [APP_LABEL]: SYNCER_NAME } },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec() } },
  });
  const namespace = await createNamespace('clone');
  const shared = { kind: 'ConfigMap', namespace, name: 'shared' } as const;
  await host.create(CONFIG_MAPS, { metadata: { namespace, name: shared.name }, data: { a: 'b' } });
  await allow(namespace, { imports: [shared], openNetwork: true });
  // This host enforces no policy, and an isolated source would soon say so.
  const infrastructure = { network: { isolated: false }, imports: [{ ...shared, toNamespace: 'default' }] };
  source = await createTenant({ namespace, name: 'prod', workers: 1, infrastructure });
  const { client } = source;
  await leaveMark(source);
  const spec = serviceSpec('web', { type: 'LoadBalancer' });
  await eventually(() => client.create(SERVICES, { metadata: inDefault('web'), spec }));
  const waiting = podSpec({ restartPolicy: 'Never', schedulingGates: [{ name: 'a.test/never' }] });
  await client.create(JOBS, { metadata: inDefault('charge'), spec: { template: { spec: waiting } } });
  await eventually(async () => expect(await client.list(PODS, { namespace: 'default' })).toHaveLength(1));
  await eventually(() => client.patch(CONFIG_MAPS, inDefault('shared'), { metadata: { finalizers: ['a.test/held'] } }));
});

test('a missing source and a name that is taken are refused', async () => {
  await expect(capn(cloning('absent', 'debug'))).rejects.toThrow('there is no Cluster "absent"');
  await expect(capn(cloning('prod', 'prod'))).rejects.toThrow('already exists');
});

test('a quarantine is refused until some tenant has shown that the host enforces NetworkPolicies', async () => {
  await expect(capn(cloning('prod', 'debug'))).rejects.toThrow(/no isolated tenant has shown.*--no-quarantine/);
  await expectNoScratch();
  // This stands in for such a tenant, since nothing is enforced here.
  const metadata = { ...named('isolated'), annotations: { [MANAGED_BY_ANNOTATION]: 'the test' } };
  await host.create(NESTED_CLUSTERS, { metadata });
  const condition = { type: 'NetworkIsolated', status: 'True', reason: 'NetworkIsolated', message: '' };
  const status = { conditions: [{ ...condition, lastTransitionTime: new Date().toISOString() }] };
  await host.patch(NESTED_CLUSTERS, metadata, { status }, { subresource: 'status' });
});

test('Ctrl-C during the backup leaves nothing', async () => {
  await provider.manager.without(async () => {
    const child = spawn(process.execPath, [BUNDLE, ...cloning('prod', 'debug')], { env: process.env });
    const closed = once(child, 'close');
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
    await eventually(() => expect(output).toMatch('Backing prod up'), 20);
    child.kill('SIGINT');
    expect(await closed).toEqual([1, null]);
    expect(output).toMatch('interrupted\nNo Cluster was created');
  });
  await expectNoScratch();
  expect(await host.get(CLUSTERS, named('debug'))).toBeUndefined();
});

test("a copy has its source's objects and workers, and is quarantined", async () => {
  // This host makes no slices, and the command gives up on a Service that leads nowhere for long.
  await host.create(ENDPOINT_SLICES, {
    metadata: { ...named('debug-apiserver'), labels: { [SERVICE_NAME_LABEL]: 'debug-apiserver' } },
    addressType: 'IPv4',
    endpoints: [{ addresses: ['10.0.0.1'] }],
  });
  expect(await capn(cloning('prod', 'debug'))).toMatch(/Not copied:\n.*imports.*default\/charge.*debug is ready/s);
  await expectNoScratch();
  const copy = await connectTenant(named('debug'));
  expect(await hasMark(copy)).toBe(true);
  await untilMachines(copy, 1);
  expect((await read(NESTED_CLUSTERS, copy)).spec?.network).toEqual({ isolated: true, allowInternet: false });

  const job = await read(JOBS, inDefault('charge'), copy.client);
  expect([job.spec?.suspend, job.status?.failed]).toEqual([true, undefined]);
  expect(await copy.client.list(PODS, { namespace: 'default' })).toEqual([]);

  // The finalizer keeps the import in the copy, as a slow deletion would.
  const own = await copy.client.create(CONFIG_MAPS, { metadata: inDefault('own') });
  const imported = await read(CONFIG_MAPS, inDefault('shared'), copy.client);
  const volumes = ['own', 'shared'].map((name) => ({ name, configMap: { name } }));
  const pod = await copy.client.create(PODS, { metadata: inDefault('reader'), spec: podSpec({ volumes }) });
  await untilOnHost(copy, PODS, pod);
  expect(await onHost(copy, CONFIG_MAPS, own)).toBeDefined();
  expect(await onHost(copy, CONFIG_MAPS, imported)).toBeUndefined();
  await copy.client.patch(CONFIG_MAPS, imported.metadata, { metadata: { finalizers: null } });

  const original = await read(SERVICES, inDefault('web'), source.client);
  await eventually(async () => {
    expect(await copy.client.get(CONFIG_MAPS, inDefault('shared'))).toBeUndefined();
    const service = await read(SERVICES, inDefault('web'), copy.client);
    const { clusterIP, ports = [] } = service.spec ?? {};
    expect(ports[0]?.nodePort).not.toBe(original.spec?.ports?.[0]?.nodePort);
    const hosted = await onHost(copy, SERVICES, service);
    expect(hosted?.spec).toMatchObject({ type: 'ClusterIP', clusterIP, selector: expect.anything() });
  });
});
