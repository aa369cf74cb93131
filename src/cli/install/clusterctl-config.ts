import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Document, isMap, isSeq, parseDocument, type YAMLSeq } from 'yaml';
import type { Repository } from './repository.js';

/** The file that clusterctl would read by itself. `--config` replaces it, so we have to carry it over. */
export function defaultConfigPath({ XDG_CONFIG_HOME }: NodeJS.ProcessEnv): string | undefined {
  const standard = join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.config');
  return [join(XDG_CONFIG_HOME || standard, 'cluster-api'), join(homedir(), '.cluster-api')]
    .flatMap((folder) => ['json', 'yaml', 'yml'].map((extension) => join(folder, `clusterctl.${extension}`)))
    .find((path) => existsSync(path));
}

/** The user's settings, with our repository as the provider `nested`. */
export function configWith(path: string | undefined, provider: Repository['provider']): string {
  const document: Document = parseDocument(path === undefined ? '' : readFileSync(path, 'utf8'));
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a token.
  if (error) throw new Error(`cannot read ${path}: line ${error.linePos?.[0].line} is not YAML`);
  if (document.toJS() === null) document.contents = null;
  if (document.contents && !isMap(document.contents)) throw new Error(`${path} is not a clusterctl configuration`);
  if (!isSeq(document.get('providers'))) document.set('providers', document.createNode([]));
  const providers = document.get('providers') as YAMLSeq;
  const isOurs = (item: unknown): boolean =>
    isMap(item) && item.get('name') === provider.name && item.get('type') === provider.type;
  providers.items = [...providers.items.filter((item) => !isOurs(item)), document.createNode(provider)];
  return document.toString({ lineWidth: 0 });
}
