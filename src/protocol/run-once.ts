import type { Pod } from '../kube/resources.js';
import { DOMAIN } from '../api/labels.js';

// How the syncer and the manager together keep a tenant's pod from running twice, and keep its end.

/** The finalizer of a host pod whose end the tenant has yet to see, and a label by which to find such pods. */
export const RUN_ONCE = `${DOMAIN}/run-once`;
/** On a pod's token Secret: the UID of the host pod that was made for it. */
export const HOST_POD_LABEL = `${DOMAIN}/host-pod`;
/** On that Secret: the host pod's last state, if the manager let it go before a syncer had seen that. */
export const LAST_STATE_ANNOTATION = `${DOMAIN}/last-state`;

export const hasRunOnceFinalizer = ({ metadata }: Pod): boolean => metadata.finalizers?.includes(RUN_ONCE) ?? false;

/** Only finalizers keep it: its kubelet is done with it, or it was deleted by force. */
export const isPastGrace = ({ metadata }: Pod): boolean => metadata.deletionGracePeriodSeconds === 0;

/** A merge patch that removes the finalizer and the label from this very version. */
export function withoutRunOnce({ metadata: { resourceVersion, finalizers = [] } }: Pod): object {
  const others = finalizers.filter((one) => one !== RUN_ONCE);
  return { metadata: { resourceVersion, finalizers: others, labels: { [RUN_ONCE]: null } } };
}

/** What shows whether a host pod ran, and how it ended. */
export function lastStateOf({ metadata, spec, status }: Pod): Pod {
  const { name, uid, generation, deletionTimestamp, deletionGracePeriodSeconds } = metadata;
  return {
    metadata: { name, uid, generation, deletionTimestamp, deletionGracePeriodSeconds },
    spec: { nodeName: spec?.nodeName, containers: [] },
    status,
  };
}
