import type { KubeObject } from '../kube/objects.js';
import { type Caches, labelledCluster, ofCluster } from './caches.js';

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
      const taken = ofCluster(caches.backups, cluster).flatMap(({ status }) => seconds(status?.takenAt) ?? []);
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
