import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { serviceWebhook, WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME } from '../../protocol/service-webhook.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { digest, sameJson } from '../../kube/digest.js';
import { keyOf } from '../../kube/objects.js';
import { SERVICES } from '../../kube/resources.js';
import { withHostAddresses } from '../kinds/services/host-service.js';
import type { Loop, Tenant } from '../tenant.js';
import { DNS_SERVICE, dnsAddons } from './dns.js';
import { metricsAddons } from './metrics.js';

const ADDONS = { name: 'addons' };
// Most of these kinds are not worth a watch in every tenant.
const RECHECK_MILLISECONDS = 60_000;

/** Keeps what a tenant needs from us in place: the Service webhook, CoreDNS and the metrics API. */
export function addonLoop(tenant: Tenant): Loop {
  const { api, caches } = tenant;

  async function reconcile(): Promise<Result> {
    await ensureServiceWebhook(tenant);
    const { settings } = tenant;
    const metrics = metricsAddons(tenant.hostScope.id, settings.gatewayHost, tenant.gatewayCa);
    for (const { resource, object, inputs } of [...dnsAddons(settings), ...(settings.metrics ? metrics : [])]) {
      const live = await api.get(resource, object.metadata);
      const applied = live?.metadata.annotations?.[INPUTS_ANNOTATION];
      // One without the annotation is the tenant's own.
      if (live && (applied === undefined || applied === digest(inputs))) continue;
      await api.apply(resource, {
        ...(resource === SERVICES && !live ? await withHostAddresses(tenant, object) : object),
        metadata: { ...object.metadata, annotations: { [INPUTS_ANNOTATION]: digest(inputs) } },
      });
    }
    for (const { resource, object } of settings.metrics ? [] : metrics.reverse()) {
      const live = await api.get(resource, object.metadata);
      if (live?.metadata.annotations?.[INPUTS_ANNOTATION] !== undefined) await api.delete(resource, live);
    }
    return retryAfter(RECHECK_MILLISECONDS);
  }

  return {
    name: 'addons',
    workers: 1,
    reconcile,
    onSettings: () => [ADDONS],
    subject: () => caches.namespaces.get({ name: DNS_SERVICE.namespace }),
    watch: (controller) =>
      controller
        .watch(caches.webhooks, () => [ADDONS])
        .watch(caches.services, ({ metadata }) => (keyOf(metadata) === keyOf(DNS_SERVICE) ? [ADDONS] : [])),
  };
}

/** Undoes any edit: one that narrowed the webhook would let a Service have an address that is not its own. */
async function ensureServiceWebhook({ api, caches, settings, gatewayCa }: Tenant): Promise<void> {
  const desired = serviceWebhook(settings.gatewayHost, gatewayCa);
  const live = caches.webhooks.get({ name: WEBHOOK_NAME });
  if (sameJson(live?.webhooks, desired.webhooks)) return;
  caches.webhooks.remember(
    await (live
      ? api.replace(WEBHOOK_CONFIGURATIONS, { ...live, webhooks: desired.webhooks })
      : api.create(WEBHOOK_CONFIGURATIONS, desired)),
  );
}
