import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { createGunzip, gzip } from 'node:zlib';
import type { Client } from '../../kube/client.js';
import type { Clock } from '../../kube/clock.js';
import { fieldSelector } from '../../kube/paths.js';
import { serializeByKey } from '../../kube/queue.js';
import { type Node, NODES, type Pod, PODS } from '../../kube/resources.js';
import type { Handover } from '../../protocol/handover.js';
import { hostScopeOf, listedIn } from '../../syncer/naming.js';
import { HttpError } from '../http.js';
import type { AskTenant } from '../service-admission.js';
import type { HostPath, ReadHostKubelet } from './host-kubelets.js';
import { cpuCounters } from './node-usage.js';
import type { NodeRequest } from './paths.js';
import { type HostPod, hostPodOf, placedPod } from './placed-pods.js';
import { type NodeReadings, nodeSeries } from './series.js';
import { sharedReads } from './shared-reads.js';
import { nodeSummary } from './summary.js';

export interface NodeApiOptions {
  readonly host: Client;
  readonly askTenant: AskTenant;
  readonly readHostKubelet: ReadHostKubelet;
  readonly now: Clock;
}

/** Answers a request that has been authorized. */
export type NodeApi = (
  about: { readonly handover: Handover; readonly node: string; readonly request: NodeRequest },
  incoming: IncomingMessage,
  response: ServerResponse,
) => Promise<void>;

const LONGEST_POD_LIST = 16 << 20;
const SEND_MILLISECONDS = 30_000;

const boundTo = ({ metadata }: Node): { fieldSelector: string } => ({
  fieldSelector: fieldSelector({ 'spec.nodeName': metadata.name }),
});

async function podList(tenant: Client, node: Node, onlyRunning: boolean): Promise<string> {
  let length = 0;
  const asText = ({ metadata, spec, status }: Pod): string | undefined => {
    if (onlyRunning && status?.phase !== 'Running') return undefined;
    const text = JSON.stringify({ metadata, spec, status });
    length += text.length;
    if (length > LONGEST_POD_LIST)
      throw new HttpError(413, "this Node's pods come to over 16 MiB: list them through the API server");
    return text;
  };
  const items = await tenant.collect(PODS, asText, boundTo(node));
  return `{"kind":"PodList","apiVersion":"v1","metadata":{},"items":[${items.join(',')}]}`;
}

/** Only what is true of the tenant's Node. The host kubelet's settings are the host's business. */
function kubeletConfig({ status }: Node, { settings }: Handover): object {
  const port = status?.daemonEndpoints?.kubeletEndpoint?.Port;
  return { kubeletconfig: { clusterDomain: settings.dnsDomain, maxPods: Number(status?.capacity?.pods ?? 0), port } };
}

function contentType({ path }: NodeRequest): string {
  if (path.startsWith('/metrics')) return 'text/plain; version=0.0.4; charset=utf-8';
  return path === '/healthz' ? 'text/plain; charset=utf-8' : 'application/json';
}

/** The paths of the kubelet API that describe a Node. What they cost does not grow with the number of requests. */
export function nodeApi({ host, askTenant, readHostKubelet, now }: NodeApiOptions): NodeApi {
  const sizeOf = ({ length }: Buffer): number => Math.max(length, 16 << 10);
  const measurements = sharedReads<Buffer>({ milliseconds: 10_000, bytes: 16 << 20, sizeOf });
  const descriptions = sharedReads<Buffer>({ milliseconds: 1000, bytes: 8 << 20, sizeOf });
  const hostPods = sharedReads<HostPod[]>({ milliseconds: 10_000, bytes: 16 << 20 });
  const counterFor = cpuCounters();
  const inTurn = serializeByKey();

  async function measure(handover: Handover, tenant: Client, node: Node, path: HostPath): Promise<NodeReadings> {
    const hostScope = hostScopeOf(handover);
    const onHost = await hostPods(handover.id, () => host.collect(PODS, hostPodOf, listedIn(hostScope)));
    const byOrigin = new Map<string | undefined, HostPod>(onHost.map((pod) => [pod.originUid, pod]));
    const pods = await tenant.collect(
      PODS,
      (pod) => {
        const hostPod = byOrigin.get(pod.metadata.uid);
        return hostPod && placedPod(pod, hostPod);
      },
      boundTo(node),
    );
    const names = [...new Set(pods.map((pod) => pod.host.node))];
    const answers = await Promise.allSettled(
      names.map(async (name) => ({ name, lines: await readHostKubelet(name, path, hostScope.namespace) })),
    );
    const hostNodes = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    if (names.length > 0 && hostNodes.length === 0) {
      throw new HttpError(
        503,
        "the host's kubelet does not answer for this Node's pods: ask the host's administrator to check the syncer's log",
      );
    }
    const countCpu = counterFor(`${handover.id} ${node.metadata.uid} ${path}`);
    return { node, pods, hostNodes, isPartial: hostNodes.length < names.length, countCpu, now: now() };
  }

  async function render(handover: Handover, tenant: Client, name: string, request: NodeRequest): Promise<string> {
    const node = await tenant.get(NODES, { name });
    if (!node) throw new HttpError(404, `there is no Node ${name}`);
    const { path, onlyCpuAndMemory } = request;
    if (path === '/healthz') return 'ok';
    if (path === '/configz') return JSON.stringify(kubeletConfig(node, handover));
    if (path === '/pods' || path === '/runningpods') return podList(tenant, node, path === '/runningpods');
    const readings = await measure(handover, tenant, node, path);
    return path === '/stats/summary'
      ? JSON.stringify(nodeSummary(readings, onlyCpuAndMemory))
      : nodeSeries(path, readings);
  }

  return async ({ handover, node, request }, incoming, response) => {
    const read = /^\/(metrics|stats)/.test(request.path) ? measurements : descriptions;
    const pack = async (): Promise<Buffer> =>
      promisify(gzip)(await askTenant(handover, (tenant) => render(handover, tenant, node, request)), { level: 1 });
    // A list of pods is the one answer that a tenant can make large.
    const load = request.path.endsWith('pods') ? (): Promise<Buffer> => inTurn(handover.id, pack) : pack;
    const packed = await read([handover.id, node, request.path, request.onlyCpuAndMemory].join(' '), load);
    const takesGzip = /\bgzip\b(?!;q=0)/.test(String(incoming.headers['accept-encoding']));
    response.writeHead(200, { 'content-type': contentType(request), ...(takesGzip && { 'content-encoding': 'gzip' }) });
    const body = takesGzip ? Readable.from([packed]) : createGunzip().end(packed);
    // A caller that stops reading must not keep its place, or the answer's memory.
    await pipeline(body, response, { signal: AbortSignal.timeout(SEND_MILLISECONDS) }).catch(() => undefined);
  };
}
