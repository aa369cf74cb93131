import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { actionOf, preferredFor } from './assignment.js';

const staying = (...names: string[]) => names.map((name) => ({ name, isLeaving: false }));
const ids = Array.from({ length: 900 }, (_, index) => `tenant-${index}`);

test('tenants are spread evenly, and a new replica takes only its own share', () => {
  const [before, after] = [staying('a', 'b'), staying('a', 'b', 'c')];
  for (const { name } of after)
    expect(ids.filter((id) => preferredFor(id, after) === name).length).toBeGreaterThan(250);
  expect(ids.filter((id) => !['c', preferredFor(id, before)].includes(preferredFor(id, after)))).toEqual([]);
});

test('at most one replica is in charge, and one is whenever any stays', () => {
  const name = fc.constantFrom('a', 'b', 'c', 'd');
  const members = fc.uniqueArray(fc.record({ name, isLeaving: fc.boolean() }), { selector: (member) => member.name });
  const tenantLease = fc.record({ holder: name, successor: name }, { requiredKeys: [] });
  const property = fc.property(fc.string(), members, tenantLease, (id, alive, lease) => {
    const inCharge = alive.filter((one) => ['hold', 'take', 'yield'].includes(actionOf(one.name, id, alive, lease)));
    expect(inCharge.length).toBeLessThan(2);
    expect(inCharge.length).toBeGreaterThanOrEqual(Number(alive.some(({ isLeaving }) => !isLeaving)));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test('a replica that is leaving keeps a tenant until the one that should have it asks', () => {
  const members = [{ name: 'old', isLeaving: true }, ...staying('new')];
  const actions = (successor?: string) =>
    ['old', 'new'].map((self) => actionOf(self, 'id', members, { holder: 'old', successor }));
  expect([actions(), actions('gone'), actions('new')]).toEqual([
    ['hold', 'prepare'],
    ['hold', 'prepare'],
    ['yield', 'prepare'],
  ]);
});
