import { afterAll, beforeAll } from '@jest/globals';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { allow, host, LAB_RANGES } from '../../support/host.js';
import { useLab } from '../../support/suite.js';
import { patchCluster } from '../../support/syncer.js';
import { createTenant, type Tenant, untilCondition } from '../../support/tenant.js';
import { spaceIn, untilDnsRuns } from '../../support/workloads/tenant-space.js';
import { serviceSpec } from '../../support/workloads/manifests.js';
import type { Space } from '../../support/workloads/space.js';
import { includeAddOns } from './add-ons.js';
import { offerTo } from './offers.js';
import { hostTarget } from '../../support/workloads/target.js';

/** Two tenants of one host. Each is as isolated as a new one is, until a test says otherwise. */
export interface Neighbours {
  /** It has no workers. */
  readonly ours: Tenant;
  /** It has one worker, add-on Services, and what the host offers. */
  readonly theirs: Tenant;
  /** In `ours`, with the pods `client` and `peer`. */
  readonly space: Space;
  /** In `theirs`, with the pod and the Service `web`. */
  readonly theirSpace: Space;
  /** On the host, with the pod `on-host`. */
  readonly hostSpace: Space;
}

export function useNeighbours(): () => Neighbours {
  const plainHost = hostTarget();
  afterAll(() => plainHost.cleanUp());
  const newNamespace = useLab('sharing');
  let neighbours: Neighbours;

  async function guardedNamespace(): Promise<string> {
    const namespace = await newNamespace();
    // Only the provider's own policies may stand around etcd.
    await host.delete(core.NETWORK_POLICIES, { metadata: { namespace, name: 'tests' } });
    return namespace;
  }

  beforeAll(async () => {
    const [ourNamespace, namespace, hostSpace] = await Promise.all([
      guardedNamespace(),
      guardedNamespace(),
      plainHost.namespace(),
    ]);
    const infrastructure = await offerTo(namespace, hostSpace);
    const [ours, theirs] = await Promise.all([
      createTenant({ namespace: ourNamespace, name: 'demo' }),
      createTenant({
        namespace,
        name: 'demo',
        workers: 1,
        infrastructure,
        edit: (objects) => includeAddOns(namespace, objects),
      }),
    ]);
    const [space, theirSpace] = await Promise.all([spaceIn(ours), spaceIn(theirs)]);
    await theirSpace.create(core.SERVICES, 'web', { spec: serviceSpec('web') });
    await Promise.all([
      space.runPod('peer'),
      space.runPod('client'),
      theirSpace.runPod('web'),
      hostSpace.runPod('on-host'),
      untilDnsRuns(ours),
    ]);
    neighbours = { ours, theirs, space, theirSpace, hostSpace };
  });
  return () => neighbours;
}

/** Lets the tenant's pods and API server talk to this process. */
export async function makeReachable(tenant: Tenant): Promise<void> {
  await allow(tenant.namespace, { egressRanges: LAB_RANGES });
  await patchCluster(tenant, { network: { allowedEgressRanges: LAB_RANGES, allowedIngressRanges: LAB_RANGES } });
  await untilCondition(NESTED_CLUSTERS, tenant, 'SettingsAllowed');
}
