import { Command } from 'commander';
import { clusterArgument, type WaitFlags, withWaitFlags } from '../arguments.js';
import { hostFlagsOf, onHost, withHostFlags } from '../host/flags.js';
import type { SleepFlags } from './sleep.js';

export function sleepCommand(): Command {
  return withWaitFlags(withHostFlags(new Command('sleep')))
    .summary("stop a tenant's pods, and keep its data")
    .description("Stops a tenant's control plane. Its data is kept, and the next request to its API wakes it.")
    .addArgument(clusterArgument())
    .option('--stop-workloads', "stop the tenant's own pods too, now and in later sleeps")
    .option('--no-stop-workloads', 'leave them running')
    .action(async (name: string, flags: SleepFlags, command: Command) => {
      const { putToSleep } = await import('./sleep.js');
      await onHost(hostFlagsOf(command), (host) => putToSleep(host, name, flags));
    });
}

export function wakeCommand(): Command {
  return withWaitFlags(withHostFlags(new Command('wake')))
    .summary('start a sleeping tenant')
    .description('Starts a sleeping tenant, as a request to its API would.')
    .addArgument(clusterArgument())
    .action(async (name: string, flags: WaitFlags, command: Command) => {
      const { wake } = await import('./sleep.js');
      await onHost(hostFlagsOf(command), (host) => wake(host, name, flags));
    });
}
