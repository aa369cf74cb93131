import { createPublicKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { memoize } from './memoize.js';
import { pemBlocks, problemFrom } from './pem.js';
import { keysMatch, readPrivateKey } from './private-key.js';

/** RSA, because not every outside verifier of tokens takes ECDSA. That is slow, so it runs on the thread pool. */
export function generateServiceAccountKey(): Promise<{ publicKey: string; privateKey: string }> {
  return promisify(generateKeyPair)('rsa', {
    modulusLength: 2048,
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  });
}

/** Why an API server could not verify the tokens it signs with this pair. One matching public block is enough. */
export const serviceAccountKeyProblem = memoize((publicKey: string, privateKey: string): string | undefined => {
  try {
    const { key } = readPrivateKey(privateKey);
    const verifiers = pemBlocks(publicKey, ['PUBLIC KEY', 'RSA PUBLIC KEY', 'CERTIFICATE']).flatMap(readablePublicKey);
    if (verifiers.length === 0) return 'the public key is not PEM, or is damaged';
    if (verifiers.some((verifier) => keysMatch(verifier, key))) return undefined;
    return 'the private key does not match the public key';
  } catch (error) {
    return problemFrom(error);
  }
});

function readablePublicKey(block: string): KeyObject[] {
  try {
    return [createPublicKey(block)];
  } catch {
    // The API server also skips the blocks that it cannot read.
    return [];
  }
}

/** An RSA key takes a few tenths of a second, so the returned function always has the next one under way. */
export function serviceAccountKeySupply(): typeof generateServiceAccountKey {
  let next = generateServiceAccountKey();
  return () => {
    const key = next;
    next = generateServiceAccountKey();
    return key;
  };
}
