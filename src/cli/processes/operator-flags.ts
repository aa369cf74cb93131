import { Command, InvalidArgumentError, Option } from 'commander';

// cluster-api-operator turns a provider's `spec.manager` into the flags of a controller-runtime program. It sends
// `--v=0` unasked when that section is written without a verbosity, so no such flag may stop the process.

/** They set up what this program does not have, such as a webhook server. */
export const IGNORED_FLAGS = [
  'feature-gates',
  'health-addr',
  'insecure-diagnostics',
  'leader-elect-lease-duration',
  'leader-elect-renew-deadline',
  'leader-elect-retry-period',
  'leader-election-id',
  'metrics-bind-addr',
  'profiler-address',
  'sync-period',
  'webhook-cert-dir',
  'webhook-host',
  'webhook-port',
];
/** Each key of `controller.groupKindConcurrency` becomes a flag. */
const KIND_CONCURRENCY = /^--[a-z0-9][-a-z0-9.]*-concurrency=/;
const DEBUG_VERBOSITY = 4;

export function parseBoolean(text: string): boolean {
  if (text !== 'true' && text !== 'false') throw new InvalidArgumentError('It must be true or false.');
  return text === 'true';
}

function parseVerbosity(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

export interface OperatorFlags {
  readonly v?: number;
  /** Those that were given and have no effect, as they were written. */
  readonly ignored?: readonly string[];
}

/** A command that takes every flag which the operator can add. Any other unknown flag is still an error. */
export class OperatedCommand extends Command {
  constructor(name: string) {
    super(name);
    this.addOption(new Option('--v <number>', `${DEBUG_VERBOSITY} or more logs at debug`).argParser(parseVerbosity));
  }

  override parseOptions(args: string[]): ReturnType<Command['parseOptions']> {
    const isOwn = (arg: string): boolean => this.options.some(({ long }) => arg.startsWith(`${long}=`));
    const isIgnored = (arg: string): boolean =>
      !isOwn(arg) &&
      (KIND_CONCURRENCY.test(arg) ||
        [...IGNORED_FLAGS, 'max-concurrent-reconciles', 'namespace'].some((flag) => arg.startsWith(`--${flag}=`)));
    this.setOptionValue('ignored', args.filter(isIgnored));
    return super.parseOptions(args.filter((arg) => !isIgnored(arg)));
  }
}

export const logLevelOf = ({ v = 0, logLevel }: OperatorFlags & { readonly logLevel: string }): string =>
  v >= DEBUG_VERBOSITY ? 'debug' : logLevel;
