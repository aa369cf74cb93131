import { ConditionType, type NotReady } from '../../../api/conditions.js';
import { retryAfter } from '../../../kube/controller.js';
import { FAULT_RETRY_MILLISECONDS } from '../../lifecycle.js';
import { isOptional } from '../components/api-client.js';
import { ETCD } from '../components/etcd.js';
import { stopComponents } from '../components/reconcile.js';
import { COMPONENTS } from '../components/table.js';
import type { ControlPlaneOutcome, Scope } from '../scope.js';
import { finishWaking } from '../sleep/waking.js';

// What the modes `restoring` and `moving` share.

const { Asleep, Available } = ConditionType;

/** Why a control plane must not run. */
export interface StopRequest {
  /** Shown in `status.stoppedFor` once the pods are gone. */
  readonly id: string;
  readonly keepsEtcd: boolean;
  readonly why: NotReady;
}

export interface Stopped extends ControlPlaneOutcome {
  readonly isStopped: boolean;
}

/** Ends any sleep, stops the pods, and sets the conditions of a stopped control plane. */
export async function stopControlPlane(scope: Scope, { id, keepsEtcd, why }: StopRequest): Promise<Stopped> {
  const { object, conditions } = scope;
  const wake = await finishWaking(scope, object.status?.sleep);
  const isStopped = await stopComponents(scope, { keepsEtcd });

  conditions.set(Asleep, wake.notAsleep);
  conditions.set(Available, why);
  for (const component of COMPONENTS)
    if (!isOptional(component) && !(keepsEtcd && component === ETCD)) conditions.set(component.condition, why);
  return {
    isStopped,
    status: { readyReplicas: 0, availableReplicas: 0, stoppedFor: isStopped ? id : undefined, sleep: wake.status },
    result: retryAfter(FAULT_RETRY_MILLISECONDS),
  };
}
