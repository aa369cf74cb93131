import { hasCode, messageOf } from '../../kube/errors.js';

export interface Check {
  /** What was looked at. */
  readonly name: string;
  /** `waiting` ends by itself. `warning` is a risk, or a thing that could not be checked. */
  readonly status: 'ok' | 'waiting' | 'warning' | 'failed';
  readonly detail: string;
  readonly fix?: string;
  /** The provider's or the host's word for a failure, where there is one. */
  readonly reason?: string;
}

export const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail });
export const waiting = (name: string, detail: string): Check => ({ name, status: 'waiting', detail });
export const warning = (name: string, detail: string, fix?: string): Check => ({
  name,
  status: 'warning',
  detail,
  fix,
});

export function failed(name: string, detail: string, fix: string, reason?: string): Check {
  return { name, status: 'failed', detail, fix, reason };
}

export const hasFailed = (checks: readonly Check[]): boolean => checks.some(({ status }) => status === 'failed');

/** A check that cannot be made says so, and the others go on. */
export async function attempt(name: string, check: () => Promise<Check | readonly Check[]>): Promise<Check[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    return hasCode(error, 403)
      ? [warning(name, `not checked: ${messageOf(error)}`, 'Run it as a user who may read this')]
      : [failed(name, messageOf(error), 'Run capn doctor again. If this stays, the message is all that is known.')];
  }
}
