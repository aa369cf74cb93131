import type { TenantSettings } from '../../../protocol/handover.js';
import type { Pod } from '../../../kube/resources.js';
import { isDaemon } from '../../../kube/workloads.js';

type SyncedMachine = TenantSettings['machines'][string];
export type MachinePlacement = Pick<SyncedMachine, 'nodeSelector' | 'tolerations'>;

/** Who decides where a pod runs. */
export type SchedulingTarget =
  /** The host's scheduler, by the pod's own rules, or on the one node that it names. */
  | { readonly on: 'host'; readonly node?: string }
  | { readonly on: 'machine'; readonly node: string; readonly placement: MachinePlacement };

export type SchedulingDecision =
  SchedulingTarget | { readonly on: 'hold' } | { readonly on: 'bind'; readonly node: string };

export function machineNamed({ machines }: TenantSettings, node: string | undefined): SyncedMachine | undefined {
  return node !== undefined && Object.hasOwn(machines, node) ? machines[node] : undefined;
}

/** The Node that a DaemonSet made this pod for. */
function daemonNode(pod: Pod): string | undefined {
  const [term] =
    pod.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return isDaemon(pod) ? term?.matchFields?.find(({ key }) => key === 'metadata.name')?.values?.[0] : undefined;
}

/** @param isMirror Whether the tenant has a Node of that name which mirrors a host node. */
export function decideScheduling(
  pod: Pod,
  settings: TenantSettings,
  isMirror: (node: string) => boolean,
): SchedulingDecision {
  const hostPlaces = settings.nodeMode !== 'Machines';
  const node = pod.spec?.nodeName;
  if (node) {
    const machine = machineNamed(settings, node);
    if (machine)
      return {
        on: 'machine',
        node,
        placement: { nodeSelector: machine.nodeSelector, tolerations: machine.tolerations },
      };
    return isMirror(node) ? { on: 'host', node } : { on: 'hold' };
  }
  if (pod.spec?.schedulerName && pod.spec.schedulerName !== 'default-scheduler') return { on: 'hold' };
  // After a change of mode, a DaemonSet still runs on the Nodes that are left from the other one.
  const pinned = daemonNode(pod);
  if (pinned && isMirror(pinned)) return { on: 'host' };
  if (!hostPlaces) return { on: 'hold' };
  if (!pinned) return { on: 'host' };
  return machineNamed(settings, pinned) && !pod.spec?.schedulingGates?.length
    ? { on: 'bind', node: pinned }
    : { on: 'hold' };
}
