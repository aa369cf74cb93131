import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { etcdMemberName, secretName } from '../../../api/names.js';
import { encodeSecretData } from '../../../kube/objects.js';
import type { Pod, Secret } from '../../../kube/resources.js';
import type { DesiredState } from '../desired-state.js';
import type { Member } from './quorum.js';
import { peerUrl } from './settings.js';

// etcd reads these settings only when it has no data, and exits unless they name it. So they name the one member
// that may start empty, and at all other times none: a member that forgot its votes must not vote again.

function settingsOf({ cluster }: DesiredState, state: 'new' | 'existing', peers: readonly string[]): Secret {
  const data = encodeSecretData({ 'initial-cluster': peers.join(','), 'initial-cluster-state': state });
  return { metadata: { name: secretName(cluster, 'etcd-members') }, type: CLUSTER_SECRET_TYPE, data };
}

export function foundingSettings(desired: DesiredState): Secret {
  const name = etcdMemberName(desired.cluster, 0);
  return settingsOf(desired, 'new', [`${name}=${peerUrl(desired, name)}`]);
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
  return settingsOf(desired, 'existing', peers);
}

/** Whether the pod's etcd has just exited because it has no data and the settings do not name it. */
export function foundNoData(pod: Pod | undefined): boolean {
  const { state, lastState } = pod?.status?.containerStatuses?.find(({ name }) => name === 'etcd') ?? {};
  const exit = state?.terminated ?? (state?.waiting && lastState?.terminated);
  return !!exit?.message?.includes("couldn't find local name");
}
