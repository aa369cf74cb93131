import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { Socket } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import type { Logger } from 'pino';
import { Controller, DONE, type Result } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import type { ObjectName } from '../../kube/objects.js';
import { type Node, NODES } from '../../kube/resources.js';
import type { Handover } from '../../protocol/handover.js';
import { internalIps } from '../../protocol/kubelet-ports.js';
import { HttpError } from '../http.js';
import { TenantLimiter } from '../limiter.js';
import type { AskTenant } from '../service-admission.js';
import { kubeletAccess } from './access.js';
import type { NodeApi } from './node-api.js';
import { NODE_PATHS, parseNodeRequest, subresourcesFor } from './paths.js';
import { sharedReads } from './shared-reads.js';

export interface KubeletPortOptions {
  /** Default: every address. */
  readonly address?: string;
  readonly tenant: (id: string) => Handover | undefined;
  readonly askTenant: AskTenant;
  readonly nodeApi: NodeApi;
  readonly fail: (response: ServerResponse, error: unknown) => void;
  readonly log: Logger;
}

interface Listener {
  readonly port: number;
  readonly server: Server;
  readonly close: () => void;
  tls: SecureContextOptions;
}

// A scraper keeps a connection for each Node and path.
const MOST_CONNECTIONS = 1024;
const GREETING_MILLISECONDS = 10_000;

/** Each way in which a Host header can name a Node's kubelet, with the Node. */
function dialledAs(node: Node): { host: string; name: string }[] {
  const port = node.status?.daemonEndpoints?.kubeletEndpoint?.Port;
  return internalIps(node).map((ip) => ({
    host: `${ip.includes(':') ? `[${ip}]` : ip}:${port}`,
    name: node.metadata.name,
  }));
}

/**
 * Listens on a port for each tenant whose pods dial their Nodes. A client that dials an address sends no server name,
 * so only the port can tell whose certificate to show. Reconcile a tenant's ID whenever its hand-over changes.
 */
export function kubeletPorts(options: KubeletPortOptions): { controller: Controller; close: () => void } {
  const { address, tenant, askTenant, nodeApi, fail, log } = options;
  const access = kubeletAccess(askTenant);
  // Anyone who can reach a node can call, and must not use up the share of the tenant's API server.
  const limiter = new TenantLimiter();
  const nodeLists = sharedReads<ReturnType<typeof dialledAs>>({ milliseconds: 2000, bytes: 4 << 20 });
  const listeners = new Map<string, Listener>();
  let isClosed = false;

  async function answer(id: string, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const handover = tenant(id);
    if (!handover || handover.settings.asleep) throw new HttpError(503, 'the control plane is not running');
    const release = await limiter.acquire(handover, 'node');
    try {
      const user = await access.authenticate(handover, incoming);
      const request = parseNodeRequest(incoming.method, incoming.url);
      if (!request) throw new HttpError(404, `this port serves only GET of ${NODE_PATHS.join(', ')}`);
      // The address that was dialled is lost on the way through the node port. A false one is authorized all the same.
      const nodes = await nodeLists(id, () => askTenant(handover, (api) => api.collect(NODES, dialledAs)));
      const node = nodes.find(({ host }) => host === incoming.headers.host)?.name;
      if (!node) throw new HttpError(404, "the Host header is not a Node's InternalIP and kubelet port");
      await access.authorize(handover, user, node, subresourcesFor(request));
      await nodeApi({ handover, node, request }, incoming, response);
    } finally {
      release();
    }
  }

  async function listen(id: string, port: number, tls: SecureContextOptions): Promise<Listener> {
    const server = createServer(
      {
        ...tls,
        requestCert: true,
        // A token will do as well.
        rejectUnauthorized: false,
        handshakeTimeout: GREETING_MILLISECONDS,
        requestTimeout: GREETING_MILLISECONDS,
        keepAliveTimeout: 120_000,
      },
      (incoming, response) => void answer(id, incoming, response).catch((error: unknown) => fail(response, error)),
    );
    server.maxConnections = MOST_CONNECTIONS;
    const sockets = new Set<Socket>();
    server.on('connection', (socket: Socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
    await once(server.listen(port, address), 'listening');
    const close = (): void => {
      server.close();
      for (const socket of sockets) socket.destroy();
    };
    return { port, server, tls, close };
  }

  async function reconcile({ name: id }: ObjectName): Promise<Result> {
    const { kubelet: tls, settings } = tenant(id) ?? {};
    const port = tls && settings?.kubeletPorts?.gatewayPort;
    const live = listeners.get(id);
    // A connection must not outlast the CA that its client's certificate was checked against.
    if (live && (live.port !== port || live.tls.ca !== tls?.ca)) {
      live.close();
      listeners.delete(id);
      limiter.keepOnly((one) => listeners.has(one));
    }
    if (!tls || !port) return DONE;
    const listener = listeners.get(id) ?? (await listen(id, port, tls));
    listeners.set(id, listener);
    if (isClosed) listener.close();
    if (!sameJson(listener.tls, tls)) listener.server.setSecureContext(tls);
    listener.tls = tls;
    return DONE;
  }

  return {
    controller: new Controller({ name: 'kubelet-listeners', reconcile, log }),
    close: () => {
      isClosed = true;
      for (const listener of listeners.values()) listener.close();
    },
  };
}
