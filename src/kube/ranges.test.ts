import { BlockList } from 'node:net';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import {
  addressFamily,
  type IpBlock,
  canonicalAddress,
  canonicalRange,
  cidrFamily,
  commonBlock,
  isWithin,
} from './ranges.js';

test.each([
  ['10.1.2.3/8', '10.0.0.0/8'],
  ['10.1.2.3', '10.1.2.3/32'],
  ['2001:DB8:0::1/32', '2001:db8::/32'],
  ['::ffff:169.254.0.0/112', undefined],
  ['10.0.0.0/33', undefined],
  ['', undefined],
])('%j is spelled %j', (text, spelled) => {
  expect(canonicalRange(text)).toBe(spelled);
});

test.each([
  ['10.0.0.1', 4, 0],
  ['fd00::1', 6, 0],
  ['64:ff9b::10.0.0.1', 6, 0],
  ['10.0.0.1/8', 0, 4],
  ['::/0', 0, 6],
  ['10.1', 0, 0],
  ['010.0.0.0/8', 0, 0],
  ['10.0.0.0/08', 0, 0],
  ['10.0.0.0/33', 0, 0],
  ['10.0.0.0/8/8', 0, 0],
  ['fe80::1%eth0', 0, 0],
  ['::ffff:10.0.0.1', 0, 0],
  ['a.test', 0, 0],
])('%j has the family %d as an address, and %d as a range', (text, address, range) => {
  expect([addressFamily(text), cidrFamily(text)]).toEqual([address, range]);
});

test('an address has one spelling', () => {
  expect(['FD00:0::1', '::ffff:a00:1'].map(canonicalAddress)).toEqual(['fd00::1', '10.0.0.1']);
});

test('no range lies in one of the other family, or in a smaller one', () => {
  expect([isWithin('10.0.0.1', '::/0'), isWithin('::1', '0.0.0.0/0'), isWithin('10.0.0.0/8', '10.0.0.0/16')]).toEqual([
    false,
    false,
    false,
  ]);
});

test('the common block holds just the addresses that both do', () => {
  const address = fc.nat(255).map((last) => `10.0.0.${last}`);
  const range = fc.tuple(address, fc.integer({ min: 23, max: 28 })).map((parts) => parts.join('/'));
  const block = fc.record({ cidr: range, except: fc.array(range, { maxLength: 2 }) });
  const inRange = (ip: string, cidr: string) => {
    const [network = '', bits] = cidr.split('/');
    const list = new BlockList();
    list.addSubnet(network, Number(bits));
    return list.check(ip);
  };
  const holds = (ip: string, one?: IpBlock) =>
    !!one && inRange(ip, one.cidr) && !one.except?.some((hole) => inRange(ip, hole));
  fc.assert(
    fc.property(block, block, address, (a, b, ip) => {
      expect(holds(ip, commonBlock(a, b))).toBe(holds(ip, a) && holds(ip, b));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
