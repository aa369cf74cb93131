import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import type { Secret } from '../kube/resources.js';
import { secretText } from '../kube/secret-data.js';
import { NODE_MODES, NodeSelector } from './nested-cluster.js';
import { MachinePlacement } from './nested-machine.js';
import { choice, DNS_NAME_PATTERN, mapOf } from './schema.js';

// All that the manager tells the syncer about one tenant, in one Secret named after the tenant's ID.
// During an upgrade either may be the newer one, so fields are only ever added, and unknown ones are ignored.

const name = Type.String({ pattern: DNS_NAME_PATTERN });

const TenantSettings = Type.Object({
  format: Type.Integer({ minimum: 1, maximum: 1 }),
  /** The Cluster, as `namespace/name`. */
  cluster: Type.String(),
  server: Type.String({ pattern: '^https://' }),
  /** The ClusterIP of the API server's Service on the host. */
  apiAddress: Type.String({ minLength: 2 }),
  gatewayHost: name,
  workloadNamespace: name,
  dnsDomain: Type.String({ pattern: '^[-A-Za-z0-9_.]+$' }),
  dnsImage: Type.String(),
  nodeMode: choice(NODE_MODES, 'The mode in effect.'),
  nodeSelector: Type.Optional(NodeSelector),
  /** By Node name. */
  machines: mapOf(MachinePlacement, {}),
  mirrorClasses: Type.Boolean(),
  allowedClasses: Type.Optional(Type.Array(Type.String())),
  allowedEndpointRanges: Type.Array(Type.String()),
});
export type TenantSettings = Type.Static<typeof TenantSettings>;

interface Credential {
  /** What verifies the other side. */
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

export interface Handover {
  readonly id: string;
  readonly settings: TenantSettings;
  /** The syncer's identity in the tenant. */
  readonly client: Credential;
  /** What the gateway serves to this tenant's API server. */
  readonly gateway: Credential;
}

export function handoverTexts({ settings, client, gateway }: Omit<Handover, 'id'>): Record<string, string> {
  const files = (stem: string, { ca, cert, key }: Credential): Record<string, string> => ({
    [`${stem}-ca.crt`]: ca,
    [`${stem}.crt`]: cert,
    [`${stem}.key`]: key,
  });
  return { 'settings.json': JSON.stringify(settings), ...files('client', client), ...files('gateway', gateway) };
}

/** Returns a function that reads a hand-over Secret, and throws with the cause if it is not one. */
export function handoverReader(): (secret: Secret) => Handover {
  const ajv = new Ajv({ keywords: ['x-kubernetes-validations'], formats: { int64: true } });
  const validate = ajv.compile<TenantSettings>(TenantSettings);
  return (secret) => {
    const text = (key: string): string => {
      const value = secretText(secret, key);
      if (!value) throw new Error(`it lacks ${key}`);
      return value;
    };
    const credential = (stem: string): Credential => ({
      ca: text(`${stem}-ca.crt`),
      cert: text(`${stem}.crt`),
      key: text(`${stem}.key`),
    });
    const settings: unknown = JSON.parse(text('settings.json'));
    if (!validate(settings)) throw new Error(ajv.errorsText(validate.errors, { dataVar: 'settings.json' }));
    return { id: secret.metadata.name, settings, client: credential('client'), gateway: credential('gateway') };
  };
}
