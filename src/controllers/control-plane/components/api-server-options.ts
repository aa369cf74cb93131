import { DEFAULT_OIDC_PREFIX } from '../../../api/api-server-settings.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { reportsUse } from '../../../api/sleep.js';
import type { DesiredState } from '../desired-state.js';
import type { Flags } from './flags.js';
import { credentialFile } from './pod.js';
import { policyForUse } from '../sleep/audit-policy.js';
import { auditWebhookConfig } from './config-files.js';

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
export function apiServerOptions({ spec, tenantDomain, gatewayHost }: DesiredState): {
  flags: Flags;
  files: Record<string, string>;
} {
  const { oidc = [], audit, tokenIssuer } = spec.apiServer ?? {};
  const policy = reportsUse(spec) ? policyForUse(audit) : audit;
  // The first signs. The default stays, for the tokens that running pods hold.
  const issuers = [
    tokenIssuer?.url ?? [],
    tokenIssuer?.earlierURLs ?? [],
    `https://kubernetes.default.svc.${tenantDomain}`,
  ];
  const authentication = {
    apiVersion: 'apiserver.config.k8s.io/v1beta1',
    kind: 'AuthenticationConfiguration',
    jwt: oidc.map(authenticator),
  };
  return {
    flags: {
      'service-account-issuer': { each: [...new Set(issuers.flat())] },
      ...(tokenIssuer?.jwksURI && { 'service-account-jwks-uri': tokenIssuer.jwksURI }),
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
