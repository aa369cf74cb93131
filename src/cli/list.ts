import { CLUSTERS, nameIn } from '../api/cluster-api.js';
import { ConditionType } from '../api/conditions.js';
import { CLAIM_LABEL, POOL_LABEL } from '../api/labels.js';
import { firstToEnd } from '../api/lifetime.js';
import { serverUrl } from '../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster } from '../api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../api/nested-cluster-claim.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { isConditionTrue, findCondition } from '../kube/conditions.js';
import { hasCode, ifAllowed, ifFound } from '../kube/errors.js';
import { isDeleting, type KubeObject, type Resource } from '../kube/objects.js';
import { asBytes, parseQuantity } from '../kube/quantity.js';
import type { Host } from './host/host.js';
import { requireProvider } from './host/installation.js';
import { ageOf, type Format, printData, printNotice, table } from './output.js';
import { ownUser } from './tenant/claims.js';
import { findTenantIfExists, type FoundTenant, isNested } from './tenant/find.js';

/** Scripts read these fields through `-o json`. */
interface Summary {
  readonly namespace: string;
  readonly name: string;
  readonly status: string;
  readonly message?: string;
  readonly version?: string;
  readonly workers: { readonly desired: number; readonly ready: number };
  readonly nodeMode?: string;
  readonly workloadNamespace?: string;
  readonly endpoint?: string;
  readonly created?: string;
  readonly pool?: string;
  readonly claim?: string;
  readonly expiresAt?: string;
  readonly timeLeft?: string;
  readonly usage?: NonNullable<NestedCluster['status']>['usage'];
}

function stateOf({ cluster, controlPlane, infrastructure }: FoundTenant): Pick<Summary, 'status' | 'message'> {
  if (isDeleting(cluster)) return { status: 'Deleting' };
  if (cluster.spec?.paused) return { status: 'Paused' };
  // Ours first: they name the cause that the Cluster's only sums up.
  const unmet = [
    findCondition(controlPlane, ConditionType.Available),
    findCondition(infrastructure, ConditionType.Ready),
    findCondition(cluster, ConditionType.Available),
  ].find((condition) => condition && condition.status !== 'True');
  if (unmet) return { status: unmet.reason, message: unmet.message };
  return { status: isConditionTrue(cluster, ConditionType.Available) ? 'Available' : 'Pending' };
}

function summaryOf(tenant: FoundTenant, claims: readonly NestedClusterClaim[]): Summary {
  const { namespace, name, cluster, controlPlane, infrastructure } = tenant;
  const { [POOL_LABEL]: pool, [CLAIM_LABEL]: claim } = cluster.metadata.labels ?? {};
  const holder = claims.find(
    ({ metadata, spec }) => metadata.namespace === namespace && metadata.name === claim && spec.clusterName === name,
  );
  const lifetime = firstToEnd(holder?.status?.lifetime, infrastructure?.status?.lifetime);
  const outside = controlPlane?.status?.externalEndpoint;
  const { desiredReplicas: desired = 0, readyReplicas: ready = 0 } = cluster.status?.workers ?? {};
  return {
    namespace,
    name,
    ...stateOf(tenant),
    version: controlPlane?.status?.version ?? controlPlane?.spec.version,
    workers: { desired, ready },
    nodeMode: infrastructure?.status?.nodeMode,
    workloadNamespace: infrastructure?.status?.workloadNamespace,
    endpoint: outside && serverUrl(outside.host, outside.port),
    created: cluster.metadata.creationTimestamp,
    pool,
    claim,
    expiresAt: lifetime?.expiresAt,
    timeLeft: lifetime?.timeLeft,
    usage: infrastructure?.status?.usage,
  };
}

type ListAll = <T extends KubeObject>(resource: Resource<T>) => Promise<T[]>;

async function allTenants(all: ListAll): Promise<FoundTenant[]> {
  const [clusters, controlPlanes, infrastructures] = await Promise.all([
    all(CLUSTERS),
    all(NESTED_CONTROL_PLANES),
    all(NESTED_CLUSTERS),
  ]);
  return clusters.filter(isNested).map((cluster) => {
    const { namespace = '', name } = cluster.metadata;
    const part = <T extends KubeObject>(objects: T[], named: string | undefined): T | undefined =>
      objects.find(({ metadata }) => metadata.namespace === namespace && metadata.name === named);
    const controlPlane = part(controlPlanes, nameIn(cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES));
    const infrastructure = part(infrastructures, nameIn(cluster.spec?.infrastructureRef, NESTED_CLUSTERS));
    return { namespace, name, cluster, controlPlane, infrastructure };
  });
}

/** What someone who may only claim can see. A claim with no Cluster is listed under its own name. */
async function heldSummaries(host: Host, claims: readonly NestedClusterClaim[]): Promise<Summary[]> {
  const user = await ownUser(host);
  const summaries = claims
    .filter(({ spec }) => spec.user === user)
    .map(async (claim): Promise<Summary> => {
      const {
        metadata: { namespace = '', name, creationTimestamp: created },
        spec,
      } = claim;
      const tenant =
        spec.clusterName && (await ifAllowed(findTenantIfExists({ ...host, namespace }, spec.clusterName)));
      if (tenant) return summaryOf(tenant, claims);
      const { reason: status = 'Pending', message } = findCondition(claim, ConditionType.Ready) ?? {};
      return {
        namespace,
        name,
        status,
        message,
        workers: { desired: 0, ready: 0 },
        created,
        pool: spec.poolName,
        claim: name,
      };
    });
  return Promise.all(summaries);
}

async function summarize(host: Host, everywhere: boolean): Promise<Summary[]> {
  await requireProvider(host.client, host.context);
  const all: ListAll = (resource) => host.client.list(resource, everywhere ? {} : { namespace: host.namespace });
  const claims = await ifFound(ifAllowed(all(NESTED_CLUSTER_CLAIMS)));
  return allTenants(all).then(
    (tenants) => tenants.map((tenant) => summaryOf(tenant, claims ?? [])),
    (error: unknown) => (claims && hasCode(error, 403) ? heldSummaries(host, claims) : Promise.reject(error)),
  );
}

type Column = readonly [heading: string, cell: (summary: Summary) => string | number | undefined];

const bytes = (amount: string | number | undefined): string | undefined =>
  amount === undefined ? undefined : asBytes(parseQuantity(amount)).replace(' ', '');

const USUAL: readonly Column[] = [
  ['NAME', ({ name }) => name],
  ['STATUS', ({ status }) => status],
  ['VERSION', ({ version = '' }) => version],
  ['WORKERS', ({ workers }) => `${workers.ready}/${workers.desired}`],
  ['ENDPOINT', ({ endpoint }) => endpoint],
  ['AGE', ({ created }) => ageOf(created, new Date())],
];
/** Shown only if a tenant has a value for them. */
const OPTIONAL: readonly Column[] = [
  ['TIME-LEFT', ({ timeLeft }) => timeLeft],
  ['POOL', ({ pool }) => pool],
  ['CLAIM', ({ claim }) => claim],
];
const WIDE: readonly Column[] = [
  ['PODS', ({ usage }) => usage?.pods],
  ['CPU', ({ usage }) => usage?.cpu],
  ['MEMORY', ({ usage }) => bytes(usage?.memory)],
  ['STORAGE', ({ usage }) => bytes(usage?.storage)],
];

interface ListFlags {
  readonly allNamespaces?: boolean;
  readonly output?: Format | 'wide';
}

function tableOf(summaries: readonly Summary[], { allNamespaces, output }: ListFlags): string {
  const columns: Column[] = [
    ...(allNamespaces ? [['NAMESPACE', ({ namespace }: Summary) => namespace] as const] : []),
    ...USUAL,
    ...OPTIONAL.filter(([, cell]) => summaries.some(cell)),
    ...(output === 'wide' ? WIDE : []),
  ];
  const rows = summaries.map((summary) => columns.map(([, cell]) => String(cell(summary) ?? '<none>')));
  return table([columns.map(([heading]) => heading), ...rows]);
}

export async function list(host: Host, flags: ListFlags): Promise<void> {
  const { allNamespaces = false, output } = flags;
  const items = await summarize(host, allNamespaces);
  if (output && output !== 'wide') printData(output, { items });
  else if (items.length > 0) process.stdout.write(tableOf(items, flags));
  else printNotice(allNamespaces ? 'No tenants found.' : `No tenants found in namespace ${host.namespace}.`);
}
