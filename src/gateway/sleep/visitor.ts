import type { Http2ServerRequest } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import type { Call } from './use.js';

/** Unverified: only the API server can check a token, and all that this decides is whether to start that. */
function isPodToken(token: string): boolean {
  try {
    const claims = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as {
      'kubernetes.io'?: { pod?: object };
    };
    return claims['kubernetes.io']?.pod !== undefined;
  } catch {
    return false;
  }
}

/** Undefined for a client whose only credential is a certificate that is not, or no longer, the tenant's. */
export function callOf({ socket, headers, method, url }: Http2ServerRequest): Call | undefined {
  const tls = socket as TLSSocket;
  const { subject } = tls.getPeerCertificate();
  const token = /^bearer (.+)$/i.exec(headers.authorization ?? '')?.[1];
  const certified = subject && tls.authorized ? String(subject.CN) : undefined;
  if (subject && !certified && !token) return undefined;
  return {
    user: certified ?? (token ? 'the holder of a token' : 'system:anonymous'),
    isPod: !certified && !!token && isPodToken(token),
    userAgent: headers['user-agent'] ?? '',
    isRead: method === 'GET',
    path: url,
  };
}
