import { APP_LABEL, type Component, componentLabels, TENANT_LABEL } from '../../../api/labels.js';
import { MANAGER_APP, SYNCER_NAME } from '../../../api/names.js';
import { hostRangesToDeny, NAMESPACE_NAME_LABEL } from '../../../isolation/allow-rules.js';
import { portsIn } from '../../../isolation/backends.js';
import { controlPlanePolicies } from '../../../isolation/control-plane-policies.js';
import type { Namespace, NetworkPolicy, Node, Pod, Service, ServiceSpec } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { hostLabels, type HostScope } from '../../naming.js';
import { HOST_SCOPE, settings, wire } from '../../syncer.fixture.js';
import { isolationPolicies, nodePortPolicies, policyLabels, publishedBy } from './isolation.js';
import { heldNodePorts } from './node-ports.js';
import { translatePolicy } from './translate.js';

// A host with two tenants, and all the policies that the provider makes there.

/** Pods have addresses in 10.244.0.0/16, and Services in 10.96.0.0/16. */
export const ADDRESSES = {
  client: '10.244.1.1',
  web: '10.244.1.2',
  dns: '10.244.1.3',
  api: '10.244.2.1',
  etcd: '10.244.2.2',
  controllers: '10.244.2.3',
  theirClient: '10.244.3.1',
  theirWeb: '10.244.3.2',
  theirApi: '10.244.4.1',
  hostDns: '10.244.5.1',
  hostPod: '10.244.5.2',
  database: '10.244.5.3',
  manager: '10.244.5.4',
  syncer: '10.244.5.5',
  hostDnsService: '10.96.0.10',
  hostApiService: '10.96.0.1',
  apiService: '10.96.0.9',
  dnsService: '10.96.0.53',
  webService: '10.96.0.80',
  databaseService: '10.96.0.54',
  node: '172.18.0.2',
  publicNode: '203.0.113.7',
  nodeResolver: '172.18.0.1',
  dockerResolver: '127.0.0.11',
  loopback: '127.0.0.1',
  linkLocal: '169.254.7.7',
  privateHost: '10.1.2.3',
  internet: '198.51.100.9',
  internet6: '2001:db8::9',
  privateByNat64: '64:ff9b::a01:203',
} as const;
export type Party = keyof typeof ADDRESSES;

export const NODE_PORT = 30080;
export const THEIR_NODE_PORT = 30081;

export interface Host {
  readonly namespaces: Namespace[];
  readonly pods: Pod[];
  readonly services: Service[];
  readonly policies: NetworkPolicy[];
}

export interface Scenario {
  readonly network?: Partial<TenantSettings['network']>;
  /** A policy of the first tenant for all of its pods but DNS. */
  readonly policy?: Omit<NonNullable<NetworkPolicy['spec']>, 'podSelector'>;
}

type Labels = Record<string, string>;

const THEIRS: HostScope = { id: 'capn-other', namespace: 'theirs' };
const HOST_DNS = { 'k8s-app': 'kube-dns' };
const DATABASE = { app: 'database' };
const DATABASE_PORTS = [5432, 15432].map((port) => ({ protocol: 'TCP', port, targetPort: 5432 }));
const DNS_PORTS = ['UDP', 'TCP'].map((protocol) => ({ protocol, port: 53, targetPort: 53 }));
const NODES: Node[] = [ADDRESSES.node, ADDRESSES.publicNode].map((address) => ({
  metadata: { name: address },
  status: { addresses: [{ type: 'InternalIP', address }] },
}));

const podAt = (name: Party, namespace: string, labels: Labels): Pod => ({
  metadata: { namespace, name, labels },
  status: { podIPs: [{ ip: ADDRESSES[name] }] },
});

const serviceAt = (name: Party, namespace: string, selector: Labels, spec: ServiceSpec): Service => ({
  metadata: { namespace, name },
  spec: { clusterIP: ADDRESSES[name], ipFamilies: ['IPv4'], selector, ...spec },
});

/** The pod `web` has a node port that leads to 8080, an Ingress that leads to 8081, and neither for 8082. */
function webServices({ namespace }: HostScope, nodePort: number): Service[] {
  const selector = hostLabels('shop', { app: 'web' });
  const ports = [81, 82].map((port) => ({ name: `p${port}`, protocol: 'TCP', port, targetPort: 8000 + port }));
  const outside = { protocol: 'TCP', port: 80, targetPort: 8080, nodePort };
  return [
    serviceAt('webService', namespace, selector, { ports }),
    {
      metadata: { namespace, name: 'outside' },
      spec: { type: 'NodePort', ipFamilies: ['IPv4'], selector, ports: [outside] },
    },
  ];
}

function policiesOf(
  hostScope: HostScope,
  own: TenantSettings,
  services: Service[],
  written: NetworkPolicy[],
): NetworkPolicy[] {
  const published = publishedBy(services, portsIn([{ name: 'webService', port: 'p81' }]), () => []);
  const nodePorts = heldNodePorts(services, NODES);
  const inputs = { hostScope, settings: own, namespaces: [], published, nodePorts };
  return [
    ...controlPlanePolicies(own, 'capn-system', ['controller-manager']).map((one) => ({
      ...one,
      metadata: { ...one.metadata, namespace: 'team' },
    })),
    ...isolationPolicies(hostScope, own, published),
    ...nodePortPolicies(hostScope, nodePorts),
    ...written.flatMap((one) => translatePolicy(one, inputs)),
  ];
}

export function hostWith({ network, policy }: Scenario = {}): Host {
  const written = policy
    ? [{ metadata: { namespace: 'shop', name: 'own' }, spec: { podSelector: {}, ...policy } }]
    : [];
  const shared = {
    hostRanges: hostRangesToDeny([ADDRESSES.node, ADDRESSES.publicNode]),
    hostDnsAddresses: ['10.96.0.0/16', `${ADDRESSES.hostDns}/32`],
  };
  const imported = { hostNamespace: 'platform', selector: DATABASE, ports: DATABASE_PORTS };
  const ours = settings({
    ...shared,
    network: { ...settings().network, ...network },
    importedServices: [
      { ...imported, target: { namespace: 'shop', name: 'database' }, addresses: [ADDRESSES.databaseService] },
    ],
  });
  const theirs = settings({
    ...shared,
    cluster: 'team/other',
    workloadNamespace: THEIRS.namespace,
    apiAddress: '10.96.0.8',
  });
  const workload = (name: Party, { id, namespace }: HostScope, app: string, policies: NetworkPolicy[] = []): Pod =>
    podAt(name, namespace, {
      [TENANT_LABEL]: id,
      ...hostLabels(app === 'dns' ? 'kube-system' : 'shop', { app }),
      ...policyLabels({ metadata: { name, labels: { app } } }, policies),
    });
  const component = (name: Party, cluster: string, part: Component): Pod =>
    podAt(name, 'team', componentLabels(cluster, part));
  const namespace = (name: string, labels?: Labels): Namespace => ({
    metadata: { name, labels: { ...labels, [NAMESPACE_NAME_LABEL]: name } },
  });
  const web = webServices(HOST_SCOPE, NODE_PORT);
  return wire({
    namespaces: [
      ...[HOST_SCOPE, THEIRS].map((one) => namespace(one.namespace, { [TENANT_LABEL]: one.id })),
      ...['team', 'kube-system', 'platform', 'capn-system'].map((name) => namespace(name)),
    ],
    pods: [
      workload('client', HOST_SCOPE, 'client', written),
      workload('web', HOST_SCOPE, 'web', written),
      workload('dns', HOST_SCOPE, 'dns'),
      workload('theirClient', THEIRS, 'client'),
      workload('theirWeb', THEIRS, 'web'),
      component('api', 'demo', 'apiserver'),
      component('etcd', 'demo', 'etcd'),
      component('controllers', 'demo', 'controller-manager'),
      component('theirApi', 'other', 'apiserver'),
      podAt('hostDns', 'kube-system', HOST_DNS),
      podAt('hostPod', 'platform', { app: 'edge' }),
      podAt('database', 'platform', DATABASE),
      podAt('manager', 'capn-system', { [APP_LABEL]: MANAGER_APP }),
      podAt('syncer', 'capn-system', { [APP_LABEL]: SYNCER_NAME }),
    ],
    services: [
      ...web,
      serviceAt('dnsService', HOST_SCOPE.namespace, hostLabels('kube-system', { app: 'dns' }), { ports: DNS_PORTS }),
      serviceAt('hostDnsService', 'kube-system', HOST_DNS, { ports: DNS_PORTS }),
      serviceAt('databaseService', 'platform', DATABASE, { ports: DATABASE_PORTS }),
      serviceAt('apiService', 'team', componentLabels('demo', 'apiserver'), {
        ports: [6443, 443].map((port) => ({ protocol: 'TCP', port, targetPort: 6443 })),
      }),
    ],
    policies: [
      ...policiesOf(HOST_SCOPE, ours, web, written),
      ...policiesOf(THEIRS, theirs, webServices(THEIRS, THEIR_NODE_PORT), []),
    ],
  });
}

/** The first packet of a connection. Default: TCP. */
export type Packet = readonly [from: Party, to: Party, port: number, protocol?: 'UDP'];
