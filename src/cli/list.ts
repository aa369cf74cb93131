import { CLUSTERS, nameIn } from '../api/cluster-api.js';
import { ConditionType } from '../api/conditions.js';
import { serverUrl } from '../api/names.js';
import { NESTED_CLUSTERS } from '../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { isConditionTrue, findCondition } from '../kube/conditions.js';
import { isDeleting, type KubeObject, type Resource } from '../kube/objects.js';
import type { Host } from './host/host.js';
import { requireProvider } from './host/installation.js';
import { ageOf, type Format, printData, printNotice, table } from './output.js';
import { type FoundTenant, isNested } from './tenant/find.js';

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

function summaryOf(tenant: FoundTenant): Summary {
  const { namespace, name, cluster, controlPlane, infrastructure } = tenant;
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
  };
}

async function summarize(host: Host, everywhere: boolean): Promise<Summary[]> {
  await requireProvider(host.client, host.context);
  const all = <T extends KubeObject>(resource: Resource<T>): Promise<T[]> =>
    host.client.list(resource, everywhere ? {} : { namespace: host.namespace });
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
    return summaryOf({ namespace, name, cluster, controlPlane, infrastructure });
  });
}

function tableOf(summaries: readonly Summary[], withNamespace: boolean): string {
  const header = ['NAMESPACE', 'NAME', 'STATUS', 'VERSION', 'WORKERS', 'ENDPOINT', 'AGE'];
  const rows = summaries.map(({ namespace, name, status, version = '', workers, endpoint = '<none>', created }) => [
    namespace,
    name,
    status,
    version,
    `${workers.ready}/${workers.desired}`,
    endpoint,
    ageOf(created, new Date()),
  ]);
  return table([header, ...rows].map((row) => row.slice(withNamespace ? 0 : 1)));
}

export async function list(host: Host, flags: { allNamespaces?: boolean; output?: Format }): Promise<void> {
  const { allNamespaces = false, output } = flags;
  const items = await summarize(host, allNamespaces);
  if (output) printData(output, { items });
  else if (items.length > 0) process.stdout.write(tableOf(items, allNamespaces));
  else printNotice(allNamespaces ? 'No tenants found.' : `No tenants found in namespace ${host.namespace}.`);
}
