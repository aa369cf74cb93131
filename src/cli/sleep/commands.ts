import { Command } from 'commander';
import { clusterArgument, timeoutOption } from '../arguments.js';
import type { WaitFlags } from '../backup/backup.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import type { SleepFlags } from './sleep.js';

export function sleepCommand(): Command {
  return withHostFlags(new Command('sleep'))
    .summary("stop a tenant's pods, and keep its data")
    .description("Stops a tenant's control plane. Its data is kept, and the next request to its API wakes it.")
    .addArgument(clusterArgument())
    .option('--stop-workloads', "stop the tenant's own pods too, now and in later sleeps")
    .option('--no-stop-workloads', 'leave them running')
    .option('--no-wait', 'return as soon as it has been asked for')
    .addOption(timeoutOption())
    .action(async (name: string, flags: SleepFlags, command: Command) => {
      const { putToSleep } = await import('./sleep.js');
      await onHost(hostFlagsOf(command), (host) => putToSleep(host, name, flags));
    });
}

export function wakeCommand(): Command {
  return withHostFlags(new Command('wake'))
    .summary('start a sleeping tenant')
    .description('Starts a sleeping tenant, as a request to its API would.')
    .addArgument(clusterArgument())
    .option('--no-wait', 'return as soon as it has been asked for')
    .addOption(timeoutOption())
    .action(async (name: string, flags: WaitFlags, command: Command) => {
      const { wake } = await import('./sleep.js');
      await onHost(hostFlagsOf(command), (host) => wake(host, name, flags));
    });
}
