import { Argument, Command } from 'commander';
import { parseClusterName, parseLifetime, requireDashes, timeoutOption } from '../arguments.js';
import { viaOption } from '../connect/command.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import { parsePoolName } from '../pool/command.js';
import type { ClaimFlags } from './claim.js';

export function claimCommand(): Command {
  return withHostFlags(new Command('claim'))
    .summary('take a running cluster from a pool')
    .description(
      "Claims a cluster and prints the claim's name. With a command, it runs that on the cluster and then deletes the cluster.",
    )
    .usage('[options] <pool> [-- command...]')
    .showHelpAfterError('(the flags of a command to run go after --)')
    .addArgument(new Argument('<pool>', "the pool's name").argParser(parsePoolName))
    .argument('[command...]', 'run this with KUBECONFIG set, and exit with its status')
    .option(
      '--ttl <duration>',
      'delete the cluster after this time; with a command, this long after capn was killed (default then: 5m)',
      parseLifetime,
    )
    .option(
      '--name <name>',
      "the claim's name; without a command, a claim of yours with it is used again",
      parseClusterName,
    )
    .addOption(viaOption())
    .addOption(timeoutOption())
    .action(async (pool: string, program: string[], flags: ClaimFlags, command: Command) => {
      requireDashes(program, `claim ${pool}`);
      const { claim } = await import('./claim.js');
      process.exitCode = await onHost(hostFlagsOf(command), (host) => claim(host, pool, program, flags));
    });
}
