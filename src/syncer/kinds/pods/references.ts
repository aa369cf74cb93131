import type { Container, Pod, Volume } from '../../../kube/resources.js';

/** Names of ConfigMaps that exist only on the host. No tenant object can have them. */
export const SERVICE_LINKS = ':service-links';
export const API_LINK = ':api-link';

export function containersOf({ spec }: Pod): Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? []), ...(spec?.ephemeralContainers ?? [])];
}

export const linksOf = ({ spec }: Pod): string => (spec?.enableServiceLinks === false ? API_LINK : SERVICE_LINKS);

/** The tenant's own controller makes the claim of an ephemeral volume, under this name. */
export function claimOf(pod: Pod, volume: Volume): string | undefined {
  return volume.ephemeral ? `${pod.metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
}

/** The objects of its namespace that a pod needs on the host. */
export function referencesOf(pod: Pod): Readonly<Record<'configMaps' | 'secrets' | 'claims', string[]>> {
  const volumes = pod.spec?.volumes ?? [];
  const projections = volumes.flatMap(({ projected }) => projected?.sources ?? []);
  const variables = containersOf(pod).flatMap(({ env = [] }) => env.flatMap(({ valueFrom }) => valueFrom ?? []));
  const imports = containersOf(pod).flatMap(({ envFrom = [] }) => envFrom);
  const distinct = (...names: (string | undefined)[]): string[] => [...new Set(names.flatMap((name) => name || []))];
  return {
    configMaps: distinct(
      linksOf(pod),
      ...[...volumes, ...projections].map(({ configMap }) => configMap?.name),
      ...variables.map(({ configMapKeyRef }) => configMapKeyRef?.name),
      ...imports.map(({ configMapRef }) => configMapRef?.name),
    ),
    secrets: distinct(
      ...volumes.map(({ secret }) => secret?.secretName),
      ...projections.map(({ secret }) => secret?.name),
      ...variables.map(({ secretKeyRef }) => secretKeyRef?.name),
      ...imports.map(({ secretRef }) => secretRef?.name),
      ...(pod.spec?.imagePullSecrets ?? []).map(({ name }) => name),
    ),
    claims: distinct(...volumes.map((volume) => claimOf(pod, volume))),
  };
}

/** A reference by name, pointed at the host's copy. */
export function renamed<T extends { name?: string }>(
  reference: T | undefined,
  rename: (name: string) => string,
): T | undefined {
  return reference && { ...reference, name: rename(reference.name ?? '') };
}
