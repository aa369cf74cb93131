import { Fault, type NotReady, Progress } from '../api/conditions.js';
import { isDeleting, type KubeObject, newestFirst } from '../kube/objects.js';
import type { Claim, Pod } from '../kube/resources.js';
import { isPodReady, isRolledOut, type Workload } from '../kube/workloads.js';

export interface WorkloadObservation {
  readonly workload: Workload;
  readonly pods: readonly Pod[];
  readonly claim?: Claim;
  readonly now: Date;
  /** The host's last Warning event about an object. */
  readonly warning: (about: KubeObject) => Promise<string | undefined>;
}

// A healthy start passes through states that look like faults: an unbound claim, a failed probe.
const GRACE_MILLISECONDS = 15_000;
// On a busy host a sound process fails its startup probe for much longer.
const STARTUP_GRACE_MILLISECONDS = 120_000;
const PULL_FAILURES = new Set(['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull']);

function isOverdue({ metadata }: KubeObject, now: Date, grace = GRACE_MILLISECONDS): boolean {
  return now.getTime() - Date.parse(metadata.creationTimestamp ?? '') > grace;
}

/** Why a workload is not fully rolled out and ready, naming the object that is stuck. */
export async function diagnose(observed: WorkloadObservation): Promise<NotReady | undefined> {
  const { workload, pods } = observed;
  const living = pods.filter((pod) => !isDeleting(pod));
  const stuck = newestFirst(living).find((pod) => !isPodReady(pod));
  if (stuck) return diagnosePod(stuck, observed);
  if (isRolledOut(workload) && living.length > 0) return undefined;

  const subject = `${workload.kind} ${workload.metadata.name}`;
  const refusal =
    workload.status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True')?.message ??
    (workload.kind === 'StatefulSet' && pods.length === 0 ? await observed.warning(workload) : undefined);
  return refusal
    ? { reason: Fault.PodNotCreated, message: `${subject} cannot create its pod: ${refusal}` }
    : { reason: Progress.Starting, message: `${subject} is rolling out` };
}

export async function diagnosePod(
  pod: Pod,
  { claim, now, warning }: Omit<WorkloadObservation, 'workload' | 'pods'>,
): Promise<NotReady> {
  const subject = `Pod ${pod.metadata.name}`;
  const failure = containerFailure(pod);
  if (failure) return failure;
  if (!isOverdue(pod, now)) return { reason: Progress.Starting, message: `${subject} is starting` };

  const scheduling = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (claim && claim.status?.phase !== 'Bound') {
    const cause = claim.spec?.storageClassName
      ? await warning(claim)
      : 'the host has no default StorageClass. Mark one as the default, or set spec.etcd.storage.className';
    // A class that binds for the first consumer waits for the pod, so the scheduler's reason may be the real one.
    if (cause || !scheduling) {
      const message = `PersistentVolumeClaim ${claim.metadata.name} is not bound: ${cause ?? `waiting for the provisioner of class ${claim.spec?.storageClassName}`}`;
      return { reason: Fault.ClaimNotBound, message };
    }
  }
  if (scheduling) {
    return { reason: Fault.Unschedulable, message: `${subject} cannot be scheduled: ${scheduling.message}` };
  }
  const problem = pod.status?.message ?? (await warning(pod));
  const isSlow = problem?.startsWith('Startup probe failed') && !isOverdue(pod, now, STARTUP_GRACE_MILLISECONDS);
  return problem && !isSlow
    ? { reason: Fault.ContainerFailing, message: `${subject} is not ready: ${problem}` }
    : { reason: Progress.Starting, message: `${subject} is starting` };
}

/** A container that cannot be pulled, cannot start or has exited badly. */
export function containerFailure({ metadata, spec, status }: Pod): NotReady | undefined {
  for (const { name, ready, state, lastState } of [
    ...(status?.initContainerStatuses ?? []),
    ...(status?.containerStatuses ?? []),
  ]) {
    if (ready) continue;
    const { reason = '', message = reason } = state?.waiting ?? {};
    if (PULL_FAILURES.has(reason)) {
      const image = [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].find(
        (one) => one.name === name,
      )?.image;
      return { reason: Fault.ImagePullFailed, message: `Pod ${metadata.name} cannot pull image ${image}: ${message}` };
    }
    if (reason.startsWith('CreateContainer')) {
      return { reason: Fault.ContainerFailing, message: `Pod ${metadata.name} cannot start ${name}: ${message}` };
    }
    const exit = state?.terminated ?? (state?.waiting && lastState?.terminated);
    if (exit && exit.exitCode !== 0) {
      const cause = exit.reason === 'OOMKilled' ? 'it ran out of memory' : errorLine(exit.message ?? '');
      const text = `${name} in Pod ${metadata.name} exited with code ${exit.exitCode}${cause && `: ${cause}`}`;
      return { reason: Fault.ContainerFailing, message: text };
    }
  }
  return undefined;
}

/** The line of a log's tail that most likely says what went wrong. */
function errorLine(tail: string): string {
  const lines = tail.split('\n').filter((line) => line.trim());
  const isError = (line: string): boolean =>
    /^(Error|[EF]\d{4} |panic:|flag provided)|"level":"(fatal|error|panic)"/.test(line);
  return (lines.findLast(isError) ?? lines.at(-1) ?? '').trim().slice(0, 500);
}
