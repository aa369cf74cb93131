import { existsSync } from 'node:fs';
import { isPoolMember } from '../../api/labels.js';
import { isAwake } from '../../api/sleep.js';
import { aborted } from '../../kube/clock.js';
import { findCondition } from '../../kube/conditions.js';
import { messageOf } from '../../kube/errors.js';
import { kubeconfigPaths } from '../../kube/kubeconfig.js';
import { expiryOf } from '../../pki/inspect.js';
import { catchingSignals, runChild } from '../child.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { withPrivateFile } from '../local-files.js';
import { printable, printNotice, shellWord } from '../output.js';
import { openExposed, openForwarded, readLogin, readyApiServers, type TenantConnection } from '../tenant/access.js';
import { clusterMeant } from '../tenant/claims.js';
import { findTenant, type FoundTenant } from '../tenant/find.js';
import { entryName, type KubeconfigEntry, kubeconfigOf, withEntry, withoutEntry } from './entry.js';
import { editFile, saveKubeconfig } from './files.js';
import { issueForUser } from './user.js';

export interface ConnectFlags {
  readonly via: 'auto' | 'exposed' | 'port-forward';
  readonly port?: number;
  readonly print?: boolean;
  readonly merge?: boolean;
  readonly user?: string;
  readonly role?: string;
  readonly ttl?: number;
}

async function openAccess(host: Host, tenant: FoundTenant, { via, port }: ConnectFlags): Promise<TenantConnection> {
  const outside =
    via === 'port-forward' || port !== undefined ? undefined : await readLogin(host, tenant, 'kubeconfig-external');
  if (via === 'exposed') {
    if (outside) return openExposed(outside);
    const cause = findCondition(tenant.controlPlane, 'EndpointReady')?.message || 'set spec.exposure';
    throw new Error(`${tenant.name} has no exposed address: ${cause}`);
  }
  const exposed =
    outside &&
    (await openExposed(outside).catch((error: unknown) => printNotice(`${messageOf(error)}. Forwarding a port.`)));
  if (exposed) return exposed;

  const inside = await readLogin(host, tenant, 'kubeconfig');
  if (!inside || (isAwake(tenant.controlPlane) && (await readyApiServers(host, tenant)).length === 0)) {
    const cause = findCondition(tenant.controlPlane, 'Available')?.message || 'it has no ready API server';
    throw new Error(
      `${tenant.name} is not available: ${printable(cause)}\nSee: capn doctor ${tenant.name}${asFlags(host.flags)}`,
    );
  }
  const onFailure = (cause: string): void => printNotice(`A forwarded connection failed: ${cause}`);
  return openForwarded(host, tenant, inside, { port, onFailure });
}

/** The signals are caught before anything is announced, so that a script which reacts at once still leaves nothing. */
async function forwardUntilStopped({ server }: TenantConnection, announce: () => void): Promise<void> {
  const stop = new AbortController();
  await catchingSignals(
    () => stop.abort(),
    () => {
      announce();
      printNotice(`Forwarding ${server} until Ctrl-C. Use it from another terminal.`);
      return aborted(stop.signal);
    },
  );
}

async function merge(host: Host, access: TenantConnection, entry: KubeconfigEntry): Promise<void> {
  const paths = kubeconfigPaths(host.flags.kubeconfig, process.env);
  const path = paths.find((one) => existsSync(one)) ?? '';
  const add = (): void => {
    editFile(path, (text) => withEntry(text, entry));
    process.stdout.write(`kubectl config use-context ${shellWord(entry.name)}\n`);
    printNotice(`Added that context to ${path}. The current context is unchanged.`);
  };
  if (!access.forwarded) return add();
  await forwardUntilStopped(access, add);
  editFile(path, (text) => withoutEntry(text, entry));
  printNotice(`Removed the context. If you had switched to it: kubectl config use-context ${shellWord(host.context)}`);
}

/**
 * Returns the exit status.
 * @param signal Keeps the command from being started.
 */
export async function connect(
  host: Host,
  name: string,
  command: string[],
  flags: ConnectFlags,
  signal?: AbortSignal,
): Promise<number> {
  const tenant = await findTenant(host, await clusterMeant(host, name));
  if (isPoolMember(tenant.cluster))
    printNotice(
      `${tenant.name} is in a pool, so it can be handed to someone else or deleted at any time. For a cluster of your own: capn claim`,
    );
  const access = await openAccess(host, tenant, flags);
  try {
    const { user, role = 'view', ttl = 3600 } = flags;
    const identity = user === undefined ? access.identity : await issueForUser(access.client, user, role, ttl);
    if (user !== undefined) printNotice(`${user} has the role ${role} until ${expiryOf(identity.cert).toISOString()}.`);
    const entry = { name: entryName(tenant, user), server: access.server, caCert: access.caCert, identity };
    const text = kubeconfigOf(entry);
    const announce = (path: string): void => void process.stdout.write(`export KUBECONFIG=${shellWord(path)}\n`);

    signal?.throwIfAborted();
    const [program, ...args] = command;
    if (program) return await withPrivateFile(text, (path) => runChild(program, args, { KUBECONFIG: path }));
    if (flags.merge) await merge(host, access, entry);
    else if (flags.print && access.forwarded) await forwardUntilStopped(access, () => process.stdout.write(text));
    else if (flags.print) process.stdout.write(text);
    else if (access.forwarded) await withPrivateFile(text, (path) => forwardUntilStopped(access, () => announce(path)));
    else announce(saveKubeconfig(host, tenant, user, text));
    return 0;
  } finally {
    access.close();
  }
}
