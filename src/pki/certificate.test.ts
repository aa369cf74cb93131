import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { connect, createServer } from 'node:tls';
import { describe, expect, test } from '@jest/globals';
import { createAuthority, issueCertificate, type KeyPair, type Profile } from './certificate.js';
import { authorityProblem, expiryOf, inspectLeaf } from './inspect.js';
import { CA_EXTENSIONS, ecKey, opensslCertificate, rsaKey } from './openssl.fixture.js';

const DAY = 86_400;
const serving: Profile = { commonName: 'apiserver', usages: ['server'], altNames: ['127.0.0.1', '*.tenant.test'] };
const node: Profile = {
  commonName: `system:node:${'n'.repeat(253)}`,
  organizations: ['system:nodes', 'ü_@'],
  usages: ['client'],
};

function issue(authority: KeyPair, profile: Profile): KeyPair {
  return issueCertificate(authority, profile, { now: new Date(), lifetimeSeconds: DAY });
}

function ownAuthority(): KeyPair {
  return createAuthority('kubernetes', { now: new Date(), lifetimeSeconds: 10 * DAY });
}

/** Mutual TLS on loopback. The result is the client's common name, or why the server distrusts it. */
async function handshake(ca: string, server: KeyPair, client: KeyPair, servername = ''): Promise<string> {
  const listener = createServer({ ...server, ca, requestCert: true, rejectUnauthorized: false }, (socket) => {
    socket.end(String(socket.authorized ? socket.getPeerCertificate().subject.CN : socket.authorizationError));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  try {
    const address = listener.address();
    if (typeof address !== 'object' || !address) throw new Error('not listening on a port');
    return await text(connect({ ...client, ca, host: '127.0.0.1', port: address.port, servername }));
  } finally {
    listener.close();
  }
}

function intermediateInBundle(): KeyPair {
  const root = opensslCertificate({ subject: '/CN=root' });
  const { cert, key } = opensslCertificate({ parent: root });
  return { cert: `# root\n${root.cert}${cert}`.replaceAll('\n', '\r\n'), key: key.replaceAll('\n', '\r\n') };
}

describe('mutual TLS', () => {
  const withKeyId = (id: string): KeyPair =>
    opensslCertificate({ extensions: [...CA_EXTENSIONS, `subjectKeyIdentifier=${id}`, 'authorityKeyIdentifier=none'] });

  test.each<[string, () => KeyPair]>([
    ['our own CA', ownAuthority],
    ['RSA in PKCS#1', () => opensslCertificate({ key: rsaKey('pkcs1') })],
    ['P-384 in SEC1', () => opensslCertificate({ key: ecKey('P-384', 'sec1') })],
    ['P-521 in PKCS#8', () => opensslCertificate({ key: ecKey('P-521') })],
    ['a BMPString subject', () => opensslCertificate({ subject: '/C=JP/O=a+OU=b/CN=認証局', stringMask: 'default' })],
    ['an unusual key identifier', () => withKeyId('0102')],
    ['no key identifier', () => withKeyId('none')],
    ['an intermediate in a CRLF bundle', intermediateInBundle],
  ])('works with %s', async (_, make) => {
    const ca = make();
    const client = issue(ca, node);
    expect(authorityProblem(ca, new Date())).toBeUndefined();
    expect(inspectLeaf(client, ca, node, new Date())).toHaveProperty('due');
    expect(await handshake(ca.cert, issue(ca, serving), client)).toBe(node.commonName);
  });

  test('holds each side to its names, usage and CA', async () => {
    const ca = ownAuthority();
    const [server, client] = [issue(ca, serving), issue(ca, node)];
    expect(await handshake(ca.cert, server, client, 'api.tenant.test')).toBe(node.commonName);
    expect(await handshake(ca.cert, server, server)).toBe('INVALID_PURPOSE');
    expect(await handshake(ca.cert, server, issue(ownAuthority(), node))).toMatch(/^UNABLE_TO/);
    await expect(handshake(ca.cert, server, client, 'other.test')).rejects.toThrow('altnames');
  });
});

describe('issueCertificate', () => {
  const now = new Date('2049-12-31T00:00:00Z');
  const ca = createAuthority('ca', { now, lifetimeSeconds: 10 * DAY });

  test('backdates, and crosses into 2050', () => {
    const leaf = new X509Certificate(issueCertificate(ca, node, { now, lifetimeSeconds: DAY }).cert);
    expect([leaf.validFrom, leaf.validTo]).toEqual(['Dec 30 23:55:00 2049 GMT', 'Jan  1 00:00:00 2050 GMT']);
    expect(leaf.serialNumber).toMatch(/^[4-7].{31}$/);
    expect(leaf.ca).toBe(false);
  });

  test('never outlives the CA', () => {
    expect(expiryOf(issueCertificate(ca, node, { now, lifetimeSeconds: 99 * DAY }).cert)).toEqual(expiryOf(ca.cert));
  });

  test('encodes IPv6, mapped addresses and long labels', () => {
    const long = `${'a'.repeat(80)}.svc`;
    const profile = { ...serving, altNames: [long, 'fd00::1', '::ffff:10.0.0.1'] };
    expect(new X509Certificate(issueCertificate(ca, profile, { now, lifetimeSeconds: DAY }).cert).subjectAltName).toBe(
      `IP Address:10.0.0.1, DNS:${long}, IP Address:FD00:0:0:0:0:0:0:1`,
    );
  });

  test('refuses what could never be a good leaf', () => {
    expect(() => issueCertificate(ca, node, { now: expiryOf(ca.cert), lifetimeSeconds: DAY })).toThrow('expired');
    expect(() => issueCertificate(ca, node, { now, lifetimeSeconds: 0 })).toThrow('at least a second');
    expect(() => issueCertificate(ca, { ...node, usages: [] }, { now, lifetimeSeconds: DAY })).toThrow('usage');
  });
});
