import { expect, test } from '@jest/globals';
import { DEPLOYMENTS } from '../../kube/resources.js';
import { settings } from '../syncer.fixture.js';
import { dnsAddons } from './dns.js';

test("CoreDNS is written anew when the host gives the tenant's pods other user IDs", () => {
  const inputs = (dnsUser?: number) =>
    JSON.stringify(dnsAddons(settings({ dnsUser })).find(({ resource }) => resource === DEPLOYMENTS)?.inputs);
  expect(new Set([undefined, 1_000_670_000, 1_000_990_000].map(inputs)).size).toBe(3);
});
