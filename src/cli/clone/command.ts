import { Argument, Command, InvalidArgumentError } from 'commander';
import { parseClusterName, parseLifetime, timeoutOption } from '../arguments.js';
import { withVolumeFlags } from '../backup/volume-flags.js';
import { hostAction, withHostFlags } from '../host/flags.js';

function parseSize(text: string): string {
  if (!/^[1-9]\d*(\.\d+)?[MGT]i?$/.test(text)) throw new InvalidArgumentError('It must be a size, such as 20Gi.');
  return text;
}

export function cloneCommand(): Command {
  return withVolumeFlags(withHostFlags(new Command('clone')))
    .summary('make a private copy of a tenant, with its data')
    .description(
      'Backs a tenant up to a temporary claim, and starts a new Cluster from that. The copy is quarantined, so that it cannot act as the original.',
    )
    .addArgument(new Argument('<cluster>', 'the Cluster to copy').argParser(parseClusterName))
    .addArgument(new Argument('<name>', "the copy's name").argParser(parseClusterName))
    .option('--no-quarantine', "give the copy the source's network access, identities and imports, and run its Jobs")
    .option('--allow-torn', 'accept volumes that changed while they were copied')
    .option('--storage-class <name>', "the host's class for the copy's volumes (default: as for a new claim)")
    .option('--ttl <duration>', 'delete the copy after this time (default: never)', parseLifetime)
    .option('--scratch-size <size>', "the temporary claim's size (default: enough for etcd and all volumes)", parseSize)
    .option('--scratch-class <name>', "the temporary claim's class (default: that of the source's etcd)")
    .addOption(timeoutOption())
    .action(hostAction(async () => (await import('./clone.js')).clone));
}
