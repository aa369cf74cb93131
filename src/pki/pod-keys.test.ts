import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { emptyCertificateRequest, podKeySupply } from './pod-keys.js';

const newKey = podKeySupply();

test('a type that is not known fails, and holds up no later key', async () => {
  await expect(newKey('RSA512')).rejects.toThrow('RSA512 is not supported');
  expect(await newKey('ED25519')).toContain('BEGIN PRIVATE KEY');
});

test.each([
  ['RSA3072', '(3072 bit)'],
  ['ECDSAP256', 'P-256'],
  ['ECDSAP384', 'P-384'],
  ['ECDSAP521', 'P-521'],
  ['ED25519', 'ED25519'],
])('OpenSSL verifies the request for a key of type %s', async (keyType, shown) => {
  const input = emptyCertificateRequest(await newKey(keyType));
  const { stdout, stderr } = spawnSync('openssl', ['req', '-inform', 'DER', '-verify', '-noout', '-text'], {
    input,
    encoding: 'utf8',
  });
  expect(stdout + stderr).toContain('verify OK');
  expect(stdout).toContain(shown);
});
