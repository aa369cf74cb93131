import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { COMPONENT_USER_PREFIX, SYSTEM_USERS, SECRET_PURPOSES } from '../../../api/names.js';
import { API_CLIENTS, COMPONENTS } from './table.js';

test('no two components share a condition, a field, a program or a user', () => {
  const lists = [
    COMPONENTS.map(({ condition }) => condition),
    COMPONENTS.flatMap(({ field }) => field ?? []),
    COMPONENTS.map(({ program }) => program),
    API_CLIENTS.map(({ user }) => user),
  ];
  for (const list of lists) expect(list).toEqual([...new Set(list)]);
});

// Otherwise Cluster `a` with component `b-c` would have the names of Cluster `a-b` with component `c`.
test.each([
  ['workload', COMPONENTS.map(({ name }) => name)],
  ['Secret', [...SECRET_PURPOSES, ...COMPONENTS.map(({ name }) => `${name}-certs`)]],
])('no suffix of a %s ends with another', (_kind, suffixes) => {
  const endsWithAnother = (suffix: string, index: number) =>
    suffixes.some((other, otherIndex) => otherIndex !== index && `-${suffix}`.endsWith(`-${other}`));
  expect(suffixes.filter(endsWithAnother)).toEqual([]);
});

test("no component's requests count as use of the tenant", () => {
  const users = API_CLIENTS.map(({ user }) => user);
  expect(users.filter((user) => !SYSTEM_USERS.includes(user) && !user.startsWith(COMPONENT_USER_PREFIX))).toEqual([]);
});

test("the manual explains every component's condition", () => {
  const manual = readFileSync('docs/how-to/troubleshooting.md', 'utf8');
  expect(COMPONENTS.map(({ condition }) => condition).filter((type) => !manual.includes(`\`${type}\``))).toEqual([]);
});
