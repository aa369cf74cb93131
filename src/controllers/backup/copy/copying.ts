import { isFault, type Reason } from '../../../api/conditions.js';
import { hasCode } from '../../../kube/errors.js';
import { controllerOf, isDeleting, newestFirst } from '../../../kube/objects.js';
import { JOBS } from '../../../kube/resources.js';
import { logOf, stateOf } from '../job-runner.js';
import { copyJob, type CopyPlan } from './copy-job.js';
import { errorsIn, type Progress, progressIn } from './output.js';
import type { Run } from './run.js';

/** Each takes memory on its node, and a share of the one server. */
export const MOST_AT_ONCE = 4;

export type CopyState =
  | { readonly output: string }
  | { readonly failure: string }
  /** With a `fault`, the message names a cause that may need a person. */
  | { readonly progress: Progress; readonly fault?: Reason; readonly isOverdue: boolean };

const LONGEST_MESSAGE = 1000;
export const shortened = (message: string): string => message.slice(0, LONGEST_MESSAGE);

/** Starts the Job unless it exists, and returns its state. */
export async function runCopy(
  run: Run,
  address: string,
  name: string,
  plan: () => Promise<Omit<CopyPlan, 'name'>>,
): Promise<CopyState> {
  const { context } = run;
  const job = run.jobs.find(({ metadata }) => metadata.name === name);
  if (!job) {
    try {
      await context.host.create(JOBS, copyJob(run, address, { ...(await plan()), name }));
    } catch (error) {
      if (!hasCode(error, 403, 422)) throw error;
      return { failure: error.message };
    }
    return { progress: {}, isOverdue: false };
  }
  const pods = newestFirst(run.pods.filter((pod) => controllerOf(pod)?.uid === job.metadata.uid));
  const [newest] = pods;
  const state = await stateOf(context, { job, pods });
  const output = ('succeeded' in state ? state.succeeded : newest)?.status?.containerStatuses?.find(
    (one) => one.name === 'restic',
  )?.state?.terminated?.message;
  if ('succeeded' in state) return { output: output ?? '' };
  if ('failure' in state)
    return { failure: (output && !output.includes('"summary"') && errorsIn(output)) || state.failure };
  const { waiting, isOverdue } = state;
  const isRunning = newest?.status?.phase === 'Running' && !isDeleting(newest);
  const progress = isRunning
    ? progressIn(await logOf(context, newest, { container: 'restic', tailLines: 1 }))
    : { message: isFault(waiting.reason) || isOverdue ? shortened(waiting.message) : undefined };
  // A pod that has failed is tried again.
  const fault = isFault(waiting.reason) && newest?.status?.phase !== 'Failed' ? waiting.reason : undefined;
  return { progress, fault, isOverdue };
}
