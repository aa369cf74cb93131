import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import { HTTP_ROUTES_DEFINITION } from '../../api/names.js';
import type { Client } from '../../kube/client.js';
import { groupOf } from '../../kube/objects.js';
import { CONFIG_MAPS, SECRETS } from '../../kube/resources.js';
import { createCaches, createSharedCaches } from '../caches.js';
import { cacheBudgetsFor } from '../limits.js';
import { HOST_SCOPE, settings } from '../syncer.fixture.js';
import type { WithdrawalContext } from '../withdrawal/controller.js';
import { KINDS, kindsOfType } from './table.js';

const log = pino({ level: 'silent' });
// The caches are never run.
const client = {} as Client;
const customKind = (plural: string) => ({
  definition: `${plural}.example.com`,
  apiVersion: 'example.com/v1',
  kind: 'Thing',
  plural,
  hasStatusPath: false,
  references: [],
});
const given = { ...settings(), customKinds: [customKind('things')], routeKind: customKind('httproutes') };
const all = createCaches(
  { api: client, hostApi: client, hostScope: HOST_SCOPE, log },
  given,
  cacheBudgetsFor(given.limits),
);

test('the caches keep the names by which a replica of an earlier version reports them at a takeover', () => {
  const toHost = ['pods', 'services', 'slices', 'configMaps', 'secrets', 'claims', 'ingresses', 'policies', 'budgets'];
  const mirrored = ['nodes', 'classes', 'ingressClasses', 'runtimeClasses', 'volumes'];
  expect(Object.keys(all.hostCaches)).toEqual(expect.arrayContaining(toHost));
  expect(Object.keys(createSharedCaches(client, log))).toEqual(expect.arrayContaining(mirrored));
  expect(Object.keys(all.caches)).toEqual(expect.arrayContaining([...toHost, ...mirrored, 'namespaces', 'webhooks']));
});

test('the host caches of Ingresses and custom resources can be asked who needs a copy', () => {
  const plurals = all.copyUsers.map(({ resource }) => resource.plural);
  expect(plurals).toEqual(expect.arrayContaining(['ingresses', 'things']));
  for (const cache of all.copyUsers) expect(cache.lookUp('secrets', 'default/none')).toEqual([]);
});

test('the clean-up deletes a kind that uses copies before the copies', () => {
  const order = kindsOfType('to-host', 'custom');
  const firstCopy = order.findIndex(({ resource }) => resource === CONFIG_MAPS || resource === SECRETS);
  expect(order.findLastIndex(({ usesCopies }) => usesCopies)).toBeLessThan(firstCopy);
});

test('the clean-up finds routes by the definition that the manager offers them by', () => {
  const { plural, apiVersion = '' } = KINDS.routes.resource ?? {};
  expect(`${plural}.${groupOf(apiVersion)}`).toBe(HTTP_ROUTES_DEFINITION);
});

test('no two withdrawal steps have the same name', () => {
  const context = { reporter: () => undefined, log } as unknown as WithdrawalContext;
  const names = kindsOfType('to-host', 'custom').flatMap(({ withdrawal }) =>
    withdrawal === 'none' ? [] : withdrawal(context).map(({ name }) => name),
  );
  expect(names).toEqual([...new Set(names)]);
  // The step of Services asks for these by name.
  expect(names).toEqual(expect.arrayContaining(['default-policies', 'policies']));
});
