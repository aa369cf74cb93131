import { randomUUID } from 'node:crypto';
import type { V1CertificateSigningRequest } from '@kubernetes/client-node';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { findCondition } from '../../kube/conditions.js';
import type { Stored } from '../../kube/objects.js';
import { CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, resource } from '../../kube/resources.js';
import { createSigningRequest, type KeyPair } from '../../pki/certificate.js';
import { printable } from '../output.js';

type SigningRequest = Stored<V1CertificateSigningRequest>;

const RBAC = 'rbac.authorization.k8s.io';
const REQUESTS = resource<SigningRequest>('certificates.k8s.io/v1', 'CertificateSigningRequest');

const SIGNING_TIMEOUT_MILLISECONDS = 60_000;

async function awaitCertificate(tenant: Client, { metadata }: SigningRequest): Promise<string> {
  const deadline = performance.now() + SIGNING_TIMEOUT_MILLISECONDS;
  while (performance.now() < deadline) {
    const request = await tenant.get(REQUESTS, metadata);
    if (request?.status?.certificate) return Buffer.from(request.status.certificate, 'base64').toString();
    const refusal = findCondition(request, 'Failed')?.message;
    if (refusal) throw new Error(`the tenant did not sign the certificate: ${printable(refusal)}`);
    await sleep(100);
  }
  throw new Error("the tenant's controller manager did not sign the certificate: see capn doctor");
}

/**
 * The tenant signs it, so the CA's key stays on the host and the tenant's audit log has the request.
 * The role is bound to a group in the certificate and not to the user, so that the grant ends with the certificate.
 */
export async function issueForUser(tenant: Client, user: string, role: string, seconds: number): Promise<KeyPair> {
  if (!(await tenant.get(CLUSTER_ROLES, { name: role }))) {
    throw new Error(`the tenant has no ClusterRole "${role}": the usual ones are view, edit, admin and cluster-admin`);
  }
  const group = `capn:role:${role}`;
  await tenant.apply(CLUSTER_ROLE_BINDINGS, {
    metadata: { name: group },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup: RBAC, kind: 'Group', name: group }],
  });
  const { request, key } = createSigningRequest(user, [group]);
  const created = await tenant.create(REQUESTS, {
    metadata: { name: `capn-${randomUUID()}` },
    spec: {
      request: Buffer.from(request).toString('base64'),
      signerName: 'kubernetes.io/kube-apiserver-client',
      usages: ['client auth', 'digital signature'],
      expirationSeconds: seconds,
    },
  });
  try {
    const status = { conditions: [{ type: 'Approved', status: 'True', reason: 'CapnConnect' }] };
    await tenant.patch(REQUESTS, created.metadata, { status }, { subresource: 'approval' });
    return { cert: await awaitCertificate(tenant, created), key };
  } finally {
    await tenant.delete(REQUESTS, created);
  }
}
