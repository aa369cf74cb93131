import { Command, InvalidArgumentError, Option } from 'commander';
import { clusterArgument, integerUpTo, parseSeconds, requireDashes } from '../arguments.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import type { ConnectFlags } from './connect.js';

const SHORTEST_TTL = 600;
const LONGEST_TTL = 30 * 24 * 3600;

function parseTtl(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds < SHORTEST_TTL || seconds > LONGEST_TTL) throw new InvalidArgumentError('It must be from 10m to 720h.');
  return seconds;
}

function parseUser(text: string): string {
  if (!text.trim() || /\p{Cc}/u.test(text)) throw new InvalidArgumentError('It must be a name on one line.');
  // Such a user has rights of its own, which would make the role meaningless.
  if (/^(system|capn):/.test(text)) throw new InvalidArgumentError('Names with system: or capn: belong to components.');
  return text;
}

export const viaOption = (): Option =>
  new Option('--via <way>', 'auto takes the exposed address if it answers')
    .choices(['auto', 'exposed', 'port-forward'])
    .default('auto');

export function connectCommand(): Command {
  return withHostFlags(new Command('connect'))
    .summary('get a kubeconfig for a tenant, or run a command with one')
    .description('Gives a kubeconfig that works from here, through the exposed address or a port-forward.')
    .usage('[options] <cluster> [-- command...]')
    .showHelpAfterError('(the flags of a command to run go after --)')
    .addArgument(clusterArgument())
    .argument('[command...]', 'run this with KUBECONFIG set, and exit with its status')
    .addOption(viaOption())
    .option('--port <number>', "the port-forward's local port (default: any that is free)", integerUpTo(65535))
    .addOption(new Option('--print', 'write the kubeconfig to standard output').conflicts('merge'))
    .option('--merge', 'add a context to your own kubeconfig')
    .option('--user <name>', 'a short-lived certificate for this user, instead of the administrator', parseUser)
    .option('--role <name>', "the user's ClusterRole in the tenant (default: view)")
    .option('--ttl <duration>', "how long the user's certificate lasts (default: 1h)", parseTtl)
    .action(async (name: string, program: string[], flags: ConnectFlags, command: Command) => {
      requireDashes(program, `connect ${name}`);
      if (flags.via === 'exposed' && flags.port !== undefined) throw new Error('--port is for a port-forward');
      if (flags.user === undefined && (flags.role !== undefined || flags.ttl !== undefined)) {
        throw new Error('--role and --ttl need --user');
      }
      if (program.length > 0 && (flags.print || flags.merge)) {
        throw new Error('a command gets a kubeconfig of its own: leave out --print and --merge');
      }
      const { connect } = await import('./connect.js');
      process.exitCode = await onHost(hostFlagsOf(command), (host) => connect(host, name, program, flags));
    });
}
