import { componentLabels } from '../../../api/labels.js';
import { apiServerUrl } from '../../../api/names.js';
import { type Lease, LEASES, type Pod, PODS } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { isFinished } from '../../../kube/workloads.js';
import type { KeyPair } from '../../../pki/certificate.js';
import { withTenant } from '../../tenant.js';
import { overwrite, withEtcd } from '../etcd/access.js';
import type { BaseScope } from '../scope.js';
import type { ApiClient } from './api-client.js';
import { podsOf } from './workloads.js';

/** Whether the process that acquired the Lease in this pod has ended since. Both times are from its node's clock. */
export function holderHasEnded({ spec }: Lease, pod: Pod, container: string): boolean {
  const { state, lastState, restartCount } =
    pod.status?.containerStatuses?.find(({ name }) => name === container) ?? {};
  const ends = [
    state?.terminated?.finishedAt,
    lastState?.terminated?.finishedAt,
    restartCount ? state?.running?.startedAt : undefined,
  ];
  return isFinished(pod) || ends.some((end) => Date.parse(spec?.acquireTime ?? '') < Date.parse(end ?? ''));
}

/** The name of the holder's pod. */
const holderOf = (lease: Lease | undefined): string | undefined => lease?.spec?.holderIdentity?.split('_')[0];

/** Whether the monitor has just seen the Lease with a process that still runs, which saves a connection of our own. */
function isSeenHeld({ context, desired }: BaseScope, component: ApiClient): boolean {
  const lease = context.leases.get(desired.reference.uid)?.find((one) => one?.metadata.name === component.program);
  const holder = podsOf(context, desired, component).find(({ metadata }) => metadata.name === holderOf(lease));
  return !!lease && !!holder && !holderHasEnded(lease, holder, component.program);
}

/** A component that elects a leader would otherwise wait out the Lease of a process that has ended. */
export async function clearStaleLease(scope: BaseScope, authority: KeyPair, component: ApiClient): Promise<void> {
  const { context, desired } = scope;
  const { cluster, namespace } = desired;
  const { program } = component;
  if (isSeenHeld(scope, component)) return;
  const lease = await withTenant(context, { server: apiServerUrl(cluster, namespace), authority }, (tenant) =>
    tenant.get(LEASES, { namespace: 'kube-system', name: program }),
  );
  const hostname = holderOf(lease);
  if (!lease || !hostname || !/^[-a-z0-9]{1,63}$/.test(hostname)) return;
  const holder =
    podsOf(context, desired, component).find(({ metadata }) => metadata.name === hostname) ??
    // The cache may not have seen the holder yet.
    (await context.host.get(PODS, { namespace, name: hostname }));
  // A clone's data names a pod of its original, which may well be running.
  const isOwn = matches({ matchLabels: componentLabels(cluster, component.name) }, holder?.metadata.labels);
  if (holder && isOwn && !holderHasEnded(lease, holder, program)) return;
  await withEtcd(context, desired, (etcd) => overwrite(etcd, 'Lease', lease));
}
