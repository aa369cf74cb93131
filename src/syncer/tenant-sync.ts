import { API_PORT, serverUrl, SYNCER_NAME } from '../api/names.js';
import type { Client } from '../kube/client.js';
import { onAbort, sleep } from '../kube/clock.js';
import { Controller } from '../kube/controller.js';
import { sameJson } from '../kube/digest.js';
import { certificateEndpoint, type Endpoint } from '../kube/endpoint.js';
import { eventRecorder } from '../kube/events.js';
import { withInformers } from '../kube/informer.js';
import type { Metrics } from '../kube/metrics.js';
import { NAMESPACES } from '../kube/resources.js';
import type { Handover, ReportTopic } from '../protocol/handover.js';
import { addonLoop } from './addons/loop.js';
import { metricsLoop } from './addons/metrics.js';
import { admissionLoop } from './admission/loop.js';
import { createCaches, type CustomCaches, type SharedCaches } from './caches.js';
import { withFailureEvents } from './failures/reporting.js';
import { keepTrying, UnshownFailures } from './failures/unshown.js';
import { reportInterruptions, reportLostClaims, reportUnshown } from './health.js';
import { importLoops } from './imports/loop.js';
import { createCopies } from './kinds/copies/loop.js';
import { stopWorkloads } from './kinds/pods/sleep.js';
import { readdressFirst } from './kinds/services/loop.js';
import { kindsOfType } from './kinds/table.js';
import { kubeletPortLoop } from './kubelet-ports/loop.js';
import * as syncLimits from './limits.js';
import { hostScopeOf } from './naming.js';
import { type CacheVersions, type NamedCaches, type Takeover, versionsOf } from './sharing/takeover.js';
import { type ServeOptions, serveWorkloads } from './sleep/serve.js';
import type { Loop, Tenant } from './tenant.js';
import { reportUsage, reportUsageAsleep, type SendUsage, type UsageOptions } from './usage/report.js';
import { Withdrawal } from './withdrawal/controller.js';
import type { WithdrawalScope } from './withdrawal/scope.js';

export interface SyncOptions extends ServeOptions {
  readonly shared: SharedCaches;
  readonly newPodKey: Tenant['newPodKey'];
  readonly connect: (endpoint: Endpoint) => Client;
  readonly metrics: Metrics;
  readonly sendUsage: SendUsage;
}

// Each try lists all that the tenant has, up to its limit.
const OVER_LIMIT_MILLISECONDS = 30_000;

type Reporter = (topic?: ReportTopic) => syncLimits.ReportToManager;

/** The loops that do not wait for a CustomResourceDefinition: those of the table, and those that are not one kind's. */
function builtInLoops(tenant: Tenant): Loop[] {
  const copies = createCopies(tenant);
  const ofKinds = kindsOfType('to-host', 'mirrored', 'uncached').flatMap(({ loops }) => loops(tenant, copies));
  return [...ofKinds, ...importLoops(tenant), addonLoop(tenant), metricsLoop(tenant), admissionLoop(tenant)];
}

/** The sync of one tenant, with its own connections, caches and queues. */
export class TenantSync {
  readonly #options: SyncOptions;
  readonly #takeover: Takeover | undefined;
  #handover: Handover;
  #versions: CacheVersions | undefined;
  #withdrawal: Withdrawal | undefined;
  readonly #onSettings = new Set<() => void>();

  constructor(handover: Handover, options: SyncOptions, takeover?: Takeover) {
    this.#handover = handover;
    this.#options = options;
    this.#takeover = takeover;
  }

  /** How far its caches had come when its loops last stopped. Undefined if they never ran. */
  get versions(): CacheVersions | undefined {
    return this.#versions;
  }

  /** Takes new settings on the run. False if they are ones that need a new sync. */
  update(handover: Handover): boolean {
    const fixed = ({ client, gateway, settings }: Handover): unknown => [
      client,
      gateway.ca,
      settings.server,
      settings.apiAddress,
      settings.asleep,
      settings.workloadNamespace,
      settings.limits,
      settings.customKinds,
      settings.routeKind,
      settings.snapshots,
    ];
    if (!sameJson(fixed(handover), fixed(this.#handover))) return false;
    const changed = !sameJson(handover.settings, this.#handover.settings);
    const rights = ({ settings }: Handover): unknown => ({ ...settings, machines: undefined });
    if (!sameJson(rights(handover), rights(this.#handover))) this.#withdrawal?.recheck();
    this.#handover = handover;
    if (changed) for (const requeue of this.#onSettings) requeue();
    return true;
  }

  async run(signal: AbortSignal, reporter: Reporter): Promise<void> {
    const stop = new AbortController();
    const unlink = onAbort(signal, () => stop.abort());
    const { hostApi: host, shared } = this.#options;
    const log = this.#options.log.child({ cluster: this.#handover.settings.cluster });
    const scope = (): WithdrawalScope => ({
      host,
      hostScope: hostScopeOf(this.#handover),
      settings: this.#handover.settings,
      hostNodes: () => shared.nodes.list(),
    });
    this.#withdrawal = new Withdrawal({ scope, reporter, log, signal: stop.signal }, () => this.#isInCharge);
    const withdrawing = this.#withdrawal.run();
    const work = this.#handover.settings.asleep
      ? this.#runAsleep(stop.signal, reporter)
      : this.#keepSyncing(stop.signal, reporter);
    await work.finally(() => {
      unlink();
      stop.abort();
      return withdrawing;
    });
  }

  async #runAsleep(signal: AbortSignal, reporter: Reporter): Promise<void> {
    const { settings } = this.#handover;
    const failures = new UnshownFailures();
    const work = settings.asleep?.stopWorkloads
      ? keepTrying(failures, "The sleeping tenant's pods cannot be stopped", signal, () =>
          stopWorkloads(this.#options.hostApi, hostScopeOf(this.#handover), signal),
        )
      : serveWorkloads(this.#options, this.#handover, failures, signal);
    const counting = reportUsageAsleep(
      { ...this.#options, hostScope: hostScopeOf(this.#handover) },
      this.#usage,
      signal,
    );
    await Promise.all([work, counting, reportUnshown(failures, reporter('failures'), signal)]);
  }

  get #isInCharge(): boolean {
    return this.#takeover?.isGranted ?? true;
  }

  get #usage(): UsageOptions {
    return { send: this.#options.sendUsage, now: this.#options.now, isInCharge: () => this.#isInCharge };
  }

  async #keepSyncing(signal: AbortSignal, reporter: Reporter): Promise<void> {
    const [report, reportSync, reportClaims] = [reporter(), reporter('sync'), reporter('claims')];
    const { connect, now, log } = this.#options;
    const { settings, client } = this.#handover;
    const { limits } = settings;
    // By address: every lookup takes one of a few threads that all tenants share.
    const server = serverUrl(settings.apiAddress, API_PORT);
    const api = connect(certificateEndpoint(server, client.ca, client, new URL(settings.server).hostname));
    const requests = new syncLimits.RequestBudget(limits.requestsPerSecond);
    // A tenant that has stopped answering must not hold up our stop.
    onAbort(signal, () => api.close());
    while (!signal.aborted) {
      const budgets = syncLimits.cacheBudgetsFor(limits);
      const attempt = new AbortController();
      const causes = [budgets.tenant.exceeded, budgets.host.exceeded];
      const unlink = [signal, ...causes].map((cause) => onAbort(cause, () => attempt.abort()));
      const tenant = this.#tenant(api, requests, budgets);
      this.#withdrawal?.watch(tenant.hostCaches);
      await Promise.all([
        reportInterruptions(tenant, async (why) => (this.#isInCharge ? reportSync(why) : undefined), attempt.signal),
        // It needs only the host's caches, so it goes on while the tenant's API is down.
        reportUsage(tenant.hostCaches, this.#usage, attempt.signal),
        this.#sync(tenant, attempt.signal, () =>
          Promise.all([
            syncLimits.reportThrottling(requests, limits, report, attempt.signal),
            this.#runLoop(tenant, kubeletPortLoop(tenant, reporter('kubelets')), attempt.signal),
            reportLostClaims(tenant, reportClaims, attempt.signal),
            reportUnshown(tenant.unshown, reporter('failures'), attempt.signal),
          ]),
        ),
      ]);
      this.#withdrawal?.recheck();
      for (const end of unlink) end();
      if (signal.aborted) return;
      const problem = syncLimits.stoppedBy(budgets, limits);
      if (this.#isInCharge) {
        await report(problem);
        // The tenant's users cannot see the NestedCluster.
        const record = eventRecorder(api, SYNCER_NAME, now, log);
        await record({ ...NAMESPACES, metadata: { name: 'default' } }, { type: 'Warning', ...problem });
      }
      await sleep(OVER_LIMIT_MILLISECONDS, signal);
    }
  }

  #tenant(api: Client, requests: syncLimits.RequestBudget, budgets: syncLimits.CacheBudgets): Tenant {
    const { shared, newPodKey, now } = this.#options;
    const { settings, client, gateway } = this.#handover;
    const log = this.#options.log.child({ cluster: settings.cluster });
    const hostScope = hostScopeOf(this.#handover);
    const hostApi = this.#options.hostApi.behind(() => requests.admit());
    const latest = (): Handover => this.#handover;
    return {
      hostScope,
      get settings() {
        return latest().settings;
      },
      clusterCa: client.ca,
      gatewayCa: gateway.ca,
      api,
      hostApi,
      shared,
      newPodKey,
      ...createCaches({ api, hostApi, hostScope, log }, settings, budgets),
      record: eventRecorder(api, SYNCER_NAME, now, log),
      unshown: new UnshownFailures(),
      now,
      log,
    };
  }

  async #sync(tenant: Tenant, signal: AbortSignal, alongside: () => Promise<unknown>): Promise<void> {
    const { caches, hostCaches, customCaches } = tenant;
    const side = (name: string, group: NamedCaches): [string, NamedCaches[string]][] =>
      Object.entries(group).map(([kind, cache]) => [`${name}.${kind}`, cache]);
    const named = Object.fromEntries([
      ...side('tenant', caches),
      ...side('host', hostCaches),
      ...side('shared', tenant.shared),
      ...customCaches.map(({ kind, onHost }) => [`host.${kind.definition}`, onHost] as const),
    ]);
    // Nothing runs before every cache is filled: a missing object would read as a deleted one.
    const own = [...Object.values(caches), ...Object.values(hostCaches), ...customCaches.map(({ onHost }) => onHost)];
    await withInformers(own, signal, async () => {
      await this.#takeover?.awaitStart(named, signal);
      if (signal.aborted) return;
      tenant.log.info('syncing');
      await readdressFirst(tenant, signal);
      await Promise.all([
        alongside(),
        ...builtInLoops(tenant).map((loop) => this.#runLoop(tenant, loop, signal)),
        // Each waits for its definition, which the tenant can delete, and so holds up nothing else.
        ...customCaches.map((custom) => this.#runCustom(tenant, custom, signal)),
      ]);
      this.#versions = versionsOf(named);
    });
  }

  #runCustom(tenant: Tenant, custom: CustomCaches, signal: AbortSignal): Promise<void> {
    const { entry, companions } = custom;
    const others = companions.flatMap(({ inTenant, onHost }) => (onHost ? [inTenant, onHost] : [inTenant]));
    return withInformers([custom.inTenant, ...others], signal, async () => {
      const loops = [entry.loop(tenant, custom), ...companions.map(({ loop }) => loop(tenant))];
      await Promise.all(loops.map((loop) => this.#runLoop(tenant, loop, signal)));
    });
  }

  async #runLoop(tenant: Tenant, bare: Loop, signal: AbortSignal): Promise<void> {
    const { log } = tenant;
    const loop = withFailureEvents(tenant, bare);
    const { metrics } = this.#options;
    const { name, reconcile, workers = 4 } = loop;
    const controller = new Controller({ name, reconcile, workers, log, observe: metrics.reconciles(name) });
    const requeue = (): void => {
      for (const key of loop.onSettings?.() ?? []) controller.enqueue(key);
    };
    loop.watch(controller);
    requeue();
    this.#onSettings.add(requeue);
    const feeding = loop.feed?.(controller, signal) ?? Promise.resolve();
    const running = [metrics.tracking(controller, controller.run(signal)), feeding];
    await Promise.all(running).finally(() => this.#onSettings.delete(requeue));
  }
}
