import { X509Certificate } from 'node:crypto';
import type { TLSSocket } from 'node:tls';
import type { Handover } from '../api/handover.js';
import { FRONT_PROXY_USER, metricsHost } from '../api/names.js';
import { Rejection } from './rejection.js';

/** A tenant's API server dials two names, shows another certificate at each, and is served other paths. */
export interface Door {
  readonly handover: Handover;
  readonly kind: 'kubelet' | 'metrics';
}

export function doorNamed(serverName: unknown, tenant: (id: string) => Handover | undefined): Door | undefined {
  const handover = typeof serverName === 'string' ? tenant(serverName.split('.')[0] ?? '') : undefined;
  if (!handover) return undefined;
  if (serverName === handover.settings.gatewayHost) return { handover, kind: 'kubelet' };
  return serverName === metricsHost(handover.id) ? { handover, kind: 'metrics' } : undefined;
}

export const authorityOf = ({ handover, kind }: Door): string =>
  kind === 'kubelet' ? handover.gateway.ca : handover.proxyCa;

/** Checked at each request and not only in the handshake: a TLS session can be resumed under another name. */
export function callerOf(socket: TLSSocket, tenant: (id: string) => Handover | undefined): Door {
  const door = doorNamed(socket.servername, tenant);
  const peer = socket.getPeerX509Certificate();
  const isSigned = door && socket.authorized && peer?.verify(new X509Certificate(authorityOf(door)).publicKey);
  // A user may have given a proxy CA that signs for others too.
  if (!isSigned || (door.kind === 'metrics' && peer?.subject !== `CN=${FRONT_PROXY_USER}`)) {
    throw new Rejection(401, "only a tenant's own API server may call its gateway");
  }
  return door;
}
