import type { Cluster, Machine } from '../../api/cluster-api.js';
import type { TenantSettings } from '../../protocol/handover.js';
import type { NestedMachine } from '../../api/nested-machine.js';
import type { Node } from '../../kube/resources.js';
import type { Caches } from '../caches.js';
import type { ConditionState } from '../conditions.js';
import type { Context } from '../context.js';

export interface MachineScope {
  readonly cluster: Cluster;
  readonly machine: Machine;
  readonly object: NestedMachine;
  /** Already stored in the NestedMachine. The Node must have the same. */
  readonly providerId: string;
  /** False for a new Machine, and after a restore, since the backup may be from before its Node. */
  readonly isRegistered: boolean;
}

/** The condition `Ready` of a NestedMachine whose Node is registered. */
export type HealthCheck = (object: NestedMachine, cluster: Cluster, zone: string | undefined) => ConditionState;

/**
 * What stands behind a Machine's Node: who registers it, who owns its status, and who runs its pods.
 * The provider ID, the drain and the Node's deletion are the same for every runtime, and are the reconciler's.
 */
export interface MachineRuntime {
  /** Has the Node registered, or brings it up to date with the spec. Throws `NotReadyError` until there is one. */
  ensureNode(context: Context, scope: MachineScope): Promise<Node>;
  /** Called once for each manager, so a check may remember what it has seen. */
  healthCheck(caches: Caches): HealthCheck;
  /** By Node name: the Machines whose Node status and pods the syncer manages, and where those pods may run. */
  syncedMachines(machines: readonly (readonly [Machine, NestedMachine])[]): TenantSettings['machines'];
}
