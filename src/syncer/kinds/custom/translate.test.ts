import { expect, test } from '@jest/globals';
import type { Reference } from '../../../api/host-access.js';
import { Refusal } from '../../refusal.js';
import { frozen, HOST_SCOPE, settings, there } from '../../syncer.fixture.js';
import { usedByHostObject } from '../copies/uses.js';
import { statusInTenant, translateCustom } from './translate.js';
import fc from 'fast-check';

const REFERENCES: Reference[] = [
  { path: 'spec.users[].password.name', kind: 'Secret' },
  { path: 'spec.services[]', kind: 'Service' },
  { path: 'spec.output', kind: 'Secret', madeByHost: true },
];
const translate = (spec: unknown) =>
  translateCustom(
    HOST_SCOPE,
    frozen({ metadata: { namespace: 'shop', name: 'db', labels: { a: 'b' }, finalizers: ['c'] }, spec, status: {} }),
    REFERENCES,
    settings(),
  ).host;

test('names at the declared paths are renamed, and nothing else is', () => {
  const host = translate({
    size: 'web',
    users: [{ password: { name: 'one', namespace: 'shop' } }, {}],
    services: ['web'],
    output: 'one',
  });
  expect(host).toEqual({
    metadata: {
      namespace: HOST_SCOPE.namespace,
      name: there('db'),
      labels: expect.not.objectContaining({ a: 'b' }),
      annotations: expect.anything(),
    },
    spec: {
      size: 'web',
      users: [{ password: { name: there('one'), namespace: HOST_SCOPE.namespace } }, {}],
      services: [there('web')],
      output: expect.stringMatching(/^one-shop-/),
    },
  });
  expect(host).not.toMatchObject({ spec: { output: there('one') } });
  expect(usedByHostObject(host, 'secrets')).toEqual([{ namespace: 'shop', name: 'one' }]);
});

test('a reference to another namespace is refused', () => {
  expect(() => translate({ users: [{ password: { name: 'ca', namespace: 'kube-system' } }] })).toThrow(
    'its own namespace',
  );
});

test('whatever its shape, a value under a declared path is renamed or refused', () => {
  const { value } = fc.letrec((inner) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('RAW', null, 1),
      fc.array(inner('value'), { maxLength: 2 }),
      fc.record({ a: inner('value') }),
    ),
  }));
  fc.assert(
    fc.property(value, value, (output, services) => {
      let outcome = '';
      try {
        outcome = JSON.stringify((translate({ output, services }) as { spec?: unknown }).spec);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      expect(outcome).not.toContain('RAW');
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a status is current in the tenant only if it is on the host', () => {
  const status = { observedGeneration: 2, conditions: [{ observedGeneration: 1, message: 'host' }] };
  expect(
    statusInTenant(
      { metadata: { name: 'a', generation: 7 } },
      { metadata: { name: 'b', generation: 2 }, status },
      (text) => text.toUpperCase(),
    ),
  ).toEqual({
    observedGeneration: 7,
    conditions: [{ observedGeneration: 6, message: 'HOST' }],
  });
});
