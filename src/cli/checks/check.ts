import { hasCode, messageOf } from '../../kube/errors.js';
import { printable, type Terminal } from '../output.js';

export interface Check {
  /** What was checked. */
  readonly name: string;
  /** `waiting` ends by itself. `warning` is a risk, or a thing that could not be checked. */
  readonly status: 'ok' | 'waiting' | 'warning' | 'failed';
  readonly detail: string;
  readonly fix?: string;
  /** The provider's or the host's reason for a failure, where there is one. */
  readonly reason?: string;
}

export const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail });
export const waiting = (name: string, detail: string): Check => ({ name, status: 'waiting', detail });

export function warning(name: string, detail: string, fix?: string): Check {
  return { name, status: 'warning', detail, fix };
}

export function failed(name: string, detail: string, fix: string, reason?: string): Check {
  return { name, status: 'failed', detail, fix, reason };
}

export const hasFailed = (checks: readonly Check[]): boolean => checks.some(({ status }) => status === 'failed');

/** A check that cannot be made says so, and the others go on. */
export async function attempt(name: string, check: () => Promise<Check | readonly Check[]>): Promise<Check[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    const cause = messageOf(error);
    if (hasCode(error, 403)) return [warning(name, `not checked: ${cause}`, 'Run it as a user who may read this')];
    return [failed(name, cause, 'Run capn doctor again. If it fails again, check your connection to the host.')];
  }
}

const COLOURS = { ok: 'green', waiting: 'dim', warning: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 'warning'.length + 2;

export function formatChecks(checks: readonly Check[], { paint }: Pick<Terminal, 'paint'>): string {
  const indent = ' '.repeat(STATUS_WIDTH);
  const lines = checks.flatMap(({ name, status, detail, fix }) => [
    `${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${printable(name)}: ${printable(detail)}`,
    ...(fix ? [`${indent}Fix: ${printable(fix)}`] : []),
  ]);
  return lines.map((line) => `${line}\n`).join('');
}
