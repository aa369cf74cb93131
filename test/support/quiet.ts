import { readFile } from 'node:fs/promises';
import { expect } from '@jest/globals';
import { tenantId } from '../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../src/api/nested-control-plane.js';
import { sleep } from '../../src/kube/clock.js';
import { PODS } from '../../src/kube/resources.js';
import { findCondition } from '../../src/kube/conditions.js';
import { isFinished } from '../../src/kube/workloads.js';
import { podLives } from './checks.js';
import { eventually } from './eventually.js';
import { host, MANAGER, managerMetrics, read, restartManager } from './host.js';
import { kubectl } from './shell.js';
import { site } from './site.js';
import { type ClusterName, connectTenant, createTenant, type Tenant, untilCondition, untilSettled } from './tenant.js';

/** The kubelet would expand the one and halve the other. The API server publishes it, so a test can read it back. */
export const ODD_URL = 'https://keys.example.test/$(POD_IP)/$$';

export const ODD_FLAGS = [
  { name: 'service-account-jwks-uri', value: ODD_URL },
  { name: 'enable-admission-plugins', value: 'AlwaysPullImages' },
  { name: 'profiling', value: 'true' },
  { name: 'event-ttl', value: '2h' },
];

/** A naive comparison would find these changed at every reconcile. */
export const ODD_SETTINGS: Partial<NestedControlPlaneSpec> = {
  apiServer: {
    certSANs: ['API.Example.Test', 'api.example.test', 'api.example.test', 'localhost', '192.0.2.7', '2001:DB8:0:0::1'],
    extraArgs: ODD_FLAGS,
    resources: { requests: { cpu: '0.05', memory: '0.25Gi' } },
  },
  controllerManager: { extraArgs: [{ name: 'v', value: '1' }] },
  etcd: { extraArgs: [{ name: 'snapshot-count', value: '5000' }] },
};

export async function createOddTenant(namespace: string): Promise<Tenant> {
  const tenant = await createTenant({ namespace, name: 'odd', workers: 1, controlPlane: ODD_SETTINGS });
  await untilSettled(tenant);
  await untilCondition(NESTED_CLUSTERS, tenant, 'NetworkIsolated');
  return tenant;
}

interface AuditEvent {
  readonly verb: string;
  readonly requestURI: string;
  readonly user: { readonly username: string };
  readonly objectRef: { readonly namespace?: string; readonly resource: string };
}

async function auditLines(): Promise<string[]> {
  return (await readFile(site.auditLog, 'utf8')).split('\n').slice(0, -1);
}

async function reconciles(kind: string): Promise<number> {
  const counts = (await managerMetrics()).matchAll(
    new RegExp(`^capn_reconciles_total\\{controller="${kind}".* (\\d+)$`, 'gm'),
  );
  return [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** The count in the status follows the tenant's first pod by some seconds. */
async function untilPodsCounted(cluster: ClusterName): Promise<void> {
  const { client } = await connectTenant(cluster);
  await eventually(async () => {
    // CoreDNS is that pod, unless every Node has a taint.
    const own = await client.list(PODS);
    expect(own).not.toEqual([]);
    const placed = own.filter(
      (pod) => !isFinished(pod) && findCondition(pod, 'PodScheduled')?.reason !== 'Unschedulable',
    );
    const { workloadNamespace: namespace, usage } = (await read(NESTED_CLUSTERS, cluster)).status ?? {};
    const pods = (await host.list(PODS, { namespace })).filter((pod) => !isFinished(pod));
    expect([pods.length, usage?.pods]).toEqual([placed.length, placed.length]);
  });
}

/** Restarts the manager, makes it reconcile everything again and idles. It must write nothing but its Lease. */
export async function expectQuiet(cluster: ClusterName, idleSeconds: number): Promise<void> {
  await untilPodsCounted(cluster);
  const pods = await podLives(cluster);
  const start = (await auditLines()).length;
  await restartManager();
  for (const kind of ['NestedControlPlane', 'NestedCluster', 'NestedMachine', 'NestedBootstrapConfig']) {
    await eventually(async () => expect(await reconciles(kind)).toBeGreaterThan(0));
    const before = await reconciles(kind);
    await kubectl([
      'annotate',
      '-n',
      cluster.namespace,
      kind,
      '--all',
      '--overwrite',
      `example.test/poke=${Date.now()}`,
    ]);
    await eventually(async () => expect(await reconciles(kind)).toBeGreaterThan(before));
  }
  await sleep(idleSeconds * 1000);

  // Other namespaces may hold clusters that are still changing.
  const writes = (await auditLines())
    .slice(start)
    .map((line) => JSON.parse(line) as AuditEvent)
    .filter(({ user }) => user.username.endsWith(':capn-manager'))
    .filter(
      ({ objectRef, requestURI }) =>
        [undefined, cluster.namespace, MANAGER.namespace].includes(objectRef.namespace) ||
        requestURI.includes(tenantId(cluster.namespace, cluster.name)),
    );
  const others = writes.filter(({ objectRef }) => objectRef.resource !== 'leases');
  expect(others.map(({ verb, requestURI }) => `${verb} ${requestURI}`)).toEqual([]);
  // The Lease's renewals show that the log is being written.
  expect(writes).not.toEqual([]);
  expect(await podLives(cluster)).toEqual(pods);
}
