import { expect, test } from '@jest/globals';
import { DEPLOYMENTS } from '../../kube/resources.js';
import { settings } from '../syncer.fixture.js';
import { dnsAddons } from './dns.js';

const coredns = (dnsUser?: number) => dnsAddons(settings({ dnsUser })).find(({ resource }) => resource === DEPLOYMENTS);

test.each([
  [1_000_670_000, 1_000_990_000, 1, true],
  [undefined, 1_000_990_000, 0, true],
  [undefined, 1_000_990_000, 1, false],
  [1_000_670_000, 1_000_670_000, 0, false],
  [1_000_670_000, undefined, 0, false],
])(
  'CoreDNS of the user %s, on a host that wants %s, with %s pods available, is written anew: %s',
  (was, is, availableReplicas, expected) => {
    const live = { metadata: { name: '' }, ...coredns(was)?.object, status: { availableReplicas } };
    expect(coredns(is)?.isRefused?.(live)).toBe(expected);
  },
);
