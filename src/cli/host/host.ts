import { existsSync } from 'node:fs';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { Client } from '../../kube/client.js';
import {
  findContext,
  type Kubeconfig,
  kubeconfigPaths,
  type KubeconfigSelection,
  mergeKubeconfigs,
} from '../../kube/kubeconfig.js';
import { AgentTransport } from './agent-transport.js';
import { ClientConfig } from './client-config.js';
import type { HostFlags } from './flags.js';

/** The host as the user's kubeconfig and flags select it. */
export interface Host {
  readonly client: Client;
  readonly config: KubeConfig;
  readonly server: string;
  readonly context: string;
  readonly namespace: string;
  readonly flags: HostFlags;
}

export const FIELD_MANAGER = 'capn-cli';

export function selectContext(
  config: Kubeconfig,
  context = config.current,
): Required<KubeconfigSelection> & { context: string } {
  if (!context) throw new Error('the kubeconfig has no current context: pass --context');
  const selection = findContext(config, context);
  if (!selection) throw new Error(`the kubeconfig has no context named "${context}": see kubectl config get-contexts`);
  if (!selection.cluster)
    throw new Error(`context "${context}" has no cluster with a server: correct it, or pass another in --context`);
  return { ...selection, cluster: selection.cluster, context };
}

export function openHost(flags: HostFlags, timeoutMilliseconds?: number): Host {
  const selection = selectContext(mergeKubeconfigs(kubeconfigPaths(flags.kubeconfig, process.env)), flags.context);
  const config = new ClientConfig(selection);
  return {
    client: new Client(new AgentTransport(config, timeoutMilliseconds), FIELD_MANAGER),
    config,
    server: selection.cluster.server,
    context: selection.context,
    namespace: flags.namespace ?? selection.namespace,
    flags,
  };
}

/** For work that needs no host, and so no kubeconfig either. */
export function namespaceFor({ kubeconfig, context, namespace }: HostFlags): string {
  if (namespace) return namespace;
  const paths = kubeconfigPaths(kubeconfig, process.env);
  if (!kubeconfig && !context && !paths.some((path) => existsSync(path))) return 'default';
  const merged = mergeKubeconfigs(paths);
  return context || merged.current ? selectContext(merged, context).namespace : 'default';
}
