import { componentLabels } from '../../../api/labels.js';
import { ETCD_PORT, etcdClientName, etcdName, serviceHost } from '../../../api/names.js';
import { DEFAULT_ETCD_QUOTA } from '../../../api/nested-control-plane.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Service } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';

export const PEER_PORT = 2380;

export const isEphemeral = ({ spec }: DesiredState): boolean => spec.etcd?.storage?.type === 'Ephemeral';

export const quotaBytes = ({ spec }: DesiredState): number =>
  Math.ceil(parseQuantity(spec.etcd?.quota ?? DEFAULT_ETCD_QUOTA));

/** Stored in etcd's data, so it leaves out the host's DNS domain. */
export function memberUrl({ cluster, namespace }: DesiredState, pod: string, port: number): string {
  return `https://${pod}.${serviceHost(etcdName(cluster), namespace)}:${port}`;
}

export const peerUrl = (desired: DesiredState, pod: string): string => memberUrl(desired, pod, PEER_PORT);

export function etcdClientUrl({ cluster, namespace }: DesiredState): string {
  return `https://${serviceHost(etcdClientName(cluster), namespace)}:${ETCD_PORT}`;
}

/** Clients get a ClusterIP, because a headless name that is asked for too early stays in DNS caches as missing. */
export function etcdServices({ cluster }: DesiredState, isAlone: boolean): Service[] {
  const labels = componentLabels(cluster, 'etcd');
  const client = { name: 'client', port: ETCD_PORT, protocol: 'TCP' };
  const peer = { name: 'peer', port: PEER_PORT, protocol: 'TCP' };
  return [
    {
      metadata: { name: etcdName(cluster), labels },
      spec: { clusterIP: 'None', publishNotReadyAddresses: true, selector: labels, ports: [client, peer] },
    },
    // With no other member to go to, a client gains nothing by waiting for a probe.
    {
      metadata: { name: etcdClientName(cluster), labels },
      spec: { selector: labels, ports: [client], publishNotReadyAddresses: isAlone },
    },
  ];
}
