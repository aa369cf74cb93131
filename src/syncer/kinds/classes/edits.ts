import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import type { KubeObject } from '../../../kube/objects.js';
import { COPIED_ANNOTATION } from '../nodes/edits.js';

// As a mirrored Node does, a mirrored class records what we gave it. Whatever differs from that was set in the tenant.

type Annotations = Readonly<Record<string, string | undefined>>;

function annotationsOf({ metadata }: KubeObject): Annotations {
  const { [APPLIED_ANNOTATION]: _digest, [COPIED_ANNOTATION]: _record, ...others } = metadata.annotations ?? {};
  return others;
}

export const recordOf = (mirror: KubeObject): Record<string, string> => ({
  [COPIED_ANNOTATION]: JSON.stringify({ annotations: annotationsOf(mirror) }),
});

export const digestOf = ({ metadata }: KubeObject): string | undefined => metadata.annotations?.[APPLIED_ANNOTATION];

const isMark = ([key, value]: [string, string | undefined]): boolean =>
  key.endsWith('/is-default-class') && value === 'true';

const withAnnotations = <T extends KubeObject>(mirror: T, annotations: Annotations): T => ({
  ...mirror,
  metadata: { ...mirror.metadata, annotations },
});

/** With no record, the mark of a default may be ours, and nothing else is. */
function givenTo(mirror: KubeObject): Annotations {
  const record = jsonAnnotation(mirror, COPIED_ANNOTATION) as { annotations?: Annotations } | undefined;
  return record?.annotations ?? Object.fromEntries(Object.entries(annotationsOf(mirror)).filter(isMark));
}

/** The mirror with a record of `given`, if its digest shows that this is what we gave it. */
export const withRecord = <T extends KubeObject>(mirror: T, given: T): T =>
  digestOf(mirror) === digestOf(given)
    ? withAnnotations(mirror, { ...mirror.metadata.annotations, ...recordOf(given) })
    : mirror;

/** The mirror with the annotations that we gave it. */
export const withoutEdits = <T extends KubeObject>(mirror: T): T => withAnnotations(mirror, givenTo(mirror));

export const withoutMark = <T extends KubeObject>(mirror: T): T =>
  withAnnotations(
    mirror,
    Object.fromEntries(Object.entries(mirror.metadata.annotations ?? {}).filter((entry) => !isMark(entry))),
  );

/** A new mirror, with the labels and annotations that were set or removed on the one that it replaces. */
export function withEdits<T extends KubeObject>(mirror: T, earlier: KubeObject = mirror): T {
  const [given, present] = [givenTo(earlier), annotationsOf(earlier)];
  const edited = Object.keys({ ...given, ...present }).filter((key) => given[key] !== present[key]);
  const all = { ...mirror.metadata.annotations, ...Object.fromEntries(edited.map((key) => [key, present[key]])) };
  const kept = Object.entries(all).filter(([, value]) => typeof value === 'string');
  const labels = { ...earlier.metadata.labels, ...mirror.metadata.labels };
  const annotations = { ...Object.fromEntries(kept), ...recordOf(mirror) };
  return { ...mirror, metadata: { ...mirror.metadata, labels, annotations } };
}
