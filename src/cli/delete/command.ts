import { Command } from 'commander';
import { clusterArgument, timeoutOption } from '../arguments.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import type { DeleteFlags } from './delete.js';

export function deleteCommand(): Command {
  return withHostFlags(new Command('delete'))
    .summary('delete a tenant and its data')
    .description('Deletes the Cluster, with its objects, workloads and volumes, and waits until all of it is gone.')
    .addArgument(clusterArgument())
    .option('-y, --yes', 'do not ask, as it does on a terminal')
    .option('--ignore-not-found', 'succeed if there is no such Cluster')
    .option('--no-wait', 'return as soon as the deletion has begun')
    .addOption(timeoutOption())
    .action(async (name: string, flags: DeleteFlags, command: Command) => {
      const { deleteTenant } = await import('./delete.js');
      await onHost(hostFlagsOf(command), (host) => deleteTenant(host, name, flags));
    });
}
