import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { componentLabels } from '../../../api/labels.js';
import { ETCD_PORT, etcdClientName, etcdMemberName, etcdName, secretName, serviceHost } from '../../../api/names.js';
import { DEFAULT_ETCD_QUOTA } from '../../../api/nested-control-plane.js';
import { encodeSecretData } from '../../../kube/objects.js';
import { parseQuantity } from '../../../kube/quantity.js';
import type { Pod, Secret, Service } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';
import type { Member } from './quorum.js';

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

// etcd reads the settings below only when it has no data, and exits unless they name it. So they name the one member
// that may start empty, and at all other times none: a member that forgot its votes must not vote again.

function startSettings({ cluster }: DesiredState, state: 'new' | 'existing', peers: readonly string[]): Secret {
  const data = encodeSecretData({ 'initial-cluster': peers.join(','), 'initial-cluster-state': state });
  return { metadata: { name: secretName(cluster, 'etcd-members') }, type: CLUSTER_SECRET_TYPE, data };
}

export function foundingSettings(desired: DesiredState): Secret {
  const name = etcdMemberName(desired.cluster, 0);
  return startSettings(desired, 'new', [`${name}=${peerUrl(desired, name)}`]);
}

/** Admits the learner among the members, if there is one. */
export function joiningSettings(
  desired: DesiredState,
  members: readonly Pick<Member, 'ordinal' | 'isLearner'>[],
): Secret {
  const listed = members.some(({ isLearner }) => isLearner) ? members : [{ ordinal: 0, isLearner: false }];
  const peers = listed.map(({ ordinal, isLearner }) => {
    const name = etcdMemberName(desired.cluster, ordinal);
    return `${isLearner ? name : `voter-${ordinal}`}=${peerUrl(desired, name)}`;
  });
  return startSettings(desired, 'existing', peers);
}

/** Whether the pod's etcd has just exited because it has no data and the settings do not name it. */
export function foundNoData(pod: Pod | undefined): boolean {
  const { state, lastState } = pod?.status?.containerStatuses?.find(({ name }) => name === 'etcd') ?? {};
  const exit = state?.terminated ?? (state?.waiting && lastState?.terminated);
  return !!exit?.message?.includes("couldn't find local name");
}
