import type { Cluster } from '../api/cluster-api.js';
import { Fault, Progress } from '../api/conditions.js';
import { apiServerUrl, secretName } from '../api/names.js';
import type { NestedControlPlane } from '../api/nested-control-plane.js';
import type { Client } from '../kube/client.js';
import { certificateEndpoint } from '../kube/endpoint.js';
import { ApiError, isConflict, messageOf } from '../kube/errors.js';
import { secretText } from '../kube/objects.js';
import type { Secret } from '../kube/resources.js';
import { issueCertificate, type KeyPair } from '../pki/certificate.js';
import { authorityProblem } from '../pki/inspect.js';
import { controlPlaneOf } from './caches.js';
import { NotReadyError } from './conditions.js';
import type { Context } from './context.js';
import { MANAGER_PROFILE } from './identities.js';
import { lookUp } from './owned.js';

/** Where a tenant's API is, and its cluster CA. */
export interface TenantApi {
  readonly server: string;
  readonly authority: KeyPair;
}

export function pairIn(secret: Secret | undefined, stem = 'tls'): KeyPair {
  return { cert: secretText(secret, `${stem}.crt`), key: secretText(secret, `${stem}.key`) };
}

/** The Cluster's control plane, once its API server has answered. */
export function initializedControlPlane(context: Context, cluster: Cluster): NestedControlPlane {
  const reference = cluster.spec?.controlPlaneRef;
  if (reference && reference.kind !== 'NestedControlPlane') {
    const message = `Cluster ${cluster.metadata.name} has a ${reference.kind}: set spec.controlPlaneRef to a NestedControlPlane`;
    throw new NotReadyError(Fault.UnsupportedControlPlane, message);
  }
  const controlPlane = controlPlaneOf(context.caches, cluster);
  if (controlPlane?.status?.initialization?.controlPlaneInitialized) return controlPlane;
  const message = !reference
    ? `Cluster ${cluster.metadata.name} has no spec.controlPlaneRef`
    : `NestedControlPlane ${reference.name} ${controlPlane ? 'is not up yet' : 'does not exist'}`;
  throw new NotReadyError(Progress.WaitingForControlPlane, message);
}

export async function findAuthority(
  context: Context,
  { metadata }: Cluster,
  purpose: 'ca' | 'etcd' | 'gateway' | 'proxy',
): Promise<KeyPair> {
  const name = secretName(metadata.name, purpose);
  const secret = await lookUp(context, context.caches.secrets, metadata.namespace, name);
  if (!secret)
    throw new NotReadyError(
      Fault.CertificateAuthorityMissing,
      `Secret ${name} does not exist: see the conditions of the NestedControlPlane`,
    );
  const authority = pairIn(secret);
  const problem = authorityProblem(authority, context.now());
  if (problem) throw new NotReadyError(Fault.CertificateAuthorityInvalid, `Secret ${name} cannot be used: ${problem}`);
  return authority;
}

export async function findTenant(context: Context, cluster: Cluster): Promise<TenantApi> {
  const { namespace = '', name } = cluster.metadata;
  return { server: apiServerUrl(name, namespace), authority: await findAuthority(context, cluster, 'ca') };
}

/** We cache nothing of a tenant's, so a conflict that comes again and again is its refusal. */
function retryingConflicts<Value>(attempt: () => Promise<Value>, retries = 2): Promise<Value> {
  return attempt().catch((error: unknown) => {
    if (retries === 0 || !isConflict(error)) throw error;
    return retryingConflicts(attempt, retries - 1);
  });
}

/** Talks to a tenant with the given certificate. Default: the manager's own, made for the occasion. */
export async function withTenant<Value>(
  context: Context,
  { server, authority }: TenantApi,
  use: (client: Client) => Promise<Value>,
  identity = issueCertificate(authority, MANAGER_PROFILE, { now: context.now(), lifetimeSeconds: 600 }),
): Promise<Value> {
  const client = context.connect(certificateEndpoint(server, authority.cert, identity));
  try {
    return await retryingConflicts(() => use(client));
  } catch (error) {
    if (error instanceof NotReadyError) throw error;
    const [reason, what] =
      error instanceof ApiError && error.code !== 401 && error.code < 500
        ? [Fault.ReconcileFailed, 'refused a request']
        : [Fault.APIUnreachable, 'cannot be used'];
    throw new NotReadyError(reason, `The tenant's API at ${server} ${what}: ${messageOf(error)}`);
  } finally {
    client.close();
  }
}
