import { Fault, isFault, type NotReady, Progress } from '../../api/conditions.js';
import { COPY_LABEL } from '../../api/labels.js';
import type { Task, TaskDetails, TaskResult } from '../../backup/task.js';
import type { Client } from '../../kube/client.js';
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
import { type Query, resourcePath } from '../../kube/paths.js';
import { type Claim, CLAIMS, type Job, JOBS, type Pod, PODS } from '../../kube/resources.js';
import { type Caches, labelledCluster, ofCluster } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { containerFailure, diagnosePod } from '../diagnosis.js';
import { findOwned, ownedBy, type Owner } from '../owned.js';

export type JobState =
  | { readonly result: TaskResult; readonly pod: Pod }
  | { readonly failure: string; readonly pods?: readonly Pod[] }
  | { readonly waiting: NotReady };

/** Jobs run the image of the manager that makes them, so the two always agree on what a task is. */
export async function ownImage(context: Context): Promise<string> {
  const found = await context.findOwnImage();
  if (!found)
    throw new NotReadyError(Fault.InvalidSetting, 'The manager cannot find its own image: start it with --image');
  return found;
}

/** By the Job's own first container, since the host may add others to the pod. */
function resultOf({ spec }: Job, pod: Pod): JobState {
  const { metadata, status } = pod;
  const [first] = [...(spec?.template.spec?.initContainers ?? []), ...(spec?.template.spec?.containers ?? [])];
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const message = statuses.find(({ name }) => name === first?.name)?.state?.terminated?.message;
  return message
    ? { result: JSON.parse(message) as TaskResult, pod }
    : { failure: `Pod ${metadata.name} ended with no result: try again` };
}

export interface JobObservation {
  readonly job: Job;
  /** Newest first. */
  readonly pods: readonly Pod[];
}

export async function ensureJob(
  context: Context,
  owner: Owner,
  name: string,
  build: () => Promise<Job>,
): Promise<JobObservation> {
  const { host, caches } = context;
  const job =
    (await findOwned(context, owner, caches.jobs, name)) ??
    caches.jobs.remember(await host.create(JOBS, ownedBy(owner, await build())));
  return observeJob(host, job);
}

export async function observeJob(host: Client, job: Job): Promise<JobObservation> {
  const { namespace, uid = '' } = job.metadata;
  const labelSelector = { 'batch.kubernetes.io/controller-uid': uid };
  return { job, pods: newestFirst(await host.list(PODS, { namespace, labelSelector })) };
}

// How long a pod may take to start, with a known cause and without. An autoscaler needs minutes for a node.
const PATIENCE_MILLISECONDS = { withFault: 300_000, without: 1_800_000 };

export function isOverdue({ job, pods: [newest] }: JobObservation, { reason }: NotReady, now: Date): boolean {
  const { creationTimestamp, deletionTimestamp } = (newest ?? job).metadata;
  const hasStarted =
    newest?.status?.phase === 'Running' || newest?.status?.initContainerStatuses?.some(({ state }) => state?.running);
  if (hasStarted && !deletionTimestamp) return false;
  const patience = PATIENCE_MILLISECONDS[isFault(reason) || deletionTimestamp ? 'withFault' : 'without'];
  const steps = [...(newest?.status?.initContainerStatuses ?? []), ...(newest?.status?.containerStatuses ?? [])];
  const ends = steps.flatMap(({ state }) => state?.terminated?.finishedAt ?? []);
  return now.getTime() - Date.parse(deletionTimestamp ?? ends.at(-1) ?? creationTimestamp ?? '') > patience;
}

/** The scheduler says nothing of a pod while it waits for a provisioner. */
async function unboundClaim(host: Client, { metadata: { namespace }, spec }: Pod): Promise<Claim | undefined> {
  const names = spec?.nodeName
    ? []
    : (spec?.volumes ?? []).flatMap((one) => one.persistentVolumeClaim?.claimName ?? []);
  const claims = await Promise.all(names.map((name) => host.get(CLAIMS, { namespace, name })));
  return claims.find((one) => one?.spec?.storageClassName && one.status?.phase !== 'Bound');
}

async function whyWaiting(
  { host, now }: Pick<Context, 'host' | 'now'>,
  { job, pods: [newest] }: JobObservation,
): Promise<NotReady> {
  const { name } = job.metadata;
  const warning = (about: KubeObject): Promise<string | undefined> => latestWarning(host, about);
  const refusal = !newest && (await warning(job));
  if (refusal) return { reason: Fault.PodNotCreated, message: `Job ${name} cannot create its pod: ${refusal}` };
  const problem =
    newest &&
    (newest.status?.phase === 'Running'
      ? containerFailure(newest)
      : await diagnosePod(newest, { claim: await unboundClaim(host, newest), now: now(), warning }));
  return problem && problem.reason !== Progress.Starting
    ? problem
    : { reason: Progress.Starting, message: `Job ${name} is running` };
}

/** A kubelet reports the phase more than a second after the containers' end. */
function hasSucceeded({ status }: Pod): boolean {
  const exits = status?.containerStatuses?.map(({ state }) => state?.terminated?.exitCode) ?? [];
  return status?.phase === 'Succeeded' || (exits.length > 0 && exits.every((code) => code === 0));
}

export async function stateOf(
  context: Pick<Context, 'host' | 'now'>,
  observed: JobObservation,
): Promise<{ succeeded: Pod } | { failure: string } | { waiting: NotReady; isOverdue: boolean }> {
  const { job, pods } = observed;
  const succeeded = pods.find(hasSucceeded);
  if (succeeded) return { succeeded };
  const ended = job.status?.conditions?.find(
    ({ type, status }) => (type === 'Failed' || type === 'Complete') && status === 'True',
  );
  if (ended?.type === 'Failed')
    return { failure: (pods[0] && containerFailure(pods[0])?.message) ?? `Job ${job.metadata.name}: ${ended.message}` };
  // Its pod was collected before we read the result. Every task can be run again.
  if (ended && !isDeleting(job)) await context.host.delete(JOBS, job);
  const waiting = await whyWaiting(context, observed);
  return { waiting, isOverdue: isOverdue(observed, waiting, context.now()) };
}

const logPath = ({ metadata: { namespace, name } }: Pod, query: Query): string =>
  resourcePath(PODS, { namespace, name, subresource: 'log' }, query);

/** For a hint, so a kubelet that does not answer gives none. */
export function logOf({ host }: Context, pod: Pod, query: { container: string; tailLines: number }): Promise<string> {
  return host.text(logPath(pod, { ...query, limitBytes: 65_536 })).catch(() => '');
}

/** What a task printed, because its termination message has no room for it. */
export async function detailsOf(host: Client, pod: Pod, container: Task['action']): Promise<TaskDetails> {
  const log = await host.text(logPath(pod, { container }));
  return JSON.parse(log.trimEnd().split('\n').at(-1) ?? '') as TaskDetails;
}

/** Starts the Job unless it exists, and returns its state. */
export async function runJob(
  context: Context,
  owner: Owner,
  name: string,
  build: () => Promise<Job>,
): Promise<JobState> {
  const observed = await ensureJob(context, owner, name, build);
  const state = await stateOf(context, observed);
  return 'succeeded' in state ? resultOf(observed.job, state.succeeded) : { ...state, pods: observed.pods };
}

// A pod on a node that is lost never ends, and must not hold up later backups.
const ENDING_MILLISECONDS = 60_000;

export const isEnding = ({ now }: Context, { metadata: { deletionTimestamp } }: Job): boolean =>
  !deletionTimestamp || now().getTime() - Date.parse(deletionTimestamp) < ENDING_MILLISECONDS;

/** A finished pod still keeps a claim from being deleted. Returns the Jobs that are left. */
export async function removeJobs({ host, caches }: Context, owner: KubeObject, spared?: string): Promise<Job[]> {
  const jobs = ofCluster(caches.jobs, labelledCluster(owner)).filter(
    (job) => controllerOf(job)?.uid === owner.metadata.uid && job.metadata.name !== spared,
  );
  for (const job of jobs) if (!isDeleting(job)) await host.delete(JOBS, job, { propagationPolicy: 'Foreground' });
  return jobs;
}

/** For a kind that runs Jobs. */
export function watchForJobOwners<T extends KubeObject & { status?: object }>(
  owners: Informer<T>,
): (context: Context, controller: Controller) => void {
  const ownerOf = ({ metadata }: KubeObject): ObjectName[] => {
    const [owner, run] = [controllerOf({ metadata }), metadata.labels?.[COPY_LABEL]];
    if (run) return namesOf(owners.list().filter((one) => one.metadata.uid === run));
    return owner?.kind === owners.resource.kind ? [{ namespace: metadata.namespace, name: owner.name }] : [];
  };
  const inNamespace = unfinishedInNamespace(owners);
  const jobOf = ({ jobs }: Caches, pod: Pod): Job | undefined =>
    jobs.get({ namespace: pod.metadata.namespace, name: controllerOf(pod)?.name ?? '' });
  return ({ caches }, controller) =>
    controller
      .watch(caches.jobs, ownerOf)
      .watch(caches.pods, (pod) => ownerOf(jobOf(caches, pod) ?? pod))
      .watch(caches.clusters, inNamespace)
      .watch(caches.controlPlanes, inNamespace);
}

// A Job's progress, its events and its snapshots are not watched.
export const POLL_MILLISECONDS = 2000;

export const isFinal = ({ status }: { status?: { phase?: string } }): boolean =>
  ['Completed', 'PartiallyFailed', 'Failed'].includes(status?.phase ?? '');

/** For a watch: the objects in the changed object's namespace that still have work to do. */
export function unfinishedInNamespace<T extends KubeObject & { status?: object }>(
  informer: Informer<T>,
): (changed: KubeObject) => ObjectName[] {
  return ({ metadata: { namespace } }) =>
    namesOf(informer.list().filter((one) => one.metadata.namespace === namespace && !isFinal(one)));
}
