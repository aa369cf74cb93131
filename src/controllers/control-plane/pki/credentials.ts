import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { ConditionType, Fault } from '../../../api/conditions.js';
import { CERTIFICATES_ANNOTATION } from '../../../api/labels.js';
import { secretName } from '../../../api/names.js';
import { digest } from '../../../kube/digest.js';
import { ifFound, messageOf } from '../../../kube/errors.js';
import { encodeSecretData, isDeleting } from '../../../kube/objects.js';
import { PODS, type Secret, SECRETS } from '../../../kube/resources.js';
import { normalizeAltNames } from '../../../pki/alt-names.js';
import { expiryOf } from '../../../pki/inspect.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { applyOver, findOwned, removeOwned, recordOwnerEvent } from '../../owned.js';
import { keepOrIssue, type Leaf } from '../../renewal.js';
import type { DesiredState } from '../desired-state.js';
import type { ComponentDefinition } from '../components/definition.js';
import { podsOf } from '../components/workloads.js';
import { knownHosts } from '../exposure/address.js';
import type { ApiEndpoint } from '../exposure/reconcile.js';
import type { BaseScope } from '../scope.js';
import { type Authorities, ensureAuthorities } from './authorities.js';
import { type ApiAddresses, credentialPlans, servingNames } from './credential-plans.js';

export interface Credentials {
  readonly authorities: Authorities;
  /** When the first certificate will be due for renewal, and when it expires, in milliseconds. */
  readonly renewAt: number;
  readonly expireAt: number;
}

/** Makes the CAs, and brings every certificate and kubeconfig up to date. Undefined if that fails. */
export async function reconcileCredentials(
  { context, desired, conditions }: BaseScope,
  { service, external }: ApiEndpoint,
): Promise<Credentials | undefined> {
  const addresses = { names: knownHosts(desired, service), external };
  const credentials = await conditions.phase(ConditionType.CertificatesReady, async () =>
    ensureCertificates(context, desired, await ensureAuthorities(context, desired), addresses),
  );
  conditions.set(ConditionType.CertificatesReady);
  return credentials;
}

async function ensureCertificates(
  context: Context,
  desired: DesiredState,
  authorities: Authorities,
  addresses: ApiAddresses,
): Promise<Credentials> {
  const { secrets } = context.caches;
  const { cluster, namespace } = desired;
  checkNames(servingNames(desired, addresses));
  let renewAt = Number.POSITIVE_INFINITY;
  let expireAt = Number.POSITIVE_INFINITY;
  for (const { purpose, mountedBy, contents } of credentialPlans(desired, authorities, addresses)) {
    const name = secretName(cluster, purpose);
    const live = await findOwned(context, desired, secrets, name);
    const leaves: Leaf[] = [];
    const texts = contents(live, (current, authority, profile) => {
      const leaf = keepOrIssue(current, authority, profile, context.now(), desired.spec.certificates?.lifetimeSeconds);
      leaves.push(leaf);
      return leaf;
    });
    const wanted = { metadata: { name }, type: CLUSTER_SECRET_TYPE, data: encodeSecretData(texts) };
    const secret = await applyOver(context, desired, secrets, live, wanted);
    if (mountedBy) await remount(context, desired, mountedBy, secret);
    for (const leaf of leaves) {
      renewAt = Math.min(renewAt, leaf.renewAt.getTime());
      expireAt = Math.min(expireAt, expiryOf(leaf.cert).getTime());
      if (!leaf.replacedBecause) continue;
      const message = `Reissued a certificate in Secret ${name}: ${leaf.replacedBecause}`;
      await recordOwnerEvent(context, desired, 'CertificateReissued', message);
    }
  }
  if (!addresses.external) {
    const unused = secrets.get({ namespace, name: secretName(cluster, 'kubeconfig-external') });
    await removeOwned(context, desired, SECRETS, unused);
  }
  return { authorities, renewAt, expireAt };
}

/** Some of the names come from the Cluster, whose schema is not ours. */
function checkNames(names: readonly string[]): void {
  try {
    normalizeAltNames(names);
  } catch (error) {
    const advice = "Check the Cluster's spec.controlPlaneEndpoint.host and spec.clusterNetwork.serviceDomain";
    throw new NotReadyError(Fault.InvalidSetting, `${messageOf(error)}. ${advice}`);
  }
}

/** The components reload their certificates, but the kubelet takes a minute to bring a file unless the pod changes. */
async function remount(
  context: Context,
  desired: DesiredState,
  component: ComponentDefinition,
  secret: Secret,
): Promise<void> {
  const wanted = digest(secret.data);
  for (const pod of podsOf(context, desired, component)) {
    if (isDeleting(pod) || pod.metadata.annotations?.[CERTIFICATES_ANNOTATION] === wanted) continue;
    const patch = { metadata: { annotations: { [CERTIFICATES_ANNOTATION]: wanted } } };
    const patched = await ifFound(context.host.patch(PODS, pod.metadata, patch));
    if (patched) context.caches.pods.remember(patched);
  }
}
