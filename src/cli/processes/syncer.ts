import { randomUUID } from 'node:crypto';
import { handoverNamespace, SYNCER_NAME } from '../../api/names.js';
import { serveGateway } from '../../gateway/server.js';
import { withActivators } from '../../gateway/sleep/activators.js';
import { withWebActivators } from '../../gateway/sleep/web/activators.js';
import { onAbort } from '../../kube/clock.js';
import { withInformers } from '../../kube/informer.js';
import { clientsOf, type ProcessOptions } from '../../kube/process.js';
import { runFleet } from '../../syncer/fleet.js';
import { Handovers } from '../../syncer/handovers.js';
import { renewSoleLease, runAsReplica, type ReplicaWork } from '../../syncer/sharing/replica.js';
import { addTenantsGauge, SOLE_OWNERSHIP } from '../../syncer/sharing/ownership.js';
import type { Activators } from '../../syncer/sleep/serve.js';
import type { ListenAddress, ProcessFlags } from './process-command.js';

export type SyncerFlags = ProcessFlags & { readonly gatewayAddress: ListenAddress };

/** Every replica serves the gateway for every tenant, and syncs its share of them. */
export async function runSyncer(
  flags: Pick<SyncerFlags, 'providerNamespace' | 'leaderElect' | 'gatewayAddress'>,
  options: ProcessOptions,
  signal: AbortSignal,
): Promise<void> {
  const { log, metrics, now } = options;
  const { host, connect } = clientsOf(options, SYNCER_NAME, 30_000);
  const { providerNamespace } = flags;
  const namespace = handoverNamespace(providerNamespace);
  const handovers = new Handovers(host, namespace, log);
  const share = addTenantsGauge(metrics.registry);
  const syncWith =
    (activators: Activators): ReplicaWork =>
    async (ownership, { stop, cut }) => {
      // Connections of its own: closing them cuts its writes off, and a burst of them holds up no Lease.
      const hostApi = clientsOf(options, SYNCER_NAME, 30_000).host;
      onAbort(cut, () => hostApi.close());
      await runFleet(
        handovers,
        ownership,
        { hostApi, connect, activators, providerNamespace, metrics, share, now, log },
        stop,
      ).finally(() => hostApi.close());
    };
  // A container that is restarted has its pod's name, and so need not wait out its own Lease.
  const self = process.env.POD_NAME || randomUUID();
  const serve = async (activators: Activators): Promise<void> => {
    const sync = syncWith(activators);
    const gateway = await serveGateway({
      listen: flags.gatewayAddress,
      host: { api: host, endpoint: options.host },
      tenant: (id) => handovers.get(id),
      ids: () => handovers.ids(),
      providerNamespace,
      publish: (id, name, data) => handovers.publish(id, name, data),
      connect,
      now,
      log,
    });
    handovers.informer.onChange(({ metadata }) => gateway.update(metadata.name));
    options.onReady?.();
    await (flags.leaderElect
      ? runAsReplica({ host, namespace, self, now, log }, signal, sync)
      : Promise.all([
          sync(SOLE_OWNERSHIP, { stop: signal, cut: new AbortController().signal }),
          renewSoleLease({ host, namespace, now, log }, signal),
        ])
    ).finally(gateway.close);
  };
  const listening = { host, namespace, address: flags.gatewayAddress.host, route: options.route, log };
  await withInformers([handovers.informer], signal, () =>
    withWebActivators(listening, signal, () => withActivators(listening, signal, serve)),
  ).finally(() => host.close());
}
