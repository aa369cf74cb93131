import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { LARGEST_POOL, LONGEST_POOL_NAME } from '../../api/nested-cluster-pool.js';
import { integerUpTo, parseClusterName, parseLifetime, timeoutOption, type WaitFlags } from '../arguments.js';
import { hostAction, hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import { type Format, formatOption, printManifests } from '../output.js';
import type { PoolFlags } from './manifests.js';

interface CreateFlags extends PoolFlags, WaitFlags {
  readonly dryRun?: boolean;
  readonly output?: Format;
}

export function parsePoolName(text: string): string {
  if (text.length > LONGEST_POOL_NAME)
    throw new InvalidArgumentError(`A pool's name has at most ${LONGEST_POOL_NAME} characters.`);
  return parseClusterName(text);
}

function addPair(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=\s]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be name=value.');
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`${name} is given twice. Give it once, with its whole value.`);
  return { ...earlier, [name]: value };
}

const sizeOption = (): Option =>
  new Option('--size <number>', 'how many unclaimed clusters the pool keeps')
    .argParser(integerUpTo(LARGEST_POOL))
    .makeOptionMandatory();

function poolSubcommand(name: string, done: string): Command {
  return withHostFlags(new Command(name))
    .addArgument(new Argument('<pool>', "the pool's name").argParser(parsePoolName))
    .option('--no-wait', `return before the pool is ${done}`)
    .addOption(timeoutOption());
}

function createCommand(): Command {
  return poolSubcommand('create', 'full')
    .description('make a pool, and wait until its members are ready')
    .addOption(sizeOption())
    .option('--asleep <number>', 'keep this many of them asleep (default: 0)', integerUpTo(LARGEST_POOL))
    .option('--ttl <duration>', 'the lifetime of a claim that states none (default: no end)', parseLifetime)
    .option(
      '--kubernetes-version <version>',
      "the members' version (default: the newest tested one that is no newer than the host)",
    )
    .option(
      '--workers <number>',
      "how many Machines each has; with none, the host's nodes show (default: 0)",
      integerUpTo(10_000),
    )
    .option('--class <name>', 'the ClusterClass (default: nested, which is added if it is missing)', parseClusterName)
    .option('--set <variable=value>', 'a variable of the ClusterClass; may be repeated', addPair)
    .option('--label <key=value>', 'a label of the members, for a ClusterResourceSet; may be repeated', addPair)
    .option('--dry-run', 'print the manifests, and do not contact the host')
    .addOption(formatOption())
    .action(async (name: string, flags: CreateFlags, command: Command) => {
      const hostFlags = hostFlagsOf(command);
      if (flags.dryRun) {
        const [{ namespaceFor }, { poolManifests }] = await Promise.all([
          import('../host/host.js'),
          import('./manifests.js'),
        ]);
        const { pool, clusterClass } = poolManifests({ namespace: namespaceFor(hostFlags), name }, flags);
        return printManifests(flags.output, [...clusterClass, pool]);
      }
      if (flags.output) throw new Error('--output needs --dry-run');
      const { createPool } = await import('./create.js');
      await onHost(hostFlags, (host) => createPool(host, name, flags));
    });
}

export function poolCommand(): Command {
  return withHostFlags(new Command('pool'))
    .summary('keep clusters started, for capn claim')
    .description('A pool keeps clusters started, so that capn claim gets one at once.')
    .enablePositionalOptions()
    .addCommand(createCommand())
    .addCommand(
      withHostFlags(new Command('list'))
        .alias('ls')
        .description('list pools')
        .option('-A, --all-namespaces', 'list the pools of every namespace')
        .addOption(formatOption())
        .action(hostAction(async () => (await import('./list.js')).listPools)),
    )
    .addCommand(
      poolSubcommand('scale', 'at that size')
        .description("change a pool's size")
        .addOption(sizeOption())
        .action(hostAction(async () => (await import('./change.js')).scalePool)),
    )
    .addCommand(
      poolSubcommand('delete', 'gone')
        .description('delete a pool and its unclaimed clusters; claimed ones stay')
        .option('--ignore-not-found', 'succeed if there is no such pool')
        .action(hostAction(async () => (await import('./change.js')).deletePool)),
    );
}
