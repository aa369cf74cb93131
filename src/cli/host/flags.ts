import type { Command } from 'commander';
import { messageOf } from '../../kube/errors.js';
import { parseNamespace } from '../arguments.js';
import { shellWord } from '../output.js';
import type { Host } from './host.js';

export interface HostFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly namespace?: string;
}

export function withKubeconfigFlags(command: Command): Command {
  return command
    .option('--kubeconfig <file>', "the host's kubeconfig (default: KUBECONFIG, or ~/.kube/config)")
    .option('--context <name>', "the kubeconfig's context for the host");
}

export function withHostFlags(command: Command): Command {
  const description = "the Cluster's namespace (default: the context's)";
  return withKubeconfigFlags(command).option('-n, --namespace <name>', description, parseNamespace);
}

/** As with kubectl, the flags may stand before or after the command. */
export function hostFlagsOf(command: Command): HostFlags {
  const outer = command.parent ? hostFlagsOf(command.parent) : {};
  const { kubeconfig, context, namespace } = { ...outer, ...command.opts<HostFlags>() };
  return { kubeconfig, context, namespace };
}

/** For a suggested command to reach the same host and namespace. */
export function asFlags(flags: HostFlags): string {
  const given = Object.entries(flags) as [string, string | undefined][];
  return given.map(([name, value]) => (value ? ` --${name} ${shellWord(value)}` : '')).join('');
}

export async function onHost<Value>(flags: HostFlags, work: (host: Host) => Promise<Value>): Promise<Value> {
  // Commands load their work only when they run, so that the manager and the syncer hold none of it in memory.
  const { openHost } = await import('./host.js');
  const host = openHost(flags);
  try {
    return await work(host);
  } catch (error) {
    const { code = '' } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    if (!/^E(CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|TIMEDOUT)$/.test(code)) throw error;
    const advice = `The host is ${host.server}, in context ${host.context}. Check --context, --kubeconfig and your network.`;
    throw new Error(`${messageOf(error)}\n${advice}`);
  } finally {
    host.client.close();
  }
}

/** The action of a command that works on the host. `load` imports its work, which gets the arguments and the flags. */
export function hostAction<Args extends unknown[]>(
  load: () => Promise<(host: Host, ...args: Args) => Promise<void>>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const work = await load();
    await onHost(hostFlagsOf(this), (host) => work(host, ...args));
  };
}
