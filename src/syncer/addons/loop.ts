import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { GATEWAY_PORT, METRICS_GROUP, metricsService } from '../../api/names.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { covers } from '../../kube/covers.js';
import { digest, sameJson } from '../../kube/digest.js';
import { keyOf, type KubeObject } from '../../kube/objects.js';
import { CLUSTER_ROLES, resource, SERVICES } from '../../kube/resources.js';
import { serviceWebhook, WEBHOOK_CONFIGURATIONS, WEBHOOK_NAME } from '../../protocol/service-webhook.js';
import { withHostAddresses } from '../kinds/services/host-service.js';
import type { Loop, Tenant } from '../tenant.js';
import { type Addon, DNS_SERVICE, dnsAddons } from './dns.js';

const ADDONS = { name: 'addons' };
// Most of these kinds are not worth a watch in every tenant.
const RECHECK_MILLISECONDS = 60_000;

const isEdited = ({ metadata: { managedFields = [] } }: KubeObject): boolean =>
  new Set(managedFields.filter(({ subresource }) => !subresource).map(({ manager }) => manager)).size > 1;

/** Keeps what a tenant needs from us in place: the Service webhook, CoreDNS and the metrics API. */
export function addonLoop(tenant: Tenant): Loop {
  const { api, caches } = tenant;

  async function reconcile(): Promise<Result> {
    await ensureServiceWebhook(tenant);
    const { settings } = tenant;
    const metrics = metricsAddons(tenant.hostScope.id, settings.gatewayHost, tenant.gatewayCa);
    for (const { resource, object, inputs, isRefreshed } of [
      ...dnsAddons(settings),
      ...(settings.metrics ? metrics : []),
    ]) {
      const live = await api.get(resource, object.metadata);
      const applied = live?.metadata.annotations?.[INPUTS_ANNOTATION];
      // One without the annotation is the tenant's own.
      if (live && applied === undefined) continue;
      const isOutdated = live && isRefreshed && !isEdited(live) && !covers(live, object);
      if (applied === digest(inputs) && !isOutdated) continue;
      await api.apply(resource, {
        ...(resource === SERVICES && !live ? await withHostAddresses(tenant, object) : object),
        metadata: {
          ...object.metadata,
          annotations: { ...object.metadata.annotations, [INPUTS_ANNOTATION]: digest(inputs) },
        },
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

/** Has the tenant's API server ask the gateway for the metrics API. */
function metricsAddons(id: string, gatewayHost: string, gatewayCa: string): Addon[] {
  const service = metricsService(id);
  const spec = {
    group: METRICS_GROUP,
    version: 'v1beta1',
    groupPriorityMinimum: 100,
    versionPriority: 100,
    service: { ...service, port: GATEWAY_PORT },
    caBundle: Buffer.from(gatewayCa).toString('base64'),
  };
  return [
    {
      resource: SERVICES,
      object: { metadata: service, spec: { type: 'ExternalName', externalName: gatewayHost } },
      inputs: gatewayHost,
    },
    {
      resource: resource('apiregistration.k8s.io/v1', 'APIService', 'apiservices'),
      object: { metadata: { name: `v1beta1.${METRICS_GROUP}` }, spec },
      inputs: spec,
    },
    {
      resource: CLUSTER_ROLES,
      object: {
        metadata: { name: 'capn:metrics-reader', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } },
        rules: [{ apiGroups: [METRICS_GROUP], resources: ['pods', 'nodes'], verbs: ['get', 'list'] }],
      },
    },
  ];
}
