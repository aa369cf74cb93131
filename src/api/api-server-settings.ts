import * as Type from 'typebox/type';
import { fields, passedOn, rules, text, time } from './schema.js';

const httpsUrl = (description: string): Type.TString =>
  text(description, {
    maxLength: 1024,
    ...rules({
      rule: "self.matches('^https://[^\\\\s?#@]+$')",
      message: 'must be an https URL with no query, fragment or user',
    }),
  });

export const DEFAULT_OIDC_PREFIX = 'oidc:';

const prefix = (of: string): Type.TOptional<Type.TString> =>
  Type.Optional(
    text(`Put before each ${of}, so that none can pose as one of the cluster's. Default: ${DEFAULT_OIDC_PREFIX}`, {
      minLength: 0,
    }),
  );

const OidcProvider = Type.Object({
  issuerURL: httpsUrl('The issuer, as its tokens name it.'),
  clientIDs: Type.Array(text('A client ID.'), {
    description: "A token's audience must be one of these.",
    minItems: 1,
    maxItems: 16,
  }),
  certificateAuthority: Type.Optional(
    text("The issuer's CA, as PEM. Default: the image's trusted CAs.", { maxLength: 16384 }),
  ),
  usernameClaim: Type.Optional(text('Default: sub.')),
  usernamePrefix: prefix('user name'),
  groupsClaim: Type.Optional(text('Default: none, so no groups.')),
  groupsPrefix: prefix('group'),
  requiredClaims: Type.Optional(
    Type.Array(Type.Object({ claim: text('Its name.'), value: text('Its value.') }), {
      description: 'Claims that every token must have.',
      maxItems: 16,
    }),
  ),
});

/** What takes flags and mounted files on other clusters. */
export const apiServerSettings = {
  oidc: Type.Array(OidcProvider, {
    description: 'OpenID Connect providers whose tokens sign users in.',
    maxItems: 8,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['issuerURL'],
  }),
  audit: Type.Object(
    {
      rules: Type.Array(passedOn<object>('A rule.'), {
        description: 'As in an audit Policy.',
        minItems: 1,
        maxItems: 200,
      }),
      omitStages: Type.Optional(Type.Array(text('A stage.'), { description: 'As in an audit Policy.', maxItems: 4 })),
    },
    { description: "The audit policy. Events go to the pod's standard output, as JSON lines." },
  ),
  tokenIssuer: Type.Object(
    {
      url: httpsUrl('The issuer that new tokens name.'),
      jwksURI: Type.Optional(httpsUrl('Where outside verifiers find the public keys.')),
      earlierURLs: Type.Optional(
        Type.Array(httpsUrl('An issuer.'), {
          description: "Issuers whose tokens are still accepted. The default issuer's always are.",
          maxItems: 8,
        }),
      ),
    },
    { description: 'The issuer of service account tokens. Default: the API at `kubernetes.default.svc`.' },
  ),
  encryption: fields(
    {
      enabled: Type.Boolean({ description: 'Default: true. Turning it off decrypts the Secrets that are stored.' }),
      rotateAfter: time('Replace a key that was made before this time, once it has come.'),
    },
    { description: "The encryption of the tenant's Secrets in etcd." },
  ),
};
