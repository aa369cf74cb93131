import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { parse, YAMLParseError } from 'yaml';

// client-node is given only the selected cluster and user. Its own loader refuses a missing file or a repeated name,
// lets the last file set the context, quotes keys in its errors, and opens any user's token file while it parses.

type Fields = Record<string, unknown>;

/** A kubeconfig's entries by name, with their fields as they are written. */
export interface Kubeconfig extends Readonly<Record<'cluster' | 'user' | 'context', ReadonlyMap<string, Fields>>> {
  readonly current?: string;
}

/** What one context refers to. */
export interface KubeconfigSelection {
  readonly namespace: string;
  /** Undefined if it is missing or has no server. */
  readonly cluster?: Fields & { readonly server: string };
  readonly user: Fields;
}

/** Paths in a kubeconfig are relative to its own folder. */
function withAbsolutePaths(fields: Fields, folder: string): Fields {
  const result = { ...fields };
  for (const key of ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile']) {
    const path = fields[key];
    if (typeof path === 'string' && path) result[key] = resolve(folder, path);
  }
  const exec = fields.exec as { command?: string } | undefined;
  if (exec?.command?.includes('/')) result.exec = { ...exec, command: resolve(folder, exec.command) };
  return result;
}

/** A Map keeps the place of a key's first entry and the value of its last, hence the reversed copy. */
const firstOfEachName = (entries: readonly (readonly [string, Fields])[]): Map<string, Fields> =>
  new Map([...entries, ...entries.toReversed()]);

/** Opens no file and runs no plugin, so the text may come from a Secret. */
export function parseKubeconfig(text: string, folder?: string): Kubeconfig {
  // A warning would print lines of the file, and those hold a private key.
  const file = (parse(text, { logLevel: 'error', merge: true }) ?? {}) as Fields;
  if (typeof file !== 'object' || Array.isArray(file)) throw new Error('it is not a kubeconfig');
  const section = (name: string): Map<string, Fields> => {
    const list = file[`${name}s`];
    return firstOfEachName(
      (Array.isArray(list) ? (list as (Fields | null)[]) : []).map((entry) => {
        const fields = (entry?.[name] ?? {}) as Fields;
        return [String(entry?.name), folder === undefined ? fields : withAbsolutePaths(fields, folder)];
      }),
    );
  };
  const current = file['current-context'] as string | undefined;
  return { cluster: section('cluster'), user: section('user'), context: section('context'), current };
}

export function kubeconfigPaths(flag: string | undefined, { KUBECONFIG = '' }: NodeJS.ProcessEnv): string[] {
  if (flag) return [flag];
  const listed = KUBECONFIG.split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), '.kube/config')];
}

function readKubeconfig(path: string): Kubeconfig {
  try {
    return parseKubeconfig(legacyHookDecode(readFileSync(path)), dirname(path));
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    const cause =
      error instanceof YAMLParseError ? `line ${error.linePos?.[0].line} is not YAML` : (error as Error).message;
    throw new Error(`cannot read ${path}: ${cause}`);
  }
}

/** As in kubectl, missing files are skipped, and the first file to have a name or a current context wins. */
export function mergeKubeconfigs(paths: readonly string[]): Kubeconfig {
  const files = paths.filter((path) => existsSync(path)).map(readKubeconfig);
  if (files.length === 0) {
    throw new Error(`there is no kubeconfig at ${paths.join(' or ')}: pass --kubeconfig, or set KUBECONFIG`);
  }
  return {
    cluster: firstOfEachName(files.flatMap(({ cluster }) => [...cluster])),
    user: firstOfEachName(files.flatMap(({ user }) => [...user])),
    context: firstOfEachName(files.flatMap(({ context }) => [...context])),
    current: files.find(({ current }) => current)?.current,
  };
}

export function findContext(config: Kubeconfig, name = config.current ?? ''): KubeconfigSelection | undefined {
  const context = config.context.get(name) as { cluster?: string; user?: string; namespace?: string } | undefined;
  if (!context) return undefined;
  const { server, ...cluster } = config.cluster.get(context.cluster ?? '') ?? {};
  const url = typeof server === 'string' && server && (server.includes('://') ? server : `https://${server}`);
  return {
    namespace: context.namespace || 'default',
    cluster: url ? { ...cluster, server: url } : undefined,
    user: config.user.get(context.user ?? '') ?? {},
  };
}

/** client-node then reads the files and runs the plugin that these name, so they must never come from a Secret. */
export function loadCredentials(config: KubeConfig, cluster: Fields, user: Fields): void {
  const name = 'selected';
  config.loadFromString(
    JSON.stringify({
      clusters: [{ name, cluster }],
      users: [{ name, user: { ...user, 'token-file': user.tokenFile } }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  const loaded = config.getCurrentUser();
  if (loaded?.token) Object.assign(loaded, { token: loaded.token.trim() });
}
