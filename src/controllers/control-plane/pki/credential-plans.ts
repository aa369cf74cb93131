import {
  API_PORT,
  apiServerName,
  apiServerUrl,
  LOOPBACK_NAMES,
  type SecretPurpose,
  serverUrl,
  serviceNameForms,
} from '../../../api/names.js';
import { secretText } from '../../../kube/objects.js';
import type { Secret } from '../../../kube/resources.js';
import type { KeyPair, Profile } from '../../../pki/certificate.js';
import { buildKubeconfig, type KubeconfigContext, readKubeconfigClient } from '../../../pki/kubeconfig.js';
import { ADMIN_PROFILE, CLUSTER_API_PROFILE } from '../../identities.js';
import { pairIn } from '../../tenant.js';
import type { DesiredState } from '../desired-state.js';
import type { ComponentDefinition, CredentialInputs } from '../components/definition.js';
import { COMPONENTS } from '../components/table.js';
import type { Address } from '../exposure/address.js';
import type { Authorities } from './authorities.js';

/** Keeps the current certificate if it is still right, and otherwise issues one. */
export type Issue = (current: KeyPair | undefined, authority: KeyPair, profile: Profile) => KeyPair;

/** One Secret of certificates: what it should hold, given what it holds now. */
export interface CredentialPlan {
  readonly purpose: SecretPurpose;
  readonly mountedBy?: ComponentDefinition;
  readonly contents: (live: Secret | undefined, issue: Issue) => Record<string, string>;
}

/** How the API server is reached, besides the names of its Service. */
export interface ApiAddresses {
  readonly names: readonly string[];
  readonly external: Address | undefined;
}

export function servingNames(
  { cluster, namespace, spec, hostDomain, tenantDomain }: DesiredState,
  addresses: ApiAddresses,
): string[] {
  return [
    ...serviceNameForms(apiServerName(cluster), namespace, hostDomain),
    ...serviceNameForms('kubernetes', 'default', tenantDomain),
    ...LOOPBACK_NAMES,
    ...addresses.names,
    ...(addresses.external ? [addresses.external.host] : []),
    ...(spec.apiServer?.certSANs ?? []),
  ];
}

export function credentialPlans(
  desired: DesiredState,
  authorities: Authorities,
  addresses: ApiAddresses,
): CredentialPlan[] {
  const { cluster, namespace } = desired;
  const server = apiServerUrl(cluster, namespace);
  const { ca } = authorities;
  const apiServerNames = servingNames(desired, addresses);
  const ofComponent = (component: ComponentDefinition): CredentialPlan => ({
    purpose: `${component.name}-certs`,
    mountedBy: component,
    contents: (live, issue) => {
      const certificate: CredentialInputs['certificate'] = (stem, authority, profile) => {
        const { cert, key } = issue(live && pairIn(live, stem), authority, profile);
        return { [`${stem}.crt`]: cert, [`${stem}.key`]: key };
      };
      return component.credentials({ desired, authorities, apiServerNames, certificate });
    },
  });
  const kubeconfig = (purpose: SecretPurpose, profile: Profile, contexts: KubeconfigContext[]): CredentialPlan => ({
    purpose,
    contents: (live, issue) => {
      const client = issue(readKubeconfigClient(secretText(live, 'value')), ca, profile);
      return { value: buildKubeconfig({ userName: `${cluster}-admin`, caCert: ca.cert, client, contexts }) };
    },
  });
  const outside = addresses.external && serverUrl(addresses.external.host, addresses.external.port);
  return [
    ...COMPONENTS.map(ofComponent),
    // Core dials the current context from its own namespace, so that one is the Service whatever else is set.
    kubeconfig('kubeconfig', CLUSTER_API_PROFILE, [
      { name: cluster, server },
      { name: `${cluster}-port-forward`, server: serverUrl('127.0.0.1', API_PORT) },
      ...(outside ? [{ name: `${cluster}-external`, server: outside }] : []),
    ]),
    ...(outside ? [kubeconfig('kubeconfig-external', ADMIN_PROFILE, [{ name: cluster, server: outside }])] : []),
  ];
}
