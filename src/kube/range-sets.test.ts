import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { overlapWith, splitAround, summarize } from './range-sets.js';
import { commonBlock, isInAny, isInBlock, isWithin } from './ranges.js';

const SEEDED = { seed: 1, numRuns: 200 };
const byte = fc.integer({ min: 0, max: 255 });
const range = fc.oneof(
  fc.tuple(byte, byte, fc.integer({ min: 16, max: 32 })).map(([c, d, bits]) => `198.51.${c}.${d}/${bits}`),
  fc.tuple(byte, fc.integer({ min: 40, max: 128 })).map(([group, bits]) => `2001:db8:${group}::1/${bits}`),
);

test('a few ranges stay as they are, in order and without those inside others', () => {
  expect(summarize(['2001:db8::1', '192.0.2.9', '192.0.2.0/28', '192.0.2.77', 'a.test'], 2)).toEqual([
    '192.0.2.0/28',
    '192.0.2.77/32',
    '2001:db8::1/128',
  ]);
});

test('the closest ranges are joined first', () => {
  expect(summarize(['192.0.2.1', '192.0.2.6', '203.0.113.9'], 2)).toEqual(['192.0.2.0/29', '203.0.113.9/32']);
});

test('a summary holds every range, within its limit, whatever their order', () => {
  fc.assert(
    fc.property(fc.array(range, { maxLength: 40 }), fc.integer({ min: 1, max: 8 }), (ranges, most) => {
      const summary = summarize(ranges, most);
      expect(ranges.filter((one) => !isInAny(one, summary))).toEqual([]);
      for (const family of ['0.0.0.0/0', '::/0'])
        expect(summary.filter((one) => isWithin(one, family)).length).toBeLessThanOrEqual(most);
      expect(summarize(ranges.toReversed(), most)).toEqual(summary);
    }),
    SEEDED,
  );
});

test('the overlap with a prepared block is their common block', () => {
  const block = fc.record({
    cidr: fc.oneof(range, fc.constantFrom('0.0.0.0/0', '::/0')),
    except: fc.array(range, { maxLength: 6 }),
  });
  fc.assert(
    fc.property(block, block, (a, b) => {
      expect(overlapWith(a)(b)).toEqual(commonBlock(a, b));
    }),
    SEEDED,
  );
});

test('a block that is split has each of its addresses once, and no others', () => {
  const ranges = fc.array(range, { maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom('198.0.0.0/8', '2001:db8::/32'), ranges, ranges, ranges, (cidr, holes, kept, tried) => {
      const block = { cidr, except: [...holes, ...kept].filter((one) => isWithin(one, cidr)) };
      const parts = splitAround(block, new Set(holes));
      for (const address of [...holes, ...kept, ...tried].map((one) => one.replace(/\/.*/, '')))
        expect(parts.filter((part) => isInBlock(address, part))).toHaveLength(isInBlock(address, block) ? 1 : 0);
      expect(parts.flatMap(({ except = [] }) => except).length).toBeLessThanOrEqual(kept.length);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});
