import { writeFileSync } from 'node:fs';
import { Argument, Command, Option } from 'commander';
import { clusterArgument, integerUpTo, parseClusterName, parseSeconds, timeoutOption } from './arguments.js';
import { withS3Flags, withStorageFlags } from './backup/storage-flags.js';
import { addClaim, withVolumeFlags } from './backup/volume-flags.js';
import { formatChecks, hasFailed } from './checks/check.js';
import { hostAction, hostFlagsOf, onHost, withHostFlags, withKubeconfigFlags } from './host/flags.js';
import { type Format, formatOption, printData, terminalOf } from './output.js';

// The commands that only declare their flags, and leave all else to the module that they load.

/** A command that asks for a change to one tenant, and waits for it. */
function tenantCommand(name: string, withOwnFlags = (command: Command): Command => command): Command {
  return withOwnFlags(withHostFlags(new Command(name)))
    .addArgument(clusterArgument())
    .option('--no-wait', 'return as soon as the request has been made')
    .addOption(timeoutOption());
}

export function installCommand(): Command {
  return withKubeconfigFlags(new Command('install'))
    .summary('install the provider on the host')
    .description('Writes a local clusterctl repository for the image, and runs clusterctl init with it.')
    .requiredOption('--image <name>', "the provider's image, which the host must be able to pull")
    .option('--service-cidr <ranges>', "the host's Service ranges, if it does not publish them")
    .option('--clusterctl-config <file>', 'your clusterctl.yaml (default: CAPN_CLUSTERCTL_CONFIG, or the usual one)')
    .addOption(timeoutOption())
    .action(hostAction(async () => (await import('./install/install.js')).install));
}

export function listCommand(): Command {
  return withHostFlags(new Command('list'))
    .alias('ls')
    .description('list tenants')
    .option('-A, --all-namespaces', 'list the tenants of every namespace')
    .addOption(
      new Option('-o, --output <format>', 'wide adds what each tenant uses; the others print data').choices([
        'wide',
        'json',
        'yaml',
      ]),
    )
    .action(hostAction(async () => (await import('./list.js')).list));
}

export function deleteCommand(): Command {
  return withHostFlags(new Command('delete'))
    .summary('delete a tenant and its data')
    .description('Says what it will destroy and what is retained, deletes the Cluster, and waits until it is gone.')
    .argument('<cluster...>', "the Clusters' names", (name, earlier?: string[]) => [
      ...(earlier ?? []),
      parseClusterName(name),
    ])
    .option('-y, --yes', 'do not ask for confirmation on a terminal')
    .option('--ignore-not-found', 'succeed if there is no such Cluster')
    .option('--no-wait', 'return as soon as the deletion has begun')
    .addOption(timeoutOption())
    .action(hostAction(async () => (await import('./delete/delete.js')).deleteTenants));
}

export function extendCommand(): Command {
  return withHostFlags(new Command('extend'))
    .summary("add time to a tenant's lifetime")
    .description('Adds time to the lifetime of a Cluster or a claim, and prints when it then ends.')
    .addArgument(clusterArgument())
    .argument('<duration>', 'how much to add, such as 2h', parseSeconds)
    .action(hostAction(async () => (await import('./extend.js')).extend));
}

export function sleepCommand(): Command {
  return tenantCommand('sleep')
    .summary("stop a tenant's pods, and keep its data")
    .description("Stops a tenant's control plane. Its data is kept, and the next request to its API wakes it.")
    .option('--stop-workloads', "stop the tenant's own pods too, now and in later sleeps")
    .option('--no-stop-workloads', 'leave them running')
    .action(hostAction(async () => (await import('./sleep.js')).putToSleep));
}

export function wakeCommand(): Command {
  return tenantCommand('wake')
    .summary('start a sleeping tenant')
    .description('Starts a sleeping tenant, as a request to its API would.')
    .action(hostAction(async () => (await import('./sleep.js')).wake));
}

export function backupCommand(): Command {
  return tenantCommand('backup', (command) => withVolumeFlags(withStorageFlags(command)))
    .summary("back up a tenant's objects and volumes, now or on a schedule")
    .description(
      'Makes a NestedBackup and waits for it, or makes a NestedBackupSchedule. It fails if a volume is missed or torn.',
    )
    .option('--name <name>', "the object's name (default: the Cluster's, with the time for a single backup)")
    .option('--repair', 'first read all stored copies of volumes, and store again what is damaged')
    .option('--schedule <cron>', 'take one at these times, in UTC, instead of now')
    .option('--keep <number>', 'how many backups the schedule keeps (default: 7)', integerUpTo(100_000))
    .action(hostAction(async () => (await import('./backup/backup.js')).backUp));
}

export function backupsCommand(): Command {
  return withStorageFlags(withHostFlags(new Command('backups')))
    .summary('list backups, or read one through')
    .description("Lists the namespace's NestedBackups or, with the flags of a storage, the backups that are in it.")
    .addArgument(clusterArgument('[cluster]'))
    .option('--verify <backup>', 'read all of this NestedBackup or, with a storage, of this file')
    .option('--image <name>', "the provider's image, for the Job that reads the storage (default: the manager's)")
    .addOption(formatOption())
    .action(hostAction(async () => (await import('./backup/backups.js')).backups));
}

export function restoreCommand(): Command {
  return tenantCommand('restore', withStorageFlags)
    .summary("replace a tenant's objects and volumes with a backup's")
    .description(
      'Checks the backup, fills new volumes, and then starts the tenant on the restored data. No volume is deleted.',
    )
    .option('--backup <name>', 'a NestedBackup')
    .option('--file <path>', 'or a file, by its whole path in the bucket or claim')
    .option('--objects-only', 'keep the present volumes')
    .option('--only <namespace/claim>', "restore only this claim's data, and no objects; may be repeated", addClaim)
    .option('--skip <namespace/claim>', "keep this claim's present data; may be repeated", addClaim)
    .option('--allow-torn', 'also restore volumes that changed while they were copied')
    .option('--storage-class <name>', "the host's class for the new volumes (default: the one they had)")
    .option('--run-cron-jobs', "do not suspend the CronJobs in another Cluster's backup")
    .option('-y, --yes', 'do not ask for confirmation on a terminal')
    .action(hostAction(async () => (await import('./backup/restore.js')).restore));
}

export function prepareMoveCommand(): Command {
  return tenantCommand('prepare-move', withS3Flags)
    .summary('stop a tenant and let clusterctl move it')
    .description(
      'Copies the volumes, stops the tenant, takes the backup for the target, and lifts the block on clusterctl move.',
    )
    .option('--leave-volumes', "move without the data in the workloads' volumes")
    .option('--cancel', 'block the move again, and start the API')
    .action(hostAction(async () => (await import('./backup/prepare-move.js')).prepareMove));
}

export function rotateCommand(): Command {
  return tenantCommand('rotate')
    .summary("replace a tenant's CA or encryption key")
    .description(
      'Replaces the cluster CA, or the key that encrypts Secrets. The API stays up, and no workload restarts.',
    )
    .addArgument(new Argument('<what>', 'what to replace').choices(['ca', 'encryption-key']))
    .option(
      '--overlap <duration>',
      'how long the old CA stays trusted once the new one signs (default: 1h)',
      parseSeconds,
    )
    .action(hostAction(async () => (await import('./rotate.js')).rotate));
}

export function taskCommand(): Command {
  return new Command('backup-task')
    .description('do one step of a backup or a restore')
    .argument('<task>', 'the task, as JSON')
    .action(async (task: string) => {
      const [{ perform }, { FOLDERS }] = await Promise.all([
        import('../backup/perform.js'),
        import('../backup/task.js'),
      ]);
      const { details, ...result } = await perform(JSON.parse(task), FOLDERS);
      if (details) process.stdout.write(`${JSON.stringify(details)}\n`);
      writeFileSync('/dev/termination-log', JSON.stringify(result));
    });
}

export function doctorCommand(): Command {
  return withHostFlags(new Command('doctor'))
    .summary('check the host or one tenant, and name causes and fixes')
    .description('Checks the host, or with a name one tenant. It changes nothing, and exits with 1 if a check fails.')
    .addArgument(clusterArgument('[cluster]'))
    .addOption(formatOption())
    .action(async (name: string | undefined, { output }: { output?: Format }, command: Command) => {
      const checks = await onHost(hostFlagsOf(command), async (host) =>
        name === undefined
          ? (await import('./doctor/host.js')).checkHost(host)
          : (await import('./doctor/tenant.js')).checkTenant(host, name, 'all'),
      );
      if (output) printData(output, { checks });
      else process.stdout.write(formatChecks(checks, terminalOf(process.stdout)));
      if (hasFailed(checks)) process.exitCode = 1;
    });
}
