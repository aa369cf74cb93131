import { DOMAIN } from '../../../api/labels.js';
import { digest, sameJson } from '../../../kube/digest.js';
import type { Pod } from '../../../kube/resources.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import { containersOf } from './references.js';

export const SYNCED_ANNOTATION = `${DOMAIN}/synced`;
/** The one gate that stands for all of a tenant pod's, whose own names could mean something to the host. */
export const GATE = `${DOMAIN}/tenant-gates`;

export interface Granted {
  readonly priorityClassName?: string;
  readonly runtimeClassName?: string;
  /** The keys of its tolerations, other than those for a node's health. */
  readonly taints: readonly string[];
}

/**
 * What the tenant's pod said when we last wrote the host's. Changes are found against this and not against the
 * host pod, so that what the host's admission has rewritten is not written back.
 */
export interface Synced {
  /** The Machine that it is on, if it is on one. */
  readonly machine?: string;
  /** A digest of what decided its placement. */
  readonly placement: string;
  readonly tolerations: string;
  /** A digest of the resources of the pod as a whole, if it has any. */
  readonly resources?: string;
  /** What we gave it of the host's, as opposed to what the host's admission added. */
  readonly granted?: Granted;
  /** The tenant's own containers, with digests of their image and resources. */
  readonly containers: readonly (readonly [name: string, image: string, resources: string])[];
}

export function syncedNow(
  pod: Pod,
  { machine, placement, granted }: Pick<Synced, 'machine' | 'placement' | 'granted'>,
): Synced {
  return {
    machine,
    placement,
    granted,
    tolerations: digest(pod.spec?.tolerations, 8),
    resources: pod.spec?.resources && digest(pod.spec.resources, 8),
    containers: containersOf(pod).map(({ name, image, resources }) => [name, digest(image, 8), digest(resources, 8)]),
  };
}

export const syncedOn = (host: Pod): Synced | undefined =>
  jsonAnnotation(host, SYNCED_ANNOTATION) as Synced | undefined;

/** Whether the host pod has been given every change to the tenant pod's spec. */
export function hasCurrentSpec(pod: Pod, host: Pod): boolean {
  const before = syncedOn(host);
  const deadlineOf = ({ spec }: Pod): number => spec?.activeDeadlineSeconds ?? Number.POSITIVE_INFINITY;
  return (!before || sameJson(syncedNow(pod, before), before)) && deadlineOf(host) <= deadlineOf(pod);
}
