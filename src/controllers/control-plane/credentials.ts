import { CLUSTER_SECRET_TYPE } from '../../api/cluster-api.js';
import { Fault } from '../../api/conditions.js';
import { CERTIFICATES_ANNOTATION, type Component } from '../../api/labels.js';
import { secretName } from '../../api/names.js';
import { digest } from '../../kube/digest.js';
import { ifFound, messageOf } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import { PODS, SECRETS, type Secret } from '../../kube/resources.js';
import { encodeSecretData } from '../../kube/secret-data.js';
import { normalizeAltNames } from '../../pki/alt-names.js';
import { expiryOf } from '../../pki/inspect.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { applyOver, findOwned, removeOwned, tell } from '../owned.js';
import { keepOrIssue, type Leaf } from '../renewal.js';
import type { Authorities } from './authorities.js';
import type { Blueprint } from './blueprint.js';
import { credentialPlans, type Reach, servingNames } from './credential-plans.js';
import { podsOf } from './workloads.js';

/** Brings every certificate and kubeconfig up to date. Returns when the first will be due for renewal, and when it ends. */
export async function ensureCredentials(
  context: Context,
  blueprint: Blueprint,
  authorities: Authorities,
  reach: Reach,
): Promise<{ renewAt: number; expireAt: number }> {
  const { secrets } = context.caches;
  const { cluster, namespace } = blueprint;
  checkNames(servingNames(blueprint, reach));
  let renewAt = Number.POSITIVE_INFINITY;
  let expireAt = Number.POSITIVE_INFINITY;
  for (const { purpose, mountedBy, contents } of credentialPlans(blueprint, authorities, reach)) {
    const name = secretName(cluster, purpose);
    const live = await findOwned(context, blueprint, secrets, name);
    const leaves: Leaf[] = [];
    const texts = contents(live, (held, authority, profile) => {
      const leaf = keepOrIssue(held, authority, profile, context.now(), blueprint.spec.certificates?.lifetimeSeconds);
      leaves.push(leaf);
      return leaf;
    });
    const wanted = { metadata: { name }, type: CLUSTER_SECRET_TYPE, data: encodeSecretData(texts) };
    const secret = await applyOver(context, blueprint, secrets, live, wanted);
    if (mountedBy) await remount(context, blueprint, mountedBy, secret);
    for (const leaf of leaves) {
      renewAt = Math.min(renewAt, leaf.renewAt.getTime());
      expireAt = Math.min(expireAt, expiryOf(leaf.cert).getTime());
      if (!leaf.replacedBecause) continue;
      const message = `Reissued a certificate in Secret ${name}: ${leaf.replacedBecause}`;
      await tell(context, blueprint, 'CertificateReissued', message);
    }
  }
  if (!reach.external) {
    const unused = secrets.get({ namespace, name: secretName(cluster, 'kubeconfig-external') });
    await removeOwned(context, blueprint, SECRETS, unused);
  }
  return { renewAt, expireAt };
}

/** Some of the names come from the Cluster, whose schema is not ours. */
function checkNames(names: readonly string[]): void {
  try {
    normalizeAltNames(names);
  } catch (error) {
    const advice = "Check the Cluster's spec.controlPlaneEndpoint.host and spec.clusterNetwork.serviceDomain";
    throw new Blocked(Fault.InvalidSetting, `${messageOf(error)}. ${advice}`);
  }
}

/** The components reload their certificates, but the kubelet takes a minute to bring a file unless the pod changes. */
async function remount(context: Context, blueprint: Blueprint, component: Component, secret: Secret): Promise<void> {
  const wanted = digest(secret.data);
  for (const pod of podsOf(context, blueprint, component)) {
    if (isDeleting(pod) || pod.metadata.annotations?.[CERTIFICATES_ANNOTATION] === wanted) continue;
    const patch = { metadata: { annotations: { [CERTIFICATES_ANNOTATION]: wanted } } };
    const patched = await ifFound(context.host.patch(PODS, pod.metadata, patch));
    if (patched) context.caches.pods.remember(patched);
  }
}
