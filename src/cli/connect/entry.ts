import { type Document, isMap, isSeq, parseDocument, type YAMLSeq } from 'yaml';
import { parseKubeconfig } from '../../kube/kubeconfig.js';
import { embeddedCa, embeddedClient } from '../../pki/kubeconfig.js';
import { TENANT_CONTEXT_PREFIX } from '../host/installation.js';
import { toYaml } from '../output.js';
import type { Login } from '../tenant/access.js';
import type { TenantName } from '../tenant/find.js';

/** A cluster, a user and a context of a kubeconfig, all under one name. */
export interface KubeconfigEntry extends Login {
  readonly name: string;
}

export function entryName({ namespace, name }: TenantName, user?: string): string {
  return `${TENANT_CONTEXT_PREFIX}${namespace}/${name}${user === undefined ? '' : `/${user}`}`;
}

function sectionsOf({ name, server, caCert, identity }: KubeconfigEntry): Record<string, object> {
  return {
    clusters: { name, cluster: { server, ...embeddedCa(caCert) } },
    users: { name, user: embeddedClient(identity) },
    // With no namespace, a kubectl that runs in a pod would use that pod's.
    contexts: { name, context: { cluster: name, user: name, namespace: 'default' } },
  };
}

export function kubeconfigOf(entry: KubeconfigEntry): string {
  const lists = Object.entries(sectionsOf(entry)).map(([section, item]) => [section, [item]]);
  return toYaml({ apiVersion: 'v1', kind: 'Config', ...Object.fromEntries(lists), 'current-context': entry.name });
}

/** Changes the parsed text and not its data, so the user's comments and unknown fields stay. */
function edit(text: string, change: (document: Document) => void): string {
  const document: Document = parseDocument(text);
  if (document.errors.length > 0) throw new Error('it is not YAML');
  change(document);
  return document.toString({ lineWidth: 0 });
}

/** The section's list, less the item of that name. */
function cleared(document: Document, section: string, name: string): YAMLSeq {
  if (!isSeq(document.get(section))) document.set(section, document.createNode([]));
  const list = document.get(section) as YAMLSeq;
  list.items = list.items.filter((item) => !isMap(item) || item.get('name') !== name);
  return list;
}

export function withEntry(text: string, entry: KubeconfigEntry): string {
  return edit(text, (document) => {
    for (const [section, item] of Object.entries(sectionsOf(entry))) {
      cleared(document, section, entry.name).add(document.createNode(item));
    }
  });
}

/** If it was current, none is afterwards: a command that was meant for the tenant must not reach the host. */
export function withoutEntry(text: string, entry: KubeconfigEntry): string {
  return edit(text, (document) => {
    // A later connect has taken the name over.
    if (parseKubeconfig(text).cluster.get(entry.name)?.server !== entry.server) return;
    for (const section of Object.keys(sectionsOf(entry))) cleared(document, section, entry.name);
    if (document.get('current-context') === entry.name) document.set('current-context', '');
  });
}
