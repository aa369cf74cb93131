import { readFileSync } from 'node:fs';
import type { V1ClusterRole, V1PolicyRule } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { groupOf } from '../src/kube/objects.js';
import type { Permission } from '../src/syncer/kinds/definition.js';
import { kindsOfType } from '../src/syncer/kinds/table.js';

const BEGIN = '  # Written by `make generate` from src/syncer/kinds/table.ts.\n';
const END = '  # End of the generated rules.\n';

const toHost = kindsOfType('to-host', 'custom').flatMap((kind) =>
  kind.resource ? { ...kind, resource: kind.resource } : [],
);
const mirrored = [
  ...kindsOfType('mirrored').map(({ resource }) => resource),
  ...kindsOfType('custom').flatMap(({ companions = [] }) =>
    companions.flatMap((one) => (one.isMirrored ? one.kind : [])),
  ),
];
const uncached = kindsOfType('uncached');

/** What the synced kinds need of each ClusterRole, by its name. */
const NEEDED: Readonly<Record<string, readonly Permission[]>> = {
  'capn-system-manager': toHost.map(({ resource }) => ({ resource, verbs: ['list', 'delete'] })),
  'capn-system-syncer': [
    ...mirrored.map((resource): Permission => ({ resource, verbs: ['list', 'watch'] })),
    ...uncached.filter(({ scope }) => scope === 'Cluster'),
  ],
  'capn-system-syncer-workloads': [
    ...toHost.flatMap(({ resource, updateVerbs, otherPermissions = [] }): Permission[] => [
      { resource, verbs: ['list', 'watch', 'get', 'create', ...updateVerbs, 'delete'] },
      ...otherPermissions,
    ]),
    ...uncached.filter(({ scope }) => scope === 'Namespaced'),
  ],
};

/** The YAML of a rule for the verbs that the given rules do not grant. A repeat would show twice in `capn doctor`. */
function missingRule({ resource, subresource, verbs }: Permission, rules: readonly V1PolicyRule[]): string {
  const group = groupOf(resource.apiVersion);
  const path = subresource ? `${resource.plural}/${subresource}` : resource.plural;
  const granted = rules
    .filter((rule) => rule.apiGroups?.includes(group) && rule.resources?.includes(path) && !rule.resourceNames)
    .flatMap((rule) => rule.verbs);
  const missing = [...new Set(verbs)].filter((verb) => !granted.includes(verb));
  if (missing.length === 0) return '';
  return `  - apiGroups: [${group || '""'}]\n    resources: [${path}]\n    verbs: [${missing.join(', ')}]\n`;
}

/** Writes anew what stands between the two marker comments of each ClusterRole that the kinds need something of. */
export function withGeneratedRules(yaml: string, needed = NEEDED): string {
  const documents = yaml.split(/^(?=---$)/m).map((text) => {
    const { kind, metadata } = parse(text) as V1ClusterRole;
    const permissions = kind === 'ClusterRole' && needed[metadata?.name ?? ''];
    if (!permissions) return text;
    const [begin, end] = [text.indexOf(BEGIN), text.indexOf(END)];
    if (begin < 0 || end < begin)
      throw new Error(`the ClusterRole ${metadata?.name} needs these lines:\n${BEGIN}${END}`);
    const [before, after] = [text.slice(0, begin + BEGIN.length), text.slice(end)];
    const { rules } = parse(before + after) as V1ClusterRole;
    return before + permissions.map((permission) => missingRule(permission, rules ?? [])).join('') + after;
  });
  return documents.join('');
}

export const roleFiles = (): [string, string][] =>
  ['config/rbac/manager-role.yaml', 'config/rbac/syncer-roles.yaml'].map((path) => [
    path,
    withGeneratedRules(readFileSync(path, 'utf8')),
  ]);
