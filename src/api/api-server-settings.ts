import * as Type from 'typebox/type';
import { flag, keyedBy, optional, passedOn, rules, section, text, time } from './schema.js';

const httpsUrl = (description: string): Type.TString =>
  text(description, {
    maxLength: 1024,
    ...rules({
      rule: "self.matches('^https://[^\\\\s?#@]+$')",
      message: 'must be an https URL with no query, fragment or user',
    }),
  });

export const DEFAULT_OIDC_PREFIX = 'oidc:';

const prefix = (of: string): Type.TString =>
  text(
    `This prefix is put before each ${of}, so that none can pose as one of the cluster's own. Default: ${DEFAULT_OIDC_PREFIX}`,
    { minLength: 0 },
  );

const OidcProvider = Type.Object({
  issuerURL: httpsUrl("This is the issuer's URL, exactly as it appears in its tokens."),
  clientIDs: Type.Array(text('This is a client ID.'), {
    description: "A token's audience must be one of these client IDs.",
    minItems: 1,
    maxItems: 16,
  }),
  ...optional({
    certificateAuthority: text(
      "This CA, in PEM form, verifies the issuer's certificate. Default: the CAs that the API server's image trusts.",
      { maxLength: 16384 },
    ),
    usernameClaim: text("This claim gives the user's name. Default: sub."),
    usernamePrefix: prefix('user name'),
    groupsClaim: text("This claim gives the user's groups. Without it, users get no groups from the token."),
    groupsPrefix: prefix('group'),
    requiredClaims: Type.Array(
      Type.Object({ claim: text("This is the claim's name."), value: text('The claim must have this value.') }),
      { description: 'Every token must have these claims.', maxItems: 16 },
    ),
  }),
});

/** What takes flags and mounted files on other clusters. */
export const apiServerSettings = {
  oidc: Type.Array(OidcProvider, {
    description: 'The API server accepts the tokens of these OpenID Connect providers.',
    maxItems: 8,
    ...keyedBy('issuerURL'),
  }),
  audit: Type.Object(
    {
      rules: Type.Array(passedOn<object>('This is one rule of an audit Policy.'), {
        description: 'This works as the field of the same name in an audit Policy.',
        minItems: 1,
        maxItems: 200,
      }),
      omitStages: Type.Optional(
        Type.Array(text('This is an audit stage, such as RequestReceived.'), {
          description: 'This works as the field of the same name in an audit Policy.',
          maxItems: 4,
        }),
      ),
    },
    { description: "This is the API server's audit policy. Events go to the pod's standard output, as JSON lines." },
  ),
  tokenIssuer: Type.Object(
    {
      url: httpsUrl('New tokens name this issuer.'),
      jwksURI: Type.Optional(httpsUrl('Verifiers outside the cluster fetch the public keys from this URL.')),
      earlierURLs: Type.Optional(
        Type.Array(httpsUrl('This is the URL of an issuer.'), {
          description:
            'Tokens of these earlier issuers are still accepted. Tokens of the default issuer are always accepted.',
          maxItems: 8,
        }),
      ),
    },
    {
      description:
        'These settings give the issuer of service account tokens. Default: the API at `kubernetes.default.svc`.',
    },
  ),
  encryption: section("These settings are for the encryption of the tenant's Secrets in etcd.", {
    enabled: flag(
      'If true, Secrets are encrypted. Turning it off decrypts the Secrets that are already stored. Default: true.',
    ),
    rotateAfter: time('At this time the encryption key is replaced, unless it was created later.'),
  }),
};
