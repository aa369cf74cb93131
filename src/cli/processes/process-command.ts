import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { pino } from 'pino';
import { collectDefaultMetrics } from 'prom-client';
import { serveDiagnostics } from '../../kube/diagnostics.js';
import { loadEndpoint } from '../../kube/endpoint.js';
import { messageOf } from '../../kube/errors.js';
import { Metrics } from '../../kube/metrics.js';
import type { ProcessOptions } from '../../kube/process.js';
import { Http2Transport } from '../../kube/transport.js';
import { parseNamespace } from '../arguments.js';
import { logLevelOf, OperatedCommand, type OperatorFlags, parseBoolean } from './operator-flags.js';
import { type SearchDomains, searchDomainsIn } from './resolv-conf.js';

export interface ListenAddress {
  readonly host?: string;
  readonly port: number;
}

export interface ProcessFlags extends OperatorFlags {
  readonly kubeconfig?: string;
  readonly leaderElect: boolean;
  readonly providerNamespace: string;
  readonly logLevel: string;
  readonly diagnosticsAddress: ListenAddress;
}

function parseListen(text: string): ListenAddress {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(text) ?? [];
  if (!(Number(port) <= 65535)) throw new InvalidArgumentError('It must be [host]:port, such as :8080.');
  return { host: host || undefined, port: Number(port) };
}

export function listenOption(flag: string, description: string, port: number): Option {
  return new Option(`${flag} <address>`, description).argParser(parseListen).default({ port }, `:${port}`);
}

/** A command with the flags that the manager and the syncer share. */
export function processCommand(name: string, description: string): Command {
  return new OperatedCommand(name)
    .description(description)
    .option('--kubeconfig <file>', "the host's kubeconfig (default: KUBECONFIG, or the pod's service account)")
    .option('--leader-elect [boolean]', 'work only while holding a Lease', parseBoolean, false)
    .addOption(
      new Option('--provider-namespace <name>', 'where the provider is installed')
        .argParser(parseNamespace)
        .default(podNamespace() ?? 'capn-system', "the pod's namespace, or capn-system"),
    )
    .addOption(listenOption('--diagnostics-address', 'where /healthz, /readyz and /metrics are served', 8080))
    .addOption(new Option('--log-level <level>').choices(['debug', 'info', 'warn', 'error']).default('info'));
}

/** Runs a process with its logs, metrics and health checks, until SIGTERM or SIGINT. */
export async function runProcess(
  flags: ProcessFlags,
  settings: object,
  work: (options: ProcessOptions, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  // Most of the heap is caches that stay, and V8 would let it grow fourfold between collections. NODE_OPTIONS cannot say this.
  setFlagsFromString('--heap-growing-percent=25');
  const host = loadEndpoint(flags.kubeconfig);
  const log = pino({
    level: logLevelOf(flags),
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  if (flags.ignored?.length)
    log.warn({ flags: flags.ignored }, 'ignoring flags that have no meaning for this provider');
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
    const dial: ProcessOptions['dial'] = (endpoint, options) => new Http2Transport(endpoint, options);
    await work({ host, dial, metrics, now: () => new Date(), log, onReady }, stop.signal);
    log.info('stopped');
  } catch (error) {
    log.fatal({ cause: messageOf(error) }, 'stopping');
    // At once: reconciles that are still running must not overlap with a new leader's.
    process.exit(1);
  }
  server.close();
  server.closeAllConnections();
}

function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export const podSearchDomains = (): SearchDomains => searchDomainsIn(readIfPresent('/etc/resolv.conf'));

const podNamespace = (): string | undefined =>
  readIfPresent('/var/run/secrets/kubernetes.io/serviceaccount/namespace').trim() || undefined;
