import { sign } from 'node:crypto';
import { generateKey } from './certificate.js';
import * as der from './der.js';
import { readPrivateKey } from './private-key.js';
import { encodeSubject } from './x509.js';

const VERSION_1 = 0;
const ATTRIBUTES_TAG = 0;

/** A new P-256 key, and a PKCS#10 request for it. Both are PEM. */
export function createSigningRequest(
  commonName: string,
  organizations: readonly string[],
): { request: string; key: string } {
  const { publicKey, key } = generateKey();
  const signer = readPrivateKey(key);
  const body = der.sequence(
    der.integer(Buffer.of(VERSION_1)),
    der.decode(encodeSubject(commonName, organizations)),
    der.decode(publicKey),
    der.explicit(ATTRIBUTES_TAG),
  );
  const signature = der.bits(sign(signer.hash, der.encode(body), signer.key));
  const encoded = der.encode(der.sequence(body, signer.algorithm, signature)).toString('base64');
  const lines = encoded.replace(/.{1,64}/g, '$&\n');
  return { request: `-----BEGIN CERTIFICATE REQUEST-----\n${lines}-----END CERTIFICATE REQUEST-----\n`, key };
}
