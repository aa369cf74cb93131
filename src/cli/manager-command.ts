import { Command, InvalidArgumentError, Option } from 'commander';
import { pino } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { runManager } from '../controllers/manager.js';
import { parseSettings } from '../controllers/settings.js';
import { serveDiagnostics } from '../kube/diagnostics.js';
import { loadEndpoint } from '../kube/endpoint.js';
import { messageOf } from '../kube/errors.js';
import { Metrics } from '../kube/metrics.js';
import { Http2Transport } from '../kube/transport.js';
import { podDnsDomain, podNamespace } from './pod-environment.js';

interface Listen {
  readonly host?: string;
  readonly port: number;
}

type Flags = Record<string, unknown> & { kubeconfig?: string; logLevel: string; diagnosticsAddress: Listen };

function parseListen(text: string): Listen {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(text) ?? [];
  if (!(Number(port) <= 65535)) throw new InvalidArgumentError('It must be [host]:port, such as :8080.');
  return { host: host || undefined, port: Number(port) };
}

export function managerCommand(): Command {
  return new Command('manager')
    .description('run the controllers')
    .option('--kubeconfig <file>', "the host's kubeconfig (default: KUBECONFIG, or the pod's service account)")
    .option('--namespace <name>', 'look after this namespace only')
    .option('--watch-filter <value>', 'look after objects with this cluster.x-k8s.io/watch-filter label only')
    .option('--leader-elect', 'run the controllers only while holding a Lease', false)
    .option('--leader-election-namespace <name>', "where the Lease is (default: the pod's namespace, or capn-system)")
    .option('--host-dns-domain <domain>', "the host's cluster domain (default: the pod's, or cluster.local)")
    .option('--service-cidr <ranges>', "the host's Service ranges, or auto for those that it publishes", 'auto')
    .option('--concurrency <number>', 'how many objects of a kind are reconciled at once', '10')
    .addOption(
      new Option('--diagnostics-address <address>', 'where /healthz, /readyz and /metrics are served')
        .argParser(parseListen)
        .default({ port: 8080 }, ':8080'),
    )
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'))
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const settings = parseSettings({
    ...flags,
    serviceCidr: flags.serviceCidr === 'auto' ? undefined : flags.serviceCidr,
    hostDnsDomain: flags.hostDnsDomain || (podDnsDomain() ?? 'cluster.local'),
    leaderElectionNamespace: flags.leaderElectionNamespace || (podNamespace() ?? 'capn-system'),
  });
  const host = loadEndpoint(flags.kubeconfig);
  const log = pino({
    level: flags.logLevel,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const metrics = new Metrics();
  collectDefaultMetrics({ register: metrics.registry });

  let ready = false;
  const server = await serveDiagnostics({
    ...flags.diagnosticsAddress,
    registry: metrics.registry,
    isReady: () => ready,
  });
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  log.info({ settings, diagnostics: server.address() }, 'starting');
  try {
    const onReady = (): void => {
      ready = true;
    };
    const dial = (...target: ConstructorParameters<typeof Http2Transport>): Http2Transport =>
      new Http2Transport(...target);
    await runManager({ host, dial, settings, metrics, now: () => new Date(), log, onReady }, stop.signal);
    log.info('stopped');
  } catch (error) {
    log.fatal({ cause: messageOf(error) }, 'stopping');
    // At once: reconciles that are still running must not overlap with a new leader's.
    process.exit(1);
  }
  server.close();
  server.closeAllConnections();
}
