import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { ConditionType, Fault } from '../../../api/conditions.js';
import { CERTIFICATES_ANNOTATION } from '../../../api/labels.js';
import * as names from '../../../api/names.js';
import { digest } from '../../../kube/digest.js';
import { ifFound, messageOf } from '../../../kube/errors.js';
import { encodeSecretData, isDeleting, secretText } from '../../../kube/objects.js';
import { PODS, type Secret, SECRETS } from '../../../kube/resources.js';
import { normalizeAltNames } from '../../../pki/alt-names.js';
import type { KeyPair, Profile } from '../../../pki/certificate.js';
import { buildKubeconfig, type KubeconfigContext, readKubeconfigClient } from '../../../pki/kubeconfig.js';
import { memoizeFor } from '../../../pki/memoize.js';
import { NotReadyError } from '../../conditions.js';
import { ADMIN_PROFILE, CLUSTER_API_PROFILE } from '../../identities.js';
import { applyOver, findOwned, recordOwnerEvent, removeOwned } from '../../owned.js';
import { keepOrIssue, type Leaf } from '../../renewal.js';
import { pairIn } from '../../tenant.js';
import { certificatesName, type ComponentDefinition, type CredentialInputs } from '../components/definition.js';
import { COMPONENTS } from '../components/table.js';
import { podsOf } from '../components/workloads.js';
import type { DesiredState } from '../desired-state.js';
import { balancerHosts, knownHosts } from '../exposure/address.js';
import type { ApiEndpoint } from '../exposure/reconcile.js';
import type { BaseScope } from '../scope.js';
import { type Authorities, ensureAuthorities } from './authorities.js';

export interface Credentials {
  readonly authorities: Authorities;
  /** When the first certificate will be due for renewal, and when it expires, in milliseconds. */
  readonly renewAt: number;
  readonly expireAt: number;
}

/** Makes the CAs, and brings every certificate and kubeconfig up to date. Undefined if that fails. */
export async function reconcileCredentials(scope: BaseScope, endpoint: ApiEndpoint): Promise<Credentials | undefined> {
  const { context, desired, conditions } = scope;
  const credentials = await conditions.phase(ConditionType.CertificatesReady, async () => {
    const authorities = await ensureAuthorities(context, desired);
    const leaves = [
      ...(await ensureComponentCertificates(scope, authorities, servingNames(desired, endpoint))),
      ...(await ensureKubeconfigs(scope, authorities.ca, endpoint)),
    ];
    return {
      authorities,
      renewAt: Math.min(...leaves.map(({ renewAt }) => renewAt.getTime())),
      expireAt: Math.min(...leaves.map(({ expiry }) => expiry.getTime())),
    };
  });
  conditions.set(ConditionType.CertificatesReady);
  return credentials;
}

/** Keeps the current certificate if it is still right, and otherwise issues one. */
type Issue = (current: KeyPair | undefined, authority: KeyPair, profile: Profile) => KeyPair;

/** @param contents What the Secret should contain, given what it contains now. */
async function ensureSecret(
  { context, desired }: BaseScope,
  name: string,
  contents: (live: Secret | undefined, issue: Issue) => Record<string, string>,
): Promise<{ secret: Secret; leaves: Leaf[] }> {
  const { secrets } = context.caches;
  const live = await findOwned(context, desired, secrets, name);
  const leaves: Leaf[] = [];
  const texts = contents(live, (current, authority, profile) => {
    const leaf = keepOrIssue(current, authority, profile, context.now(), desired.spec.certificates?.lifetimeSeconds);
    leaves.push(leaf);
    return leaf;
  });
  const wanted = { metadata: { name }, type: CLUSTER_SECRET_TYPE, data: encodeSecretData(texts) };
  const secret = await applyOver(context, desired, secrets, live, wanted);
  for (const { replacedBecause } of leaves) {
    const message = `Reissued a certificate in Secret ${name}: ${replacedBecause}`;
    if (replacedBecause) await recordOwnerEvent(context, desired, 'CertificateReissued', message);
  }
  return { secret, leaves };
}

async function ensureComponentCertificates(
  scope: BaseScope,
  authorities: Authorities,
  apiServerNames: string[],
): Promise<Leaf[]> {
  const { desired } = scope;
  const all: Leaf[] = [];
  for (const component of COMPONENTS) {
    const { secret, leaves } = await ensureSecret(
      scope,
      certificatesName(desired.cluster, component),
      (live, issue) => {
        const certificate: CredentialInputs['certificate'] = (stem, authority, profile) => {
          const { cert, key } = issue(live && pairIn(live, stem), authority, profile);
          return { [`${stem}.crt`]: cert, [`${stem}.key`]: key };
        };
        return component.credentials({ desired, authorities, apiServerNames, certificate });
      },
    );
    await remount(scope, component, secret);
    all.push(...leaves);
  }
  return all;
}

// Reading and writing YAML would be the slowest part of a reconcile that changes nothing.
const clientIn = memoizeFor(readKubeconfigClient);
const kubeconfigFor = memoizeFor(buildKubeconfig);

async function ensureKubeconfigs(scope: BaseScope, ca: KeyPair, { external }: ApiEndpoint): Promise<Leaf[]> {
  const { context, desired } = scope;
  const { cluster, namespace } = desired;
  const ensure = async (name: string, profile: Profile, contexts: KubeconfigContext[]): Promise<Leaf[]> => {
    const { leaves } = await ensureSecret(scope, name, (live, issue) => {
      const client = issue(clientIn(live, secretText(live, 'value')), ca, profile);
      return { value: kubeconfigFor(live, { userName: `${cluster}-admin`, caCert: ca.cert, client, contexts }) };
    });
    return leaves;
  };
  const outside = external && names.serverUrl(external.host, external.port);
  // Cluster API dials the current context from its own namespace, so that one is the Service whatever else is set.
  const leaves = await ensure(names.secretName(cluster, 'kubeconfig'), CLUSTER_API_PROFILE, [
    { name: cluster, server: names.apiServerUrl(cluster, namespace) },
    { name: `${cluster}-port-forward`, server: names.serverUrl('127.0.0.1', names.API_PORT) },
    ...(outside ? [{ name: `${cluster}-external`, server: outside }] : []),
  ]);
  const name = names.secretName(cluster, 'kubeconfig-external');
  if (outside) leaves.push(...(await ensure(name, ADMIN_PROFILE, [{ name: cluster, server: outside }])));
  else await removeOwned(context, desired, SECRETS, context.caches.secrets.get({ namespace, name }));
  return leaves;
}

function servingNames(desired: DesiredState, { service, balancer, external }: ApiEndpoint): string[] {
  const { cluster, namespace, spec, hostDomain, tenantDomain } = desired;
  const altNames = [
    ...names.serviceNameForms(names.apiServerName(cluster), namespace, hostDomain),
    ...names.serviceNameForms('kubernetes', 'default', tenantDomain),
    ...names.LOOPBACK_NAMES,
    ...knownHosts(desired, service),
    ...balancerHosts(balancer),
    ...(external ? [external.host] : []),
    ...(spec.apiServer?.certSANs ?? []),
  ];
  try {
    // Some of them come from the Cluster, whose schema is not ours.
    normalizeAltNames(altNames);
    return altNames;
  } catch (error) {
    const advice = "Check the Cluster's spec.controlPlaneEndpoint.host and spec.clusterNetwork.serviceDomain";
    throw new NotReadyError(Fault.InvalidSetting, `${messageOf(error)}. ${advice}`);
  }
}

/** The components reload their certificates, but the kubelet takes a minute to bring a file unless the pod changes. */
async function remount({ context, desired }: BaseScope, component: ComponentDefinition, secret: Secret): Promise<void> {
  const wanted = digest(secret.data);
  for (const pod of podsOf(context, desired, component)) {
    if (isDeleting(pod) || pod.metadata.annotations?.[CERTIFICATES_ANNOTATION] === wanted) continue;
    const patch = { metadata: { annotations: { [CERTIFICATES_ANNOTATION]: wanted } } };
    const patched = await ifFound(context.host.patch(PODS, pod.metadata, patch));
    if (patched) context.caches.pods.remember(patched);
  }
}
