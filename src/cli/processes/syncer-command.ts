import type { Command } from 'commander';
import { GATEWAY_PORT, handoverNamespace } from '../../api/names.js';
import { serveGateway } from '../../gateway/server.js';
import { withInformers } from '../../kube/informer-group.js';
import { clientsOf, leadWhenElected, type ProcessOptions } from '../../kube/process.js';
import { runFleet } from '../../syncer/fleet.js';
import { Handovers } from '../../syncer/handovers.js';
import { type Listen, listenOption, type ProcessFlags, processCommand, runProcess } from './process-command.js';

const NAME = 'capn-syncer';

type Flags = ProcessFlags & { readonly gatewayAddress: Listen };

export function syncerCommand(): Command {
  return processCommand('syncer', "run tenants' workloads on the host, and serve the gateway")
    .addOption(listenOption('--gateway-address', "where tenants' API servers reach the gateway", GATEWAY_PORT))
    .action(async (flags: Flags) => {
      const { providerNamespace, leaderElect } = flags;
      await runProcess(flags, { providerNamespace, leaderElect }, (options, signal) =>
        runSyncer(flags, options, signal),
      );
    });
}

/** Every replica serves the gateway. The leader also syncs. */
async function runSyncer(flags: Flags, options: ProcessOptions, signal: AbortSignal): Promise<void> {
  const { log, metrics, now } = options;
  const { host, connect } = clientsOf(options, NAME, 30_000);
  const handovers = new Handovers(host, handoverNamespace(flags.providerNamespace), log);
  const lease = flags.leaderElect ? { namespace: flags.providerNamespace, name: NAME } : undefined;
  await withInformers([handovers.informer], signal, async () => {
    const tenant = handovers.get.bind(handovers);
    const gateway = await serveGateway({
      listen: flags.gatewayAddress,
      host: { api: host, endpoint: options.host },
      tenant,
      connect,
      now,
      log,
    });
    options.onReady?.();
    await leadWhenElected(options, host, lease, signal, (term) =>
      runFleet(handovers, { hostApi: host, connect, metrics, now, log }, term),
    ).finally(gateway.close);
  }).finally(() => host.close());
}
