import { readFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { BUNDLE } from './capn.js';
import { blocksOf } from './manual.js';
import { run } from './shell.js';
import { saveFile } from './tenant.js';

/** A copy of a kubeconfig whose contexts default to the namespace. */
export function kubeconfigFor(namespace: string, text = readFileSync(process.env.KUBECONFIG ?? '', 'utf8')): string {
  const config = parse(text) as { contexts: { context: { namespace?: string } }[] };
  for (const { context } of config.contexts) context.namespace = namespace;
  return saveFile(stringify(config));
}

/** Runs the commands under one heading of the manual, as they are written. */
export function runbook(
  page: string,
  heading: string,
  namespace: string,
  env: Record<string, string> = {},
): Promise<string> {
  const blocks = blocksOf(`docs/${page}.md`, 'sh', heading);
  if (blocks.length === 0) throw new Error(`docs/${page}.md has no commands under ${heading}`);
  const script = ['capn() { "$NODE" "$BUNDLE" "$@"; }', ...blocks].join('\n');
  const variables = { KUBECONFIG: kubeconfigFor(namespace), ...env, NODE: process.execPath, BUNDLE };
  return run('bash', ['-euo', 'pipefail', '-c', script], { env: variables });
}
