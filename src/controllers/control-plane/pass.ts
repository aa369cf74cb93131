import type { Cluster } from '../../api/cluster-api.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import type { Context } from '../context.js';
import type { Phases } from '../phases.js';
import type { Authorities } from './authorities.js';
import type { Blueprint } from './blueprint.js';

/** One reconcile of a control plane, once its address and its credentials have been seen to. */
export interface Pass {
  readonly context: Context;
  readonly blueprint: Blueprint;
  readonly object: NestedControlPlane;
  readonly cluster: Cluster;
  readonly phases: Phases;
  readonly began: Date;
  /** Undefined if they could not be brought up to date. */
  readonly credentials: { readonly authorities: Authorities; readonly renewAt: number } | undefined;
}

/** Looks again after so long, or sooner at a renewal or at one of the given times. */
export function lookAgain(
  { context, began, credentials }: Pass,
  milliseconds: number,
  due: readonly (number | undefined)[],
): Result {
  // One that has come during this pass may have been missed by it.
  const ahead = [credentials?.renewAt, ...due].flatMap((time = 0) => (time > began.getTime() ? time : []));
  return retryAfter(Math.min(milliseconds, ...ahead.map((time) => Math.max(1, time - context.now().getTime()))));
}
