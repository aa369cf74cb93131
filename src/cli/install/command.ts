import { Command } from 'commander';
import { timeoutOption } from '../arguments.js';
import { hostFlagsOf, onHost, withKubeconfigFlags } from '../host/flags.js';
import type { InstallFlags } from './install.js';

export function installCommand(): Command {
  return withKubeconfigFlags(new Command('install'))
    .summary('install the provider on the host')
    .description('Writes a local clusterctl repository for the image, and runs clusterctl init with it.')
    .requiredOption('--image <name>', "the provider's image, which the host must be able to pull")
    .option('--service-cidr <ranges>', "the host's Service ranges, if it does not publish them")
    .option('--clusterctl-config <file>', 'your clusterctl.yaml (default: CAPN_CLUSTERCTL_CONFIG, or the usual one)')
    .addOption(timeoutOption())
    .action(async (flags: InstallFlags, command: Command) => {
      const { install } = await import('./install.js');
      await onHost(hostFlagsOf(command), (host) => install(host, flags));
    });
}
