import { readFileSync } from 'node:fs';
import type { Client } from '../src/kube/client.js';
import { certificateEndpoint } from '../src/kube/endpoint.js';
import { encodeSecretData } from '../src/kube/objects.js';
import { SECRETS } from '../src/kube/resources.js';
import { createAuthority, issueCertificate } from '../src/pki/certificate.js';
import { generateServiceAccountKey } from '../src/pki/keys.js';
import { buildKubeconfig } from '../src/pki/kubeconfig.js';
import { answered, apply, stopwatch } from './lab.js';
import { VERSION } from './tenant.js';

/** Seconds from applying floor.yaml until its API answers through its Service. */
export async function timeFloor(host: Client, namespace: string): Promise<number> {
  const name = `floor.${namespace}.svc`;
  const validity = { now: new Date(), lifetimeSeconds: 3600 };
  const ca = createAuthority('floor', validity);
  const serving = issueCertificate(
    ca,
    { commonName: 'floor', usages: ['server'], altNames: [name, '127.0.0.1'] },
    validity,
  );
  const client = issueCertificate(
    ca,
    { commonName: 'admin', organizations: ['system:masters'], usages: ['client'] },
    validity,
  );
  const contexts = [{ name: 'floor', server: 'https://127.0.0.1:6443' }];
  const data = encodeSecretData({
    'ca.crt': ca.cert,
    'tls.crt': serving.cert,
    'tls.key': serving.key,
    'sa.key': (await generateServiceAccountKey()).privateKey,
    kubeconfig: buildKubeconfig({ userName: 'admin', caCert: ca.cert, client, contexts }),
  });
  await host.create(SECRETS, { metadata: { namespace, name: 'floor' }, data });
  const manifests = readFileSync(new URL('floor.yaml', import.meta.url), 'utf8').replaceAll('@VERSION@', VERSION);

  const elapsed = stopwatch();
  apply(namespace, manifests);
  await answered(certificateEndpoint(`https://${name}:6443`, ca.cert, client), '/readyz');
  return elapsed();
}
