import { beforeAll, describe, expect, test } from '@jest/globals';
import { GATEWAY_PORT, gatewayHost, metricsHost, tenantId } from '../../../src/api/names.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { PODS } from '../../../src/kube/resources.js';
import { createNamespace } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { onHost, patchCluster } from '../../support/syncer.js';
import { createTenant, type Tenant, untilCondition } from '../../support/tenant.js';
import { spaceIn } from '../../support/workloads/tenant-space.js';
import { offers, useOffers } from './sharing/offers.js';
import { settings } from './sharing/settings.js';
import { sharedHost } from './sharing/shared-host.js';

// What tenants and their host do to each other, as far as it shows without traffic or a running container.

const provider = useProvider();
let tenant: Tenant;

beforeAll(async () => {
  tenant = await createTenant({ namespace: await createNamespace('sharing'), name: 'demo' });
});

sharedHost(() => tenant, provider);
// Last, since it leaves pods that the syncer tries again and again.
settings(() => tenant);

describe('a second tenant', () => {
  const other = useOffers();

  test("the gateway gives nothing to either tenant's administrator", async () => {
    const { tenant: owner, space } = other();
    const id = tenantId(owner.namespace, owner.name);
    const server = `--server=https://${gatewayHost(id, 'capn-system')}:${GATEWAY_PORT}`;
    for (const caller of [owner, tenant]) {
      for (const name of [gatewayHost(id, 'capn-system'), metricsHost(id)]) {
        for (const path of [
          `/containerLogs/${space.name}/web/main`,
          '/apis/metrics.k8s.io/v1beta1/pods',
          '/admit/services',
        ]) {
          await expect(
            caller.kubectl([server, `--tls-server-name=${name}`, '--insecure-skip-tls-verify', 'get', `--raw=${path}`]),
          ).rejects.toThrow(/You must be logged in/);
        }
      }
    }
  });

  test('is not held up by one past its rate of requests, which is slowed, told so, and loses nothing', async () => {
    const [noisy, loud, quiet] = [tenant, await spaceIn(tenant), other().space];
    await patchCluster(noisy, { syncLimits: { requestsPerSecond: 3 } });
    await untilCondition(NESTED_CLUSTERS, noisy, 'SettingsAllowed');
    const pods = [];
    for (let index = 0; index < 80; index++)
      pods.push(await loud.createPod(`gated-${index}`, { schedulingGates: [{ name: 'example.test/never' }] }));
    await untilCondition(NESTED_CLUSTERS, noisy, 'WithinLimits', { reason: 'SyncThrottled' });
    await quiet.runPod('unaffected');
    await untilCondition(NESTED_CLUSTERS, noisy, 'WithinLimits');
    for (const pod of pods) expect(await onHost(noisy, PODS, pod)).toBeDefined();
    await patchCluster(noisy, { syncLimits: null });
  });

  offers(other, provider);
});
