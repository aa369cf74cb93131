import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { etcdMemberName, secretName } from '../../../api/names.js';
import type { Pod, Secret } from '../../../kube/resources.js';
import { encodeSecretData } from '../../../kube/secret-data.js';
import type { Blueprint } from '../blueprint.js';
import type { Member } from './survey.js';
import { peerUrl } from './workload.js';

// etcd reads these settings only when it has no data, and exits unless they name it. So they name the one member
// that may start empty, and at all other times none: a member that forgot its votes must not vote again.

function settingsOf({ cluster }: Blueprint, state: 'new' | 'existing', peers: readonly string[]): Secret {
  const data = encodeSecretData({ 'initial-cluster': peers.join(','), 'initial-cluster-state': state });
  return { metadata: { name: secretName(cluster, 'etcd-members') }, type: CLUSTER_SECRET_TYPE, data };
}

export function foundingSettings(blueprint: Blueprint): Secret {
  const name = etcdMemberName(blueprint.cluster, 0);
  return settingsOf(blueprint, 'new', [`${name}=${peerUrl(blueprint, name)}`]);
}

/** Admits the learner among the members, if there is one. */
export function joiningSettings(
  blueprint: Blueprint,
  members: readonly Pick<Member, 'ordinal' | 'isLearner'>[],
): Secret {
  const seats = members.some(({ isLearner }) => isLearner) ? members : [{ ordinal: 0, isLearner: false }];
  const peers = seats.map(({ ordinal, isLearner }) => {
    const name = etcdMemberName(blueprint.cluster, ordinal);
    return `${isLearner ? name : `voter-${ordinal}`}=${peerUrl(blueprint, name)}`;
  });
  return settingsOf(blueprint, 'existing', peers);
}

/** Whether the pod's etcd has just exited because it has no data and the settings do not name it. */
export function foundNoData(pod: Pod | undefined): boolean {
  const { state, lastState } = pod?.status?.containerStatuses?.find(({ name }) => name === 'etcd') ?? {};
  const exit = state?.terminated ?? (state?.waiting && lastState?.terminated);
  return !!exit?.message?.includes("couldn't find local name");
}
