import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Selection } from './kubeconfig-files.js';
import { proxyFor } from './proxy.js';

class KubectlLikeConfig extends KubeConfig {
  /** As in Go, a CA that is given is trusted even if it is an intermediate. */
  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    await super.applyToHTTPSOptions(options);
    options.allowPartialTrustChain = true;
  }
}

/** One cluster and one user, for client-node to authenticate with. */
export function clientConfig(
  { cluster, user }: Pick<Selection, 'cluster' | 'user'>,
  environment: NodeJS.ProcessEnv = process.env,
): KubeConfig {
  const name = 'selected';
  const { tokenFile, ...credentials } = user;
  const settings = {
    ...cluster,
    'proxy-url': cluster['proxy-url'] || proxyFor(cluster.server, environment),
    // client-node refuses plain HTTP, as from `kubectl proxy`, without this.
    ...(cluster.server.startsWith('http:') && { 'insecure-skip-tls-verify': true }),
  };
  const config = new KubectlLikeConfig();
  config.loadFromString(
    JSON.stringify({
      clusters: [{ name, cluster: settings }],
      users: [{ name, user: { ...credentials, 'token-file': tokenFile } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  const loaded = config.getCurrentUser();
  if (loaded?.token) Object.assign(loaded, { token: loaded.token.trim() });
  return config;
}
