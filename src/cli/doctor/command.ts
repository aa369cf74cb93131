import { Command } from 'commander';
import { clusterArgument } from '../arguments.js';
import { formatChecks, hasFailed } from '../checks/check.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import { type Format, formatOption, printData, terminalOf } from '../output.js';

export function doctorCommand(): Command {
  return withHostFlags(new Command('doctor'))
    .summary('check the host or one tenant, and name causes and fixes')
    .description('Checks the host, or with a name one tenant. It changes nothing, and exits with 1 if a check fails.')
    .addArgument(clusterArgument('[cluster]'))
    .addOption(formatOption())
    .action(async (name: string | undefined, { output }: { output?: Format }, command: Command) => {
      const checks = await onHost(hostFlagsOf(command), async (host) =>
        name === undefined
          ? (await import('./host.js')).checkHost(host)
          : (await import('./tenant.js')).checkTenant(host, name, 'all'),
      );
      if (output) printData(output, { checks });
      else process.stdout.write(formatChecks(checks, terminalOf(process.stdout)));
      if (hasFailed(checks)) process.exitCode = 1;
    });
}
