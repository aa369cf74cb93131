import type { Component } from '../../api/labels.js';
import {
  API_PORT,
  apiServerName,
  apiServerUrl,
  etcdClientName,
  etcdName,
  type SecretPurpose,
  serverUrl,
  serviceNameForms,
} from '../../api/names.js';
import type { Secret } from '../../kube/resources.js';
import { secretText } from '../../kube/secret-data.js';
import type { KeyPair, Profile } from '../../pki/certificate.js';
import { signerCertificate } from '../../pki/inspect.js';
import { buildKubeconfig, type KubeconfigContext, readKubeconfigClient } from '../../pki/kubeconfig.js';
import { withChain } from '../../pki/succession.js';
import * as identities from '../identities.js';
import { pairIn } from '../tenant.js';
import type { Address } from './address.js';
import type { Authorities } from './authorities.js';
import type { Blueprint } from './blueprint.js';
import { admissionFiles, mountedKubeconfig, schedulerConfig } from './config-files.js';

/** Keeps the certificate in hand if it is still right, and otherwise issues one. */
export type Issue = (held: KeyPair | undefined, authority: KeyPair, profile: Profile) => KeyPair;

/** One Secret of certificates: what it should hold, given what it holds now. */
export interface CredentialPlan {
  readonly purpose: SecretPurpose;
  readonly mountedBy?: Component;
  readonly contents: (live: Secret | undefined, issue: Issue) => Record<string, string>;
}

/** How the API server is reached, besides the names of its Service. */
export interface Reach {
  readonly names: readonly string[];
  readonly external: Address | undefined;
}

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

function leaf(
  live: Secret | undefined,
  issue: Issue,
  stem: string,
  ca: KeyPair,
  profile: Profile,
): Record<string, string> {
  const { cert, key } = issue(live && pairIn(live, stem), ca, profile);
  return { [`${stem}.crt`]: cert, [`${stem}.key`]: key };
}

export function servingNames(
  { cluster, namespace, spec, hostDomain, tenantDomain }: Blueprint,
  reach: Reach,
): string[] {
  return [
    ...serviceNameForms(apiServerName(cluster), namespace, hostDomain),
    ...serviceNameForms('kubernetes', 'default', tenantDomain),
    ...LOOPBACK,
    ...reach.names,
    ...(reach.external ? [reach.external.host] : []),
    ...(spec.apiServer?.certSANs ?? []),
  ];
}

function etcdProfile({ cluster, namespace, hostDomain }: Blueprint): Profile {
  const members = serviceNameForms(`*.${etcdName(cluster)}`, namespace, hostDomain);
  const clients = serviceNameForms(etcdClientName(cluster), namespace, hostDomain);
  return { commonName: 'etcd', usages: ['server', 'client'], altNames: [...members, ...clients, ...LOOPBACK] };
}

export function credentialPlans(
  blueprint: Blueprint,
  { ca, etcd, proxy, gateway }: Authorities,
  reach: Reach,
): CredentialPlan[] {
  const { cluster, namespace } = blueprint;
  const server = apiServerUrl(cluster, namespace);
  const serving: Profile = {
    commonName: 'kube-apiserver',
    usages: ['server'],
    altNames: servingNames(blueprint, reach),
  };
  const kubeconfig = (purpose: SecretPurpose, profile: Profile, contexts: KubeconfigContext[]): CredentialPlan => ({
    purpose,
    contents: (live, issue) => {
      const client = issue(readKubeconfigClient(secretText(live, 'value')), ca, profile);
      return { value: buildKubeconfig({ userName: `${cluster}-admin`, caCert: ca.cert, client, contexts }) };
    },
  });
  const chained = (files: Record<string, string>): Record<string, string> => ({
    ...files,
    'tls.crt': withChain(files['tls.crt'] ?? '', ca.chain),
  });
  const outside = reach.external && serverUrl(reach.external.host, reach.external.port);
  return [
    {
      purpose: 'etcd-certs',
      mountedBy: 'etcd',
      contents: (live, issue) => ({ 'ca.crt': etcd.cert, ...leaf(live, issue, 'tls', etcd, etcdProfile(blueprint)) }),
    },
    {
      purpose: 'apiserver-certs',
      mountedBy: 'apiserver',
      contents: (live, issue) => ({
        'ca.crt': ca.cert,
        'etcd-ca.crt': etcd.cert,
        'front-proxy-ca.crt': proxy.cert,
        ...chained(leaf(live, issue, 'tls', ca, serving)),
        ...leaf(live, issue, 'etcd-client', etcd, identities.ETCD_CLIENT_PROFILE),
        ...leaf(live, issue, 'front-proxy-client', proxy, identities.FRONT_PROXY_PROFILE),
        'gateway-ca.crt': gateway.cert,
        ...leaf(live, issue, 'gateway-client', gateway, identities.GATEWAY_CLIENT_PROFILE),
        ...admissionFiles(blueprint.gatewayHost),
      }),
    },
    {
      purpose: 'controller-manager-certs',
      mountedBy: 'controller-manager',
      contents: (live, issue) => ({
        'ca.crt': ca.cert,
        'signer.crt': signerCertificate(ca),
        kubeconfig: mountedKubeconfig(server),
        ...leaf(live, issue, 'client', ca, identities.CONTROLLER_MANAGER_PROFILE),
      }),
    },
    {
      purpose: 'scheduler-certs',
      mountedBy: 'scheduler',
      contents: (live, issue) => ({
        'ca.crt': ca.cert,
        kubeconfig: mountedKubeconfig(server),
        'config.yaml': schedulerConfig(),
        ...leaf(live, issue, 'client', ca, identities.SCHEDULER_PROFILE),
      }),
    },
    // Core dials the current context from its own namespace, so that one is the Service whatever else is set.
    kubeconfig('kubeconfig', identities.CLUSTER_API_PROFILE, [
      { name: cluster, server },
      { name: `${cluster}-port-forward`, server: serverUrl('127.0.0.1', API_PORT) },
      ...(outside ? [{ name: `${cluster}-external`, server: outside }] : []),
    ]),
    ...(outside
      ? [kubeconfig('kubeconfig-external', identities.ADMIN_PROFILE, [{ name: cluster, server: outside }])]
      : []),
  ];
}
