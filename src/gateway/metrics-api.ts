import { TENANT_LABEL } from '../api/labels.js';
import { METRICS_GROUP } from '../api/names.js';
import type { Client } from '../kube/client.js';
import { type Clock, timestamp } from '../kube/clock.js';
import { hasCode, messageOf } from '../kube/errors.js';
import type { KubeObject } from '../kube/objects.js';
import { fieldSelector, labelSelector } from '../kube/paths.js';
import { parseQuantity } from '../kube/quantity.js';
import { NODES, type Pod, PODS, resource } from '../kube/resources.js';
import { containersOf } from '../syncer/kinds/pods/references.js';
import { hostName, type HostScope, NAMESPACE_LABEL } from '../syncer/naming.js';
import { HttpError, parsePath } from './http.js';

const METRICS_VERSION = `${METRICS_GROUP}/v1beta1`;

interface MetricsRequest {
  /** Left out for discovery. */
  readonly resource?: 'pods' | 'nodes';
  readonly namespace?: string;
  readonly name?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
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
  };
}

// The tenant's API server has already checked the user's rights. It also reads the selectors, so that we parse none.

const POD_METRICS = resource<PodMetrics>(METRICS_VERSION, 'PodMetrics', 'pods');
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
): Promise<{ node?: string; metrics: PodMetrics }[]> {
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

async function itemsFor(scope: MetricsScope, asked: MetricsRequest): Promise<object[]> {
  const request = asked.name
    ? { namespace: asked.namespace, fieldSelector: fieldSelector({ 'metadata.name': asked.name }) }
    : asked;
  if (asked.resource === 'pods') return (await measuredPods(scope, request)).map(({ metrics }) => metrics);
  const byNode = new Map<string | undefined, PodMetrics[]>();
  for (const { node, metrics } of await measuredPods(scope, {}))
    byNode.set(node, [...(byNode.get(node) ?? []), metrics]);
  const nodes = [];
  for await (const { items } of scope.tenant.pages(NODES, request)) {
    for (const { metadata } of items)
      nodes.push(nodeMetrics(metadata.name, byNode.get(metadata.name) ?? [], timestamp(scope.now())));
    if (nodes.length > MOST_NODES) throw new HttpError(413, `there are over ${MOST_NODES} Nodes: use a selector`);
  }
  return nodes;
}

export async function answerMetrics(scope: MetricsScope, request: MetricsRequest): Promise<object> {
  if (!request.resource) return DISCOVERY;
  const header = { apiVersion: METRICS_VERSION, kind: KINDS[request.resource] };
  const items = await itemsFor(scope, request).catch((error: unknown) => {
    throw hasCode(error, 400) ? new HttpError(400, error.message) : error;
  });
  if (!request.name) return { ...header, kind: `${header.kind}List`, metadata: {}, items };
  if (!items[0])
    throw new HttpError(404, `there are no metrics for ${request.name}: check that it exists and is running`);
  return { ...header, ...items[0] };
}

interface Usage {
  readonly cpu?: string;
  readonly memory?: string;
}

interface Sample extends KubeObject {
  timestamp?: string;
  window?: string;
}

interface PodMetrics extends Sample {
  containers: { name: string; usage: Usage }[];
}

/** A host pod's metrics as the tenant's pod's, without what the host has put in it. */
function podMetrics(pod: Pod, { timestamp, window, containers }: PodMetrics): PodMetrics {
  const { namespace, name } = pod.metadata;
  const own = containersOf(pod).map((container) => container.name);
  return {
    metadata: { namespace, name, creationTimestamp: timestamp },
    timestamp,
    window,
    containers: containers.filter((container) => own.includes(container.name)),
  };
}

/** What the tenant's own pods use of a Node. The host node's total would expose other tenants' use. */
function nodeMetrics(name: string, pods: readonly PodMetrics[], now: string): Sample & { usage: Usage } {
  const usages = pods.flatMap(({ containers }) => containers.map(({ usage }) => usage));
  const total = (resource: keyof Usage): number =>
    usages.reduce((sum, usage) => sum + parseQuantity(usage[resource] ?? 0), 0);
  const usage = { cpu: `${Math.round(total('cpu') * 1e9)}n`, memory: `${Math.round(total('memory') / 1024)}Ki` };
  return {
    metadata: { name, creationTimestamp: now },
    timestamp: pods[0]?.timestamp ?? now,
    window: pods[0]?.window ?? '0s',
    usage,
  };
}
