import type { Logger } from 'pino';
import { RESOURCE_SET_BINDINGS, RESOURCE_SETS } from '../api/add-ons.js';
import * as capi from '../api/cluster-api.js';
import {
  APP_LABEL,
  CLAIM_LABEL,
  ETCD_OF_LABEL,
  MANAGED_LABELS,
  OUR_SLICE_LABELS,
  POOL_LABEL,
  SERVICE_NAME_LABEL,
  TENANT_LABEL,
} from '../api/labels.js';
import { handoverNamespace, SYNCER_NAME, tenantId } from '../api/names.js';
import { NESTED_ALLOWANCES } from '../api/nested-allowance.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../api/nested-backup.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../api/nested-bootstrap-config.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS } from '../api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from '../api/nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../api/nested-control-plane.js';
import { NESTED_MACHINE_TEMPLATES, NESTED_MACHINES } from '../api/nested-machine.js';
import { NESTED_RESTORES } from '../api/nested-restore.js';
import { HOST_DNS } from '../isolation/allow-rules.js';
import type { Client } from '../kube/client.js';
import type { Condition } from '../kube/conditions.js';
import { Informer, type InformerOptions } from '../kube/informer.js';
import { keyOf, type KubeObject, type ObjectName, oldestFirst, type Resource } from '../kube/objects.js';
import * as core from '../kube/resources.js';
import type { Indexer } from '../kube/store.js';
import { ACTIVATOR_LABEL } from '../protocol/activator.js';
import { RUN_ONCE } from '../protocol/run-once.js';
import { GIVE_TO_ANNOTATION } from '../protocol/volumes.js';
import { WEB_ACTIVATOR_LABEL } from '../protocol/web-activator.js';
import type { Settings } from './settings.js';

type WithConditions = KubeObject & { status?: { conditions?: Condition[] } };

const BY_CLUSTER = 'cluster';
const BY_REFERENCE = 'reference';
const BY_TENANT = 'tenant';

const some = (value: string | undefined): string[] => (value ? [value] : []);
const tenant = ({ metadata }: KubeObject): string[] => some(metadata.labels?.[TENANT_LABEL]);
const activated = ({ metadata }: KubeObject): string[] => [metadata.labels?.[ACTIVATOR_LABEL] ?? ''];
const webActivated = ({ metadata }: KubeObject): string[] => some(metadata.labels?.[WEB_ACTIVATOR_LABEL]);
const owners = ({ metadata }: KubeObject): string[] => (metadata.ownerReferences ?? []).map(({ uid }) => uid);
const referenceKey = (kind: string, name: ObjectName): string => `${kind}/${keyOf(name)}`;

/** The Cluster that an object's label names. */
export function labelledCluster({ metadata }: KubeObject): ObjectName | undefined {
  const name = metadata.labels?.[capi.CLUSTER_NAME_LABEL];
  return name ? { namespace: metadata.namespace, name } : undefined;
}

/** The Cluster that an object's spec names, in the kinds that have such a field. */
export function namedCluster({ metadata, spec }: KubeObject & { spec?: object }): ObjectName | undefined {
  const { clusterName: name } = (spec ?? {}) as { clusterName?: string };
  return name ? { namespace: metadata.namespace, name } : undefined;
}

function leanNode({ metadata: { name, uid, resourceVersion, labels }, spec, status }: core.Node): core.Node {
  const conditions = status?.conditions?.flatMap(({ type, status }) => (type === 'Ready' ? { type, status } : []));
  return {
    metadata: { name, uid, resourceVersion, labels },
    spec: { providerID: spec?.providerID, taints: spec?.taints, podCIDRs: spec?.podCIDRs },
    status: { addresses: status?.addresses, allocatable: status?.allocatable, nodeInfo: status?.nodeInfo, conditions },
  };
}

function leanPod({ metadata }: core.Pod): core.Pod {
  const { namespace, name, uid, resourceVersion, deletionTimestamp, deletionGracePeriodSeconds } = metadata;
  return { metadata: { namespace, name, uid, resourceVersion, deletionTimestamp, deletionGracePeriodSeconds } };
}

/**
 * Cluster API's status is most of each object. We read only how far a deletion has come, a probe that has failed, and
 * whether a pool's Cluster is available.
 */
function leanStatus<T extends WithConditions>(object: T): T {
  const isPooled = !!object.metadata.labels?.[POOL_LABEL];
  const conditions = object.status?.conditions?.filter(
    ({ type, status }) =>
      (type === 'Deleting' && status === 'True') ||
      (type === 'RemoteConnectionProbe' && status === 'False') ||
      (isPooled && (type === 'Available' || type === 'TopologyReconciled')),
  );
  return { ...object, status: conditions?.length ? { conditions } : undefined };
}

function byCluster(object: KubeObject): string[] {
  const cluster = labelledCluster(object);
  return cluster ? [keyOf(cluster)] : [];
}

type CreateCache<T extends KubeObject> = (client: Client, settings: Settings, log: Logger) => Informer<T>;

/** @param namespaceOf Default: every namespace. */
function cache<T extends KubeObject>(
  resource: Resource<T>,
  options: Omit<InformerOptions<NoInfer<T>>, 'log' | 'namespace'> = {},
  namespaceOf?: (settings: Settings) => string | undefined,
): CreateCache<T> {
  return (client, settings, log) =>
    new Informer(client, resource, { ...options, namespace: namespaceOf?.(settings), log });
}

const inWatched = ({ namespace }: Settings): string | undefined => namespace;
const inProvider = ({ providerNamespace }: Settings): string => providerNamespace;
const inHandovers = ({ providerNamespace }: Settings): string => handoverNamespace(providerNamespace);

const all = <T extends KubeObject>(resource: Resource<T>, selector?: Record<string, string>): CreateCache<T> =>
  cache(resource, { labelSelector: selector, indexes: { [BY_CLUSTER]: byCluster } }, inWatched);

/** Only what the manager made, so its memory does not grow with the host. */
const ours = <T extends KubeObject>(resource: Resource<T>): CreateCache<T> => all(resource, MANAGED_LABELS);

function referring<T extends WithConditions>(
  resource: Resource<T>,
  references: (object: T) => (capi.ContractReference | undefined)[],
  otherIndexes: Record<string, Indexer<T>> = {},
): CreateCache<T> {
  const byReference = (object: T): string[] =>
    references(object).flatMap((to) => (to ? referenceKey(to.kind, { ...object.metadata, name: to.name }) : []));
  const indexes = { ...otherIndexes, [BY_REFERENCE]: byReference, [BY_CLUSTER]: byCluster };
  return cache(resource, { trim: leanStatus, indexes }, inWatched);
}

const slicesOf = (namespace: string, labels: Record<string, string>): CreateCache<core.EndpointSlice> =>
  cache(core.ENDPOINT_SLICES, { labelSelector: labels }, () => namespace);

const CACHES = {
  clusters: referring(capi.CLUSTERS, ({ spec }) => [spec?.controlPlaneRef, spec?.infrastructureRef], {
    [BY_TENANT]: ({ metadata }) => [tenantId(metadata.namespace ?? '', metadata.name)],
    pool: ({ metadata: { namespace, labels } }) => some(labels?.[POOL_LABEL]).map((name) => keyOf({ namespace, name })),
  }),
  machines: referring(capi.MACHINES, ({ spec }) => [spec.infrastructureRef, spec.bootstrap.configRef]),
  machineDeployments: referring(capi.MACHINE_DEPLOYMENTS, () => []),
  machineTemplates: all(NESTED_MACHINE_TEMPLATES),
  /** Their labels, addresses, pod ranges and readiness only. */
  nodes: cache(core.NODES, { trim: leanNode }),
  /** The addresses of the host's own API servers. */
  hostApiSlices: slicesOf('default', { [SERVICE_NAME_LABEL]: 'kubernetes' }),
  /** The addresses of the host's cluster DNS. */
  hostDnsSlices: slicesOf('kube-system', { [HOST_DNS.key]: HOST_DNS.value }),
  syncerLeases: cache(core.LEASES, {}, inHandovers),
  handovers: cache(core.SECRETS, { labelSelector: TENANT_LABEL }, inHandovers),
  activators: cache(core.SECRETS, { labelSelector: ACTIVATOR_LABEL, indexes: { [BY_TENANT]: activated } }, inHandovers),
  // The host's own slices carry their Service's labels.
  activatorSlices: all(core.ENDPOINT_SLICES, { ...MANAGED_LABELS, ...OUR_SLICE_LABELS }),
  webActivators: cache(
    core.SECRETS,
    { labelSelector: WEB_ACTIVATOR_LABEL, indexes: { [BY_TENANT]: webActivated } },
    inHandovers,
  ),
  webSlices: cache(core.ENDPOINT_SLICES, {
    labelSelector: WEB_ACTIVATOR_LABEL,
    indexes: { [BY_TENANT]: webActivated },
  }),
  /** The syncer's pods. */
  gateways: cache(core.PODS, { labelSelector: { [APP_LABEL]: SYNCER_NAME } }, inProvider),
  /** Tenants' host pods that have our finalizer: only the fields about their deletion. */
  runOncePods: cache(core.PODS, { labelSelector: RUN_ONCE, trim: leanPod }),
  /** The syncer's reports on tenants. */
  reports: cache(core.CONFIG_MAPS, { labelSelector: TENANT_LABEL, indexes: { owner: owners } }, inHandovers),
  allowances: cache(NESTED_ALLOWANCES),
  nestedClusters: all(NESTED_CLUSTERS),
  controlPlanes: all(NESTED_CONTROL_PLANES),
  nestedMachines: all(NESTED_MACHINES),
  bootstrapConfigs: all(NESTED_BOOTSTRAP_CONFIGS),
  backups: all(NESTED_BACKUPS),
  schedules: all(NESTED_BACKUP_SCHEDULES),
  restores: all(NESTED_RESTORES),
  pools: cache(NESTED_CLUSTER_POOLS, {}, inWatched),
  clusterClaims: cache(
    NESTED_CLUSTER_CLAIMS,
    { indexes: { pool: ({ metadata, spec }) => [keyOf({ ...metadata, name: spec.poolName })] } },
    inWatched,
  ),
  holderRoles: cache(core.ROLES, { labelSelector: CLAIM_LABEL }, inWatched),
  holderBindings: cache(core.ROLE_BINDINGS, { labelSelector: CLAIM_LABEL }, inWatched),
  resourceSets: cache(RESOURCE_SETS, {}, inWatched),
  resourceSetBindings: cache(RESOURCE_SET_BINDINGS, {}, inWatched),
  secrets: ours(core.SECRETS),
  services: ours(core.SERVICES),
  ingresses: ours(core.INGRESSES),
  claims: ours(core.CLAIMS),
  workloadClaims: cache(core.CLAIMS, {
    labelSelector: TENANT_LABEL,
    indexes: { tenant, volume: ({ spec }) => some(spec?.volumeName) },
  }),
  /** Every volume of the host, since a new one has no label yet. Its source and placement are left out. */
  volumes: cache(core.PERSISTENT_VOLUMES, {
    trim: (whole) => ({ ...whole, spec: { ...whole.spec, csi: undefined, nodeAffinity: undefined } }),
    indexes: { tenant, recipient: ({ metadata }) => some(metadata.annotations?.[GIVE_TO_ANNOTATION]) },
  }),
  etcdVolumes: cache(core.PERSISTENT_VOLUMES, {
    labelSelector: ETCD_OF_LABEL,
    indexes: {
      claim: ({ spec }) => [keyOf({ namespace: spec?.claimRef?.namespace, name: spec?.claimRef?.name ?? '' })],
    },
  }),
  statefulSets: ours(core.STATEFUL_SETS),
  deployments: ours(core.DEPLOYMENTS),
  budgets: ours(core.DISRUPTION_BUDGETS),
  policies: ours(core.NETWORK_POLICIES),
  jobs: ours(core.JOBS),
  pods: ours(core.PODS),
};

export type Caches = { readonly [Name in keyof typeof CACHES]: ReturnType<(typeof CACHES)[Name]> };

export function createCaches(client: Client, settings: Settings, log: Logger): Caches {
  const caches = Object.entries(CACHES).map(([name, create]) => [name, create(client, settings, log)]);
  return Object.fromEntries(caches) as Caches;
}

export function ofCluster<T extends KubeObject>(informer: Informer<T>, cluster: ObjectName | undefined): T[] {
  return cluster ? informer.lookUp(BY_CLUSTER, keyOf(cluster)) : [];
}

/** The Cluster of an object in the hand-over namespace. */
export function handedOverCluster(
  { clusters }: Caches,
  { metadata: { labels = {} } }: KubeObject,
): ObjectName | undefined {
  return clusters.lookUp(BY_TENANT, labels[TENANT_LABEL] ?? labels[ACTIVATOR_LABEL] ?? '')[0]?.metadata;
}

export const ofTenant = <T extends KubeObject>(informer: Informer<T>, id: string): T[] =>
  informer.lookUp(BY_TENANT, id);

export const activatorsOf = ({ activators }: Caches, id: string): core.Secret[] => ofTenant(activators, id);

/** The Clusters or Machines that refer to an object, oldest first. Cluster API adds its owner reference seconds later. */
export function referrers<T extends capi.Cluster | capi.Machine>(informer: Informer<T>, object: KubeObject): T[] {
  return oldestFirst(informer.lookUp(BY_REFERENCE, referenceKey(object.kind ?? '', object.metadata)));
}

/** The object of the given kind that a Cluster's or Machine's reference points at: one name, or none. */
export function referredTo(
  from: KubeObject,
  reference: capi.ContractReference | undefined,
  kind: Resource,
): ObjectName[] {
  const name = capi.nameIn(reference, kind);
  return name === undefined ? [] : [{ namespace: from.metadata.namespace, name }];
}

/** The cached object that a Cluster's or Machine's reference points at. */
export function referent<T extends KubeObject>(
  informer: Informer<T>,
  from: KubeObject,
  reference: capi.ContractReference | undefined,
): T | undefined {
  const [name] = referredTo(from, reference, informer.resource);
  return name && informer.get(name);
}

export const controlPlaneOf = ({ controlPlanes }: Caches, cluster: capi.Cluster): NestedControlPlane | undefined =>
  referent(controlPlanes, cluster, cluster.spec?.controlPlaneRef);

export const infrastructureOf = ({ nestedClusters }: Caches, cluster: capi.Cluster): NestedCluster | undefined =>
  referent(nestedClusters, cluster, cluster.spec?.infrastructureRef);

/** The Cluster of one of our objects. Once labelled, an object stays with that Cluster even if another refers to it. */
export function clusterOf(caches: Caches, object: KubeObject): capi.Cluster | undefined {
  const labelled = namedCluster(object) ?? labelledCluster(object);
  if (labelled) return caches.clusters.get(labelled);
  const [machine] = referrers(caches.machines, object);
  if (machine) return caches.clusters.get({ namespace: object.metadata.namespace, name: machine.spec.clusterName });
  return referrers(caches.clusters, object)[0];
}
