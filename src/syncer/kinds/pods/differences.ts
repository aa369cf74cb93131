import type { Pod } from '../../../kube/resources.js';
import { Refusal } from '../../refusal.js';
import { shortName } from './hostname.js';
import { issuedItems, READABLE_BY_ALL } from './projections.js';
import type { SchedulingTarget } from './scheduling.js';

// Admission gives this volume to nearly every pod, and no client looks at the owner of its files.
const API_ACCESS = /^kube-api-access-/;

/** What the host's kubelet will do differently for a pod that runs all the same. */
export function differencesFor(pod: Pod, host: Pod, target: SchedulingTarget): Refusal[] {
  const unowned = (pod.spec?.volumes ?? []).filter(
    (volume) =>
      !API_ACCESS.test(volume.name) &&
      volume.projected?.sources?.some((_, index) =>
        issuedItems(pod, volume, index)?.some(({ mode }) => mode === READABLE_BY_ALL),
      ),
  );
  const messages = unowned.map(
    ({ name }) =>
      `The tokens and certificates in volume ${name} cannot belong to the pod's user. They are root's, and the user can read them. Set fsGroup to make them private`,
  );
  if (pod.spec?.hostNetwork && target.on === 'machine')
    messages.push(`On the host's network, the pod has the hostname of its host node, and not that of ${target.node}`);
  if (!pod.spec?.hostNetwork && shortName(pod).includes('.') && !host.spec?.hostnameOverride)
    messages.push(
      `The pod's hostname is ${host.spec?.hostname}. A dot in it needs the feature gate HostnameOverride, which the host does not have on`,
    );
  return messages.map((message) => new Refusal('NotSupported', message));
}
