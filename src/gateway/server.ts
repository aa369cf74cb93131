import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { AUDIT_PATH, NODE_PROXY_ADMISSION_PATH, SERVICE_ADMISSION_PATH } from '../api/names.js';
import type { Client } from '../kube/client.js';
import { certificateEndpoint, type Endpoint } from '../kube/endpoint.js';
import { messageOf } from '../kube/errors.js';
import type { Handover } from '../protocol/handover.js';
import { hostScopeOf } from '../syncer/naming.js';
import { type Caller, callerOf, tenantNamed } from './callers.js';
import { HttpError, parsePath, readBody } from './http.js';
import { hostKubelets } from './kubelet/host-kubelets.js';
import { nodeApi } from './kubelet/node-api.js';
import { parseNodeRequest, proxiedNode } from './kubelet/paths.js';
import { kubeletPorts } from './kubelet/ports.js';
import { type RequestKind, TenantLimiter } from './limiter.js';
import { answerMetrics, parseMetricsRequest } from './metrics-api.js';
import { tableVersion } from './metrics-table.js';
import { nodeProxyAdmission } from './node-proxy-admission.js';
import { NodeStreams } from './node-streams.js';
import { type Host, splice, streamLogs } from './pod-streams.js';
import { type AskTenant, serviceAdmission } from './service-admission.js';
import { auditReader, LastUse, type LastUseOptions } from './sleep/last-use.js';

export interface GatewayOptions extends LastUseOptions {
  readonly listen: { readonly host?: string; readonly port: number };
  readonly host: Host;
  readonly tenant: (id: string) => Handover | undefined;
  /** The IDs of all tenants. */
  readonly ids: () => readonly string[];
  readonly providerNamespace: string;
  /** Opens a client to a tenant. */
  readonly connect: (endpoint: Endpoint) => Client;
}

export interface Gateway {
  readonly port: number;
  /** Call it when a tenant's hand-over has changed. */
  readonly update: (id: string) => void;
  /** Ends open streams too: an exec or a followed log has no end to wait for. */
  readonly close: () => void;
}

const NO_SUCH_METRICS = 'the metrics API serves only reads of pod and node metrics, if the NestedCluster enables it';

// An exec has its command in its URL, so we take as much as a kubelet does. Its stream keeps that in memory.
const MOST_HEADER_BYTES = 1 << 20;
const isLong = ({ url = '', rawHeaders }: IncomingMessage): boolean =>
  rawHeaders.reduce((bytes, text) => bytes + text.length, url.length) > 16 << 10;

const REVIEW_PATHS = [SERVICE_ADMISSION_PATH, NODE_PROXY_ADMISSION_PATH, AUDIT_PATH];

function requestKindOf(kind: Caller['kind'], { method, url = '' }: IncomingMessage): RequestKind {
  // The API server's check that the metrics API is up must not wait behind a list.
  if (kind === 'metrics') return parseMetricsRequest(url)?.resource ? 'metrics' : 'review';
  if (parseNodeRequest(method, url)) return 'node';
  return REVIEW_PATHS.includes(parsePath(url).path) ? 'review' : 'stream';
}

/** The HTTPS side that tenant API servers call. It keeps only counts and recent answers, so any replica can answer. */
export async function serveGateway(options: GatewayOptions): Promise<Gateway> {
  const { listen, host, tenant, ids, providerNamespace, connect, now, log } = options;
  const closing = new AbortController();
  const askTenant: AskTenant = ({ settings, client }, question) => {
    const api = connect(certificateEndpoint(settings.server, client.ca, client));
    return question(api).finally(() => api.close());
  };
  const admit = serviceAdmission({ host: host.api, askTenant, now, log, signal: closing.signal });
  const admitNodeProxy = nodeProxyAdmission(host.api, askTenant);
  const requestersIn = auditReader();
  const lastUse = new LastUse(options);
  const limiter = new TenantLimiter();
  const streams = new NodeStreams();
  const workloadNamespaces = (): Set<string> =>
    new Set(ids().flatMap((id) => tenant(id)?.settings.workloadNamespace ?? []));
  const readHostKubelet = hostKubelets({ host: host.api, providerNamespace, workloadNamespaces, log });
  const answerForNode = nodeApi({ host: host.api, askTenant, readHostKubelet, now });
  const contexts = new WeakMap<Handover, SecureContext>();
  const caller = (incoming: IncomingMessage): Caller => callerOf(incoming.socket as TLSSocket, tenant);

  function httpErrorOf(error: unknown): HttpError {
    if (error instanceof HttpError) return error;
    log.warn({ cause: messageOf(error) }, 'a gateway request failed');
    return new HttpError(
      502,
      "the syncer could not complete this request on the host: try again, or ask the host's administrator to check its log",
    );
  }

  function fail(response: ServerResponse, error: unknown): void {
    if (response.destroyed) return;
    const { status, message } = httpErrorOf(error);
    response.writeHead(status, { 'content-type': 'text/plain' }).end(message);
  }

  /** The API server has checked that its user may get `nodes/proxy`. */
  async function proxied(handover: Handover, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [request, node] = [
      parseNodeRequest(incoming.method, incoming.url),
      proxiedNode(incoming.headers['x-forwarded-uri']),
    ];
    if (!request || !node) throw new HttpError(404, 'no Node is named: request /api/v1/nodes/NAME/proxy/PATH');
    await answerForNode({ handover, node, request }, incoming, response);
  }

  async function metrics(handover: Handover, { method, url = '', headers }: IncomingMessage): Promise<object> {
    const request = method === 'GET' && handover.settings.metrics && parseMetricsRequest(url);
    if (!request) throw new HttpError(404, NO_SUCH_METRICS);
    const scope = { hostScope: hostScopeOf(handover), host: host.api, now };
    return askTenant(handover, (api) =>
      answerMetrics({ ...scope, tenant: api }, request, tableVersion(headers.accept)),
    );
  }

  async function review(handover: Handover, incoming: IncomingMessage): Promise<object> {
    // The API server shows the same certificate when it relays a user's request to a Node, and then always adds this.
    if (incoming.headers['x-forwarded-for']) throw new HttpError(404, 'a Node serves nothing at this path');
    const body = await readBody(incoming);
    const { path } = parsePath(incoming.url ?? '');
    if (path === SERVICE_ADMISSION_PATH) return admit(handover, body);
    if (path === NODE_PROXY_ADMISSION_PATH) return admitNodeProxy(handover, body);
    for (const requester of requestersIn(body)) lastUse.begin(handover, requester)();
    return {};
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { handover, kind } = caller(incoming);
    if (isLong(incoming)) throw new HttpError(431, 'the URL and the headers come to over 16 KiB');
    const requestKind = requestKindOf(kind, incoming);
    const release = await limiter.acquire(handover, requestKind);
    try {
      if (requestKind === 'node') return await proxied(handover, incoming, response);
      if (requestKind === 'stream')
        return await streamLogs({ ...host, streams }, hostScopeOf(handover), incoming, response).finally(
          lastUse.begin(handover),
        );
      const body = await (kind === 'metrics' ? metrics : review)(handover, incoming);
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    } finally {
      release();
    }
  }

  async function upgrade(incoming: IncomingMessage, socket: Duplex): Promise<void> {
    const { handover, kind } = caller(incoming);
    if (kind !== 'kubelet') throw new HttpError(404, NO_SUCH_METRICS);
    const closed = new Promise((resolve) => socket.once('close', resolve));
    void closed.then(await limiter.acquire(handover, isLong(incoming) ? 'longCommand' : 'stream'));
    void closed.then(lastUse.begin(handover));
    await splice({ ...host, streams }, hostScopeOf(handover), incoming, socket);
  }

  const server = createServer({
    requestCert: true,
    // `callerOf` refuses an unknown client, with a reason.
    rejectUnauthorized: false,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    SNICallback: (serverName, done) => {
      try {
        const handover = tenantNamed(serverName, tenant);
        if (!handover) throw new Error('no such tenant');
        if (!contexts.has(handover)) {
          const ca = [handover.gateway.ca, handover.proxyCa];
          contexts.set(handover, createSecureContext({ ...handover.gateway, ca }));
          limiter.keepOnly((id) => tenant(id) !== undefined);
        }
        done(null, contexts.get(handover));
      } catch (error) {
        done(error as Error);
      }
    },
  });
  // Node reads this as it takes on each connection. A caller with no certificate gets the usual 16 KiB.
  server.prependListener('secureConnection', ({ authorized }) =>
    Object.assign(server, { maxHeaderSize: authorized ? MOST_HEADER_BYTES : undefined }),
  );
  // Longer than a Go client keeps an idle connection, so that we never close one that it is about to use.
  server.keepAliveTimeout = 120_000;
  server.on('request', (incoming, response) => {
    answer(incoming, response).catch((error: unknown) => fail(response, error));
  });
  server.on('upgrade', (incoming, socket, head) => {
    socket.on('error', () => socket.destroy()).unshift(head);
    upgrade(incoming, socket).catch((error: unknown) => {
      if (socket.destroyed) return;
      const { status, message } = httpErrorOf(error);
      const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(message)}\r\nconnection: close`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${message}`);
    });
  });
  const sockets = new Set<Duplex>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(listen.port, listen.host), 'listening');
  const ports = kubeletPorts({ address: listen.host, tenant, askTenant, nodeApi: answerForNode, fail, log });
  const update = (name: string): void => ports.controller.enqueue({ name });
  for (const id of ids()) update(id);
  void ports.controller.run(closing.signal);
  return {
    update,
    port: (server.address() as AddressInfo).port,
    close: () => {
      closing.abort();
      ports.close();
      lastUse.close();
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
