import { Command, InvalidArgumentError, Option } from 'commander';
import { EXPOSURE_TYPES } from '../../api/exposure.js';
import { clusterArgument, integerUpTo, parseLifetime, timeoutOption, type WaitFlags } from '../arguments.js';
import { withStorageFlags } from '../backup/storage-flags.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import { type Format, formatOption, printManifests } from '../output.js';
import type { TemplateFlags } from './manifests.js';

interface Flags extends TemplateFlags, WaitFlags {
  readonly dryRun?: boolean;
  readonly output?: Format;
}

function addVariable(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be VARIABLE=value.');
  return { ...earlier, [name]: value };
}

export function createCommand(): Command {
  return withStorageFlags(withHostFlags(new Command('create')))
    .summary('make a tenant and wait for it')
    .description('Creates the objects of the cluster template, and shows each phase until the tenant can run a pod.')
    .addArgument(clusterArgument('<name>'))
    .option(
      '--kubernetes-version <version>',
      "the tenant's version (default: the newest tested one that is no newer than the host)",
    )
    .option(
      '--workers <number>',
      "how many Machines; with none, the host's nodes show (default: 0)",
      integerUpTo(10_000),
    )
    .addOption(new Option('--expose <type>', "how to expose the tenant's API outside the host").choices(EXPOSURE_TYPES))
    .option('--storage-class <name>', "the class of etcd's volume (default: the host's default)")
    .option('--ttl <duration>', 'delete the tenant, with its data, after this time (default: never)', parseLifetime)
    .option('--from-backup <name>', 'start as a copy of this NestedBackup')
    .option('--from-file <path>', 'or of this file, by its whole path in the bucket or claim')
    .option('--volume-class <name>', "the host's class for the copy's volumes (default: the one they had)")
    .option('--allow-torn', 'also restore volumes that changed while they were copied')
    .option('--objects-only', 'restore no volume')
    .option('--run-cron-jobs', "do not suspend the copy's CronJobs")
    .option('--set <variable=value>', 'any variable of the template; may be repeated', addVariable)
    .option('--dry-run', 'print the manifests, and do not contact the host')
    .addOption(formatOption())
    .option('--no-wait', 'return as soon as the objects exist')
    .addOption(timeoutOption())
    .action(async (name: string, flags: Flags, command: Command) => {
      const hostFlags = hostFlagsOf(command);
      const { manifestsFor } = await import('./manifests.js');
      if (flags.dryRun) {
        const { namespaceFor } = await import('../host/host.js');
        return printManifests(
          flags.output,
          manifestsFor({ namespace: namespaceFor(hostFlags), name }, flags, process.env),
        );
      }
      if (flags.output) throw new Error('--output needs --dry-run');
      const { create, fallbackVersion } = await import('./create.js');
      await onHost(hostFlags, async (host) => {
        const version = await fallbackVersion(host, flags.fromBackup);
        const manifests = manifestsFor({ namespace: host.namespace, name }, flags, process.env, version);
        return create(host, name, manifests, flags.wait ? flags.timeout : undefined);
      });
    });
}
