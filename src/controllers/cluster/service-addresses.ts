import { isIPv6 } from 'node:net';
import type { Cluster } from '../../api/cluster-api.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { gatewayWebhooks, WEBHOOK_CONFIGURATIONS } from '../../protocol/webhooks.js';
import type { Client } from '../../kube/client.js';
import { ApiError } from '../../kube/errors.js';
import { SERVICES } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { findAuthority, findTenant, withTenant } from '../tenant.js';

/** The API server gives its own Service the first address of the range, which is that of the host's API. */
async function moveApiService(tenant: Client, clusterIP: string): Promise<void> {
  const live = await tenant.get(SERVICES, { namespace: 'default', name: 'kubernetes' });
  if (!live || live.spec?.clusterIP === clusterIP) return;
  const { namespace, name, labels } = live.metadata;
  const spec = { ...live.spec, clusterIP, clusterIPs: [clusterIP], ipFamilies: [isIPv6(clusterIP) ? 'IPv6' : 'IPv4'] };
  await tenant.delete(SERVICES, live);
  await tenant.create(SERVICES, { metadata: { namespace, name, labels }, spec });
}

/** Makes a new tenant's Services depend on the gateway before the tenant is reported as provisioned. The syncer may be down. */
export async function prepareServices(
  context: Context,
  cluster: Cluster,
  { gatewayHost, apiAddress }: TenantSettings,
): Promise<void> {
  const webhook = gatewayWebhooks(gatewayHost, (await findAuthority(context, cluster, 'gateway')).cert);
  await withTenant(context, await findTenant(context, cluster), async (tenant) => {
    // Data that has it is an earlier tenant's, whose own webhooks may refuse us. The syncer moves all its Services.
    if (await tenant.get(WEBHOOK_CONFIGURATIONS, webhook.metadata)) return;
    try {
      await tenant.create(WEBHOOK_CONFIGURATIONS, webhook);
      await moveApiService(tenant, apiAddress);
    } catch (error) {
      // A tenant's refusal must not stop its start. The syncer does the same again.
      if (!(error instanceof ApiError)) throw error;
    }
  });
}
