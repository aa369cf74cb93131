import { INPUTS_ANNOTATION, ROLLOUT_ANNOTATION, TEMPLATE_ANNOTATION } from '../../../api/labels.js';
import { digest } from '../../../kube/digest.js';
import type { Workload } from '../../../kube/workloads.js';

export interface PlannedWorkload<T extends Workload> {
  readonly object: T;
  readonly inputs: string;
}

/** The latest request that has come due. Removing or postponing a request restarts nothing. */
function dueRequest(requested: string | undefined, live: Workload | undefined, now: Date): string | undefined {
  const answered = live?.spec?.template.metadata?.annotations?.[ROLLOUT_ANNOTATION];
  const time = Date.parse(requested ?? '');
  return time <= now.getTime() && !(time <= Date.parse(answered ?? '')) ? requested : answered;
}

/** A template is held back if it differs though the user changed nothing: that would be a restart nobody asked for. */
export function planRollout<T extends Workload>(
  planned: PlannedWorkload<T>,
  live: T | undefined,
  rolloutAfter: string | undefined,
  now: Date,
): { workload: T; isHeldBack: boolean } {
  const workload = structuredClone(planned.object);
  const request = dueRequest(rolloutAfter, live, now);
  const podAnnotations = workload.spec?.template.metadata?.annotations;
  if (request && podAnnotations) podAnnotations[ROLLOUT_ANNOTATION] = request;
  const inputs = digest([planned.inputs, request]);
  const template = digest(workload.spec?.template);
  workload.metadata.annotations = { [INPUTS_ANNOTATION]: inputs, [TEMPLATE_ANNOTATION]: template };
  const applied = live?.metadata.annotations;
  return { workload, isHeldBack: applied?.[INPUTS_ANNOTATION] === inputs && applied[TEMPLATE_ANNOTATION] !== template };
}
