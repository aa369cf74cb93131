import type { Pod, Volume } from '../../../kube/resources.js';
import { allowOnly } from '../../refusal.js';
import { containersOf } from './references.js';

// The sources of a projected volume that a kubelet would fill from its API server. The syncer fills them from the
// tenant's, into the pod's token Secret on the host.

export type ProjectedVolume = NonNullable<Volume['projected']> & { readonly defaultUser?: number };
export type ProjectedSource = NonNullable<ProjectedVolume['sources']>[number];

export const ISSUED_SOURCES = ['serviceAccountToken', 'clusterTrustBundle', 'podCertificate'] as const;

/** A source's key in that Secret. A certificate has several, which start with this. */
export const sourceKey = (volume: string, source: number): string => `${volume}.${source}`;

export const CERTIFICATE_KEYS = {
  key: '.key',
  chain: '.chain',
  bundle: '.bundle',
  refreshAt: '.refresh-at',
  /** The key for which a certificate is being requested. */
  nextKey: '.next-key',
} as const;

export const READABLE_BY_ALL = 0o644;

const READ_BY_THE_SYNCER = {
  serviceAccountToken: ['path', 'audience', 'expirationSeconds'],
  clusterTrustBundle: ['path', 'name', 'signerName', 'labelSelector', 'optional'],
  podCertificate: [
    'credentialBundlePath',
    'keyPath',
    'certificateChainPath',
    'signerName',
    'keyType',
    'maxExpirationSeconds',
    'userAnnotations',
  ],
};

export function sourcesOf<Kind extends (typeof ISSUED_SOURCES)[number]>(
  { spec }: Pod,
  kind: Kind,
): (NonNullable<ProjectedSource[Kind]> & { key: string })[] {
  return (spec?.volumes ?? []).flatMap(({ name, projected }) =>
    (projected?.sources ?? []).flatMap((source, index) => {
      const one = source[kind];
      return one ? [{ ...one, key: sourceKey(name, index) }] : [];
    }),
  );
}

/** The user that all of a pod's containers are told to run as, if there is one. */
function onlyUser(pod: Pod): number | undefined {
  const users = containersOf(pod).map(
    ({ securityContext }) => securityContext?.runAsUser ?? pod.spec?.securityContext?.runAsUser,
  );
  return new Set(users).size === 1 ? users[0] : undefined;
}

/**
 * A kubelet makes these files private to the pod's user or group, whatever the volume's mode. A Secret's files belong
 * to root, so for another user the nearest thing is to let all read them: all of the pod's containers are that user.
 */
function modeOf(pod: Pod, owner: number | undefined): number | undefined {
  if (owner !== undefined || pod.spec?.securityContext?.fsGroup !== undefined) return 0o600;
  const user = onlyUser(pod);
  if (user === undefined) return undefined;
  return user === 0 ? 0o600 : READABLE_BY_ALL;
}

interface Item {
  readonly key: string;
  readonly path: string;
  readonly mode?: number;
  readonly user?: number;
}

/** The files of a source, as items of the token Secret. Undefined for a source of another kind. */
export function issuedItems(
  pod: Pod,
  { name, projected }: Volume & { projected?: ProjectedVolume },
  index: number,
): Item[] | undefined {
  const source = projected?.sources?.[index] ?? {};
  const kind = ISSUED_SOURCES.find((one) => source[one]);
  if (!kind) return undefined;
  const fields = source[kind] as { user?: number };
  const { user } = allowOnly(`spec.volumes[${name}].projected.${kind}`, fields, ['user'], READ_BY_THE_SYNCER[kind]);
  const paths = {
    '': (source.serviceAccountToken ?? source.clusterTrustBundle)?.path,
    [CERTIFICATE_KEYS.bundle]: source.podCertificate?.credentialBundlePath,
    [CERTIFICATE_KEYS.key]: source.podCertificate?.keyPath,
    [CERTIFICATE_KEYS.chain]: source.podCertificate?.certificateChainPath,
  };
  const mode = modeOf(pod, user ?? projected?.defaultUser);
  return Object.entries(paths).flatMap(([suffix, file]) =>
    file ? { key: sourceKey(name, index) + suffix, path: file, mode, user } : [],
  );
}

/** What the syncer has for one source. */
export interface Filled {
  /** By key. Null removes one. */
  readonly files: Readonly<Record<string, string | null>>;
  /** When to look again. */
  readonly due?: Date;
  /** Why a file is missing or not renewed. */
  readonly problem?: string;
}
