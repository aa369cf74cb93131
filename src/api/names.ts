import { isIPv6 } from 'node:net';
import { digest } from '../kube/digest.js';

// Users and stored objects depend on every name made here. No suffix may end with another of the same kind,
// or two Clusters could share a name: `a` + `-b-ca` is `a-b` + `-ca`.

export const API_PORT = 6443;
export const ETCD_PORT = 2379;
export const CONTROLLER_MANAGER_PORT = 10257;

const DNS_LABEL = /^[a-z]([-a-z0-9]*[a-z0-9])?$/;
const LONGEST_LABEL = 63;
const LONGEST_NAME = 253;
// The host adds a hash of up to 11 characters to a StatefulSet's name, and uses the result as a label value.
const LONGEST_STATEFUL_SET = 52;

/** `base + suffix` where that is valid; otherwise as much of the base as fits, and a hash of all of it. */
function fit(base: string, suffix: string, longest: number, valid = DNS_LABEL.test(base)): string {
  if (valid && base.length + suffix.length <= longest) return base + suffix;
  const hash = digest(base, 10);
  const readable = base.replace(/[^a-z0-9]/g, '-').replace(/^(?=[^a-z])/, 'c');
  return `${readable.slice(0, longest - suffix.length - hash.length - 1)}-${hash}${suffix}`;
}

/** The workload of a control-plane component. */
export const deploymentName = (cluster: string, component: string): string =>
  fit(cluster, `-${component}`, LONGEST_LABEL);
export const statefulSetName = (cluster: string, component: string): string =>
  fit(cluster, `-${component}`, LONGEST_STATEFUL_SET);

/** The Deployment, and its Service. */
export const apiServerName = (cluster: string): string => deploymentName(cluster, 'apiserver');
/** The EndpointSlice that routes the API server's Service to the gateway. */
export const asleepSliceName = (cluster: string): string => fit(cluster, '-apiserver-asleep', LONGEST_LABEL);
/** The API server's second Service, for a load balancer with one port, and the EndpointSlice of that during a sleep. */
export const loadBalancerName = (cluster: string): string => fit(cluster, '-apiserver-lb', LONGEST_LABEL);
/** The StatefulSet, and the headless Service that names its members. */
export const etcdName = (cluster: string): string => statefulSetName(cluster, 'etcd');
export const etcdClientName = (cluster: string): string => fit(cluster, '-etcd-client', LONGEST_LABEL);

export const ETCD_VOLUME = 'capn-data';
export const etcdMemberName = (cluster: string, ordinal: number): string => `${etcdName(cluster)}-${ordinal}`;
export const etcdClaimName = (cluster: string, ordinal = 0): string =>
  `${ETCD_VOLUME}-${etcdMemberName(cluster, ordinal)}`;

export const SECRET_PURPOSES = [
  // Cluster API fixes these five.
  'ca',
  'etcd',
  'proxy',
  'sa',
  'kubeconfig',
  'kubeconfig-external',
  'etcd-members',
  'gateway',
  'encryption',
  'move',
] as const;
/** Each component also has a Secret of certificates, named after it. */
export type SecretPurpose = (typeof SECRET_PURPOSES)[number] | `${string}-certs`;

export const secretName = (cluster: string, purpose: SecretPurpose): string => `${cluster}-${purpose}`;
/** In the `encryption` Secret. */
export const KEYRING_KEY = 'keys.json';
export const bootstrapSecretName = (config: string): string => fit(config, '-bootstrap', LONGEST_NAME, true);

/** The Machine's own name, unless that is too long for the Node's hostname label. */
export const nodeName = (machine: string): string => fit(machine, '', LONGEST_LABEL, true);

export const PROVIDER_ID_SCHEME = 'nested://';

export function providerId(namespace: string, cluster: string, machine: string): string {
  return `${PROVIDER_ID_SCHEME}${namespace}/${cluster}/${machine}`;
}

/** The name of a Service that resolves from any namespace, whatever the host's DNS domain. */
export const serviceHost = (service: string, namespace: string): string => `${service}.${namespace}.svc`;

export function serviceNameForms(service: string, namespace: string, domain: string): string[] {
  const host = serviceHost(service, namespace);
  return [service, `${service}.${namespace}`, host, `${host}.${domain}`];
}

export const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '::1'];

export function serverUrl(host: string, port: number): string {
  return `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export function apiServerUrl(cluster: string, namespace: string): string {
  return `https://${serviceHost(apiServerName(cluster), namespace)}:${API_PORT}`;
}

/**
 * A DNS label for a tuple: as much readable text as fits, then a hash of the tuple itself.
 * Joined text alone is ambiguous, since `a-b` in `c` reads like `a` in `b-c`.
 */
export function hashedName(readable: string, tuple: readonly string[]): string {
  const hash = digest(tuple, 16);
  const text = readable
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^(?=[^a-z])/, 'x');
  return `${text.slice(0, LONGEST_LABEL - hash.length - 1).replace(/-$/, '')}-${hash}`;
}

/** A tenant's name across the host: its default workload namespace, its hand-over Secret and its gateway name. */
export const tenantId = (namespace: string, cluster: string): string =>
  hashedName(`capn-${cluster}`, [namespace, cluster]);

const stamp = (time: Date): string =>
  time
    .toISOString()
    .replace(/[-:]|\..*/g, '')
    .replace('T', '-');

export const jobName = (owner: string, task: 'take' | 'record' | 'remove' | 'verify' | 'stage' | 'swap'): string =>
  fit(owner, `-${task}`, LONGEST_LABEL);
export const moveBackupName = (cluster: string): string => `${cluster}-move`;
export const firstCopyName = (cluster: string): string => `${cluster}-move-first`;
export const timedName = (base: string, time: Date): string => fit(base, `-${stamp(time)}`, LONGEST_NAME, true);
/** The NestedBackupSchedule of `NestedControlPlane.spec.backups`. */
export const scheduleName = (cluster: string): string => `${cluster}-backups`;
export const scheduleLabel = (schedule: string): string => fit(schedule, '', LONGEST_LABEL, true);
export const initialRestoreName = (cluster: string, source: object): string =>
  `${cluster}-initial-${digest(source, 6)}`;

export function backupFile(
  prefix: string | undefined,
  namespace: string,
  cluster: string,
  backup: string,
  time: Date,
): string {
  // A file name ends at 255 bytes, and the writer adds a suffix of its own.
  return [prefix ?? [], namespace, cluster, `${stamp(time)}-${fit(backup, '', 200, true)}.age`].flat().join('/');
}

export const GATEWAY_PORT = 10250;
export const GATEWAY_SERVICE = 'capn-gateway';
export const SERVICE_ADMISSION_PATH = '/admit/services';
export const NODE_PROXY_ADMISSION_PATH = '/admit/node-proxy';
export const AUDIT_PATH = '/audit';
/** The syncer's Deployment, ServiceAccount and app label. */
export const SYNCER_NAME = 'capn-syncer';
/** The ServiceAccount as which the syncer reads the host's kubelets. */
export const KUBELET_READER = 'capn-kubelet-reader';
/** The host ServiceAccount of every tenant pod. It has no rights and its token is never mounted. */
export const WORKLOAD_ACCOUNT = 'capn-workload';
/** The host PriorityClass of every tenant pod whose own class is not mapped. It comes with the provider. */
export const TENANT_PRIORITY_CLASS = 'capn-system-tenant-pods';
/** The manager's user agent, field manager, ServiceAccount and Lease. */
export const MANAGER_NAME = 'capn-manager';
/** The manager's Deployment and app label. */
export const MANAGER_APP = 'capn-controller-manager';
export const SYNCER_USER = 'capn:syncer';
export const MANAGER_USER = 'capn:manager';
export const CLUSTER_API_USER = 'capn:cluster-api';
/** The users that call a tenant's API whether or not anybody uses the tenant. */
export const SYSTEM_USERS = [
  SYNCER_USER,
  MANAGER_USER,
  'system:apiserver',
  'system:kube-controller-manager',
  'system:kube-scheduler',
  'system:anonymous',
];
/** So does every component whose user Kubernetes does not fix. Its user begins with this. */
export const COMPONENT_USER_PREFIX = 'capn:component:';
export const FRONT_PROXY_USER = 'front-proxy-client';
export const METRICS_GROUP = 'metrics.k8s.io';
export const HTTP_ROUTES_DEFINITION = 'httproutes.gateway.networking.k8s.io';

/** Holds the messages between the manager and the syncer, and each tenant's gateway name. */
export const handoverNamespace = (providerNamespace: string): string =>
  fit(providerNamespace, '-tenants', LONGEST_LABEL);

/** Holds a copy of the encryption keys for each etcd volume. The syncer has no rights in it. */
export const keysNamespace = (providerNamespace: string): string => fit(providerNamespace, '-keys', LONGEST_LABEL);

/** The gateway identifies tenants by the name that they dial. */
export const gatewayHost = (id: string, providerNamespace: string): string =>
  serviceHost(id, handoverNamespace(providerNamespace));

/** The Service in a tenant behind its metrics API. Its API server gives the gateway this name, and expects it back. */
export const metricsService = (id: string): { namespace: string; name: string } => ({
  namespace: 'kube-system',
  name: id,
});
export const metricsHost = (id: string): string => serviceHost(id, metricsService(id).namespace);

/** The Role and the RoleBinding of a claim's holder. */
export const holderRoleName = (claim: string): string => `capn-claim-${claim}`;

export const QUOTA_NAME = 'capn-quota';
