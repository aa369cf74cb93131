import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { GATEWAY_PORT, METRICS_GROUP, metricsService } from '../../api/names.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { digest } from '../../kube/digest.js';
import { isDeleting, keyOf, type KubeObject, type ObjectName } from '../../kube/objects.js';
import { API_SERVICES, type ApiService, CLUSTER_ROLES, type Pod, SERVICES } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import type { Loop, Tenant } from '../tenant.js';
import type { Addon } from './dns.js';

const API_SERVICE = { name: `v1beta1.${METRICS_GROUP}` };
const GROUP = { group: METRICS_GROUP, version: 'v1beta1', groupPriorityMinimum: 100, versionPriority: 100 };
/** As metrics-server's own manifest has it. */
const STOCK_SERVICE = { namespace: 'kube-system', name: 'metrics-server' };
const STOCK_SPEC = { ...GROUP, service: { ...STOCK_SERVICE, port: 443 }, insecureSkipTLSVerify: true };
const LAST_APPLIED_ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

const RECHECK_MILLISECONDS = 60_000;
// An uninstall deletes the APIService just after its Service.
const UNINSTALL_MILLISECONDS = 5000;

const inputsOf = (object: KubeObject | undefined): string | undefined =>
  object?.metadata.annotations?.[INPUTS_ANNOTATION];

function supportingAddons({ hostScope, settings: { gatewayHost } }: Tenant): Addon[] {
  return [
    {
      resource: SERVICES,
      object: { metadata: metricsService(hostScope.id), spec: { type: 'ExternalName', externalName: gatewayHost } },
      inputs: gatewayHost,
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

/**
 * It records its fields as kubectl would, so that `kubectl apply` of another APIService removes them. The port would
 * otherwise stay, and so would the CA, which the API server refuses beside `insecureSkipTLSVerify`.
 */
function apiService(spec: ApiService['spec']): ApiService {
  const applied = { metadata: { ...API_SERVICE, annotations: { [INPUTS_ANNOTATION]: digest(spec) } }, spec };
  const annotations = { ...applied.metadata.annotations, [LAST_APPLIED_ANNOTATION]: JSON.stringify(applied) };
  return { metadata: { ...API_SERVICE, annotations }, spec };
}

/** Keeps the metrics API served: by the tenant's own APIService, else by its metrics-server, else by the gateway. */
export function metricsLoop(tenant: Tenant): Loop {
  const { api, caches, hostScope } = tenant;
  const service = metricsService(hostScope.id);
  /** The Service behind the tenant's own APIService. */
  let theirs: string | undefined;

  function isStockPod({ metadata }: Pod): boolean {
    const matchLabels =
      metadata.namespace === STOCK_SERVICE.namespace && caches.services.get(STOCK_SERVICE)?.spec?.selector;
    return !!matchLabels && matches({ matchLabels }, metadata.labels);
  }

  /** A ClusterResourceSet leaves an object that exists alone, so the APIService in its manifest may never be applied. */
  const isStockReady = (): boolean =>
    !!caches.services.get(STOCK_SERVICE)?.spec?.ports?.some(({ port }) => port === STOCK_SPEC.service.port) &&
    caches.pods.list().some((pod) => isStockPod(pod) && isConditionTrue(pod, 'Ready') && !isDeleting(pod));

  /** The annotation outlasts a patch that leads the APIService elsewhere. */
  function isOurs(live: ApiService): boolean {
    const isLedTo = ({ namespace, name }: ObjectName): boolean =>
      live.spec?.service?.namespace === namespace && live.spec?.service?.name === name;
    return inputsOf(live) !== undefined && isLedTo(inputsOf(live) === digest(STOCK_SPEC) ? STOCK_SERVICE : service);
  }

  async function syncApiService(): Promise<void> {
    const live = await api.get(API_SERVICES, API_SERVICE);
    const { namespace, name = '' } = live?.spec?.service ?? {};
    theirs = live && !isOurs(live) ? keyOf({ namespace, name }) : undefined;
    if (theirs !== undefined) return;
    const caBundle = Buffer.from(tenant.gatewayCa).toString('base64');
    const gateway = tenant.settings.metrics && { ...GROUP, service: { ...service, port: GATEWAY_PORT }, caBundle };
    // Nothing would make it again after a restart of metrics-server.
    const isLastOne = !gateway && inputsOf(live) === digest(STOCK_SPEC) && !!caches.services.get(STOCK_SERVICE);
    const spec = isLastOne || (live && isStockReady()) ? STOCK_SPEC : gateway;
    if (!spec) return live && api.delete(API_SERVICES, live, { ifUnchanged: true });
    const desired = apiService(spec);
    // Neither write may land on one that the tenant has applied meanwhile.
    if (!live) await api.create(API_SERVICES, desired);
    else if (inputsOf(live) !== inputsOf(desired) || !live.metadata.annotations?.[LAST_APPLIED_ANNOTATION]) {
      const annotations = { ...live.metadata.annotations, ...desired.metadata.annotations };
      await api.replace(API_SERVICES, { metadata: { ...live.metadata, annotations }, spec });
    }
  }

  async function syncAddon({ resource, object, inputs }: Addon): Promise<void> {
    const live = await api.get(resource, object.metadata);
    // One without the annotation is the tenant's own.
    if (live && inputsOf(live) === undefined) return;
    if (!tenant.settings.metrics) return live && api.delete(resource, live);
    const annotations = { [INPUTS_ANNOTATION]: digest(inputs) };
    if (inputsOf(live) !== digest(inputs))
      await api.apply(resource, { ...object, metadata: { ...object.metadata, annotations } });
  }

  async function reconcile(): Promise<Result> {
    // An APIService is never left without its Service.
    if (!tenant.settings.metrics) await syncApiService();
    for (const addon of supportingAddons(tenant)) await syncAddon(addon);
    if (tenant.settings.metrics) await syncApiService();
    const isGoing =
      theirs && tenant.settings.metrics && !caches.services.list().some(({ metadata }) => keyOf(metadata) === theirs);
    return retryAfter(isGoing ? UNINSTALL_MILLISECONDS : RECHECK_MILLISECONDS);
  }

  return {
    name: 'metrics-api',
    workers: 1,
    reconcile,
    onSettings: () => [API_SERVICE],
    subject: () => caches.namespaces.get({ name: service.namespace }),
    watch: (controller) =>
      controller
        .watch(caches.services, ({ metadata }) =>
          [keyOf(STOCK_SERVICE), theirs].includes(keyOf(metadata)) ? [API_SERVICE] : [],
        )
        .watch(caches.pods, (pod) => (isStockPod(pod) ? [API_SERVICE] : [])),
  };
}
