import { Command } from 'commander';
import { clusterArgument, withWaitFlags } from '../arguments.js';
import { tenantAction, withHostFlags } from '../host/flags.js';

export function sleepCommand(): Command {
  return withWaitFlags(withHostFlags(new Command('sleep')))
    .summary("stop a tenant's pods, and keep its data")
    .description("Stops a tenant's control plane. Its data is kept, and the next request to its API wakes it.")
    .addArgument(clusterArgument())
    .option('--stop-workloads', "stop the tenant's own pods too, now and in later sleeps")
    .option('--no-stop-workloads', 'leave them running')
    .action(tenantAction(async () => (await import('./sleep.js')).putToSleep));
}

export function wakeCommand(): Command {
  return withWaitFlags(withHostFlags(new Command('wake')))
    .summary('start a sleeping tenant')
    .description('Starts a sleeping tenant, as a request to its API would.')
    .addArgument(clusterArgument())
    .action(tenantAction(async () => (await import('./sleep.js')).wake));
}
