import { DOMAIN } from '../../../api/labels.js';
import { keyOf, type KubeObject, type ObjectName } from '../../../kube/objects.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import { originOf } from '../../naming.js';

// An Ingress or a custom resource says on its host object which copies it needs. So one that was refused needs none.

export const COPIED_KINDS = ['secrets', 'configMaps'] as const;
export type CopiedKind = (typeof COPIED_KINDS)[number];

const annotationFor = (kind: CopiedKind): string => `${DOMAIN}/uses-${kind.toLowerCase()}`;

export function usesAnnotation(kind: CopiedKind, names: readonly string[]): Record<string, string> {
  return names.length > 0 ? { [annotationFor(kind)]: JSON.stringify([...new Set(names)].sort()) } : {};
}

export function usedByHostObject(host: KubeObject, kind: CopiedKind): ObjectName[] {
  const names = jsonAnnotation(host, annotationFor(kind));
  if (!Array.isArray(names)) return [];
  return originOf(host).flatMap(({ namespace }) => names.map((name: string) => ({ namespace, name })));
}

export const USE_INDEXES = {
  configMaps: (host: KubeObject): string[] => usedByHostObject(host, 'configMaps').map(keyOf),
  secrets: (host: KubeObject): string[] => usedByHostObject(host, 'secrets').map(keyOf),
};
