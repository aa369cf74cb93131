import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { normalizeAltNames } from './alt-names.js';

describe('normalizeAltNames', () => {
  test.each([
    ['API.Example.COM.', 'api.example.com'],
    ['*.Example.com', '*.example.com'],
    ['2001:0DB8:0:0:0:0:0:1', '2001:db8::1'],
    ['1:0:0:2:0:0:0:3', '1:0:0:2::3'],
    ['fd00:0::', 'fd00::'],
    ['::', '::'],
    ['::ffff:10.0.0.1', '10.0.0.1'],
    ['::FFFF:a00:1', '10.0.0.1'],
    ['64:ff9b::10.0.0.1', '64:ff9b::a00:1'],
  ])('%s is %s', (given, normal) => {
    expect(normalizeAltNames([given])).toEqual([normal]);
  });

  test('sorts, and drops repeats and empty names', () => {
    expect(normalizeAltNames(['b', '', 'B.', '.', 'a'])).toEqual(['a', 'b']);
  });

  // U+212A, the Kelvin sign, lower-cases to an ASCII k.
  test.each(['bücher.example', '\u212a8s', 'a b', 'a\n', 'a..b', 'a.*.b', 'host:6443', 'https://a', 'fe80::1%eth0'])(
    'refuses %j',
    (name) => {
      expect(() => normalizeAltNames([name])).toThrow(`${JSON.stringify(name)} cannot be`);
    },
  );

  test('ignores order, case and being applied twice', () => {
    const lists = fc.array(fc.oneof(fc.domain(), fc.ipV4(), fc.ipV6()));
    const property = fc.property(lists, (names) => {
      const normal = normalizeAltNames(names);
      expect(normalizeAltNames(normal)).toEqual(normal);
      expect(normalizeAltNames(names.toReversed().map((name) => name.toUpperCase()))).toEqual(normal);
    });
    fc.assert(property, { seed: 1 });
  });
});
