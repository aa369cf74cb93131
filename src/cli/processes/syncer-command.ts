import type { Command } from 'commander';
import { GATEWAY_PORT } from '../../api/names.js';
import { listenOption, processCommand, runProcess } from './process-command.js';
import type { SyncerFlags } from './syncer.js';

export function syncerCommand(): Command {
  return processCommand('syncer', "run tenants' workloads on the host, and serve the gateway")
    .addOption(listenOption('--gateway-address', "where tenants' API servers reach the gateway", GATEWAY_PORT))
    .action(async (flags: SyncerFlags) => {
      const { runSyncer } = await import('./syncer.js');
      const { providerNamespace, leaderElect } = flags;
      await runProcess(flags, { providerNamespace, leaderElect }, (options, signal) =>
        runSyncer(flags, options, signal),
      );
    });
}
