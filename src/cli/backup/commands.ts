import { Command } from 'commander';
import { clusterArgument, integerUpTo, withWaitFlags } from '../arguments.js';
import { tenantAction, withHostFlags } from '../host/flags.js';
import { withS3Flags, withStorageFlags } from './storage-flags.js';

export function backupCommand(): Command {
  return withWaitFlags(withStorageFlags(withHostFlags(new Command('backup'))))
    .summary("back a tenant's objects up, now or on a schedule")
    .description(
      "Makes a NestedBackup and waits for it, or makes a NestedBackupSchedule. Workloads' volumes are not in a backup.",
    )
    .addArgument(clusterArgument())
    .option('--name <name>', "the object's name (default: the Cluster's, with the time for a single backup)")
    .option('--schedule <cron>', 'take one at these times, in UTC, instead of now')
    .option('--keep <number>', 'how many backups the schedule keeps (default: 7)', integerUpTo(100_000))
    .action(tenantAction(async () => (await import('./backup.js')).backUp));
}

export function restoreCommand(): Command {
  return withWaitFlags(withStorageFlags(withHostFlags(new Command('restore'))))
    .summary("replace a tenant's objects with a backup's")
    .description('Checks the backup, stops the control plane and starts it on the restored data. No volume is deleted.')
    .addArgument(clusterArgument())
    .option('--backup <name>', 'a NestedBackup')
    .option('--file <path>', 'or a file, by its whole path in the bucket or claim')
    .option('--run-cron-jobs', "do not suspend the CronJobs in another Cluster's backup")
    .option('-y, --yes', 'do not ask, as it does on a terminal')
    .action(tenantAction(async () => (await import('./restore.js')).restore));
}

export function prepareMoveCommand(): Command {
  return withWaitFlags(withS3Flags(withHostFlags(new Command('prepare-move'))))
    .summary('stop a tenant and let clusterctl move it')
    .description(
      'Stops the API, takes a backup that the target will start from, and lifts the block on clusterctl move.',
    )
    .addArgument(clusterArgument())
    .option('--leave-volumes', "go ahead though the workloads' volumes stay on this host")
    .option('--cancel', 'block the move again, and start the API')
    .action(tenantAction(async () => (await import('./prepare-move.js')).prepareMove));
}
