import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { CLUSTER_NAME_LABEL, CLUSTERS, type Machine, MACHINES } from '../../src/api/cluster-api.js';
import { type Component, COMPONENT_LABEL } from '../../src/api/labels.js';
import { secretName, type SecretPurpose } from '../../src/api/names.js';
import type { NestedClusterSpec } from '../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlaneSpec } from '../../src/api/nested-control-plane.js';
import type { Client } from '../../src/kube/client.js';
import type { Condition } from '../../src/kube/conditions.js';
import { type KubeObject, type ObjectName, type Resource, secretText } from '../../src/kube/objects.js';
import { type Pod, PODS, type Secret, SECRETS, SERVICE_ACCOUNTS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { closeForwards, forwardedKubeconfig } from './forwards.js';
import { allow, connect, host, LAB_RANGES, read, untilGone } from './host.js';
import { clusterctl, type Command, kubectl } from './shell.js';
import { IN_LAB, SITE } from './site.js';

export interface ClusterName {
  readonly namespace: string;
  readonly name: string;
}

export interface Manifest extends KubeObject {
  spec?: Record<string, unknown>;
}

export interface TenantOptions extends ClusterName {
  /** Default: v1.34.3. */
  readonly version?: string;
  /** Default: 0. */
  readonly workers?: number;
  /** The template's variables, such as `CAPN_EXPOSURE`. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Each field replaces that of the template's NestedControlPlane. */
  readonly controlPlane?: Partial<NestedControlPlaneSpec>;
  /** Each field replaces that of the template's NestedCluster. */
  readonly infrastructure?: NestedClusterSpec;
  /** May change, add or remove objects before they are applied. */
  readonly edit?: (objects: Manifest[]) => void;
}

export interface Tenant extends ClusterName {
  readonly client: Client;
  /** A path. */
  readonly kubeconfig: string;
  readonly kubectl: Command;
}

type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

export function specOf(objects: readonly Manifest[], kind: string): Record<string, unknown> {
  const spec = objects.find((object) => object.kind === kind)?.spec;
  if (!spec) throw new Error(`the template has no ${kind}`);
  return spec;
}

export const asList = (items: readonly object[]): string => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

export async function generateCluster(options: TenantOptions): Promise<Manifest[]> {
  const { namespace, name, version = 'v1.34.3', workers = 0 } = options;
  const flags = [
    `--target-namespace=${namespace}`,
    `--kubernetes-version=${version}`,
    `--worker-machine-count=${workers}`,
  ];
  const source = IN_LAB ? [] : ['--from=templates/cluster-template.yaml'];
  const text = await clusterctl(['generate', 'cluster', name, ...flags, ...source], { env: options.variables });
  const objects = parseAllDocuments(text).map((document) => document.toJS() as Manifest);
  Object.assign(specOf(objects, 'NestedControlPlane'), options.controlPlane);
  Object.assign(specOf(objects, 'NestedCluster'), options.infrastructure);
  options.edit?.(objects);
  return objects;
}

/** A Cluster of the ClusterClass, with one worker. The class comes with it if the namespace lacks that. */
export function generateFlavor(
  { namespace, name }: ClusterName,
  flavor: string,
  version = 'v1.34.3',
  ...flags: string[]
): Promise<string> {
  return clusterctl([
    'generate',
    'cluster',
    name,
    '-n',
    namespace,
    `--flavor=${flavor}`,
    `--kubernetes-version=${version}`,
    '--worker-machine-count=1',
    ...flags,
  ]);
}

/** Applies the template and does not wait. */
export async function applyCluster(options: TenantOptions): Promise<Manifest[]> {
  const objects = await generateCluster(options);
  const gcPercent = Number(process.env.CAPN_TEST_GC_PERCENT);
  const controlPlane = objects.find(({ kind }) => kind === 'NestedControlPlane')?.spec ?? {};
  for (const part of gcPercent && IN_LAB ? ['etcd', 'apiServer', 'controllerManager'] : [])
    controlPlane[part] = { gcPercent, ...(controlPlane[part] as object) };
  await kubectl(['apply', '-f', '-'], { input: asList(objects) });
  return objects;
}

/** Applies the template, waits for the Cluster to be Available with its workers Running, and connects. */
export async function createTenant(options: TenantOptions): Promise<Tenant> {
  await applyCluster(options);
  await untilAvailable(options);
  await untilMachines(options, options.workers ?? 0);
  const tenant = await connectTenant(options);
  // As on any new cluster, no pod can be made before this.
  await eventually(() => read(SERVICE_ACCOUNTS, { namespace: 'default', name: 'default' }, tenant.client), 120);
  return tenant;
}

/** A tenant whose pods and API server can talk to this process, and that has room for many load balancers. */
export async function createReachableTenant(options: TenantOptions): Promise<Tenant> {
  const ranges = IN_LAB ? LAB_RANGES : [];
  const hard = { 'services.loadbalancers': 20, 'services.nodeports': 50 };
  await allow(options.namespace, { egressRanges: ranges, quota: hard });
  const network = { allowedEgressRanges: ranges, allowedIngressRanges: ranges };
  return createTenant({ ...options, infrastructure: { network, quota: { hard }, ...options.infrastructure } });
}

export async function deleteCluster({ namespace, name }: ClusterName): Promise<void> {
  await host.delete(CLUSTERS, { metadata: { namespace, name } });
  await untilGone(CLUSTERS, { namespace, name });
}

function describeConditions({ kind, metadata, status }: WithConditions): string {
  const lines = (status?.conditions ?? []).map((one) => `  ${one.type}=${one.status} ${one.reason} ${one.message}`);
  return [`${kind} ${metadata.name}:`, ...lines].join('\n');
}

/** Waits for a condition of the object's present generation. */
export function untilCondition(
  resource: Resource<WithConditions>,
  name: ObjectName,
  type: string,
  wanted: { status?: 'True' | 'False'; reason?: string; message?: RegExp } = { status: 'True' },
  seconds = 180,
): Promise<Condition> {
  return eventually(async () => {
    const object = await read(resource, name);
    const found = object.status?.conditions?.find((condition) => condition.type === type);
    if (found && found.observedGeneration === object.metadata.generation) {
      const { status = found.status, reason = found.reason, message = /^/ } = wanted;
      if (status === found.status && reason === found.reason && message.test(found.message ?? '')) return found;
    }
    throw new Error(`expected ${type} to be ${Object.values(wanted).join(' ')} in ${describeConditions(object)}`);
  }, seconds);
}

export async function untilAvailable(cluster: ClusterName, seconds = 240): Promise<void> {
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { status: 'True' }, seconds);
  await untilCondition(CLUSTERS, cluster, 'Available', { status: 'True' }, seconds);
}

/** Waits until every part of the control plane answers its present spec. */
export function untilSettled(cluster: ClusterName, seconds = 180): Promise<void> {
  const parts = [
    'Available',
    'CertificatesReady',
    'EndpointReady',
    'EtcdReady',
    'APIServerReady',
    'ControllerManagerReady',
    'SchedulerReady',
  ];
  return eventually(async () => {
    const object = await read(NESTED_CONTROL_PLANES, cluster);
    const holding = (object.status?.conditions ?? [])
      .filter(
        ({ status, observedGeneration }) => status === 'True' && observedGeneration === object.metadata.generation,
      )
      .map(({ type }) => type);
    if (!parts.every((part) => holding.includes(part)) || holding.includes('RollingOut')) {
      throw new Error(`not settled: ${describeConditions(object)}`);
    }
  }, seconds);
}

export function listOf<T extends KubeObject>(resource: Resource<T>, { namespace, name }: ClusterName): Promise<T[]> {
  return host.list(resource, { namespace, labelSelector: `${CLUSTER_NAME_LABEL}=${name}` });
}

/** Waits for exactly that many Machines, all Running. */
export function untilMachines(cluster: ClusterName, count: number, seconds = 180): Promise<Machine[]> {
  return eventually(async () => {
    const machines = await listOf(MACHINES, cluster);
    if (machines.length === count && machines.every(({ status }) => status?.phase === 'Running')) return machines;
    throw new Error([`expected ${count} Running Machines`, ...machines.map(describeConditions)].join('\n'));
  }, seconds);
}

/** The control plane's pods, less those that are on their way out. */
export async function podsOf(cluster: ClusterName, component?: Component): Promise<Pod[]> {
  return (await listOf(PODS, cluster)).filter(
    ({ metadata }) => !metadata.deletionTimestamp && (!component || metadata.labels?.[COMPONENT_LABEL] === component),
  );
}

export function secretOf({ namespace, name }: ClusterName, purpose: SecretPurpose): Promise<Secret> {
  return read(SECRETS, { namespace, name: secretName(name, purpose) });
}

/** A merge patch of the NestedControlPlane's spec. */
export async function patchControlPlane(cluster: ClusterName, spec: object): Promise<void> {
  await host.patch(NESTED_CONTROL_PLANES, cluster, { spec });
}

let folder: string | undefined;
let files = 0;
const clients: Client[] = [];

/** Returns the path of a private file, which `closeTenants` removes. */
export function saveFile(text: string): string {
  folder ??= mkdtempSync(join(tmpdir(), 'capn-e2e-'));
  const path = join(folder, String(files++));
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

/** Connects with one of the Cluster's kubeconfig Secrets, which is used unchanged where it can be. */
export async function connectTenant(cluster: ClusterName, purpose: SecretPurpose = 'kubeconfig'): Promise<Tenant> {
  const stored = secretText(await secretOf(cluster, purpose), 'value');
  const kubeconfig = saveFile(SITE === 'any' ? await forwardedKubeconfig(cluster, stored) : stored);
  const client = connect(kubeconfig);
  clients.push(client);
  return {
    namespace: cluster.namespace,
    name: cluster.name,
    client,
    kubeconfig,
    kubectl: (args, options) => kubectl([`--kubeconfig=${kubeconfig}`, ...args], options),
  };
}

/** Closes every tenant's client and removes the files. The tenants themselves stay. */
export function closeTenants(): void {
  for (const client of clients.splice(0)) client.close();
  closeForwards();
  if (folder) rmSync(folder, { recursive: true, force: true });
  folder = undefined;
}
