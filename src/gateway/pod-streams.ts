import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { request as httpsRequest } from 'node:https';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../api/labels.js';
import type { Client } from '../kube/client.js';
import type { Endpoint } from '../kube/endpoint.js';
import { keyOf, type ObjectName } from '../kube/objects.js';
import { resourcePath } from '../kube/paths.js';
import { type Pod, PODS } from '../kube/resources.js';
import { syncedOn } from '../syncer/kinds/pods/synced.js';
import { jsonOrNone } from '../kube/lenient-json.js';
import { hostName, type HostScope, withTenantNames } from '../syncer/naming.js';
import { HttpError, readBody } from './http.js';
import { parseKubeletRequest, type PodRequest } from './kubelet-routes.js';
import type { NodeStreams, StreamKind } from './node-streams.js';
import { joinUpgraded } from './upgraded.js';

export interface Host {
  readonly api: Client;
  readonly endpoint: Endpoint;
}

type Relayed = { answer: IncomingMessage; socket?: Duplex };
type CountedHost = Host & { readonly streams: NodeStreams };

// What an upgrade needs, and nothing that could say who is asking.
const FORWARDED = /^(connection|upgrade|x-stream-protocol-version|sec-websocket-(key|version|protocol|extensions))$/;

function kindOf({ query }: PodRequest): StreamKind {
  const follows = query.getAll('follow').some((value) => value !== 'false');
  return follows ? 'followed logs' : 'log, exec, attach and port-forward streams';
}

/** The pod that runs for one of this tenant's. */
export async function hostPodOf(host: Client, hostScope: HostScope, pod: ObjectName): Promise<Pod | undefined> {
  const found = await host.get(PODS, { namespace: hostScope.namespace, name: hostName(pod) });
  const { labels, annotations } = found?.metadata ?? {};
  return labels?.[TENANT_LABEL] === hostScope.id && annotations?.[ORIGIN_ANNOTATION] === keyOf(pod) ? found : undefined;
}

/** The path and the node on the host, if the pod is this tenant's and the container is one that the tenant wrote. */
async function locate(
  { api }: Host,
  hostScope: HostScope,
  { pod, container, subresource, query }: PodRequest,
): Promise<{ path: string; node: string }> {
  const found = await hostPodOf(api, hostScope, pod);
  if (!found) throw new HttpError(400, `pod ${keyOf(pod)} is not running on the host: see its events`);
  if (container && !syncedOn(found)?.containers.some(([own]) => own === container)) {
    throw new HttpError(400, `container ${container} is not in pod ${keyOf(pod)}`);
  }
  const { namespace, name } = found.metadata;
  const path = `${resourcePath(PODS, { namespace, name, subresource })}?${query.toString()}`;
  return { path, node: found.spec?.nodeName ?? '' };
}

async function httpErrorFrom(answer: IncomingMessage, hostScope: HostScope, { pod }: PodRequest): Promise<HttpError> {
  const body = await readBody(answer);
  const text = (jsonOrNone(body) as { message?: string } | undefined)?.message ?? body;
  return new HttpError(answer.statusCode ?? 502, withTenantNames(text, hostScope, pod.namespace ?? '', [pod.name]));
}

/** Makes the same request of the host. It has a connection of its own, since HTTP/2 cannot be upgraded. */
async function relay(
  host: CountedHost,
  hostScope: HostScope,
  incoming: IncomingMessage,
  signal: AbortSignal,
): Promise<Relayed> {
  const request = parseKubeletRequest(incoming.url ?? '');
  if (!request || (incoming.method !== 'GET' && incoming.method !== 'POST')) {
    throw new HttpError(
      404,
      "the Nodes of a nested cluster serve only their pods' logs, exec, attach, port-forward, metrics and stats",
    );
  }
  const { path, node } = await locate(host, hostScope, request);
  host.streams.open(hostScope.id, node, kindOf(request), signal);
  const url = host.endpoint.server.replace(/\/$/, '') + path;
  const { tls, headers } = await host.endpoint.credentials();
  const forwarded: IncomingHttpHeaders = Object.fromEntries(
    Object.entries(incoming.headers).filter(([name]) => FORWARDED.test(name)),
  );
  // Node joins repeated headers with commas, and older API servers do not split this one.
  const protocols = incoming.headersDistinct['x-stream-protocol-version'];
  if (protocols) forwarded['x-stream-protocol-version'] = protocols;
  const outgoing = httpsRequest(url, {
    ...tls,
    method: incoming.method,
    headers: { ...forwarded, ...headers },
    agent: false,
    signal,
  });
  const result = await new Promise<Relayed>((resolve, reject) => {
    outgoing.on('error', reject).on('response', (answer) => resolve({ answer }));
    outgoing.on('upgrade', (answer, socket, head) => {
      socket.unshift(head);
      resolve({ answer, socket: socket.setNoDelay(true).setKeepAlive(true, 30_000) });
    });
    outgoing.end();
  });
  if (!result.socket && result.answer.statusCode !== 200) throw await httpErrorFrom(result.answer, hostScope, request);
  return result;
}

function untilClosed(stream: Duplex | ServerResponse): AbortSignal {
  const closed = new AbortController();
  // The caller may have gone while its request waited for its turn.
  if (stream.destroyed) closed.abort();
  stream.once('close', () => closed.abort());
  return closed.signal;
}

export async function streamLogs(
  host: CountedHost,
  hostScope: HostScope,
  incoming: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const { answer } = await relay(host, hostScope, incoming, untilClosed(response));
  // At once: a followed log may have nothing to say for a long time.
  response.writeHead(200, { 'content-type': 'text/plain' }).flushHeaders();
  await pipeline(answer, response).catch(() => undefined);
}

/** Serves an exec, attach or port-forward. */
export async function splice(
  host: CountedHost,
  hostScope: HostScope,
  incoming: IncomingMessage,
  client: Duplex,
): Promise<void> {
  const { answer, socket } = await relay(host, hostScope, incoming, untilClosed(client));
  if (!socket)
    throw new HttpError(400, 'only exec, attach and port-forward can be upgraded: request logs with a plain GET');
  const lines = Object.entries(answer.headersDistinct)
    .filter(([name]) => FORWARDED.test(name) || name === 'sec-websocket-accept')
    .flatMap(([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`));
  client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
  joinUpgraded(socket, client);
}
