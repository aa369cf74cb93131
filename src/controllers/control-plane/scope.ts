import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import type { Service } from '../../kube/resources.js';
import type { ReconcileOutcome, ReconcileScope } from '../lifecycle.js';
import type { DesiredState } from './desired-state.js';
import type { MaintenanceQueue } from './maintenance-queue.js';
import type { Credentials } from './pki/credentials.js';

/** What every phase of one reconcile of a control plane is given. */
export interface BaseScope extends ReconcileScope<NestedControlPlane> {
  readonly maintenance: MaintenanceQueue;
  readonly desired: DesiredState;
}

/** The same, once the address and the credentials have been reconciled. */
export interface Scope extends BaseScope {
  readonly began: Date;
  readonly service: Service | undefined;
  /** Undefined if they could not be brought up to date. */
  readonly credentials: Credentials | undefined;
}

export type ControlPlaneOutcome = ReconcileOutcome<NestedControlPlane>;

/** Reconciles again after so long, or sooner at a renewal or at one of the given times. */
export function requeue(scope: Scope, milliseconds: number, due: readonly (number | undefined)[]): Result {
  const { context, began, credentials } = scope;
  // One that has come during this reconcile may have been missed by it.
  const ahead = [credentials?.renewAt, ...due].flatMap((time = 0) => (time > began.getTime() ? time : []));
  return retryAfter(Math.min(milliseconds, ...ahead.map((time) => Math.max(1, time - context.now().getTime()))));
}
