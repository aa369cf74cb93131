import { Scalar, stringify } from 'yaml';
import { findContext, type KubeconfigSelection, parseKubeconfig } from '../kube/kubeconfig.js';
import type { KeyPair } from './certificate.js';

export interface KubeconfigContext {
  readonly name: string;
  readonly server: string;
}

export const embeddedCa = (caCert: string): Record<string, string> => ({
  'certificate-authority-data': toBase64(caCert),
});

export const embeddedClient = ({ cert, key }: KeyPair): Record<string, string> => ({
  'client-certificate-data': toBase64(cert),
  'client-key-data': toBase64(key),
});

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
    clusters: contexts.map(({ name, server }) => ({ name: quoted(name), cluster: { server, ...embeddedCa(caCert) } })),
    users: [{ name: quoted(userName), user: embeddedClient(client) }],
    contexts: contexts.map(({ name }) => ({
      name: quoted(`${userName}@${name}`),
      context: { cluster: quoted(name), user: quoted(userName) },
    })),
    'current-context': quoted(`${userName}@${current.name}`),
  };
  return stringify(config, { lineWidth: 0 });
}

/** The embedded client pair of the current context's user. Whether the pair is any good is for `inspectLeaf`. */
export function readKubeconfigClient(text: string): KeyPair | undefined {
  const user = currentContext(text)?.user;
  const cert = fromBase64(user?.['client-certificate-data']);
  const key = fromBase64(user?.['client-key-data']);
  return cert && key ? { cert, key } : undefined;
}

/** The current context's server, with its embedded CA. */
export function readKubeconfigServer(text: string): { server: string; caCert: string } | undefined {
  const cluster = currentContext(text)?.cluster;
  const caCert = fromBase64(cluster?.['certificate-authority-data']);
  return cluster && URL.canParse(cluster.server) && caCert ? { server: cluster.server, caCert } : undefined;
}

function currentContext(text: string): KubeconfigSelection | undefined {
  try {
    return findContext(parseKubeconfig(text));
  } catch {
    return undefined;
  }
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
