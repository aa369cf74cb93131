import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import type { Logger } from 'pino';
import type { Handover } from '../api/handover.js';
import { SERVICE_ADMISSION_PATH } from '../api/names.js';
import { messageOf } from '../kube/errors.js';
import type { Home } from '../syncer/naming.js';
import { readBody } from './body.js';
import { type Host, splice, streamLogs } from './pod-streams.js';
import { Rejection } from './rejection.js';
import { serviceAdmission } from './service-admission.js';

export interface GatewayOptions {
  readonly listen: { readonly host?: string; readonly port: number };
  readonly host: Host;
  readonly tenant: (id: string) => Handover | undefined;
  readonly log: Logger;
}

export interface Gateway {
  readonly port: number;
  /** Ends open streams too: an exec or a followed log has no end to wait for. */
  readonly close: () => void;
}

/** The HTTPS side that tenant API servers call. It keeps no state, so any replica can answer. */
export async function serveGateway({ listen, host, tenant, log }: GatewayOptions): Promise<Gateway> {
  const admit = serviceAdmission(host.api);
  const contexts = new WeakMap<Handover, SecureContext>();

  function named(serverName: unknown): Handover | undefined {
    const handover = typeof serverName === 'string' ? tenant(serverName.split('.')[0] ?? '') : undefined;
    return handover?.settings.gatewayHost === serverName ? handover : undefined;
  }

  /** Checked at each request and not only in the handshake: a TLS session can be resumed under another name. */
  function caller(incoming: IncomingMessage): Home {
    const socket = incoming.socket as TLSSocket;
    const handover = named(socket.servername);
    const peer = socket.getPeerX509Certificate();
    if (!handover || !socket.authorized || !peer?.verify(new X509Certificate(handover.gateway.ca).publicKey)) {
      throw new Rejection(401, "only a tenant's own API server may call its gateway");
    }
    return { id: handover.id, namespace: handover.settings.workloadNamespace };
  }

  function rejectionOf(error: unknown): Rejection {
    if (error instanceof Rejection) return error;
    log.warn({ cause: messageOf(error) }, 'a gateway request failed');
    return new Rejection(502, 'the gateway cannot reach the host');
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const home = caller(incoming);
    if (incoming.url?.split('?')[0] !== SERVICE_ADMISSION_PATH) return streamLogs(host, home, incoming, response);
    const review = await admit(home, await readBody(incoming));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(review));
  }

  const server = createServer({
    requestCert: true,
    // A stranger is told why, by `caller`.
    rejectUnauthorized: false,
    keepAlive: true,
    keepAliveInitialDelay: 30_000,
    SNICallback: (serverName, done) => {
      try {
        const handover = named(serverName);
        if (!handover) throw new Error('no such tenant');
        if (!contexts.has(handover)) contexts.set(handover, createSecureContext(handover.gateway));
        done(null, contexts.get(handover));
      } catch (error) {
        done(error as Error);
      }
    },
  });
  // Longer than a Go client keeps an idle connection, so that we never close one that it is about to use.
  server.keepAliveTimeout = 120_000;
  server.on('request', (incoming, response) => {
    answer(incoming, response).catch((error: unknown) => {
      if (response.destroyed) return;
      const { status, message } = rejectionOf(error);
      response.writeHead(status, { 'content-type': 'text/plain' }).end(message);
    });
  });
  server.on('upgrade', (incoming, socket, head) => {
    socket.on('error', () => socket.destroy()).unshift(head);
    (async () => splice(host, caller(incoming), incoming, socket))().catch((error: unknown) => {
      if (socket.destroyed) return;
      const { status, message } = rejectionOf(error);
      const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(message)}\r\nconnection: close`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${message}`);
    });
  });
  const sockets = new Set<Duplex>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(listen.port, listen.host), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close: () => {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
