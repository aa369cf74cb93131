import { TENANT_LABEL } from '../api/labels.js';
import { METRICS_GROUP } from '../api/names.js';
import type { Client } from '../kube/client.js';
import { type Clock, timestamp } from '../kube/clock.js';
import { hasCode, messageOf } from '../kube/errors.js';
import { fieldSelector, labelSelector } from '../kube/paths.js';
import { type Node, NODES, type Pod, PODS, resource } from '../kube/resources.js';
import { containersOf } from '../syncer/kinds/pods/references.js';
import { hostName, type HostScope, NAMESPACE_LABEL } from '../syncer/naming.js';
import { HttpError, parsePath } from './http.js';
import { type Metrics, metricsTable, totalUsage } from './metrics-table.js';

const METRICS_VERSION = `${METRICS_GROUP}/v1beta1`;

interface MetricsRequest {
  /** Left out for discovery. */
  readonly resource?: 'pods' | 'nodes';
  readonly namespace?: string;
  readonly name?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** How much of each object a table's rows have. */
  readonly includeObject?: string;
}

const ROOT = `/apis/${METRICS_VERSION}`;
const NAME = '[a-z0-9][-a-z0-9.]{0,252}';
const PATH = new RegExp(`^(?:/namespaces/(${NAME})(?=/pods))?/(pods|nodes)(?:/(${NAME}))?$`);

export function parseMetricsRequest(url: string): MetricsRequest | undefined {
  const { path, query } = parsePath(url);
  if (path === ROOT) return {};
  const [, namespace, resource, name] = (path.startsWith(ROOT) && PATH.exec(path.slice(ROOT.length))) || [];
  if ((resource !== 'pods' && resource !== 'nodes') || (resource === 'pods' && name && !namespace)) return undefined;
  return {
    resource,
    namespace,
    name,
    labelSelector: query.get('labelSelector') ?? undefined,
    fieldSelector: query.get('fieldSelector') ?? undefined,
    includeObject: query.get('includeObject') ?? undefined,
  };
}

// The tenant's API server has already checked the user's rights. It also reads the selectors, so that we parse none.

const POD_METRICS = resource<Metrics>(METRICS_VERSION, 'PodMetrics', 'pods');
const KINDS = { pods: 'PodMetrics', nodes: 'NodeMetrics' } as const;

const MOST_NODES = 10_000;

interface MetricsScope {
  readonly hostScope: HostScope;
  readonly host: Client;
  readonly tenant: Client;
  readonly now: Clock;
}

const DISCOVERY = {
  apiVersion: 'v1',
  kind: 'APIResourceList',
  groupVersion: METRICS_VERSION,
  resources: Object.entries(KINDS).map(([name, kind]) => ({
    name,
    singularName: '',
    kind,
    namespaced: name === 'pods',
    verbs: ['get', 'list'],
  })),
};

async function measuredPods(
  { hostScope, host, tenant }: MetricsScope,
  request: MetricsRequest,
): Promise<{ node?: string; metrics: Metrics }[]> {
  const labels = { [TENANT_LABEL]: hostScope.id, ...(request.namespace && { [NAMESPACE_LABEL]: request.namespace }) };
  const samples = await host
    .list(POD_METRICS, { namespace: hostScope.namespace, labelSelector: labelSelector(labels) })
    .catch((error: unknown) => {
      const cause = hasCode(error, 503) ? '' : ` (${messageOf(error)})`;
      throw new HttpError(
        503,
        `the host's metrics API does not answer${cause}: ask the host's administrator to check it`,
      );
    });
  const byName = new Map(samples.map((sample) => [sample.metadata.name, sample]));
  const measured = [];
  for await (const { items } of tenant.pages(PODS, request)) {
    for (const pod of items) {
      const sample = byName.get(hostName(pod.metadata));
      if (sample) measured.push({ node: pod.spec?.nodeName, metrics: podMetrics(pod, sample) });
    }
  }
  return measured;
}

async function itemsFor(scope: MetricsScope, asked: MetricsRequest): Promise<Metrics[]> {
  const request = asked.name
    ? { namespace: asked.namespace, fieldSelector: fieldSelector({ 'metadata.name': asked.name }) }
    : asked;
  if (asked.resource === 'pods') return (await measuredPods(scope, request)).map(({ metrics }) => metrics);
  const byNode = new Map<string | undefined, Metrics[]>();
  for (const { node, metrics } of await measuredPods(scope, {}))
    byNode.set(node, [...(byNode.get(node) ?? []), metrics]);
  const nodes = [];
  for await (const { items } of scope.tenant.pages(NODES, request)) {
    for (const node of items)
      nodes.push(nodeMetrics(node, byNode.get(node.metadata.name) ?? [], timestamp(scope.now())));
    if (nodes.length > MOST_NODES) throw new HttpError(413, `there are over ${MOST_NODES} Nodes: use a selector`);
  }
  return nodes;
}

/** @param table The API version of the table to answer with. Default: the objects. */
export async function answerMetrics(scope: MetricsScope, request: MetricsRequest, table?: string): Promise<object> {
  if (!request.resource) return DISCOVERY;
  const header = { apiVersion: METRICS_VERSION, kind: KINDS[request.resource] };
  const items = await itemsFor(scope, request).catch((error: unknown) => {
    throw hasCode(error, 400) ? new HttpError(400, error.message) : error;
  });
  if (request.name && !items[0])
    throw new HttpError(404, `there are no metrics for ${request.name}: check that it exists and is running`);
  if (table)
    return metricsTable(
      table,
      items.map((item) => ({ ...header, ...item })),
      request.includeObject,
    );
  return request.name ? { ...header, ...items[0] } : { ...header, kind: `${header.kind}List`, metadata: {}, items };
}

/** A host pod's metrics as the tenant's pod's, without what the host has put in it. */
function podMetrics(pod: Pod, { timestamp, window, containers = [] }: Metrics): Metrics {
  const { namespace, name, labels } = pod.metadata;
  const own = containersOf(pod).map((container) => container.name);
  return {
    metadata: { namespace, name, labels, creationTimestamp: timestamp },
    timestamp,
    window,
    containers: containers.filter((container) => own.includes(container.name)),
  };
}

/** What the tenant's own pods use of a Node. The host node's total would expose other tenants' use. */
function nodeMetrics({ metadata: { name, labels } }: Node, pods: readonly Metrics[], now: string): Metrics {
  return {
    metadata: { name, labels, creationTimestamp: now },
    timestamp: pods[0]?.timestamp ?? now,
    window: pods[0]?.window ?? '0s',
    usage: totalUsage(pods),
  };
}
