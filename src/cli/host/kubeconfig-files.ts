import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parse, YAMLParseError } from 'yaml';

// client-node's own loader fails on what kubectl accepts: a file in KUBECONFIG that is missing, or a repeated name.

type Fields = Record<string, unknown>;
type Section = 'cluster' | 'user' | 'context';

/** The entries of several files by name. The first file to have a name wins. */
export interface MergedKubeconfig extends Readonly<Record<Section, Map<string, Fields>>> {
  current?: string;
}

export function kubeconfigPaths(flag: string | undefined, { KUBECONFIG = '' }: NodeJS.ProcessEnv): string[] {
  if (flag) return [flag];
  const listed = KUBECONFIG.split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), '.kube/config')];
}

function readKubeconfig(path: string): Fields {
  try {
    const config: unknown = parse(readFileSync(path, 'utf8'), { logLevel: 'error', merge: true }) ?? {};
    if (typeof config !== 'object' || Array.isArray(config)) throw new Error('it is not a kubeconfig');
    return config as Fields;
  } catch (error) {
    // The parser's own message quotes the line, which may hold a key.
    const cause =
      error instanceof YAMLParseError ? `line ${error.linePos?.[0].line} is not YAML` : (error as Error).message;
    throw new Error(`cannot read ${path}: ${cause}`);
  }
}

/** Paths in a kubeconfig are relative to its own folder. */
function anchored(fields: Fields, folder: string): Fields {
  const result = { ...fields };
  for (const key of ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile']) {
    const path = fields[key];
    if (typeof path === 'string' && path) result[key] = resolve(folder, path);
  }
  const exec = fields.exec as { command?: string } | undefined;
  if (exec?.command?.includes('/')) result.exec = { ...exec, command: resolve(folder, exec.command) };
  return result;
}

export function mergeKubeconfigs(paths: readonly string[]): MergedKubeconfig {
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) {
    throw new Error(`there is no kubeconfig at ${paths.join(' or ')}: pass --kubeconfig, or set KUBECONFIG`);
  }
  const merged: MergedKubeconfig = { cluster: new Map(), user: new Map(), context: new Map() };
  for (const path of present) {
    const config = readKubeconfig(path);
    merged.current ||= config['current-context'] as string | undefined;
    for (const section of ['cluster', 'user', 'context'] as const) {
      const entries = config[`${section}s`];
      for (const entry of Array.isArray(entries) ? (entries as (Fields | null)[]) : []) {
        const name = String(entry?.name);
        const fields = anchored((entry?.[section] ?? {}) as Fields, dirname(path));
        if (!merged[section].has(name)) merged[section].set(name, fields);
      }
    }
  }
  return merged;
}

export interface Selection {
  readonly context: string;
  readonly namespace: string;
  readonly cluster: Fields & { readonly server: string };
  readonly user: Fields;
}

export function selectContext(merged: MergedKubeconfig, context = merged.current): Selection {
  if (!context) throw new Error('the kubeconfig has no current context: pass --context');
  const chosen = merged.context.get(context) as { cluster?: string; user?: string; namespace?: string } | undefined;
  if (!chosen) throw new Error(`the kubeconfig has no context named "${context}"`);
  const { server, ...cluster } = merged.cluster.get(chosen.cluster ?? '') ?? {};
  if (typeof server !== 'string' || !server) throw new Error(`context "${context}" has no cluster with a server`);
  return {
    context,
    namespace: chosen.namespace || 'default',
    cluster: { ...cluster, server: server.includes('://') ? server : `https://${server}` },
    user: merged.user.get(chosen.user ?? '') ?? {},
  };
}
