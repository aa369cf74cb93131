import { DOMAIN } from '../../api/labels.js';
import { NESTED_CLUSTER_CLAIMS } from '../../api/nested-cluster-claim.js';
import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../api/nested-control-plane.js';
import { isAwake } from '../../api/sleep.js';
import { sleep } from '../../kube/clock.js';
import { hasCode } from '../../kube/errors.js';
import type { ObjectName } from '../../kube/objects.js';
import type { Host } from '../host/host.js';
import { claimOfCluster } from './claims.js';
import { findTenantIfExists, type TenantName } from './find.js';

/** A time for a request in a NestedControlPlane. By a slow clock of ours, it would seem to have been answered already. */
export async function hostTime({ client }: Host, name: ObjectName): Promise<string> {
  const patch = { metadata: { annotations: { [`${DOMAIN}/clock`]: 'read' } } };
  const { metadata } = await client.patch(NESTED_CONTROL_PLANES, name, patch, { dryRun: true });
  const { managedFields = [] } = metadata as { managedFields?: { time?: string }[] };
  const latest = Math.max(...managedFields.map(({ time }) => Date.parse(time ?? '') || 0));
  // It has only whole seconds. This is the next, once it has come.
  await sleep(1000);
  return new Date(latest + 1000).toISOString();
}

export async function requestWake(host: Host, { metadata }: NestedControlPlane): Promise<NestedControlPlane> {
  return host.client.patch(NESTED_CONTROL_PLANES, metadata, {
    spec: { sleep: { wakeAfter: await hostTime(host, metadata) } },
  });
}

/** A forwarded port leads to a pod, so a request to a sleeping tenant never reaches its activator. Returns whether it slept. */
export async function wakeIfAsleep(host: Host, { namespace, name }: TenantName): Promise<boolean> {
  const controlPlane = (await findTenantIfExists({ ...host, namespace }, name))?.controlPlane;
  if (controlPlane?.status?.sleep?.state === 'Asleep') {
    // A claim's holder may not change the control plane.
    const claim = await claimOfCluster(host, { namespace, name });
    const spec = { wakeAfter: new Date().toISOString() };
    await requestWake(host, controlPlane).catch((error: unknown) =>
      claim && hasCode(error, 403)
        ? host.client.patch(NESTED_CLUSTER_CLAIMS, claim.metadata, { spec })
        : Promise.reject(error),
    );
  }
  return !isAwake(controlPlane);
}

/** Whether a request that went by the tenant's usual address would still be held. */
export async function holdsRequests(host: Host, { namespace, name }: TenantName): Promise<boolean> {
  const controlPlane = (await findTenantIfExists({ ...host, namespace }, name))?.controlPlane;
  return !isAwake(controlPlane) || !!controlPlane?.status?.sleep?.heldUntil;
}
