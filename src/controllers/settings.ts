import { Ajv } from 'ajv';
import * as Type from 'typebox/type';
import { REGISTRY_PATTERN } from '../api/nested-control-plane.js';
import { DNS_LABEL_PATTERN, DNS_NAME_PATTERN, LABEL_VALUE_PATTERN } from '../api/schema.js';
import { cidrFamily } from '../kube/ranges.js';

// Each description completes the sentence "--flag must be ...".
const Settings = Type.Object({
  namespace: Type.Optional(
    Type.String({ description: 'the name of a namespace', maxLength: 63, pattern: DNS_LABEL_PATTERN }),
  ),
  watchFilter: Type.Optional(Type.String({ description: 'a label value', pattern: LABEL_VALUE_PATTERN })),
  hostDnsDomain: Type.String({ description: 'a DNS domain, such as cluster.local', pattern: DNS_NAME_PATTERN }),
  serviceCidr: Type.Optional(
    Type.String({ description: 'auto, one CIDR, or one of each IP family with a comma between', format: 'cidrs' }),
  ),
  image: Type.Optional(Type.String({ description: 'the name of an image', pattern: '^\\S+$' })),
  imageRegistry: Type.Optional(
    Type.String({ description: 'a registry with an optional path and no scheme', pattern: REGISTRY_PATTERN }),
  ),
  nodeSearchDomains: Type.Optional(Type.Array(Type.String())),
  podName: Type.Optional(Type.String()),
  concurrency: Type.Integer({ description: 'a whole number from 1 to 1000', minimum: 1, maximum: 1000 }),
  leaderElect: Type.Boolean({ description: 'true or false' }),
  providerNamespace: Type.String({ description: 'the name of a namespace', pattern: DNS_NAME_PATTERN }),
});

export type Settings = Readonly<Type.Static<typeof Settings>>;

function areServiceRanges(text: string): boolean {
  const families = text.split(',').map(cidrFamily);
  return !families.includes(0) && new Set(families).size === families.length;
}

/** Checks what came from the command line. An empty value counts as none. */
export function parseSettings(given: Readonly<Record<string, unknown>>): Settings {
  const ajv = new Ajv({ allErrors: true, coerceTypes: true, verbose: true, formats: { cidrs: areServiceRanges } });
  const validate = ajv.compile<Settings>(Settings);
  const known = Object.keys(Settings.properties);
  const settings = Object.fromEntries(
    Object.entries(given).filter(([key, value]) => known.includes(key) && value !== ''),
  );
  if (validate(settings)) return settings;
  const problems = (validate.errors ?? []).map(({ instancePath, params, parentSchema, data }) => {
    const flag = (instancePath.slice(1) || String(params.missingProperty)).replace(/[A-Z]/g, '-$&').toLowerCase();
    return instancePath
      ? `--${flag} must be ${parentSchema?.description}, not ${JSON.stringify(data)}`
      : `--${flag} needs a value`;
  });
  throw new Error([...new Set(problems)].join('; '));
}
