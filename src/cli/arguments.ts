import { Argument, InvalidArgumentError, Option } from 'commander';
import { LONGEST_LIFETIME_SECONDS, SHORTEST_LIFETIME_SECONDS } from '../api/lifetime.js';

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';

export function parseNamespace(text: string): string {
  if (text.length > 63 || !new RegExp(`^${LABEL}$`).test(text)) {
    throw new InvalidArgumentError('It must be the name of a namespace.');
  }
  return text;
}

/** Cluster API uses a Cluster's name as a label value, hence the length. */
export function parseClusterName(text: string): string {
  if (text.length > 63 || !new RegExp(`^${LABEL}([.]${LABEL})*$`).test(text)) {
    throw new InvalidArgumentError(
      'A name has at most 63 lower-case letters, digits, dashes and dots, and begins and ends with a letter or digit.',
    );
  }
  return text;
}

export function integerUpTo(most: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) > most) {
      throw new InvalidArgumentError(`It must be a whole number from 0 to ${most}.`);
    }
    return Number(text);
  };
}

const SECONDS_IN: Readonly<Record<string, number>> = { d: 86_400, h: 3600, m: 60, s: 1 };

/** As kubectl writes them: `90s`, `1h30m`, `7d`. */
export function parseSeconds(text: string): number {
  if (!/^(\d+(\.\d+)?[dhms])+$/.test(text)) {
    throw new InvalidArgumentError('It must be a duration with a unit, such as 90s, 10m or 1h30m.');
  }
  const parts = [...text.matchAll(/([\d.]+)([dhms])/g)];
  return Math.round(parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (SECONDS_IN[unit] ?? 0), 0));
}

export function parseLifetime(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds < SHORTEST_LIFETIME_SECONDS || seconds > LONGEST_LIFETIME_SECONDS)
    throw new InvalidArgumentError(
      `It must be from ${SHORTEST_LIFETIME_SECONDS}s to ${LONGEST_LIFETIME_SECONDS / 86_400}d.`,
    );
  return seconds;
}

/** Without them, a flag such as -n that was meant for the user's command would choose another tenant. */
export function requireDashes(program: readonly string[], ours: string): void {
  if (program.length > 0 && process.argv.at(-program.length - 1) !== '--')
    throw new Error(`put -- before the command, as in: capn ${ours} -- ${program[0]}`);
  // As from an empty variable. A script's step would otherwise pass without having run.
  if (program.length > 0 ? !program[0] : process.argv.at(-1) === '--') throw new Error('there is no command after --');
}

/** Shell completion offers the host's tenants for an argument named `cluster`. */
export const clusterArgument = (syntax = '<cluster>'): Argument =>
  new Argument(syntax, "the Cluster's name").argParser(parseClusterName);

export const timeoutOption = (): Option =>
  new Option('--timeout <duration>', 'how long to wait').argParser(parseSeconds).default(600, '10m');

export interface WaitFlags {
  readonly wait: boolean;
  readonly timeout: number;
}
