import { expect, test } from '@jest/globals';
import { newKey, PLAIN } from './keyring.js';
import { decrypt, encrypt, isEncryptedWith } from './stored-secret.js';

const [one, other] = [newKey(new Date(1)), newKey(new Date(2))];
const plain = Buffer.from('k8s\0a Secret');

test.each([one, PLAIN])('a Secret that is stored under $name opens only with a ring that has that key', (key) => {
  const stored = encrypt(plain, key);
  expect([isEncryptedWith(stored, key), isEncryptedWith(stored, other)]).toEqual([true, false]);
  expect(decrypt(stored, [other, key])).toEqual(plain);
  expect(decrypt(stored, [other])).toBeUndefined();
});

test('an encrypted Secret is not taken for plain text, and a damaged one does not open', () => {
  const stored = encrypt(plain, one);
  expect(decrypt(stored, [PLAIN])).toBeUndefined();
  expect(decrypt(stored.subarray(0, -1), [one])).toBeUndefined();
});
