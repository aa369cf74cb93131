import { readFile } from 'node:fs/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTER_NAME_LABEL, CLUSTER_SECRET_TYPE } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { encodeSecretData, secretText } from '../../src/kube/objects.js';
import { type Secret, SECRETS, SERVICES } from '../../src/kube/resources.js';
import type { KeyPair } from '../../src/pki/certificate.js';
import { expectWorking, podLives, servedCertificate } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { kubectl, run } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  createTenant,
  deleteCluster,
  patchControlPlane,
  podsOf,
  saveFile,
  secretOf,
  type Tenant,
  untilCondition,
  untilMachines,
  untilSettled,
} from '../support/tenant.js';

const newNamespace = useLab('certificates');
const RSA = ['-newkey', 'rsa:2048'];
const ECDSA = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-384'];
let namespace: string;
let rsa: Tenant;
let ecdsa: Tenant;
const own = new Map<string, Secret>();

async function opensslAuthority(name: string, algorithm: readonly string[], parent?: KeyPair): Promise<KeyPair> {
  const keyFile = saveFile('');
  const signer = parent ? ['-CA', saveFile(parent.cert), '-CAkey', saveFile(parent.key)] : [];
  const output = ['-nodes', '-keyout', keyFile, '-subj', `/O=Example/CN=${name}`];
  const cert = await run('openssl', ['req', '-x509', ...algorithm, ...signer, ...output]);
  return { cert, key: await readFile(keyFile, 'utf8') };
}

async function provide(cluster: string, { cert, key }: KeyPair): Promise<void> {
  const metadata = { namespace, name: `${cluster}-ca`, labels: { [CLUSTER_NAME_LABEL]: cluster } };
  const data = encodeSecretData({ 'tls.crt': cert, 'tls.key': key });
  own.set(cluster, await host.create(SECRETS, { metadata, type: CLUSTER_SECRET_TYPE, data }));
}

const ownCertificate = ({ name }: Tenant) => secretText(own.get(name), 'tls.crt');

beforeAll(async () => {
  namespace = await newNamespace();
  const root = await opensslAuthority('root', RSA);
  const intermediate = await opensslAuthority('intermediate', ECDSA, root);
  await provide('rsa', root);
  await provide('ecdsa', intermediate);
  await provide('broken', { cert: root.cert, key: intermediate.key });
  [rsa, ecdsa] = await Promise.all([
    createTenant({ namespace, name: 'rsa' }),
    createTenant({ namespace, name: 'ecdsa', workers: 1, controlPlane: { replicas: 2 } }),
    applyCluster({ namespace, name: 'broken' }),
  ]);
  await Promise.all([untilSettled(rsa), untilSettled(ecdsa)]);
});

test("the user's own CA, RSA or an ECDSA intermediate, vouches for every form of the Service's name", async () => {
  for (const tenant of [rsa, ecdsa]) {
    const name = `${tenant.name}-apiserver`;
    const address = (await read(SERVICES, { namespace, name })).spec?.clusterIP ?? '';
    for (const stem of [`${name}.${namespace}`, 'kubernetes.default']) {
      for (const form of [stem.replace(/\..*/, ''), stem, `${stem}.svc`, `${stem}.svc.cluster.local`]) {
        const served = await servedCertificate(address, form, ownCertificate(tenant));
        expect(served.checkIP(address)).toBe(address);
      }
    }
    await expectWorking(tenant);
  }
  await untilMachines(ecdsa, 1);
});

test('every replica serves new names under the same CA, with no restart', async () => {
  const before = await podLives(ecdsa);
  const replicas = await podsOf(ecdsa, 'apiserver');
  expect(replicas).toHaveLength(2);
  await patchControlPlane(ecdsa, {
    apiServer: { certSANs: ['new.example.test', '192.0.2.9'] },
    exposure: { host: 'public.example.test' },
  });
  await untilSettled(ecdsa);
  for (const { status } of replicas) {
    const served = await servedCertificate(status?.podIP ?? '', 'new.example.test', ownCertificate(ecdsa));
    expect(served.checkIP('192.0.2.9')).toBe('192.0.2.9');
    expect(served.checkHost('public.example.test')).toBe('public.example.test');
  }
  const outside = secretText(await secretOf(ecdsa, 'kubeconfig-external'), 'value');
  expect(outside).toContain('https://public.example.test:6443');
  expect(await podLives(ecdsa)).toEqual(before);
});

test('a CA whose key does not match is reported, and left as it is', async () => {
  const broken = { namespace, name: 'broken' };
  const wanted = { reason: 'CertificateAuthorityInvalid', message: /Secret broken-ca .*key/ };
  await untilCondition(NESTED_CONTROL_PLANES, broken, 'Available', wanted);
  expect(await secretOf(broken, 'ca')).toEqual(own.get('broken'));
});

test('a deleted CA is reported and not replaced, and restoring it is enough', async () => {
  const before = await podLives(rsa);
  const { metadata, type, data } = await secretOf(rsa, 'etcd');
  await kubectl(['delete', 'secret', '-n', namespace, metadata.name]);
  const wanted = { reason: 'CertificateAuthorityMissing', message: /Secret rsa-etcd/ };
  await untilCondition(NESTED_CONTROL_PLANES, rsa, 'CertificatesReady', wanted);
  expect(await host.get(SECRETS, metadata)).toBeUndefined();
  await expectWorking(rsa);

  await host.create(SECRETS, { metadata: { namespace, name: metadata.name }, type, data });
  await untilSettled(rsa);
  expect(await podLives(rsa)).toEqual(before);
});

test("the user's own CA is never written, and outlives the Cluster", async () => {
  await Promise.all([deleteCluster(rsa), deleteCluster(ecdsa)]);
  await eventually(async () => expect(await host.get(SECRETS, { namespace, name: 'ecdsa-sa' })).toBeUndefined());
  for (const tenant of [rsa, ecdsa]) expect(await secretOf(tenant, 'ca')).toEqual(own.get(tenant.name));
});
