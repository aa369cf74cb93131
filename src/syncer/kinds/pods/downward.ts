import type { V1ObjectFieldSelector } from '@kubernetes/client-node';
import type { Pod } from '../../../kube/resources.js';
import { hostKey } from '../../naming.js';
import { unsupported } from '../../refusal.js';
import { containersOf } from './references.js';

// The host's kubelet would answer the downward API with the host pod's name, namespace and labels. So each field
// that a pod asks for is kept in an annotation of the host pod, and the pod is pointed at that.

const SAME_ON_THE_HOST = new Set(['status.podIP', 'status.podIPs', 'status.hostIP', 'status.hostIPs']);

const ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  '\\': '\\\\',
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
};

/** As Go's `%q`, which is how a kubelet writes these files. */
function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [mark, digits] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return ESCAPES[character] ?? `\\${mark}${code.toString(16).padStart(digits, '0')}`;
  });
  return `"${escaped}"`;
}

/** With the two that a kubelet adds. */
const annotationsOf = ({ annotations, creationTimestamp }: Pod['metadata']): Record<string, string> => ({
  ...annotations,
  ...(creationTimestamp && { 'kubernetes.io/config.seen': creationTimestamp.replace('Z', '.000000000Z') }),
  'kubernetes.io/config.source': 'api',
});

/** Undefined where the host's own answer is right. */
function valueOf({ metadata, spec }: Pod, path: string, machine: string | undefined): string | undefined {
  if (SAME_ON_THE_HOST.has(path)) return undefined;
  if (path === 'spec.nodeName') return machine;
  if (path === 'spec.serviceAccountName') return spec?.serviceAccountName ?? '';
  const [, field, key] = /^metadata\.(\w+)(?:\['(.*)'\])?$/.exec(path) ?? [];
  if (field === 'name' || field === 'namespace' || field === 'uid') return metadata[field] ?? '';
  if (field !== 'labels' && field !== 'annotations') throw unsupported(`The downward API field ${path}`);
  const entries = Object.entries(field === 'labels' ? (metadata.labels ?? {}) : annotationsOf(metadata)).sort(
    ([a], [b]) => (a < b ? -1 : 1),
  );
  if (key !== undefined) return entries.find(([name]) => name === key)?.[1] ?? '';
  return entries.map(([name, value]) => `${name}=${quote(value)}`).join('\n');
}

export function redirect(
  pod: Pod,
  field: V1ObjectFieldSelector | undefined,
  machine: string | undefined,
): V1ObjectFieldSelector | undefined {
  if (!field || valueOf(pod, field.fieldPath, machine) === undefined) return field;
  return { fieldPath: `metadata.annotations['${hostKey(field.fieldPath)}']` };
}

export function downwardAnnotations(pod: Pod, machine: string | undefined): Record<string, string> {
  const files = (pod.spec?.volumes ?? [])
    .flatMap((volume) => [volume, ...(volume.projected?.sources ?? [])])
    .flatMap(({ downwardAPI }) => downwardAPI?.items ?? []);
  const variables = containersOf(pod).flatMap(({ env = [] }) => env.flatMap(({ valueFrom }) => valueFrom ?? []));
  const entries = [...files, ...variables].flatMap(({ fieldRef }) => {
    const value = fieldRef && valueOf(pod, fieldRef.fieldPath, machine);
    return fieldRef && value !== undefined ? [[hostKey(fieldRef.fieldPath), value]] : [];
  });
  return Object.fromEntries(entries);
}
