import { Fault, type NotReady } from '../../../api/conditions.js';
import { apiServerUrl } from '../../../api/names.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import type { Client } from '../../../kube/client.js';
import { messageOf } from '../../../kube/errors.js';
import { secretText } from '../../../kube/objects.js';
import { type Lease, LEASES } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import type { Context } from '../../context.js';
import { pairIn, withTenant } from '../../tenant.js';
import type { ClusterKey } from '../desired-state.js';
import type { ApiClient } from '../components/api-client.js';
import { certificatesName, settingsOf } from '../components/definition.js';
import { podsOf } from '../components/workloads.js';

// It renews every 2 s, and these are 3 s apart.
const MOST_UNCHANGED_READS = 3;
// What the tenant admits can change while the Lease does not.
const READS_A_DRY_RUN = 10;

/** Why the tenant's admission would not let the component create or renew its Lease, if it would not. */
function refusalOf(context: Context, key: ClusterKey, component: ApiClient): Promise<string | undefined> {
  const { namespace, cluster } = key;
  const secret = context.caches.secrets.get({ namespace, name: certificatesName(cluster, component) });
  const tenant = {
    server: apiServerUrl(cluster, namespace),
    authority: { cert: secretText(secret, 'ca.crt'), key: '' },
  };
  const metadata = { namespace: 'kube-system', name: component.program };
  const tryWrite = async (client: Client): Promise<string | undefined> => {
    const lease = await client.get(LEASES, metadata);
    const dryRun = { dryRun: true };
    const write = lease ? client.replace(LEASES, lease, dryRun) : client.create(LEASES, { metadata }, dryRun);
    return write.then(() => undefined, messageOf);
  };
  // An API that cannot even be read refuses nothing.
  return withTenant(context, tenant, tryWrite, pairIn(secret, 'client')).catch(() => undefined);
}

/**
 * Is given a component's Lease at each read, and reports when a pod that the host shows as ready has stopped renewing it,
 * or is refused it. One that cannot get the Lease passes its probes, as any standby does.
 */
export function leaseRenewalCheck(
  context: Context,
  key: ClusterKey,
  component: ApiClient,
): (object: NestedControlPlane, lease: Lease | undefined) => Promise<NotReady | undefined> {
  let seen: { readonly version?: string; unchanged: number; refusal?: string } = { unchanged: 0 };
  return async (object, lease) => {
    const ready = podsOf(context, key, component).filter(isPodReady);
    const settings = settingsOf(component, object.spec);
    const hasOwnPace = settings?.extraArgs?.some(({ name }) => name.startsWith('leader-elect'));
    const holder = lease?.spec?.holderIdentity?.split('_')[0];
    const isHeld = ready.some(({ metadata }) => metadata.name === holder);
    const version = lease && `${lease.metadata.resourceVersion} ${isHeld}`;
    if (ready.length > 0 && !hasOwnPace && version === seen.version) seen.unchanged++;
    else seen = { version, unchanged: 0 };
    const current = seen;
    if (current.unchanged < MOST_UNCHANGED_READS) return undefined;
    if (current.unchanged % READS_A_DRY_RUN === MOST_UNCHANGED_READS) {
      const asking = refusalOf(context, key, component).then((refusal) => Object.assign(current, { refusal }));
      // No Lease may also mean that the API is silent, and reporting that must not wait.
      if (lease) await asking;
    }
    if (current.refusal) {
      const message = `${component.program} cannot work, because the tenant refuses its Lease: exempt the Lease from the tenant's webhooks and policies. ${current.refusal}`;
      return { reason: Fault.LeaseRefused, message };
    }
    const message = `Pod ${holder} has stopped renewing its Lease: check the pod and its node`;
    return isHeld ? { reason: Fault.LeaseNotRenewed, message } : undefined;
  };
}
