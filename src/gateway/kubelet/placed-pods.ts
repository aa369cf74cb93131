import type { Pod, Volume } from '../../kube/resources.js';
import { syncedOn } from '../../syncer/kinds/pods/synced.js';
import { originUid } from '../../syncer/naming.js';

/** What is kept of a host pod, to find it in a kubelet's answers. */
export interface HostPod {
  readonly originUid: string;
  readonly name: string;
  readonly uid: string;
  readonly node: string;
  /** In milliseconds. */
  readonly created: number;
  /** The tenant's own, without those that the host has added. */
  readonly containers: readonly string[];
  /** The host's claims, by volume. */
  readonly claims: readonly (readonly [volume: string, claim: string])[];
}

/** A tenant's pod that the host has given a node. */
export interface PlacedPod {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly volumes: readonly { readonly name: string; readonly claim?: string; readonly hostClaim?: string }[];
  /** Undefined unless the pod is running. */
  readonly runningContainers?: number;
  readonly host: HostPod;
}

export function hostPodOf(pod: Pod): HostPod | undefined {
  const { metadata, spec } = pod;
  const origin = originUid(pod);
  if (!origin || !spec?.nodeName) return undefined;
  return {
    originUid: origin,
    name: metadata.name,
    uid: metadata.uid ?? '',
    node: spec.nodeName,
    created: Date.parse(metadata.creationTimestamp ?? ''),
    containers: syncedOn(pod)?.containers.map(([name]) => name) ?? [],
    claims: (spec.volumes ?? []).flatMap(({ name, persistentVolumeClaim: source }) =>
      source ? [[name, source.claimName] as const] : [],
    ),
  };
}

export function placedPod({ metadata, spec, status }: Pod, host: HostPod): PlacedPod {
  const { namespace = '', name, uid = '' } = metadata;
  const claimOf = (volume: Volume): string | undefined =>
    volume.ephemeral ? `${name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
  const volumes = (spec?.volumes ?? []).map((volume) => ({
    name: volume.name,
    claim: claimOf(volume),
    hostClaim: host.claims.find(([one]) => one === volume.name)?.[1],
  }));
  const running = [status?.initContainerStatuses, status?.containerStatuses, status?.ephemeralContainerStatuses]
    .flat()
    .filter((container) => container?.state?.running);
  return { namespace, name, uid, volumes, runningContainers: running.length || undefined, host };
}
