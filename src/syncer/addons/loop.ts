import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { covers } from '../../kube/covers.js';
import { digest, sameJson } from '../../kube/digest.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import { SERVICES } from '../../kube/resources.js';
import { gatewayWebhooks, WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME } from '../../protocol/webhooks.js';
import { withHostAddresses } from '../kinds/services/host-service.js';
import type { Loop, Tenant } from '../tenant.js';
import { DNS_SERVICE, dnsAddons } from './dns.js';

const ADDONS = { name: 'addons' };
// Most of these kinds are not worth a watch in every tenant.
const RECHECK_MILLISECONDS = 60_000;

const isEdited = ({ metadata: { managedFields = [] } }: KubeObject): boolean =>
  new Set(managedFields.filter(({ subresource }) => !subresource).map(({ manager }) => manager)).size > 1;

/** Keeps what a tenant needs from us in place: the Service webhook and CoreDNS. */
export function addonLoop(tenant: Tenant): Loop {
  const { api, caches } = tenant;

  async function reconcile(): Promise<Result> {
    await ensureWebhooks(tenant);
    const { settings } = tenant;
    for (const { resource, object, inputs, isRefreshed, isRefused } of dnsAddons(settings)) {
      const live = await api.get(resource, object.metadata);
      const applied = live?.metadata.annotations?.[INPUTS_ANNOTATION];
      // One without the annotation is the tenant's own.
      if (live && applied === undefined) continue;
      const isOutdated = live && (isRefused?.(live) || (isRefreshed && !isEdited(live) && !covers(live, object)));
      if (applied === digest(inputs) && !isOutdated) continue;
      await api.apply(resource, {
        ...(resource === SERVICES && !live ? await withHostAddresses(tenant, object) : object),
        metadata: {
          ...object.metadata,
          annotations: { ...object.metadata.annotations, [INPUTS_ANNOTATION]: digest(inputs) },
        },
      });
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
async function ensureWebhooks({ api, caches, settings, gatewayCa }: Tenant): Promise<void> {
  const desired = gatewayWebhooks(settings.gatewayHost, gatewayCa);
  const live = caches.webhooks.get({ name: WEBHOOK_NAME });
  if (sameJson(live?.webhooks, desired.webhooks)) return;
  caches.webhooks.remember(
    await (live
      ? api.replace(WEBHOOK_CONFIGURATIONS, { ...live, webhooks: desired.webhooks })
      : api.create(WEBHOOK_CONFIGURATIONS, desired)),
  );
}
