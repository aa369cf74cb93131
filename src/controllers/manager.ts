import type { ProviderObject } from '../api/kind.js';
import { handoverNamespace, MANAGER_NAME } from '../api/names.js';
import { onAbort } from '../kube/clock.js';
import { Controller, type Result } from '../kube/controller.js';
import { digest } from '../kube/digest.js';
import { eventRecorder } from '../kube/events.js';
import { exec, type ExecRequest } from '../kube/exec.js';
import { withInformers } from '../kube/informer.js';
import type { Metrics } from '../kube/metrics.js';
import { type KubeObject, namesOf, type ObjectName } from '../kube/objects.js';
import { clientsOf, leadWhenElected, type ProcessOptions } from '../kube/process.js';
import { LEASES } from '../kube/resources.js';
import { serviceAccountKeySupply } from '../pki/keys.js';
import { backupLifecycle } from './backup/backup-reconciler.js';
import { watchForJobOwners } from './backup/job-runner.js';
import { restoreLifecycle } from './backup/restore-reconciler.js';
import { scheduleLifecycle, watchForSchedules } from './backup/schedule-reconciler.js';
import { bootstrapLifecycle, watchForBootstrapConfigs } from './bootstrap/reconciler.js';
import { createCaches } from './caches.js';
import { reconcileClaim, watchForClaims } from './claim/reconciler.js';
import { ensureHandoverNamespace } from './cluster/handover.js';
import { clusterLifecycle, watchForClusters } from './cluster/reconciler.js';
import { reconcileRunOncePod } from './cluster/run-once-pods.js';
import { reconcileUsage, watchForUsage } from './cluster/usage.js';
import type { Context } from './context.js';
import { watchStartingApis } from './control-plane/health/early-readiness.js';
import { monitorApis } from './control-plane/health/monitor.js';
import { MaintenanceQueue } from './control-plane/maintenance-queue.js';
import { cancelOrphanedTasks, controlPlaneLifecycle, watchForControlPlanes } from './control-plane/reconciler.js';
import { reconcileWebTraffic, watchForWebTraffic } from './control-plane/sleep/web/reconciler.js';
import { HostRanges, hostServiceRanges } from './host-ranges.js';
import { FAULT_RETRY_MILLISECONDS, type Lifecycle, passesFilter, reconcileWith } from './lifecycle.js';
import { reconcileLifetime, watchForLifetimes } from './lifetime/reconciler.js';
import { machineLifecycle, reconcileTemplate, watchForMachines } from './machine/reconciler.js';
import { ownImageFinder } from './own-image.js';
import { addPoolGauges } from './pool/metrics.js';
import { reconcilePool, watchForPools } from './pool/reconciler.js';
import { reconcilePreemptor, watchForPreemptors } from './preemption.js';
import { pruneEndpointsWithoutSyncer } from './rights/endpoints.js';
import { reconcileRights, watchForRights } from './rights/reconciler.js';
import type { Settings } from './settings.js';
import { SyncerLiveness } from './syncer-liveness.js';
import { addTenantGauges, tenantConditions, tenantTimes } from './tenant-metrics.js';
import { reconcileTotals, watchForTotals } from './totals/reconciler.js';
import { reconcileVolume, watchForVolumes } from './volumes/reconciler.js';
import { reconcileContent, watchForContents, withSnapshotCaches } from './volumes/snapshot-reconciler.js';

// Twice the usual: tenants that start on its node can keep it from the CPU for ten seconds.
const LEASE_SECONDS = 30;

export interface ManagerOptions extends ProcessOptions {
  readonly settings: Settings;
}

/** Runs the controllers until the signal. It throws if it loses the leadership, with its writes cut off. */
export async function runManager(options: ManagerOptions, signal: AbortSignal): Promise<void> {
  const { settings, metrics, now, log } = options;
  const { host, connect } = clientsOf(options, MANAGER_NAME, 5000);
  const caches = createCaches(host, settings, log);
  const context = {
    host,
    caches,
    hostRanges: new HostRanges(caches, log),
    syncer: new SyncerLiveness(caches.syncerLeases),
    connect,
    exec: (request: ExecRequest) => exec(options.host, request),
    outages: new Map(),
    leases: new Map(),
    earlyReady: new Set<string>(),
    servedCertificates: new WeakMap(),
    record: eventRecorder(host, MANAGER_NAME, now, log),
    newServiceAccountKey: serviceAccountKeySupply(),
    findOwnImage: ownImageFinder(host, settings),
    settings,
    now,
    log,
  };
  const lease = settings.leaderElect
    ? { namespace: settings.providerNamespace, name: leaseName(settings), seconds: LEASE_SECONDS }
    : undefined;
  try {
    await withInformers(Object.values(caches), signal, () => {
      // Not before the caches are filled: a control plane that has yet to be listed would read as unavailable.
      const isWatched = (object: KubeObject): boolean => passesFilter(context, object);
      addTenantGauges(
        metrics.registry,
        () => tenantConditions(caches, isWatched),
        () => tenantTimes(caches, isWatched),
      );
      addPoolGauges(metrics.registry, () => caches.pools.list().filter(isWatched));
      options.onReady?.();
      return leadWhenElected(options, host, lease, signal, (term) =>
        context.hostRanges.during(
          () => hostServiceRanges(context),
          term,
          () => runControllers(context, metrics, term),
        ),
      );
    });
  } finally {
    host.close();
  }
}

/** Managers of different objects must not wait for each other. */
function leaseName({ namespace, watchFilter }: Settings): string {
  return namespace || watchFilter ? `${MANAGER_NAME}-${digest([namespace, watchFilter], 10)}` : MANAGER_NAME;
}

type Reconcile = (context: Context, name: ObjectName, failures: number) => Promise<Result>;

async function runControllers(context: Context, metrics: Metrics, signal: AbortSignal): Promise<void> {
  const { caches, settings, log } = context;
  const create = (kind: string, reconcile: Reconcile): Controller =>
    new Controller({
      name: kind,
      reconcile: (name, failures) => reconcile(context, name, failures),
      workers: settings.concurrency,
      observe: metrics.reconciles(kind),
      log,
    });
  const createFor = <T extends ProviderObject>(lifecycle: Lifecycle<T>): Controller =>
    create(lifecycle.informer.resource.kind, (_, name, failures) =>
      reconcileWith(context, lifecycle, name, failures),
    ).watch(lifecycle.informer);
  const run = (controller: Controller, watch?: (context: Context, controller: Controller) => void): Promise<void> => {
    watch?.(context, controller);
    return metrics.tracking(controller, controller.run(signal));
  };

  const enqueue = (name: ObjectName): void => controlPlanes.enqueue(name);
  const maintenance = new MaintenanceQueue({ enqueue, retryMilliseconds: FAULT_RETRY_MILLISECONDS });
  const controlPlanes = createFor(controlPlaneLifecycle(context, maintenance));
  onAbort(signal, cancelOrphanedTasks(context, maintenance));

  await Promise.all([
    run(controlPlanes, watchForControlPlanes),
    maintenance.run(signal),
    monitorApis(context, enqueue, signal),
    watchStartingApis(context, enqueue, signal),
    run(createFor(clusterLifecycle(context)), watchForClusters),
    run(create('WebTraffic', reconcileWebTraffic), watchForWebTraffic),
    run(create('Usage', reconcileUsage), watchForUsage),
    run(create('Rights', reconcileRights), watchForRights),
    run(create('EndpointSlice', pruneEndpointsWithoutSyncer), ({ syncer }, controller) =>
      syncer.on('change', () => controller.enqueue({ name: 'all' })),
    ),
    context.syncer.run(
      () => context.host.list(LEASES, { namespace: handoverNamespace(settings.providerNamespace) }),
      signal,
    ),
    run(createFor(bootstrapLifecycle(context)), watchForBootstrapConfigs),
    run(createFor(machineLifecycle(context)), watchForMachines),
    run(createFor(backupLifecycle(context)), watchForJobOwners(caches.backups)),
    run(createFor(scheduleLifecycle(context)), watchForSchedules),
    run(createFor(restoreLifecycle(context)), watchForJobOwners(caches.restores)),
    run(
      create('NestedMachineTemplate', reconcileTemplate)
        .watch(caches.machineTemplates)
        .watchGroups(caches.nodes, () => namesOf(caches.machineTemplates.list())),
    ),
    run(create('NestedClusterPool', reconcilePool), watchForPools),
    run(create('NestedClusterClaim', reconcileClaim), watchForClaims),
    run(create('Lifetime', reconcileLifetime), watchForLifetimes),
    run(create('Totals', reconcileTotals), watchForTotals),
    run(create('Pod', reconcileRunOncePod).watch(caches.runOncePods)),
    run(create('Preemption', reconcilePreemptor), watchForPreemptors),
    run(create('PersistentVolume', reconcileVolume), watchForVolumes),
    withSnapshotCaches(context, signal, (own) =>
      run(
        create('VolumeSnapshotContent', (_, name) => reconcileContent(context, own, name)),
        (_, controller) => watchForContents(context, own, controller),
      ),
    ),
    run(create('Namespace', ensureHandoverNamespace), (_, controller) => controller.enqueue({ name: 'hand-over' })),
  ]);
}
