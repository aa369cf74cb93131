import { type X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:tls';
import { describe, expect, test } from '@jest/globals';
import { CLUSTER_NAME_LABEL, CLUSTER_SECRET_TYPE } from '../../../../src/api/cluster-api.js';
import { apiServerName } from '../../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { encodeSecretData, secretText } from '../../../../src/kube/objects.js';
import { PODS, type Secret, SECRETS, SERVICES } from '../../../../src/kube/resources.js';
import type { KeyPair } from '../../../../src/pki/certificate.js';
import { expectWorking, podLives } from '../../../support/checks.js';
import { eventually } from '../../../support/eventually.js';
import { createNamespace, host, read } from '../../../support/host.js';
import { kubectl, run } from '../../../support/shell.js';
import { site } from '../../../support/site.js';
import {
  applyCluster,
  type ClusterName,
  patchControlPlane,
  podsOf,
  saveFile,
  secretOf,
  type Tenant,
  untilCondition,
  untilSettled,
} from '../../../support/tenant.js';

const RSA = ['-newkey', 'rsa:2048'];
const ECDSA = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-384'];

async function opensslAuthority(name: string, algorithm: readonly string[], parent?: KeyPair): Promise<KeyPair> {
  const keyFile = saveFile('');
  const signer = parent ? ['-CA', saveFile(parent.cert), '-CAkey', saveFile(parent.key)] : [];
  const output = ['-nodes', '-keyout', keyFile, '-subj', `/O=Example/CN=${name}`];
  const cert = await run('openssl', ['req', '-x509', ...algorithm, ...signer, ...output]);
  return { cert, key: await readFile(keyFile, 'utf8') };
}

/** Gives the first Cluster an RSA root as its CA, and the second an ECDSA intermediate. Returns their Secrets. */
export async function provideAuthorities(rsa: ClusterName, ecdsa: ClusterName): Promise<Secret[]> {
  const root = await opensslAuthority('root', RSA);
  return [await provide(rsa, root), await provide(ecdsa, await opensslAuthority('intermediate', ECDSA, root))];
}

function provide({ namespace, name }: ClusterName, { cert, key }: KeyPair): Promise<Secret> {
  const metadata = { namespace, name: `${name}-ca`, labels: { [CLUSTER_NAME_LABEL]: name } };
  const data = encodeSecretData({ 'tls.crt': cert, 'tls.key': key });
  return host.create(SECRETS, { metadata, type: CLUSTER_SECRET_TYPE, data });
}

/** The certificate at port 6443 of an address. Rejects unless the CA vouches for it under that name. */
async function servedCertificate(address: string, servername: string, ca: string): Promise<X509Certificate> {
  const { hostname, port } = new URL(await site.route(`https://${address}:6443`));
  return new Promise((resolve, reject) => {
    const options = { host: hostname, port: Number(port), servername, ca, allowPartialTrustChain: true };
    const socket = connect(options, () => {
      const certificate = socket.getPeerX509Certificate();
      socket.destroy();
      if (certificate) resolve(certificate);
      else reject(new Error(`${address} showed no certificate`));
    }).on('error', reject);
  });
}

/** The tenants and the Secrets are those of `provideAuthorities`. */
export function certificates(tenants: () => [Tenant, Tenant], authorities: () => Secret[]): void {
  const ownCertificate = (tenant: Tenant) => secretText(authorities()[tenants().indexOf(tenant)], 'tls.crt');

  describe('certificates', () => {
    test("the user's own CA, RSA or an ECDSA intermediate, vouches for every form of the Service's name", async () => {
      for (const tenant of tenants()) {
        const { namespace } = tenant;
        const name = apiServerName(tenant.name);
        const address = (await read(SERVICES, { namespace, name })).spec?.clusterIP ?? '';
        for (const stem of [`${name}.${namespace}`, 'kubernetes.default']) {
          for (const form of [stem.replace(/\..*/, ''), stem, `${stem}.svc`, `${stem}.svc.cluster.local`]) {
            const served = await servedCertificate(address, form, ownCertificate(tenant));
            expect(served.checkIP(address)).toBe(address);
          }
        }
        await expectWorking(tenant);
      }
    });

    describe('with two API servers', () => {
      const scale = ({ namespace, name }: Tenant, replicas: number) =>
        kubectl(['scale', '-n', namespace, `nestedcontrolplane/${name}`, `--replicas=${replicas}`]);

      test('kubectl scale adds the second', async () => {
        const [, tenant] = tenants();
        const { namespace, name } = tenant;
        await scale(tenant, 2);
        const { status } = await eventually(async () => {
          const path = `/apis/${NESTED_CONTROL_PLANES.apiVersion}/namespaces/${namespace}/nestedcontrolplanes/${name}/scale`;
          const reported = JSON.parse(await host.text(path));
          expect(reported.status.replicas).toBe(2);
          return reported;
        });
        expect(await host.list(PODS, { namespace, labelSelector: status.selector })).toHaveLength(2);
        await untilSettled(tenant);
      });

      test('every replica serves new names under the same CA, with no restart', async () => {
        const [, ecdsa] = tenants();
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

      test('kubectl scale removes the second', async () => {
        const [, tenant] = tenants();
        await scale(tenant, 1);
        await eventually(async () => expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.replicas).toBe(1));
      });
    });

    test('a CA whose key does not match is reported, and left as it is', async () => {
      const broken = { namespace: await createNamespace('certificates'), name: 'broken' };
      const [rsa, ecdsa] = authorities();
      const own = await provide(broken, { cert: secretText(rsa, 'tls.crt'), key: secretText(ecdsa, 'tls.key') });
      await applyCluster(broken);
      const wanted = { reason: 'CertificateAuthorityInvalid', message: /Secret broken-ca .*key/ };
      await untilCondition(NESTED_CONTROL_PLANES, broken, 'Available', wanted);
      expect(await secretOf(broken, 'ca')).toEqual(own);
    });

    test('a deleted CA is reported and not replaced, and restoring it is enough', async () => {
      const [rsa] = tenants();
      const { namespace } = rsa;
      await untilSettled(rsa);
      const before = await podLives(rsa);
      const { metadata, type, data } = await secretOf(rsa, 'etcd');
      await host.delete(SECRETS, { metadata });
      const wanted = { reason: 'CertificateAuthorityMissing', message: new RegExp(`Secret ${rsa.name}-etcd`) };
      await untilCondition(NESTED_CONTROL_PLANES, rsa, 'CertificatesReady', wanted);
      expect(await host.get(SECRETS, metadata)).toBeUndefined();
      await expectWorking(rsa);

      await host.create(SECRETS, { metadata: { namespace, name: metadata.name }, type, data });
      await untilSettled(rsa);
      expect(await podLives(rsa)).toEqual(before);
    });
  });
}
