import { parse, Scalar, stringify } from 'yaml';
import type { KeyPair } from './certificate.js';

export interface KubeconfigContext {
  readonly name: string;
  readonly server: string;
  readonly tlsServerName?: string;
}

/** One user, and a cluster for each context. The first context is current. The same input gives the same text. */
export function buildKubeconfig(input: {
  readonly userName: string;
  readonly caCert: string;
  readonly client: KeyPair;
  readonly contexts: readonly KubeconfigContext[];
}): string {
  const { userName, caCert, client, contexts } = input;
  const [current] = contexts;
  if (!current) throw new Error('a kubeconfig needs at least one context');
  if (new Set(contexts.map(({ name }) => name)).size < contexts.length) {
    throw new Error('the contexts of a kubeconfig need distinct names');
  }
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: contexts.map(({ name, server, tlsServerName }) => ({
      name: quoted(name),
      cluster: {
        server,
        ...(tlsServerName ? { 'tls-server-name': quoted(tlsServerName) } : {}),
        'certificate-authority-data': toBase64(caCert),
      },
    })),
    users: [
      {
        name: quoted(userName),
        user: { 'client-certificate-data': toBase64(client.cert), 'client-key-data': toBase64(client.key) },
      },
    ],
    contexts: contexts.map(({ name }) => ({
      name: quoted(`${userName}@${name}`),
      context: { cluster: quoted(name), user: quoted(userName) },
    })),
    'current-context': quoted(`${userName}@${current.name}`),
  };
  return stringify(config, { lineWidth: 0 });
}

/** The embedded client pair of the current context's user. Whether the pair is any good is for `reissueReason`. */
export function readKubeconfigClient(text: string): KeyPair | undefined {
  const user = currentEntry(text, 'user');
  const cert = fromBase64(field(user, 'client-certificate-data'));
  const key = fromBase64(field(user, 'client-key-data'));
  return cert && key ? { cert, key } : undefined;
}

/** The current context's server, with its embedded CA. */
export function readKubeconfigServer(text: string): { server: string; caCert: string } | undefined {
  const cluster = currentEntry(text, 'cluster');
  const server = field(cluster, 'server');
  const caCert = fromBase64(field(cluster, 'certificate-authority-data'));
  return typeof server === 'string' && URL.canParse(server) && caCert ? { server, caCert } : undefined;
}

function currentEntry(text: string, kind: 'user' | 'cluster'): unknown {
  let config: unknown;
  try {
    // A warning would print lines of the file, and those hold a private key.
    config = parse(text, { logLevel: 'error' });
  } catch {
    return undefined;
  }
  const context = field(named(field(config, 'contexts'), field(config, 'current-context')), 'context');
  return field(named(field(config, `${kind}s`), field(context, kind)), kind);
}

/** Readers disagree on which bare words are booleans or numbers (`no`, `1e3`, `0o7`), so every name is quoted. */
function quoted(name: string): Scalar<string> {
  const scalar = new Scalar(name);
  scalar.type = Scalar.QUOTE_DOUBLE;
  return scalar;
}

function toBase64(text: string): string {
  return Buffer.from(text).toString('base64');
}

function fromBase64(data: unknown): string | undefined {
  // Buffer skips what is not base64 instead of failing.
  return typeof data === 'string' && /^[A-Za-z\d+/=\s]+$/.test(data)
    ? Buffer.from(data, 'base64').toString()
    : undefined;
}

function field(object: unknown, key: string): unknown {
  return typeof object === 'object' && object !== null ? Reflect.get(object, key) : undefined;
}

function named(list: unknown, name: unknown): unknown {
  if (!Array.isArray(list) || typeof name !== 'string') return undefined;
  return list.find((entry) => field(entry, 'name') === name);
}
