import type { IncomingHttpHeaders } from 'node:http';
import type { TLSSocket } from 'node:tls';
import { tokenClaims } from '../../kube/lenient-json.js';
import type { Request } from './responses.js';
import type { ApiRequest } from './use.js';

export const ANONYMOUS = 'system:anonymous';

/** Who the API server takes the holder of a client certificate to be. */
export interface Identity {
  readonly user: string;
  readonly groups: readonly string[];
  readonly credentialId: string;
}

/** Undefined without a certificate that the tenant's CA has signed and that names a user. */
export function identityOf({ socket }: Request): Identity | undefined {
  const tls = socket as TLSSocket;
  if (!tls.authorized) return undefined;
  const { subject, fingerprint256 } = tls.getPeerCertificate();
  const all = (values: string | string[] | undefined): string[] => [values ?? []].flat();
  // Of several common names, Go keeps the last.
  const user = all(subject?.CN).at(-1);
  if (!user) return undefined;
  const credentialId = `X509SHA256=${fingerprint256.replaceAll(':', '').toLowerCase()}`;
  return { user, groups: all(subject.O), credentialId };
}

/** A browser's WebSocket cannot set a header, and names its token as a protocol. */
function tokenOf(headers: IncomingHttpHeaders): string | undefined {
  const protocols = headers['sec-websocket-protocol'] ?? '';
  const encoded = /base64url\.bearer\.authorization\.k8s\.io\.([-\w]+)/.exec(protocols)?.[1];
  const named = encoded && Buffer.from(encoded, 'base64url').toString();
  return /^bearer (.+)$/i.exec(headers.authorization ?? '')?.[1] ?? named;
}

/** The user of a pod's token. Unverified: all that it decides is whether to start the API server, which checks it. */
function podUserOf(token: string): string | undefined {
  const claims = tokenClaims(token) as { sub?: unknown; 'kubernetes.io'?: { pod?: object } } | undefined;
  return claims?.['kubernetes.io']?.pod && typeof claims.sub === 'string' ? claims.sub : undefined;
}

/** Undefined for a client whose only credential is a certificate that is not, or no longer, the tenant's. */
export function apiRequestOf(request: Request, identity: Identity | undefined): ApiRequest | undefined {
  const { headers, method, url = '' } = request;
  const tls = request.socket as TLSSocket;
  const token = identity ? undefined : tokenOf(headers);
  if (tls.getPeerCertificate().subject && !tls.authorized && !token) return undefined;
  const podUser = token && podUserOf(token);
  return {
    user: identity?.user ?? podUser ?? (token ? 'the holder of a token' : ANONYMOUS),
    isPod: !!podUser,
    userAgent: headers['user-agent'] ?? '',
    isRead: method === 'GET' || method === 'HEAD',
    path: url,
  };
}
