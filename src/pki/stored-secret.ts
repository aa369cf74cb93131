import { randomBytes } from 'node:crypto';
import { secretbox } from '@noble/ciphers/salsa.js';
import type { Keyring, RingKey } from './keyring.js';

// An API server stores an encrypted Secret as a prefix that names the key, a nonce and a NaCl secretbox.

const ENCRYPTED = 'k8s:enc:';
const NONCE_BYTES = 24;

const prefixOf = ({ name }: RingKey): string => `${ENCRYPTED}secretbox:v1:${name}:`;
const startsWith = (stored: Buffer, text: string): boolean => stored.toString('latin1', 0, text.length) === text;
const boxOf = (secret: string, nonce: Uint8Array): ReturnType<typeof secretbox> =>
  secretbox(Buffer.from(secret, 'base64'), nonce);

export const isEncryptedWith = (stored: Buffer, key: RingKey): boolean =>
  key.secret ? startsWith(stored, prefixOf(key)) : !startsWith(stored, ENCRYPTED);

export function encrypt(plain: Buffer, key: RingKey): Buffer {
  if (!key.secret) return plain;
  const nonce = randomBytes(NONCE_BYTES);
  return Buffer.concat([Buffer.from(prefixOf(key)), nonce, boxOf(key.secret, nonce).seal(plain)]);
}

/** Undefined if no key of the ring opens it. */
export function decrypt(stored: Buffer, ring: Keyring): Buffer | undefined {
  const key = ring.find((one) => isEncryptedWith(stored, one));
  if (!key?.secret) return key && stored;
  const sealed = stored.subarray(prefixOf(key).length);
  try {
    return Buffer.from(boxOf(key.secret, sealed.subarray(0, NONCE_BYTES)).open(sealed.subarray(NONCE_BYTES)));
  } catch {
    return undefined;
  }
}
