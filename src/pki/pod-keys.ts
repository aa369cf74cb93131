import { createPrivateKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import { signingRequest } from './certificate.js';
import * as der from './der.js';
import { readPrivateKey } from './private-key.js';

// The keys of a pod's certificates, of the types that a podCertificate volume source can name.

const generate = promisify(generateKeyPair);
const ED25519 = '1.3.101.112';

function generatePair(keyType: string): Promise<{ privateKey: KeyObject }> {
  const [, algorithm, bits] = /^(RSA(?=3072$|4096$)|ECDSAP|ED)(\d+)$/.exec(keyType) ?? [];
  if (algorithm === 'RSA') return generate('rsa', { modulusLength: Number(bits) });
  if (algorithm === 'ECDSAP') return generate('ec', { namedCurve: `P-${bits}` });
  if (keyType === 'ED25519') return generate('ed25519');
  throw new Error(`the key type ${keyType} is not supported`);
}

/** Makes keys as PKCS #8, one at a time: RSA takes seconds of the thread pool, which also looks up every host name. */
export function podKeySupply(): (keyType: string) => Promise<string> {
  let last: Promise<unknown> = Promise.resolve();
  return async (keyType) => {
    const pair = last.then(() => generatePair(keyType));
    last = pair.catch(() => undefined);
    return String((await pair).privateKey.export({ type: 'pkcs8', format: 'pem' }));
  };
}

/** A PKCS #10 request with nothing in it but the public key. It proves that we hold the private one. */
export function emptyCertificateRequest(privateKey: string): Buffer {
  const key = createPrivateKey(privateKey);
  const ed25519 = { key, hash: undefined, algorithm: der.sequence(der.oid(ED25519)) };
  return signingRequest(key.asymmetricKeyType === 'ed25519' ? ed25519 : readPrivateKey(privateKey), der.sequence());
}
