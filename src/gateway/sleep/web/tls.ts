import { once } from 'node:events';
import type { Socket } from 'node:net';
import { connect, createSecureContext, type SecureContext, TLSSocket } from 'node:tls';
import { createAuthority } from '../../../pki/certificate.js';

// An ingress controller waits a minute or more for a response, but only five or ten seconds for a backend's handshake.
// So for one that is known to check no certificate, an activator makes the handshake itself, and another with the pod.

export const startsTls = (first: Buffer): boolean => first[0] === 0x16;

/** Nobody checks it, nor its dates. */
export const selfSignedContext = (): SecureContext =>
  createSecureContext(createAuthority('capn-web-activator', { now: new Date(), lifetimeSeconds: 86_400 }));

/** A stream counts the bytes that it buffers, but each chunk costs far more, and a client can send a byte at a time. */
export const SOCKET_OPTIONS = { allowHalfOpen: true, noDelay: true, highWaterMark: 512 } as const;

export interface TlsTermination {
  readonly secureContext: SecureContext;
  /** For ALPN. The pod cannot be asked yet which it speaks. */
  readonly protocol: string;
}

/** @param first What has been read of the client's handshake. */
export function acceptTls(client: Socket, first: Buffer, { secureContext, protocol }: TlsTermination): TLSSocket {
  client.pause().unshift(first);
  const { highWaterMark } = SOCKET_OPTIONS;
  const options = { isServer: true, secureContext, ALPNProtocols: [protocol], highWaterMark };
  return new TLSSocket(client, options);
}

/** Asks the pod for the name and the protocol that the client has asked us for. */
export async function continueTls(server: Socket, client: TLSSocket, signal: AbortSignal): Promise<TLSSocket> {
  const secure = connect({
    socket: server,
    servername: client.servername || undefined,
    ALPNProtocols: client.alpnProtocol ? [client.alpnProtocol] : undefined,
    rejectUnauthorized: false,
  });
  secure.on('error', () => secure.destroy());
  await once(secure, 'secureConnect', { signal });
  return secure;
}
