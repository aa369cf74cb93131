import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { INGRESSES, PODS } from '../src/kube/resources.js';
import type { Permission } from '../src/syncer/kinds/definition.js';
import { withGeneratedRules } from './roles.js';

const BY_HAND = `kind: ClusterRole
metadata:
  name: role
rules:
  - { apiGroups: [""], resources: [pods], verbs: [get] }
  - { apiGroups: [""], resources: [pods], resourceNames: [one], verbs: [delete] }
`;
const ROLE = `${BY_HAND}  # Written by \`make generate\` from src/syncer/kinds/table.ts.
  - { apiGroups: [""], resources: [pods], verbs: [list] }
  # End of the generated rules.
`;
const rule = (group: string, resource: string, ...verbs: string[]) => ({
  apiGroups: [group],
  resources: [resource],
  verbs,
});

test.each<[string, Permission[], object[]]>([
  ['drops a rule that no kind needs any more', [], []],
  ['names the group', [{ resource: INGRESSES, verbs: ['get'] }], [rule('networking.k8s.io', 'ingresses', 'get')]],
  ['names a subresource', [{ resource: PODS, subresource: 'log', verbs: ['get'] }], [rule('', 'pods/log', 'get')]],
  ['repeats no verb that is written by hand', [{ resource: PODS, verbs: ['get', 'list'] }], [rule('', 'pods', 'list')]],
  ['does not count a rule for one name', [{ resource: PODS, verbs: ['delete'] }], [rule('', 'pods', 'delete')]],
])('the generator %s', (_title, permissions, rules) => {
  const written = withGeneratedRules(ROLE, { role: permissions });
  expect(written.startsWith(BY_HAND)).toBe(true);
  expect(parse(written).rules.slice(2)).toEqual(rules);
  expect(withGeneratedRules(written, { role: permissions })).toBe(written);
});

test('a role that has lost its marker comments is an error', () => {
  expect(() => withGeneratedRules(BY_HAND, { role: [] })).toThrow('the ClusterRole role needs these lines');
});

test("of a host node's kubelet, the roles allow only reading metrics and stats", () => {
  const rules = readdirSync('config/rbac')
    .flatMap((file) => parseAllDocuments(readFileSync(`config/rbac/${file}`, 'utf8')))
    .flatMap((document): ReturnType<typeof rule>[] => document.toJS()?.rules ?? []);
  const rights = rules
    .filter(({ apiGroups }) => apiGroups.includes('') || apiGroups.includes('*'))
    .flatMap(({ resources, verbs }) => resources.map((resource) => `${verbs.join()} ${resource}`));
  expect(rights.filter((right) => / (nodes\/|\*)/.test(right))).toEqual(['get nodes/metrics', 'get nodes/stats']);
});
