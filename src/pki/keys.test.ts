import { createPublicKey } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { generateServiceAccountKey, serviceAccountKeyProblem } from './keys.js';
import { opensslCertificate } from './openssl.fixture.js';

const { publicKey, privateKey } = await generateServiceAccountKey();
const ecdsa = opensslCertificate();

describe('service-account keys', () => {
  test('are RSA-2048', () => {
    expect(createPublicKey(publicKey).asymmetricKeyDetails?.modulusLength).toBe(2048);
  });

  test.each([
    ['a generated pair', publicKey, privateKey],
    ['PKCS#1', createPublicKey(publicKey).export({ type: 'pkcs1', format: 'pem' }).toString(), privateKey],
    ['an ECDSA certificate', ecdsa.cert, ecdsa.key],
    ['several blocks with CRLF', (ecdsa.cert + publicKey).replaceAll('\n', '\r\n'), privateKey],
    ['a damaged block beside a good one', publicKey.replace('MII', 'AAA') + publicKey, privateKey],
  ])('accepts %s', (_, verifier, signer) => {
    expect(serviceAccountKeyProblem(verifier, signer)).toBeUndefined();
  });

  test.each([
    ['public key is not PEM', 'text', privateKey],
    ['private key is not PEM', publicKey, publicKey],
    ['does not match', publicKey, ecdsa.key],
  ])('reports: %s', (phrase, verifier, signer) => {
    expect(serviceAccountKeyProblem(verifier, signer)).toContain(phrase);
  });
});
