import { Fault, type Obstacle, Progress, type Reason } from '../api/conditions.js';
import type { Finding } from '../kube/conditions.js';
import { hasCode, messageOf } from '../kube/errors.js';

/** Ends a reconcile, or a phase of one, for a cause that the user is told in a condition. It is not our failure. */
export class Blocked extends Error implements Obstacle {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** The host empties a namespace in no set order, so the parts of an object can go before the object does. */
function isNamespaceEnding(error: unknown): boolean {
  return hasCode(error, 403) && error.message.endsWith('because it is being terminated');
}

/** Whether an error is ours to log and retry, and not only something for a condition to tell. */
export const isFailure = (error: unknown): boolean => !(error instanceof Blocked || isNamespaceEnding(error));

export function obstacleOf(error: unknown): Obstacle {
  if (isNamespaceEnding(error))
    return { reason: Progress.WaitingForDeletion, message: 'The namespace is being deleted' };
  return { reason: error instanceof Blocked ? error.reason : Fault.ReconcileFailed, message: messageOf(error) };
}

/** A condition that holds unless something is in its way. */
export function finding(type: string, obstacle: Obstacle | undefined): Finding {
  return obstacle
    ? { type, holds: false, reason: obstacle.reason, message: obstacle.message }
    : { type, holds: true, reason: type };
}
