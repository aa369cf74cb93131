import type { Handover } from '../protocol/handover.js';
import {
  DOMAIN,
  IMPORT_TARGET_ANNOTATION,
  MIRRORED_LABEL,
  ORIGIN_ANNOTATION,
  ORIGIN_UID_ANNOTATION,
  TENANT_LABEL,
} from '../api/labels.js';
import { hashedName } from '../api/names.js';
import type { ListOptions } from '../kube/client.js';
import { keyOf, type KubeObject, type Metadata, type ObjectName, parseKey } from '../kube/objects.js';
import { labelSelector } from '../kube/paths.js';
import type { LabelSelector } from '../kube/resources.js';
import { requirementsOf } from '../kube/selectors.js';

// Host objects keep these names, labels and annotations for life, so none of this may change.

/** On a host object: the tenant namespace, which selectors are narrowed to. */
export const NAMESPACE_LABEL = `${DOMAIN}/namespace`;

const TENANT_KEY_PREFIX = `tenant.${DOMAIN}/`;
const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Where one tenant's objects are on the host: its workload namespace, and the ID in their tenant label. */
export interface HostScope {
  readonly id: string;
  readonly namespace: string;
}

/** The one name of a tenant object on the host: a DNS label, different for any other namespace, name or qualifier. */
export function hostName({ namespace = '', name }: ObjectName, ...qualifiers: readonly string[]): string {
  return hashedName(`${name}-${namespace}`, [namespace, name, ...qualifiers]);
}

/** Every key is renamed, so that no label of a tenant's means anything to the host, or can pose as ours. */
export function hostKey(key: string): string {
  return TENANT_KEY_PREFIX + hashedName(key.slice(key.indexOf('/') + 1), [key]);
}

/** The key under which a host pod has a label of its pod's namespace. */
export function hostNamespaceKey(key: string): string {
  if (key === NAME_LABEL) return NAMESPACE_LABEL;
  return TENANT_KEY_PREFIX + hashedName(`ns-${key.slice(key.indexOf('/') + 1)}`, ['Namespace', key]);
}

export const isTenantKey = (key: string): boolean => key.startsWith(TENANT_KEY_PREFIX);

export function hostLabels(
  namespace: string,
  labels: Readonly<Record<string, string>> = {},
  omitted: readonly string[] = [],
): Record<string, string> {
  const renamed = Object.entries(labels)
    .filter(([key]) => !omitted.includes(key))
    .map(([key, value]) => [hostKey(key), value]);
  return { ...Object.fromEntries(renamed), [NAMESPACE_LABEL]: namespace };
}

/** What selects the host's pods for those that a selector picks in the given namespaces. */
export function hostSelector(
  selector: LabelSelector | undefined,
  namespaces: readonly string[] | 'all',
): LabelSelector {
  const scope = namespaces === 'all' ? { operator: 'Exists' } : { operator: 'In', values: [...namespaces] };
  const tests = requirementsOf(selector).map((test) => ({ ...test, key: hostKey(test.key) }));
  return { matchExpressions: [...tests, { key: NAMESPACE_LABEL, ...scope }] };
}

/** It takes no label, annotation, owner or finalizer from the tenant's object. */
export function hostMetadata(hostScope: HostScope, origin: Metadata, name = hostName(origin)): Metadata {
  return {
    namespace: hostScope.namespace,
    name,
    labels: { [TENANT_LABEL]: hostScope.id, [NAMESPACE_LABEL]: origin.namespace ?? '' },
    annotations: { [ORIGIN_ANNOTATION]: keyOf(origin), ...(origin.uid && { [ORIGIN_UID_ANNOTATION]: origin.uid }) },
  };
}

/** Adds labels and annotations. Those that the metadata has already win. */
export function mergeMetadata(metadata: Metadata, { labels, annotations }: Partial<Metadata>): Metadata {
  return {
    ...metadata,
    labels: { ...labels, ...metadata.labels },
    annotations: { ...annotations, ...metadata.annotations },
  };
}

/** The tenant object that a host object stands for: one name, or none. */
export function originOf({ metadata }: KubeObject): ObjectName[] {
  const origin = metadata.annotations?.[ORIGIN_ANNOTATION];
  return origin ? [parseKey(origin)] : [];
}

export const originUid = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[ORIGIN_UID_ANNOTATION];

export const isMirrored = ({ metadata }: KubeObject): boolean => metadata.labels?.[MIRRORED_LABEL] === 'true';

/** A copy that the tenant has made of an imported object, under another name, is its own. */
export const isImported = ({ metadata }: KubeObject): boolean =>
  metadata.annotations?.[IMPORT_TARGET_ANNOTATION] === keyOf(metadata);

/** A message of the host about some objects, with the names that the tenant knows them by. */
export function withTenantNames(
  text: string,
  hostScope: HostScope,
  namespace: string,
  names: readonly string[],
): string {
  const renamed = names.reduce((message, name) => message.replaceAll(hostName({ namespace, name }), () => name), text);
  return renamed.replaceAll(new RegExp(`(?<![-\\w])${hostScope.namespace}(?![-\\w])`, 'g'), namespace);
}

export const hostScopeOf = ({ id, settings }: Handover): HostScope => ({ id, namespace: settings.workloadNamespace });

/** Lists a tenant's own objects on the host. */
export const listedIn = ({ id, namespace }: HostScope): ListOptions => ({
  namespace,
  labelSelector: labelSelector({ [TENANT_LABEL]: id }),
});
