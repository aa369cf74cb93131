import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { Fault } from '../../../api/conditions.js';
import { secretName } from '../../../api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../api/nested-control-plane.js';
import { encodeSecretData, ownerOfKind, secretText } from '../../../kube/objects.js';
import { type Secret, SECRETS } from '../../../kube/resources.js';
import { createAuthority, type KeyPair } from '../../../pki/certificate.js';
import { authorityProblem, expiryOf, signerCertificate } from '../../../pki/inspect.js';
import { serviceAccountKeyProblem } from '../../../pki/keys.js';
import type { AuthorityBundle } from '../../../pki/ca-rotation.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { AUTHORITY_SECONDS } from '../../identities.js';
import { lookUp, nameTaken, ownedWithCluster } from '../../owned.js';
import { pairIn } from '../../tenant.js';
import type { DesiredState } from '../desired-state.js';

type Purpose = 'ca' | 'etcd' | 'proxy' | 'sa' | 'gateway';

/** The roots of a tenant's trust. In `sa`, `cert` is a public key. */
export type Authorities = Readonly<Record<Purpose, KeyPair>> & { readonly ca: AuthorityBundle };

/** What a rotation adds to the cluster CA's Secret. */
export const LINEAGE_KEYS = { nextKey: 'next.key', chain: 'cross-signed.crt' } as const;

export function lineageIn(secret: Secret): AuthorityBundle {
  return {
    ...pairIn(secret),
    nextKey: secretText(secret, LINEAGE_KEYS.nextKey),
    chain: secretText(secret, LINEAGE_KEYS.chain),
  };
}

const COMMON_NAMES = { ca: 'kubernetes', etcd: 'etcd-ca', proxy: 'front-proxy-ca', gateway: 'gateway-ca' } as const;

export async function ensureAuthorities(context: Context, desired: DesiredState): Promise<Authorities> {
  return {
    ca: await ensureAuthority(context, desired, 'ca'),
    etcd: await ensureAuthority(context, desired, 'etcd'),
    proxy: await ensureAuthority(context, desired, 'proxy'),
    sa: await ensureAuthority(context, desired, 'sa'),
    // Not the cluster CA, or every user with a certificate could exec in every pod.
    gateway: await ensureAuthority(context, desired, 'gateway'),
  };
}

/** When the first CA ends. */
export function authoritiesEnd({ ca, etcd, proxy, gateway }: Authorities): Date {
  return new Date(Math.min(...[ca, etcd, proxy, gateway].map((one) => expiryOf(signerCertificate(one)).getTime())));
}

/** These Secrets are created once. Only a rotation that the user asks for writes to one again. */
async function ensureAuthority(context: Context, desired: DesiredState, purpose: Purpose): Promise<AuthorityBundle> {
  const name = secretName(desired.cluster, purpose);
  const secret =
    (await lookUp(context, context.caches.secrets, desired.namespace, name)) ??
    (await create(context, desired, purpose, name));
  // One from an earlier Cluster of this name is about to be collected, and is no part of this one.
  const owner = ownerOfKind(secret, NESTED_CONTROL_PLANES);
  if (owner && owner.uid !== desired.reference.uid) throw nameTaken(secret);
  const pair = lineageIn(secret);
  const problem =
    !pair.cert || !pair.key
      ? 'it needs both tls.crt and tls.key'
      : purpose === 'sa'
        ? serviceAccountKeyProblem(pair.cert, pair.key)
        : authorityProblem(pair, context.now());
  if (problem) throw new NotReadyError(Fault.CertificateAuthorityInvalid, `Secret ${name} cannot be used: ${problem}`);
  return pair;
}

async function create(context: Context, desired: DesiredState, purpose: Purpose, name: string): Promise<Secret> {
  // No user holds anything that the gateway's CA signed, so a lost one can be replaced.
  if (desired.initialized && purpose !== 'gateway') {
    const message = `Secret ${name} is gone. A new one would invalidate the tenant's credentials, so none is created: restore it, or create one of your own`;
    throw new NotReadyError(Fault.CertificateAuthorityMissing, message);
  }
  const { cert, key } =
    purpose === 'sa'
      ? await context.newServiceAccountKey().then(({ publicKey, privateKey }) => ({ cert: publicKey, key: privateKey }))
      : createAuthority(COMMON_NAMES[purpose], { now: context.now(), lifetimeSeconds: AUTHORITY_SECONDS });
  const data = encodeSecretData({ 'tls.crt': cert, 'tls.key': key });
  const secret = ownedWithCluster(context, desired, { metadata: { name }, type: CLUSTER_SECRET_TYPE, data });
  return context.caches.secrets.remember(await context.host.create(SECRETS, secret));
}
