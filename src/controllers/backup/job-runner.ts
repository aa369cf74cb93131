import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import type { TaskResult } from '../../backup/task.js';
import type { Controller } from '../../kube/controller.js';
import { latestWarning } from '../../kube/events.js';
import type { Informer } from '../../kube/informer.js';
import {
  controllerOf,
  isDeleting,
  type KubeObject,
  namesOf,
  newestFirst,
  type ObjectName,
} from '../../kube/objects.js';
import { type Job, JOBS, type Pod, PODS } from '../../kube/resources.js';
import { labelledCluster, ofCluster } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { containerFailure, diagnosePod } from '../diagnosis.js';
import { findOwned, ownedBy, type Owner } from '../owned.js';

export type JobState = { readonly result: TaskResult } | { readonly failure: string } | { readonly waiting: NotReady };

/** Jobs run the image of the manager that makes them, so the two always agree on what a task is. */
export async function ownImage(context: Context): Promise<string> {
  const found = await context.findOwnImage();
  if (!found)
    throw new NotReadyError(Fault.InvalidSetting, 'The manager cannot find its own image: start it with --image');
  return found;
}

/** By the Job's own first container, since the host may add others to the pod. */
function resultOf({ spec }: Job, { metadata, status }: Pod): JobState {
  const [first] = [...(spec?.template.spec?.initContainers ?? []), ...(spec?.template.spec?.containers ?? [])];
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const message = statuses.find(({ name }) => name === first?.name)?.state?.terminated?.message;
  return message
    ? { result: JSON.parse(message) as TaskResult }
    : { failure: `Pod ${metadata.name} ended with no result: try again` };
}

/** Starts the Job unless it exists, and returns its state. */
export async function runJob(
  context: Context,
  owner: Owner,
  name: string,
  build: () => Promise<Job>,
): Promise<JobState> {
  const { host, caches } = context;
  const job =
    (await findOwned(context, owner, caches.jobs, name)) ??
    caches.jobs.remember(await host.create(JOBS, ownedBy(owner, await build())));
  const selector = { 'batch.kubernetes.io/controller-uid': job.metadata.uid ?? '' };
  const pods = newestFirst(await host.list(PODS, { namespace: owner.namespace, labelSelector: selector }));
  const succeeded = pods.find(({ status }) => status?.phase === 'Succeeded');
  if (succeeded) return resultOf(job, succeeded);

  const ended = job.status?.conditions?.find(
    ({ type, status }) => (type === 'Failed' || type === 'Complete') && status === 'True',
  );
  const [newest] = pods;
  if (ended?.type === 'Failed')
    return { failure: (newest && containerFailure(newest)?.message) ?? `Job ${name}: ${ended.message}` };
  // Its pod was collected before we read the result. Every task can be run again.
  if (ended && !isDeleting(job)) await host.delete(JOBS, job);

  const warning = (about: KubeObject): Promise<string | undefined> => latestWarning(host, about);
  const refusal = !newest && (await warning(job));
  if (refusal)
    return { waiting: { reason: Fault.PodNotCreated, message: `Job ${name} cannot create its pod: ${refusal}` } };
  const problem =
    newest &&
    (newest.status?.phase === 'Running'
      ? containerFailure(newest)
      : await diagnosePod(newest, { now: context.now(), warning }));
  return {
    waiting:
      problem && problem.reason !== Progress.Starting
        ? problem
        : { reason: Progress.Starting, message: `Job ${name} is running` },
  };
}

/** A finished pod still keeps a claim from being deleted. Returns whether any Job is left. */
export async function removeJobs({ host, caches }: Context, owner: KubeObject, spared?: string): Promise<boolean> {
  const jobs = ofCluster(caches.jobs, labelledCluster(owner)).filter(
    (job) => controllerOf(job)?.uid === owner.metadata.uid && job.metadata.name !== spared,
  );
  for (const job of jobs) if (!isDeleting(job)) await host.delete(JOBS, job, { propagationPolicy: 'Foreground' });
  return jobs.length > 0;
}

/** For a kind that runs Jobs. */
export function watchForJobOwners<T extends KubeObject & { status?: object }>(
  owners: Informer<T>,
): (context: Context, controller: Controller) => void {
  const ownerOf = (job: Job): ObjectName[] => {
    const owner = controllerOf(job);
    return owner?.kind === owners.resource.kind ? [{ namespace: job.metadata.namespace, name: owner.name }] : [];
  };
  const inNamespace = unfinishedInNamespace(owners);
  return ({ caches }, controller) =>
    controller.watch(caches.jobs, ownerOf).watch(caches.clusters, inNamespace).watch(caches.controlPlanes, inNamespace);
}

// A Job's pods are not watched.
export const POLL_MILLISECONDS = 2000;

export const isFinal = ({ status }: { status?: { phase?: string } }): boolean =>
  status?.phase === 'Completed' || status?.phase === 'Failed';

/** For a watch: the objects in the changed object's namespace that still have work to do. */
export function unfinishedInNamespace<T extends KubeObject & { status?: object }>(
  informer: Informer<T>,
): (changed: KubeObject) => ObjectName[] {
  return ({ metadata: { namespace } }) =>
    namesOf(informer.list().filter((one) => one.metadata.namespace === namespace && !isFinal(one)));
}
