import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { type KubeconfigSelection, loadCredentials } from '../../kube/kubeconfig.js';
import { canonicalAddress, cidrFamily, isWithin } from '../../kube/ranges.js';
import { type Plugin, type PluginCredential, runPlugin } from './credential-plugin.js';

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*' || entry === host) return true;
  if (cidrFamily(entry)) return isIP(host) !== 0 && isWithin(canonicalAddress(host), entry);
  const [, name = '', wanted = port] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  const suffix = name.replace(/^\*?\.?/, '.');
  return wanted === port && (name === host || (!isIP(host) && host.endsWith(suffix)));
}

/** The proxy that kubectl would use. It takes ranges in NO_PROXY, as clusters need and npm's libraries do not. */
export function proxyFor(server: string, environment: NodeJS.ProcessEnv): string | undefined {
  const url = new URL(server);
  const secure = url.protocol === 'https:';
  const setting = (name: string): string => environment[name.toUpperCase()] || environment[name] || '';
  const proxy = setting(secure ? 'https_proxy' : 'http_proxy');
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const direct = ['localhost', '127.0.0.0/8', '::1', ...setting('no_proxy').toLowerCase().split(',')];
  const port = url.port || (secure ? '443' : '80');
  if (!proxy || direct.some((entry) => entry.trim() && exempts(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

interface User {
  readonly exec?: Plugin;
  readonly 'as-uid'?: string;
  readonly 'as-groups'?: string[];
  readonly 'as-user-extra'?: Record<string, string[]>;
}

/** client-node sends only the user's name. */
function impersonation(user: User): OutgoingHttpHeaders {
  const extras = Object.entries(user['as-user-extra'] ?? {});
  return {
    ...(user['as-uid'] && { 'Impersonate-Uid': user['as-uid'] }),
    ...(user['as-groups'] && { 'Impersonate-Group': user['as-groups'] }),
    ...Object.fromEntries(extras.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values])),
  };
}

/** One cluster and one user for client-node, made to authenticate as kubectl does. */
export class ClientConfig extends KubeConfig {
  readonly #headers: OutgoingHttpHeaders;
  readonly #runPlugin: (() => PluginCredential) | undefined;
  /** The plugin's last answer, until it expires or is forgotten. */
  #credential: PluginCredential | undefined;

  constructor(
    { cluster, user }: Required<Pick<KubeconfigSelection, 'cluster' | 'user'>>,
    environment: NodeJS.ProcessEnv = process.env,
  ) {
    super();
    const { exec, ...credentials } = user as User;
    const settings = {
      ...cluster,
      'proxy-url': cluster['proxy-url'] || proxyFor(cluster.server, environment),
      // client-node refuses plain HTTP, as from `kubectl proxy`, without this.
      ...(cluster.server.startsWith('http:') && { 'insecure-skip-tls-verify': true }),
    };
    loadCredentials(this, settings, credentials);
    this.#headers = impersonation(credentials);
    this.#runPlugin = exec ? () => runPlugin(exec, cluster) : undefined;
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    if (Date.parse(this.#credential?.expirationTimestamp ?? '') <= Date.now()) this.forgetCredentials();
    this.#credential ??= this.#runPlugin?.();
    const { token, clientCertificateData: cert, clientKeyData: key } = this.#credential ?? {};
    const headers = { ...this.#headers, ...(token && { Authorization: `Bearer ${token}` }) };
    // As in Go, a CA that is given is trusted even if it is an intermediate.
    Object.assign(options, { cert, key, headers, allowPartialTrustChain: true });
    await super.applyToHTTPSOptions(options);
  }

  /** For when the server has refused them. */
  forgetCredentials(): void {
    this.#credential = undefined;
  }
}
