import { randomBytes } from 'node:crypto';
import { COMPONENT_LABEL } from '../../src/api/labels.js';
import { type AllowanceSpec, NESTED_ALLOWANCES } from '../../src/api/nested-allowance.js';
import { Client } from '../../src/kube/client.js';
import { loadEndpoint } from '../../src/kube/endpoint.js';
import {
  controllerReference,
  isDeleting,
  keyOf,
  type KubeObject,
  type ObjectName,
  type Resource,
} from '../../src/kube/objects.js';
import { DEPLOYMENTS, NAMESPACES, NETWORK_POLICIES, type Pod, PODS } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { eventually } from './eventually.js';
import { kubectl } from './shell.js';

/** On any other host, neither its Services' names nor its pods' addresses can be reached from this process. */
export const IN_LAB = !process.env.CAPN_ANY_HOST;

// Some tests stop the manager and change the default StorageClass, which must never happen to someone's own cluster.
if (IN_LAB && !process.env.CAPN_LAB) throw new Error('this needs the lab: run it under `hack/lab exec --`');

export const connect = (kubeconfig?: string): Client =>
  new Client(new Http2Transport(loadEndpoint(kubeconfig)), 'test');

/** The lab's administrator. The process cannot end until it is closed. */
export const host = connect();

export const uniqueName = (prefix: string): string => `${prefix}-${randomBytes(3).toString('hex')}`;

/** Like `get`, for an object that must exist. */
export async function read<T extends KubeObject>(resource: Resource<T>, name: ObjectName, client = host): Promise<T> {
  const object = await client.get(resource, name);
  if (!object) throw new Error(`${resource.kind} ${keyOf(name)} does not exist`);
  return object;
}

export function untilGone(resource: Resource, name: ObjectName, seconds = 120): Promise<void> {
  return eventually(async () => {
    const object = await host.get(resource, name);
    if (object) throw new Error(`${resource.kind} ${keyOf(name)} is still there: ${JSON.stringify(object)}`);
  }, seconds);
}

/** The lab's router, where this process is, and its nodes, which forward for it. */
export const LAB_RANGES = ['10.99.0.0/24', 'fd00:99::/64'];

/** Gives the Clusters of a namespace a further NestedAllowance, which goes when the namespace does. */
export async function allow(namespace: string, spec: AllowanceSpec) {
  const ownerReferences = [controllerReference(NAMESPACES, await read(NAMESPACES, { name: namespace }))];
  return host.create(NESTED_ALLOWANCES, {
    metadata: { name: uniqueName(namespace), ownerReferences },
    spec: { namespaces: [namespace], ...spec },
  });
}

/** A fresh namespace that enforces Pod Security `restricted`. In the lab, this process may dial etcd there. */
export async function createNamespace(prefix: string): Promise<string> {
  const name = uniqueName(prefix);
  await host.create(NAMESPACES, { metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } });
  if (IN_LAB) {
    const ingress = [{ from: LAB_RANGES.map((cidr) => ({ ipBlock: { cidr } })) }];
    const spec = { podSelector: { matchLabels: { [COMPONENT_LABEL]: 'etcd' } }, ingress };
    await host.create(NETWORK_POLICIES, { metadata: { namespace: name, name: 'tests' }, spec });
  }
  return name;
}

/** Only asks. `untilGone` waits. */
export const deleteNamespace = (name: string): Promise<void> => host.delete(NAMESPACES, { metadata: { name } });

export const MANAGER = { namespace: 'capn-system', name: 'capn-controller-manager' } as const;

export const isReady = (pod: Pod): boolean =>
  !isDeleting(pod) && !!pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

export function managerPods(): Promise<Pod[]> {
  return host.list(PODS, { namespace: MANAGER.namespace, labelSelector: `app.kubernetes.io/name=${MANAGER.name}` });
}

/** All that the running manager has logged. */
export function managerLogs(): Promise<string> {
  return kubectl(['logs', '-n', MANAGER.namespace, `deployment/${MANAGER.name}`, '--tail=-1']);
}

/** Resolves when exactly that many pods are left, and all are ready. */
export async function scaleManager(replicas: number): Promise<void> {
  await host.patch(DEPLOYMENTS, MANAGER, { spec: { replicas } });
  await eventually(async () => {
    const pods = await managerPods();
    if (pods.length !== replicas || !pods.every(isReady))
      throw new Error(`the manager is not at ${replicas} ready pods`);
  }, 120);
}

export async function restartManager(): Promise<void> {
  await scaleManager(0);
  await scaleManager(1);
}

/** A path of the running manager's diagnostics port, such as `/metrics`. */
export async function managerDiagnostics(path: string): Promise<string> {
  const pod = (await managerPods()).find(isReady);
  if (!pod) throw new Error('the manager has no ready pod');
  return host.text(`/api/v1/namespaces/${MANAGER.namespace}/pods/${pod.metadata.name}:8080/proxy${path}`);
}
