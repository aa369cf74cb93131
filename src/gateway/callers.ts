import { X509Certificate } from 'node:crypto';
import type { TLSSocket } from 'node:tls';
import { FRONT_PROXY_USER, metricsHost } from '../api/names.js';
import type { Handover } from '../protocol/handover.js';
import { HttpError } from './http.js';

type FindTenant = (id: string) => Handover | undefined;

/** A tenant's API server has two certificates for us, and each is good for its own paths. */
export interface Caller {
  readonly handover: Handover;
  readonly kind: 'kubelet' | 'metrics';
}

export function tenantNamed(serverName: unknown, tenant: FindTenant): Handover | undefined {
  const handover = typeof serverName === 'string' ? tenant(serverName.split('.')[0] ?? '') : undefined;
  const names: unknown[] = handover
    ? [handover.settings.gatewayHost, handover.settings.kubeletPorts?.host, metricsHost(handover.id)]
    : [];
  return names.includes(serverName) ? handover : undefined;
}

/** Checked at each request and not only in the handshake: a TLS session can be resumed under another name. */
export function callerOf(socket: TLSSocket, tenant: FindTenant): Caller {
  const handover = tenantNamed(socket.servername, tenant);
  const peer = socket.authorized ? socket.getPeerX509Certificate() : undefined;
  if (handover && peer) {
    const isSignedBy = (authority: string): boolean => peer.verify(new X509Certificate(authority).publicKey);
    if (isSignedBy(handover.gateway.ca)) return { handover, kind: 'kubelet' };
    // A user may have given a proxy CA that signs for others too.
    if (isSignedBy(handover.proxyCa) && peer.subject === `CN=${FRONT_PROXY_USER}`) return { handover, kind: 'metrics' };
  }
  throw new HttpError(
    401,
    "the client certificate is not accepted: send the request through the tenant's own API server",
  );
}
