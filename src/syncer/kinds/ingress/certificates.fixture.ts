import { encodeSecretData } from '../../../kube/objects.js';
import type { Secret } from '../../../kube/resources.js';
import { createAuthority, issueCertificate } from '../../../pki/certificate.js';

export function tlsSecret(commonName: string, ...altNames: string[]): Secret {
  const validity = { now: new Date(), lifetimeSeconds: 3600 };
  const profile = { commonName, usages: ['server' as const], altNames };
  const { cert, key } = issueCertificate(createAuthority('shop', validity), profile, validity);
  return {
    metadata: { name: 'tls' },
    type: 'kubernetes.io/tls',
    data: encodeSecretData({ 'tls.crt': cert, 'tls.key': key }),
  };
}
