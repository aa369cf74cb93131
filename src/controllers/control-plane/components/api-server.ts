import { DEFAULT_OIDC_PREFIX } from '../../../api/api-server-settings.js';
import { OWN_VOLUME_PREFIX } from '../../../api/component.js';
import { ConditionType } from '../../../api/conditions.js';
import { KEYRING_ANNOTATION, VERSION_ANNOTATION } from '../../../api/labels.js';
import { API_PORT, secretName } from '../../../api/names.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { reportsUse } from '../../../api/sleep.js';
import type { Deployment } from '../../../kube/resources.js';
import { withChain } from '../../../pki/ca-rotation.js';
import { ETCD_CLIENT_PROFILE, FRONT_PROXY_PROFILE, GATEWAY_CLIENT_PROFILE } from '../../identities.js';
import type { DesiredState } from '../desired-state.js';
import { etcdClientUrl } from '../etcd/settings.js';
import { policyForUse } from '../sleep/audit-policy.js';
import { admissionFiles, auditWebhookConfig } from './config-files.js';
import type { ComponentDefinition, PodInputs } from './definition.js';
import { defaultImage } from './images.js';
import { buildDeployment, credentialFile, type Flags } from './pod.js';
import type { PlannedWorkload } from './rollout.js';

const KEYS_VOLUME = `${OWN_VOLUME_PREFIX}encryption`;
const KEYS_FOLDER = '/etc/capn-encryption';

export const API_SERVER: ComponentDefinition = {
  name: 'apiserver',
  program: 'kube-apiserver',
  condition: ConditionType.APIServerReady,
  field: 'apiServer',
  image: (spec) => defaultImage('apiserver', spec),
  credentials: ({ desired, authorities: { ca, etcd, proxy, gateway }, apiServerNames, certificate }) => {
    const serving = certificate('tls', ca, {
      commonName: 'kube-apiserver',
      usages: ['server'],
      altNames: apiServerNames,
    });
    return {
      'ca.crt': ca.cert,
      'etcd-ca.crt': etcd.cert,
      'front-proxy-ca.crt': proxy.cert,
      'gateway-ca.crt': gateway.cert,
      ...serving,
      'tls.crt': withChain(serving['tls.crt'] ?? '', ca.chain),
      ...certificate('etcd-client', etcd, ETCD_CLIENT_PROFILE),
      ...certificate('front-proxy-client', proxy, FRONT_PROXY_PROFILE),
      ...certificate('gateway-client', gateway, GATEWAY_CLIENT_PROFILE),
      ...admissionFiles(desired.gatewayHost),
    };
  },
};

export function apiServerWorkload(desired: DesiredState, inputs: PodInputs): PlannedWorkload<Deployment> {
  const { cluster, spec, tenantDomain } = desired;
  const { authorities, serviceRanges, dataGeneration, keyringFile } = inputs;
  const { oidc, audit, tokenIssuer } = spec.apiServer ?? {};
  const options = apiServerOptions(desired);
  return buildDeployment(desired, API_SERVER, spec.replicas ?? 1, {
    flags: {
      'secure-port': String(API_PORT),
      'advertise-address': { variable: 'POD_IP' },
      'tls-cert-file': credentialFile('tls.crt'),
      'tls-private-key-file': credentialFile('tls.key'),
      'client-ca-file': credentialFile('ca.crt'),
      'etcd-servers': etcdClientUrl(desired),
      'etcd-cafile': credentialFile('etcd-ca.crt'),
      'etcd-certfile': credentialFile('etcd-client.crt'),
      'etcd-keyfile': credentialFile('etcd-client.key'),
      'encryption-provider-config': `${KEYS_FOLDER}/config.yaml`,
      ...options.flags,
      'service-account-key-file': credentialFile('sa.pub'),
      'service-account-signing-key-file': credentialFile('sa.key'),
      'requestheader-client-ca-file': credentialFile('front-proxy-ca.crt'),
      'requestheader-allowed-names': [FRONT_PROXY_PROFILE.commonName],
      'requestheader-username-headers': ['X-Remote-User'],
      'requestheader-group-headers': ['X-Remote-Group'],
      'requestheader-extra-headers-prefix': ['X-Remote-Extra-'],
      'proxy-client-cert-file': credentialFile('front-proxy-client.crt'),
      'proxy-client-key-file': credentialFile('front-proxy-client.key'),
      // The gateway stands in for every kubelet.
      'kubelet-preferred-address-types': 'InternalDNS',
      'kubelet-certificate-authority': credentialFile('gateway-ca.crt'),
      'kubelet-client-certificate': credentialFile('gateway-client.crt'),
      'kubelet-client-key': credentialFile('gateway-client.key'),
      'admission-control-config-file': credentialFile('admission.yaml'),
      'authorization-mode': 'Node,RBAC',
      'enable-admission-plugins': ['NodeRestriction'],
      // It taints each new Node as not ready, and the controller that would lift the taint is off.
      'disable-admission-plugins': ['TaintNodesByCondition'],
      'enable-bootstrap-token-auth': 'true',
      'allow-privileged': 'true',
      // Services get their addresses and node ports from the host, so the tenant must accept any that it picks.
      'service-cluster-ip-range': serviceRanges.join(','),
      'service-node-port-range': '1-65535',
      'endpoint-reconciler-type': 'none',
      profiling: 'false',
      // Keep answering until every node has dropped this pod from the Service, then do not wait for watches.
      'shutdown-delay-duration': '5s',
      'shutdown-send-retry-after': 'true',
    },
    env: [{ name: 'POD_IP', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }],
    requests: { cpu: '50m', memory: '256Mi' },
    ports: { https: API_PORT },
    // Restarting the API server does not cure etcd.
    probes: { port: 'https', https: true, live: '/livez?exclude=etcd', ready: '/readyz' },
    // Upstream's binary carries this file capability, and cannot be started by a process that may not have it.
    capabilities: ['NET_BIND_SERVICE'],
    secrets: [{ name: secretName(cluster, 'sa'), files: { 'tls.crt': 'sa.pub', 'tls.key': 'sa.key' } }],
    files: options.files,
    // A volume of its own: a pod whose file has left the Secret must still get new certificates.
    volumes: [
      {
        name: KEYS_VOLUME,
        secret: { secretName: secretName(cluster, 'encryption'), items: [{ key: keyringFile, path: 'config.yaml' }] },
      },
    ],
    mounts: [{ name: KEYS_VOLUME, mountPath: KEYS_FOLDER, readOnly: true }],
    readAtStart: [
      authorities.ca.cert,
      authorities.etcd.cert,
      authorities.sa.cert,
      authorities.gateway.cert,
      dataGeneration,
    ],
    annotations: { [VERSION_ANNOTATION]: spec.version, [KEYRING_ANNOTATION]: keyringFile },
    inputs: {
      version: spec.version,
      tenantDomain,
      oidc,
      audit,
      tokenIssuer,
      keyringFile,
      reportsUse: reportsUse(spec) || undefined,
    },
  });
}

type Provider = NonNullable<NonNullable<NestedControlPlaneSpec['apiServer']>['oidc']>[number];

function authenticator(provider: Provider): object {
  const {
    usernameClaim = 'sub',
    usernamePrefix = DEFAULT_OIDC_PREFIX,
    groupsClaim,
    groupsPrefix = DEFAULT_OIDC_PREFIX,
  } = provider;
  return {
    issuer: {
      url: provider.issuerURL,
      audiences: provider.clientIDs,
      audienceMatchPolicy: 'MatchAny',
      certificateAuthority: provider.certificateAuthority,
    },
    claimMappings: {
      username: { claim: usernameClaim, prefix: usernamePrefix },
      groups: groupsClaim && { claim: groupsClaim, prefix: groupsPrefix },
    },
    claimValidationRules: provider.requiredClaims?.map(({ claim, value }) => ({ claim, requiredValue: value })),
  };
}

const USE_FLAGS = {
  'audit-webhook-config-file': credentialFile('audit-webhook.yaml'),
  'audit-webhook-batch-max-wait': '5s',
  'audit-webhook-truncate-enabled': 'true',
  'audit-webhook-truncate-max-batch-size': String(1 << 20),
};

/** The flags and files for OIDC, auditing and the token issuer. */
function apiServerOptions({ spec, tenantDomain, gatewayHost }: DesiredState): {
  flags: Flags;
  files: Record<string, string>;
} {
  const { oidc = [], audit, tokenIssuer } = spec.apiServer ?? {};
  const policy = reportsUse(spec) ? policyForUse(audit) : audit;
  const inCluster = `https://kubernetes.default.svc.${tenantDomain}`;
  // The first signs. The default stays, for the tokens that running pods hold.
  const issuers = [tokenIssuer?.url ?? [], tokenIssuer?.earlierURLs ?? [], inCluster];
  const authentication = {
    apiVersion: 'apiserver.config.k8s.io/v1beta1',
    kind: 'AuthenticationConfiguration',
    jwt: oidc.map(authenticator),
  };
  return {
    flags: {
      'service-account-issuer': { each: [...new Set(issuers.flat())] },
      // Left alone, it would be the pod's address, which the certificate lacks.
      'service-account-jwks-uri': tokenIssuer?.jwksURI ?? `${inCluster}/openid/v1/jwks`,
      ...(oidc.length > 0 && { 'authentication-config': credentialFile('authentication.json') }),
      ...(policy && { 'audit-policy-file': credentialFile('audit-policy.json') }),
      ...(audit && { 'audit-log-path': '-' }),
      ...(reportsUse(spec) && USE_FLAGS),
    },
    files: {
      ...(oidc.length > 0 && { 'authentication.json': JSON.stringify(authentication) }),
      ...(policy && {
        'audit-policy.json': JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', ...policy }),
      }),
      ...(reportsUse(spec) && { 'audit-webhook.yaml': auditWebhookConfig(gatewayHost) }),
    },
  };
}
