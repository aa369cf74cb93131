import type { Obstacle, Reason } from '../api/conditions.js';
import type { Finding } from '../kube/conditions.js';
import { Conditions } from './conditions.js';

export { isUnexpected as isFailure, NotReadyError as Blocked, notReadyFor as obstacleOf } from './conditions.js';

/** A condition that holds unless something is in its way. */
export function finding(type: string, obstacle: Obstacle | undefined): Finding {
  return obstacle
    ? { type, holds: false, reason: obstacle.reason, message: obstacle.message }
    : { type, holds: true, reason: type };
}

export function setFindings(findings: readonly Finding[] | void, conditions = new Conditions()): Conditions {
  for (const { type, holds, reason, message = '' } of new Map((findings ?? []).map((one) => [one.type, one])).values())
    conditions.set(type, holds ? { status: 'True', reason, message } : { reason: reason as Reason, message });
  return conditions;
}
