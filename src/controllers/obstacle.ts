import { Fault, type Obstacle, type Reason } from '../api/conditions.js';
import type { Finding } from '../kube/conditions.js';
import { messageOf } from '../kube/errors.js';

/** Ends a reconcile, or a phase of one, for a cause that the user is told in a condition. It is not our failure. */
export class Blocked extends Error implements Obstacle {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export function obstacleOf(error: unknown): Obstacle {
  return { reason: error instanceof Blocked ? error.reason : Fault.ReconcileFailed, message: messageOf(error) };
}

export const isFault = (reason: string): boolean => reason in Fault;

/** A condition that holds unless something is in its way. */
export function finding(type: string, obstacle: Obstacle | undefined): Finding {
  return obstacle
    ? { type, holds: false, reason: obstacle.reason, message: obstacle.message }
    : { type, holds: true, reason: type };
}
