import { expect, test } from '@jest/globals';
import { encodeSecretData, secretText } from '../../../kube/objects.js';
import type { Secret } from '../../../kube/resources.js';
import { tlsSecret } from './certificates.fixture.js';
import { certificateRefusal } from './certificates.js';

const reasonFor = (secret: Secret) => certificateRefusal({ name: 'tls' }, secret, ['*.team.test', 'a.b.test'])?.reason;

test.each<[string, string[], string | undefined]>([
  ['Our shop', ['A.team.test', '*.team.test', 'a.b.test', 'localhost'], undefined],
  ['shop', ['a.team.test', 'bank.test'], 'NotAllowed'],
  ['bank.test', ['a.team.test'], 'NotAllowed'],
  ['shop', ['*.b.test'], 'NotAllowed'],
  ['bank.test,a.team.test', [], 'NotAllowed'],
  ['shop', ['192.0.2.1'], 'NotAllowed'],
])('a certificate for %s and %j is refused as %s', (commonName, altNames, reason) => {
  expect(reasonFor(tlsSecret(commonName, ...altNames))).toBe(reason);
});

test('a first block that a controller might skip does not vouch for the second', () => {
  const [own = '', foreign] = ['a.team.test', 'bank.test'].map((name) => secretText(tlsSecret(name), 'tls.crt'));
  for (const first of [own.replaceAll('CERTIFICATE', 'X509 CERTIFICATE'), `x${own}`, own.trimEnd()]) {
    const data = encodeSecretData({ 'tls.crt': first + foreign, 'tls.key': 'key' });
    expect(reasonFor({ metadata: { name: 'tls' }, data })).toBe('Waiting');
  }
});
