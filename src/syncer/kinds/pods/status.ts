import { timestamp } from '../../../kube/clock.js';
import type { Container, Pod, PodStatus } from '../../../kube/resources.js';
import { withTenantNames } from '../../naming.js';
import type { Refusal } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { referencesOf } from './references.js';
import { hasCurrentSpec } from './synced.js';

type Condition = NonNullable<PodStatus['conditions']>[number];
type ContainerStatuses = PodStatus['containerStatuses'];

// The conditions that the host's scheduler and kubelet own. All others are the tenant's, or none of its business.
const FROM_THE_HOST = new Set([
  'PodScheduled',
  'PodReadyToStartContainers',
  'Initialized',
  'ContainersReady',
  'Ready',
  'PodResizePending',
  'PodResizeInProgress',
  'AllContainersRestarting',
]);
const GATED = 'SchedulingGated';
const DISRUPTION = 'DisruptionTarget';

export const isBuiltInCondition = (type: string): boolean => FROM_THE_HOST.has(type) || type === DISRUPTION;

/** What a kubelet reports from 1.36. */
const ofWholePod = ({
  resources,
  allocatedResources,
}: PodStatus & { resources?: object; allocatedResources?: object }): object => ({ resources, allocatedResources });

/** The tenant sees no status for an init container that was added on the host, so this says when one holds the pod up. */
function stuckOnHost({ spec }: Pod, { status }: Pod): string | undefined {
  for (const { name, state } of status?.initContainerStatuses ?? []) {
    const stuck = state?.terminated?.exitCode ? state.terminated : state?.waiting;
    if (stuck && stuck.reason !== 'PodInitializing' && !spec?.initContainers?.some((own) => own.name === name))
      return [`The init container ${name} on the host has not finished`, stuck.reason, stuck.message]
        .filter(Boolean)
        .join(': ');
  }
  return undefined;
}

/** @param translateMessage Puts the tenant's names into the host's messages. */
export function statusFromHost(pod: Pod, host: Pod, translateMessage: (text: string) => string): PodStatus {
  const from = host.status ?? {};
  const reworded = (text: string | undefined): string | undefined => text && translateMessage(text);
  // The two pods count their generations apart, and a change may still be on its way to the host.
  const isCurrent = hasCurrentSpec(pod, host);
  const generation = (seen: number | undefined, before: number | undefined): number | undefined =>
    isCurrent && seen !== undefined && seen === host.metadata.generation ? pod.metadata.generation : before;
  const held = pod.status?.conditions ?? [];
  const heldAs = (type: string): Condition | undefined => held.find((condition) => condition.type === type);

  const hostConditions = (from.conditions ?? [])
    .filter(({ type }) => FROM_THE_HOST.has(type) || (type === DISRUPTION && !heldAs(type)))
    .map((one) => ({
      ...one,
      // Each API server says this of a gated pod by itself. Copying the host's time would cost every such pod a write.
      ...(one.reason === GATED &&
        heldAs(one.type)?.reason === GATED && { lastTransitionTime: heldAs(one.type)?.lastTransitionTime }),
      message: reworded(one.message),
      observedGeneration: generation(one.observedGeneration, heldAs(one.type)?.observedGeneration),
    }));
  // A pod on a Machine is scheduled as far as the tenant goes, so the host's reason to wait is shown beside that.
  const waiting = hostConditions.find(({ type, status }) => type === 'PodScheduled' && status !== 'True');
  const keepsOwn = !!pod.spec?.nodeName && !host.spec?.nodeName;

  const own = (statuses: ContainerStatuses, containers: readonly Container[] = []): ContainerStatuses => {
    const kept = (statuses ?? []).flatMap((status) => {
      const container = containers.find(({ name }) => name === status.name);
      if (!container) return [];
      const { state, volumeMounts } = status;
      const mounts = volumeMounts?.filter((mount) => container.volumeMounts?.some(({ name }) => name === mount.name));
      return {
        ...status,
        state: state?.waiting ? { waiting: { ...state.waiting, message: reworded(state.waiting.message) } } : state,
        volumeMounts: mounts?.length ? mounts : undefined,
      };
    });
    return kept.length > 0 ? kept : undefined;
  };
  const conditions = [
    ...held.filter(({ type }) => !FROM_THE_HOST.has(type) || (keepsOwn && type === 'PodScheduled')),
    ...hostConditions.filter(({ type }) => !(keepsOwn && type === 'PodScheduled')),
  ];
  return {
    // It cannot change, and a LimitRange on the host can make the host's differ.
    qosClass: pod.status?.qosClass,
    phase: from.phase,
    reason: keepsOwn && waiting ? `${waiting.reason}OnHost` : from.reason,
    message: keepsOwn && waiting ? waiting.message : reworded(from.message ?? stuckOnHost(pod, host)),
    observedGeneration: generation(from.observedGeneration, pod.status?.observedGeneration),
    conditions: conditions.length > 0 ? conditions : undefined,
    ...ofWholePod(from),
    startTime: from.startTime,
    hostIP: from.hostIP,
    hostIPs: from.hostIPs,
    podIP: from.podIP,
    podIPs: from.podIPs,
    containerStatuses: own(from.containerStatuses, pod.spec?.containers),
    initContainerStatuses: own(from.initContainerStatuses, pod.spec?.initContainers),
    ephemeralContainerStatuses: own(from.ephemeralContainerStatuses, pod.spec?.ephemeralContainers),
  };
}

function withCondition(conditions: readonly Condition[] = [], wanted: Condition, now: Date): Condition[] {
  const held = conditions.find(({ type }) => type === wanted.type);
  const lastTransitionTime = held?.status === wanted.status ? held.lastTransitionTime : timestamp(now);
  return [...conditions.filter((one) => one !== held), { ...held, ...wanted, lastTransitionTime }];
}

/** The status of a pod that has no host pod yet, saying why. A wait is shown as a scheduler would show it. */
export function refusedStatus({ spec, status }: Pod, { reason, message }: Refusal, now: Date): PodStatus {
  const shown = { ...status, reason: reason === 'Waiting' ? undefined : reason, message };
  if (spec?.nodeName || spec?.schedulingGates?.length) return shown;
  return {
    ...shown,
    conditions: withCondition(status?.conditions, { type: 'PodScheduled', status: 'False', reason, message }, now),
  };
}

/** The last status of a pod whose host pod went without leaving one. Its controller waits for a final phase. */
export function endedStatus({ status }: Pod, lost: boolean, now: Date): PodStatus {
  const message = 'The pod was deleted on the host before it reported a result';
  const terminated = { exitCode: 137, reason: 'ContainerStatusUnknown', message };
  const end = (statuses: ContainerStatuses): ContainerStatuses =>
    statuses?.map((one) =>
      one.state?.terminated ? one : { ...one, ready: false, started: false, state: { terminated } },
    );
  const endings: Condition[] = [
    { type: 'Ready', status: 'False', reason: 'PodFailed' },
    { type: 'ContainersReady', status: 'False', reason: 'PodFailed' },
    ...(lost ? [{ type: DISRUPTION, status: 'True', reason: 'DeletionByHost', message }] : []),
  ];
  return {
    ...status,
    phase: 'Failed',
    conditions: endings.reduce((all, one) => withCondition(all, one, now), status?.conditions ?? []),
    containerStatuses: end(status?.containerStatuses),
    initContainerStatuses: end(status?.initContainerStatuses),
    ephemeralContainerStatuses: end(status?.ephemeralContainerStatuses),
  };
}

/** Returns the function that puts the tenant's names into the host's messages about a pod. */
export function podMessageTranslator({ hostScope }: Tenant, pod: Pod): (text: string) => string {
  return (text) => {
    const { configMaps, secrets, claims } = referencesOf(pod);
    const { namespace = '', name } = pod.metadata;
    return withTenantNames(text, hostScope, namespace, [name, ...configMaps, ...secrets, ...claims]);
  };
}
