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
  /** Undefined if they could not be brought up to date. */
  readonly credentials: { readonly authorities: Authorities; readonly renewAt: number } | undefined;
}

/** Looks again after so long, or sooner at a renewal or at one of the given times. */
export function lookAgain(
  { context, credentials }: Pass,
  milliseconds: number,
  due: readonly (number | undefined)[],
): Result {
  const waits = [credentials?.renewAt, ...due].map((time) => (time ?? 0) - context.now().getTime());
  return retryAfter(Math.min(milliseconds, ...waits.filter((wait) => wait > 0)));
}
