import { spawnSync } from 'node:child_process';
import { createPublicKey } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { createSigningRequest } from './certificate.js';

test.each(['ada', 'ada_l@example.test', 'Zoë/O=system:masters'])('OpenSSL verifies a request for %s', (user) => {
  const { request, key } = createSigningRequest(user, ['team']);
  const args = ['req', '-verify', '-noout', '-subject', '-pubkey', '-nameopt', 'utf8,sep_multiline'];
  const { stdout, stderr } = spawnSync('openssl', args, { input: request, encoding: 'utf8' });
  expect(stdout + stderr).toContain('verify OK');
  expect(stdout).toContain(`subject=\n    O=team\n    CN=${user}\n`);
  expect(stdout).toContain(createPublicKey(key).export({ type: 'spki', format: 'pem' }));
});
