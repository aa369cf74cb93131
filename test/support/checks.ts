import { expect } from '@jest/globals';
import { CLUSTER_NAME_LABEL, CLUSTERS, MACHINES } from '../../src/api/cluster-api.js';
import { tenantId } from '../../src/api/names.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../src/api/nested-bootstrap-config.js';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../src/api/nested-machine.js';
import type { KubeObject, Resource } from '../../src/kube/objects.js';
import * as core from '../../src/kube/resources.js';
import { untilDoctorFinds } from './capn.js';
import { eventually } from './eventually.js';
import { deleteNamespace, host, managerLogs, read, uniqueName, untilGone } from './host.js';
import { kubectl } from './shell.js';
import { type ClusterName, podsOf, type Tenant, untilCondition } from './tenant.js';

/** A new namespace gets its ServiceAccount only if etcd, the API server and the controller manager all work. */
export async function expectWorking({ client }: Tenant): Promise<void> {
  const namespace = uniqueName('check');
  await eventually(() => client.apply(core.NAMESPACES, { metadata: { name: namespace } }));
  await eventually(() => read(core.SERVICE_ACCOUNTS, { namespace, name: 'default' }, client), 120);
}

const MARK = { namespace: 'default', name: 'mark' };

/** Puts something in the tenant's etcd for `hasMark` to look for. */
export async function leaveMark({ client }: Tenant): Promise<void> {
  await client.create(core.CONFIG_MAPS, { metadata: MARK });
}

export const hasMark = ({ client }: Tenant): Promise<boolean> =>
  eventually(async () => (await client.get(core.CONFIG_MAPS, MARK)) !== undefined, 120);

/** Changes if a pod is replaced or a container restarts. */
export async function podLives(cluster: ClusterName): Promise<string[]> {
  return (await podsOf(cluster)).map(
    ({ metadata, status }) => `${metadata.name} ${metadata.uid} ${status?.containerStatuses?.[0]?.restartCount}`,
  );
}

const KINDS: readonly Resource[] = [
  CLUSTERS,
  MACHINES,
  NESTED_CLUSTERS,
  NESTED_CONTROL_PLANES,
  NESTED_MACHINES,
  NESTED_BOOTSTRAP_CONFIGS,
  core.SECRETS,
  core.SERVICES,
  core.INGRESSES,
  core.CLAIMS,
  core.STATEFUL_SETS,
  core.DEPLOYMENTS,
  core.DISRUPTION_BUDGETS,
  core.PODS,
];

/** All that a Cluster can have in a namespace, labelled or not, with the volumes of its claims. */
export async function objectsIn(namespace: string): Promise<KubeObject[]> {
  const volumes = await host.list(core.PERSISTENT_VOLUMES);
  const objects = await Promise.all(KINDS.map((kind) => host.list(kind, { namespace })));
  return [...objects.flat(), ...volumes.filter(({ spec }) => spec?.claimRef?.namespace === namespace)];
}

export function expectNothingLeft(namespace: string, cluster = 'demo'): Promise<void> {
  const name = tenantId(namespace, cluster);
  const handover = { namespace: 'capn-system-tenants', name };
  return eventually(async () => {
    const elsewhere = [
      host.get(core.NAMESPACES, { name }),
      host.get(core.SECRETS, handover),
      host.get(core.SERVICES, handover),
    ];
    expect((await Promise.all(elsewhere)).flatMap((object) => object?.kind ?? [])).toEqual([]);
    expect(await host.list(core.NETWORK_POLICIES, { namespace, labelSelector: CLUSTER_NAME_LABEL })).toEqual([]);
    expect((await objectsIn(namespace)).map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([]);
  }, 120);
}

/**
 * Leaves out what the manager logged about other namespaces, since the host is shared.
 * @param expected Matches the cause of errors that the test has provoked.
 */
export async function expectNoErrorLogged(namespace: string, expected?: RegExp): Promise<void> {
  const lines = (await managerLogs()).trim().split('\n');
  const entries = lines.map((line) => JSON.parse(line) as { level: string; key?: string; cause?: string });
  const ours = entries
    .filter(({ key }) => key === undefined || key.startsWith(`${namespace}/`))
    .filter(({ cause = '' }) => !expected?.test(cause));
  expect(ours.filter(({ level }) => level === 'error' || level === 'fatal')).toEqual([]);
}

/** The namespace must have a tenant's data in it. */
export async function expectNamespaceGoes(namespace: string): Promise<void> {
  expect((await objectsIn(namespace)).map(({ kind }) => kind)).toContain('PersistentVolume');
  await deleteNamespace(namespace);
  await untilGone(core.NAMESPACES, { name: namespace }, 120);
  await expectNothingLeft(namespace);
}

const FIXES = {
  ClaimNotBound: /className/,
  ImagePullFailed: /spec\.version.*image/,
  ContainerFailing: /extraArgs/,
  ReconcileFailed: /quota/,
  PodNotCreated: /quota/,
};

/** The cause must show on the control plane, on the Cluster, in an event, and with its fix in `capn doctor`. */
export async function expectFaultReported(
  cluster: ClusterName,
  reason: keyof typeof FIXES,
  message: RegExp,
): Promise<void> {
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { status: 'False', reason, message });
  await untilDoctorFinds(cluster, 'Control plane', message, FIXES[reason]);
  await untilCondition(CLUSTERS, cluster, 'Available', { status: 'False', message });
  const selector = `--field-selector=type=Warning,involvedObject.kind=NestedControlPlane,reason=${reason}`;
  await eventually(async () =>
    expect(await kubectl(['get', 'events', '-n', cluster.namespace, selector])).toMatch(message),
  );
}

/** Those of the control plane and of the workloads. */
export async function allPodLives(cluster: ClusterName): Promise<string[]> {
  const workloads = await host.list(core.PODS, { namespace: tenantId(cluster.namespace, cluster.name) });
  return [
    ...(await podLives(cluster)),
    ...workloads.map(({ metadata, status }) => `${metadata.uid} ${status?.containerStatuses?.[0]?.restartCount}`),
  ];
}
