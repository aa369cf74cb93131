import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { type Keyring, newKey, nextRing, PLAIN, parseKeyring, wantedKey } from './keyring.js';

const at = (seconds: number) => new Date(seconds * 1000);

test('whatever is asked for and when, servers on two rings in a row can read all that is stored', () => {
  const wishes = fc.array(fc.constantFrom('rotate', 'disable', 'enable', 'wait'), { maxLength: 20 });
  const property = fc.property(wishes, (events) => {
    let ring: Keyring = [newKey(at(0))];
    let stored = new Set([ring[0]?.name]);
    const wish = { enabled: true, rotateAfter: '' };
    for (const [index, event] of [...events, 'wait', 'wait', 'wait'].entries()) {
      const now = at(index + 1);
      if (event === 'rotate') wish.rotateAfter = now.toISOString();
      else if (event !== 'wait') wish.enabled = event === 'enable';
      const next = nextRing(ring, wantedKey(ring, wish, now));
      if (!next) continue;
      stored = new Set([...(next.afterRewrite ? [] : stored), ring[0]?.name, next.ring[0]?.name]);
      for (const held of [ring, next.ring])
        expect(held.map(({ name }) => name)).toEqual(expect.arrayContaining([...stored]));
      ring = next.ring;
    }
    expect(ring.map(({ secret }) => !!secret)).toEqual([wish.enabled]);
  });
  fc.assert(property, { seed: 1 });
});

test('only a request that has come, and is newer than the key, replaces it', () => {
  const key = newKey(at(10));
  const keeps = (request: number) => wantedKey([key], { rotateAfter: at(request).toISOString() }, at(20)) === key;
  expect([5, 10, 15, 25].map(keeps)).toEqual([true, true, false, true]);
});

test('a keyring reads back, and nothing else passes for one', () => {
  const ring = [newKey(at(1)), PLAIN];
  expect(parseKeyring(JSON.stringify(ring))).toEqual(ring);
  for (const text of [
    '',
    '[]',
    'null',
    '"a"',
    '[null]',
    '[{"name":"key-1-a"}]',
    '[{"name":"key-1-a","secret":"short"}]',
  ]) {
    expect(parseKeyring(text)).toBeUndefined();
  }
});
