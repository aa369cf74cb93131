import { execFileSync } from 'node:child_process';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { encodeSecretData } from '../../src/kube/objects.js';
import { type Pod, PODS, SECRETS } from '../../src/kube/resources.js';
import { createAuthority } from '../../src/pki/certificate.js';
import { CERTIFICATE_REQUESTS } from '../../src/syncer/kinds/pods/certificates.js';
import { TRUST_BUNDLES } from '../../src/syncer/kinds/pods/trust-bundles.js';
import { tokenSecretName } from '../../src/syncer/kinds/pods/volumes.js';
import { eventually } from '../support/eventually.js';
import { host } from '../support/host.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createTenant } from '../support/tenant.js';
import { container, IDLE } from '../support/workloads/manifests.js';
import type { Space } from '../support/workloads/space.js';
import { spaceIn } from '../support/workloads/tenant-space.js';

// The projected volume sources that came with 1.37, on a host that has neither.

const version = 'v1.37.3';
const signerName = 'example.test/signer';
const newAuthority = (name: string) => createAuthority(name, { now: new Date(), lifetimeSeconds: 864_000 });
const authority = newAuthority('signer');
const folder = mkdtempSync(`${tmpdir()}/signer-`);
const newNamespace = useLab('projections');
let space: Space;

beforeAll(async () => {
  await lab(['load', version]);
  space = await spaceIn(await createTenant({ namespace: await newNamespace(), name: 'demo', version }));
  writeFileSync(`${folder}/ca.pem`, authority.cert + authority.key);
});
afterAll(() => rmSync(folder, { recursive: true }));

const projecting = (name: string, ...sources: object[]) =>
  space.createPod(name, {
    securityContext: { runAsUser: 1000 },
    containers: [container(IDLE, { volumeMounts: [{ name: 'pki', mountPath: '/pki' }] })],
    volumes: [{ name: 'pki', projected: { sources } }],
  });
const fileIn = (pod: string, path: string) => space.kubectl(['exec', pod, '--', 'cat', `/pki/${path}`]);

const unanswered = (pod: Pod) =>
  eventually(async () => {
    const found = (await space.list(CERTIFICATE_REQUESTS)).filter(
      ({ metadata, status }) => metadata.ownerReferences?.[0]?.uid === pod.metadata.uid && !status?.conditions,
    );
    expect(found).toHaveLength(1);
    return found[0] as (typeof found)[0] & { spec: Record<string, string> };
  }, 120);

const answer = (name: string, type: string, more: object = {}) => {
  const condition = { type, status: 'True', reason: 'Tested', message: 'as asked', lastTransitionTime: new Date() };
  return space.patch(CERTIFICATE_REQUESTS, name, { status: { conditions: [condition], ...more } }, 'status');
};

async function issue(pod: Pod): Promise<string> {
  const { metadata, spec } = await unanswered(pod);
  const args = ['x509', '-req', '-inform', 'DER', '-subj', '/CN=pod', '-days', '1', '-CA', `${folder}/ca.pem`];
  const input = Buffer.from(spec.stubPKCS10Request ?? '', 'base64');
  const certificateChain = execFileSync('openssl', args, { input, encoding: 'utf8', stdio: 'pipe' });
  const { validFrom, validTo } = new X509Certificate(certificateChain);
  const times = {
    notBefore: new Date(validFrom),
    notAfter: new Date(validTo),
    beginRefreshAt: new Date(Date.now() + 3_600_000),
  };
  await answer(metadata.name, 'Issued', { certificateChain, ...times });
  return certificateChain;
}

test.concurrent('a pod waits for its trust bundle, says so, and then follows the bundles that match', async () => {
  const bundle = (name: string, trustBundle: string, live = 'true') =>
    space.target.client.create(TRUST_BUNDLES, {
      metadata: { name: `example.test:signer:${name}`, labels: { live } },
      spec: { signerName, trustBundle },
    });
  const pod = await projecting(
    'trusting',
    { clusterTrustBundle: { signerName, labelSelector: { matchLabels: { live: 'true' } }, path: 'roots' } },
    { clusterTrustBundle: { name: 'absent', optional: true, path: 'none' } },
  );
  await space.untilEvent(pod, 'FailedMount', /No ClusterTrustBundle of the signer example.test\/signer/);
  await bundle('retired', newAuthority('retired').cert, 'false');
  await bundle('first', authority.cert);
  await space.untilReady('trusting');
  expect([await fileIn('trusting', 'roots'), await fileIn('trusting', 'none')]).toEqual([authority.cert, '']);

  const next = newAuthority('next').cert;
  await bundle('both', authority.cert + next);
  const wanted = [authority.cert, next].sort().join('');
  await eventually(async () => expect(await fileIn('trusting', 'roots')).toBe(wanted), 180);
});

test.concurrent.each(['ED25519', 'ECDSAP384', 'RSA3072'])(
  'a pod gets a certificate for a key of type %s, and a new one when it is due',
  async (keyType) => {
    const name = keyType.toLowerCase();
    const paths = { credentialBundlePath: 'bundle', keyPath: 'key', certificateChainPath: 'chain' };
    const pod = await projecting(name, {
      podCertificate: { signerName, keyType, userAnnotations: { 'example.test/a': 'b' }, ...paths },
    });
    expect((await unanswered(pod)).spec).toMatchObject({
      podName: name,
      unverifiedUserAnnotations: { 'example.test/a': 'b' },
    });
    const chain = await issue(pod);
    await space.untilReady(name);
    const key = await fileIn(name, 'key');
    expect(new X509Certificate(await fileIn(name, 'chain')).checkPrivateKey(createPrivateKey(key))).toBe(true);
    expect(await fileIn(name, 'bundle')).toBe(key + chain);

    // A signer may not ask for a renewal within ten minutes.
    const [secret] = await host.list(SECRETS, { fieldSelector: `metadata.name=${tokenSecretName(pod)}` });
    const data = encodeSecretData({ 'pki.0.refresh-at': new Date().toISOString() });
    await host.patch(SECRETS, secret?.metadata ?? { name: 'absent' }, { data });
    const renewed = await issue(pod);
    await eventually(async () => expect(await fileIn(name, 'chain')).toBe(renewed), 180);
    expect(await fileIn(name, 'key')).not.toBe(key);
  },
);

test.concurrent('a pod whose request is denied does not start, and says why', async () => {
  const pod = await projecting('denied', { podCertificate: { signerName, keyType: 'ECDSAP256', keyPath: 'key' } });
  await answer((await unanswered(pod)).metadata.name, 'Denied');
  await space.untilEvent(pod, 'FailedMount', /has the condition Denied: Tested: as asked/);
  expect((await space.read(PODS, 'denied')).status?.phase).toBe('Pending');
});
