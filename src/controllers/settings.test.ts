import { expect, test } from '@jest/globals';
import { parseSettings } from './settings.js';

const usual = { hostDnsDomain: 'cluster.local', concurrency: '10', leaderElect: false, providerNamespace: 'a' };

test('text becomes a number, and empty values and other flags are dropped', () => {
  expect(parseSettings({ ...usual, namespace: '', logLevel: 'info' })).toEqual({ ...usual, concurrency: 10 });
});

test.each(['10.96.0.0/12', 'fd00::/108', 'fd00::/108,10.96.0.0/12'])('%s is a Service range', (serviceCidr) => {
  expect(parseSettings({ ...usual, serviceCidr })).toMatchObject({ serviceCidr });
});

test.each(['10.96.0.0', '10.96.0.0/33', '10.96.0.0/16,10.97.0.0/16', '10.96.0.0/16,', 'host/8'])(
  '%s is not',
  (serviceCidr) => {
    expect(() => parseSettings({ ...usual, serviceCidr })).toThrow('--service-cidr must be auto, one CIDR');
  },
);

test.each([
  [{ concurrency: '0' }, '--concurrency must be a whole number from 1 to 1000, not 0'],
  [{ concurrency: '' }, '--concurrency needs a value'],
  [{ watchFilter: 'a b' }, '--watch-filter must be a label value, not "a b"'],
  [{ namespace: 'A', hostDnsDomain: '.' }, /--namespace must be .*; --host-dns-domain must be/],
])('%j is refused with its flag', (given, message) => {
  expect(() => parseSettings({ ...usual, ...given })).toThrow(message);
});
