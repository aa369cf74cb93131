import { randomBytes } from 'node:crypto';
import { COMPONENT_LABEL } from '../../src/api/labels.js';
import { type AllowanceSpec, NESTED_ALLOWANCES } from '../../src/api/nested-allowance.js';
import { Client } from '../../src/kube/client.js';
import { type Endpoint, loadEndpoint } from '../../src/kube/endpoint.js';
import {
  controllerReference,
  isDeleting,
  keyOf,
  type KubeObject,
  type ObjectName,
  type Resource,
} from '../../src/kube/objects.js';
import { DEPLOYMENTS, NAMESPACES, NETWORK_POLICIES, type Pod, PODS } from '../../src/kube/resources.js';
import { Http2Transport, type Transport, type TransportOptions } from '../../src/kube/transport.js';
import { eventually } from './eventually.js';
import { kubectl } from './shell.js';
import { IN_LAB, type ProviderProcess, site } from './site.js';

/** Connects at the first request, to where the site reaches that server. */
export function dial(endpoint: () => Endpoint, options?: TransportOptions): Transport {
  let real: Promise<Transport> | undefined;
  const open = async (found: Endpoint) =>
    new Http2Transport({ ...found, server: await site.route(found.server) }, options);
  return {
    send: async (request) => (await (real ??= open(endpoint()))).send(request),
    close: () => void real?.then((transport) => transport.close()),
  };
}

export const connect = (kubeconfig?: string): Client =>
  new Client(
    dial(() => loadEndpoint(kubeconfig)),
    'test',
  );

/** The host's administrator. The process cannot end until it is closed. */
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
export const SYNCER = { namespace: 'capn-system', name: 'capn-syncer' } as const;

export const isReady = (pod: Pod): boolean =>
  !isDeleting(pod) && !!pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

export const podsOfDeployment = ({ namespace, name }: ObjectName): Promise<Pod[]> =>
  host.list(PODS, { namespace, labelSelector: `app.kubernetes.io/name=${name}` });

/** A path of a ready pod's diagnostics port, such as `/healthz`. */
export async function diagnostics(deployment: ObjectName, path: string): Promise<string> {
  const pod = (await podsOfDeployment(deployment)).find(isReady);
  if (!pod) throw new Error(`${deployment.name} has no ready pod`);
  return host.text(`/api/v1/namespaces/${deployment.namespace}/pods/${pod.metadata.name}:8080/proxy${path}`);
}

export function deployed(deployment: typeof MANAGER | typeof SYNCER): ProviderProcess {
  return {
    logs: () => kubectl(['logs', '-n', deployment.namespace, `deployment/${deployment.name}`, '--tail=-1']),
    metrics: () => diagnostics(deployment, '/metrics'),
    async scale(replicas) {
      await host.patch(DEPLOYMENTS, deployment, { spec: { replicas } });
      await eventually(async () => {
        const pods = await podsOfDeployment(deployment);
        if (pods.length !== replicas || !pods.every(isReady))
          throw new Error(`${deployment.name} is not at ${replicas} ready pods`);
      }, 120);
    },
  };
}

const manager = () => site.manager ?? deployed(MANAGER);

export const managerPods = () => podsOfDeployment(MANAGER);
export const managerLogs = () => manager().logs();
export const managerMetrics = () => manager().metrics();
export const scaleManager = (replicas: number) => manager().scale(replicas);

export async function restartManager(): Promise<void> {
  await scaleManager(0);
  await scaleManager(1);
}
