import { Gauge, type Registry } from 'prom-client';
import { type Cluster, nameIn } from '../api/cluster-api.js';
import { ConditionType } from '../api/conditions.js';
import type { ProviderObject } from '../api/kind.js';
import { isPoolMember } from '../api/labels.js';
import { NESTED_CLUSTERS } from '../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { isConditionTrue } from '../kube/conditions.js';
import type { Informer } from '../kube/informer.js';
import { isDeleting, type KubeObject } from '../kube/objects.js';
import { type Caches, labelledCluster, ofCluster, referredTo } from './caches.js';

const { Available, Ready, Paused, Deleting } = ConditionType;

interface TenantCaches {
  readonly clusters: Pick<Informer<Cluster>, 'list'>;
  readonly controlPlanes: Pick<Informer<ProviderObject>, 'get'>;
  readonly nestedClusters: Pick<Informer<ProviderObject>, 'get'>;
}

export interface TenantCondition {
  readonly namespace: string;
  readonly cluster: string;
  readonly condition: string;
  readonly isTrue: boolean;
}

/** The conditions of each tenant's NestedControlPlane and NestedCluster, as one set under the Cluster's name. */
export function tenantConditions(caches: TenantCaches, isWatched: (object: KubeObject) => boolean): TenantCondition[] {
  return caches.clusters.list().flatMap((cluster) => {
    const { namespace = '', name } = cluster.metadata;
    const controlPlaneName = nameIn(cluster.spec?.controlPlaneRef, NESTED_CONTROL_PLANES);
    // Nobody uses a pool's member yet, so it is the pool that raises an alert.
    if (controlPlaneName === undefined || isPoolMember(cluster)) return [];
    const controlPlane = caches.controlPlanes.get({ namespace, name: controlPlaneName });
    if (!isWatched(controlPlane ?? cluster)) return [];
    const [infrastructureName] = referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS);
    const parts = [controlPlane, infrastructureName && caches.nestedClusters.get(infrastructureName)];
    const reported = parts.flatMap((part) => part?.status?.conditions ?? []).map(({ type }) => type);
    // The four are there from the start, or a tenant that never gets a status would raise no alert.
    return [...new Set([Available, Ready, Paused, Deleting, ...reported])].map((condition) => ({
      namespace,
      cluster: name,
      condition,
      // The Cluster's deletion begins before that of our objects, and ends after it.
      isTrue: parts.some((part) => isConditionTrue(part, condition)) || (condition === Deleting && isDeleting(cluster)),
    }));
  });
}

const seconds = (time: string | undefined): number | undefined => (time ? Date.parse(time) / 1000 : undefined);

/** In seconds since 1970. */
export interface TenantTimes {
  readonly namespace: string;
  readonly cluster: string;
  readonly expiry: Readonly<Record<string, number | undefined>>;
  readonly backup: number | undefined;
}

/** When each tenant's certificates end, and when it was last backed up. */
export function tenantTimes(caches: Caches, isWatched: (object: KubeObject) => boolean): TenantTimes[] {
  return caches.controlPlanes
    .list()
    .filter(isWatched)
    .flatMap((controlPlane) => {
      const cluster = labelledCluster(controlPlane);
      if (!cluster) return [];
      const taken = ofCluster(caches.backups, cluster).flatMap(({ status }) =>
        status?.phase === 'Completed' ? (seconds(status.takenAt) ?? []) : [],
      );
      return {
        namespace: cluster.namespace ?? '',
        cluster: cluster.name,
        expiry: {
          leaf: seconds(controlPlane.status?.certificatesExpireAt),
          authority: seconds(controlPlane.status?.authoritiesExpireAt),
        },
        backup: taken.length > 0 ? Math.max(...taken) : undefined,
      };
    });
}

/** Each function is asked at every scrape, so a deleted tenant leaves no series behind. */
export function addTenantGauges(
  registry: Registry,
  conditions: () => readonly TenantCondition[],
  times: () => readonly TenantTimes[],
): void {
  const add = (name: string, help: string, labels: string[], fill: (gauge: Gauge) => void): void => {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['namespace', 'cluster', ...labels],
      registers: [],
      collect: () => {
        gauge.reset();
        fill(gauge);
      },
    });
    registry.registerMetric(gauge);
  };
  add('capn_tenant_condition', "1 while a tenant's condition is true, and 0 otherwise.", ['condition'], (gauge) => {
    for (const { isTrue, ...labels } of conditions()) gauge.set(labels, Number(isTrue));
  });
  add(
    'capn_tenant_certificate_expiry_timestamp_seconds',
    "When the first of a tenant's certificates of a kind ends.",
    ['kind'],
    (gauge) => {
      for (const { namespace, cluster, expiry } of times())
        for (const [kind, time] of Object.entries(expiry)) if (time) gauge.set({ namespace, cluster, kind }, time);
    },
  );
  add('capn_tenant_backup_timestamp_seconds', "When a tenant's newest completed backup was taken.", [], (gauge) => {
    for (const { namespace, cluster, backup } of times()) if (backup) gauge.set({ namespace, cluster }, backup);
  });
}
