import type { Exposure } from '../../../api/exposure.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { digest } from '../../../kube/digest.js';
import { allows, type Bounds } from './bounds.js';
import {
  COMPONENT_FIELDS,
  exposureNeeds,
  includes,
  type Need,
  POD_SETTINGS,
  withValuesOf,
  workloadNeeds,
} from './needs.js';

const SIZES = ['replicas', 'etcd.members', 'etcd.storage.size', 'etcd.storage.className'];

/** The part of a spec that has to be remembered, to run on with when a later one is refused. */
export const boundedPart = (spec: NestedControlPlaneSpec): NestedControlPlaneSpec =>
  withValuesOf({ version: spec.version }, spec, [...POD_SETTINGS, ...SIZES, 'exposure']);

export const exemptionOf = ({ path, field, name, detail }: Need): string => digest([path, field, name, detail]);

export const beyondBounds = (bounds: Bounds, spec: NestedControlPlaneSpec | undefined): Need[] =>
  spec ? workloadNeeds(bounds.namespace, spec).filter((need) => !allows(bounds, need)) : [];

export interface WorkloadVerdict {
  /** What to run with. Undefined for a control plane that has never run, and asks for too much. */
  readonly spec: NestedControlPlaneSpec | undefined;
  /** All that it asks for and no allowance gives, whether or not it has that already. */
  readonly lacking: readonly Need[];
}

/** The counts that multiply what a setting asks for. */
function countsOf({ path }: Need): string[] {
  if (path === 'replicas' || path === 'etcd.members') return [];
  if (path.startsWith('etcd.')) return ['etcd.members'];
  return COMPONENT_FIELDS.some((field) => path.startsWith(`${field}.`)) ? ['replicas'] : ['replicas', 'etcd.members'];
}

/**
 * A control plane keeps what it has, and gets nothing more beyond its bounds.
 * @param withdrawn What an allowance gave it and no longer does. No further or changed pod is made with that.
 */
export function acceptWorkloads(
  bounds: Bounds,
  asked: NestedControlPlaneSpec,
  previous: NestedControlPlaneSpec | undefined,
  withdrawn: readonly Need[] = [],
): WorkloadVerdict {
  const lacking = beyondBounds(bounds, asked);
  if (lacking.length === 0) return { spec: asked, lacking };
  if (!previous) return { spec: undefined, lacking };

  const had = workloadNeeds(bounds.namespace, previous);
  const isNew = (need: Need): boolean => !had.some((one) => one.path === need.path && includes(one, need));
  const gone = new Set(withdrawn.map(exemptionOf));
  const isWithdrawn = (need: Need): boolean => gone.has(exemptionOf(need));
  const refused = lacking.flatMap((need) => {
    // A volume cannot shrink or change its class, so a size never holds up the pods.
    if (SIZES.includes(need.path)) return isNew(need) ? need.path : [];
    return isNew(need) || isWithdrawn(need) ? POD_SETTINGS : [];
  });
  const spec = withValuesOf(asked, previous, [...new Set(refused)]);

  // More pods or volumes of a size that is too large, or with a withdrawn right, are more than it has.
  const counts = beyondBounds(bounds, spec)
    .filter((need) => need.field === 'resources' || need.field === 'etcdStorage' || isWithdrawn(need))
    .flatMap(countsOf);
  const multiplied = workloadNeeds(bounds.namespace, spec).filter((one) => counts.includes(one.path) && isNew(one));
  const paths = multiplied.map(({ path }) => path);
  return { spec: withValuesOf(spec, previous, paths), lacking };
}

/** A priority class is the one right that a pod can lose and still start where it was, with the data that it had. */
export function withoutPriorities(spec: NestedControlPlaneSpec, withdrawn: readonly Need[]): NestedControlPlaneSpec {
  const paths = withdrawn.flatMap(({ field, path }) => (field === 'priorityClasses' ? path : []));
  return withValuesOf(spec, {}, paths);
}

export interface ExposureState {
  readonly exposure: Exposure | undefined;
  /** What it had before allowances bounded it, and no allowance has given since. There is none to take back. */
  readonly exempt: readonly string[];
}

export interface ExposureVerdict extends ExposureState {
  readonly lacking: readonly Need[];
  readonly outcome: 'accepted' | 'unchanged' | 'withdrawn';
}

/** An exposure is taken whole or not at all: without one annotation, an internal load balancer would be public. */
export function acceptExposure(bounds: Bounds, asked: Exposure | undefined, previous: ExposureState): ExposureVerdict {
  const beyond = (exposure: Exposure | undefined): Need[] =>
    exposureNeeds(exposure).filter((need) => !allows(bounds, need));
  const mayHave = (exposure: Exposure | undefined): boolean =>
    beyond(exposure).every((need) => previous.exempt.includes(exemptionOf(need)));
  const verdict = (outcome: ExposureVerdict['outcome'], exposure: Exposure | undefined): ExposureVerdict => ({
    outcome,
    exposure,
    exempt: beyond(exposure).map(exemptionOf),
    lacking: beyond(asked),
  });
  if (mayHave(asked)) return verdict('accepted', asked);
  if (!mayHave(previous.exposure)) return verdict('withdrawn', undefined);
  // Narrowing who may connect never has to wait.
  const loadBalancerSourceRanges = asked?.service?.loadBalancerSourceRanges;
  const { exposure } = previous;
  return verdict(
    'unchanged',
    exposure && loadBalancerSourceRanges?.length
      ? { ...exposure, service: { ...exposure.service, loadBalancerSourceRanges } }
      : exposure,
  );
}
