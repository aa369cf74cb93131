import { ORIGIN_ANNOTATION } from '../../../api/labels.js';
import type { Client } from '../../../kube/client.js';
import { type Condition, isConditionTrue } from '../../../kube/conditions.js';
import { keyOf, type KubeObject, type ObjectName, type Resource } from '../../../kube/objects.js';
import { CUSTOM_DEFINITIONS, PODS, resource, SERVICES } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { ofCluster } from '../../caches.js';
import type { Context } from '../../context.js';
import type { BaseScope } from '../scope.js';

/** A Service of the tenant's that its API server calls: that of a webhook, or of an aggregated API. */
export interface Backend {
  /** Its namespace and name in the tenant. */
  readonly service: string;
  readonly onHost: ObjectName;
  /** The name of the APIService, for an aggregated API. */
  readonly apiService?: string;
}

type Configuration = KubeObject & { webhooks?: { clientConfig: { service?: ObjectName } }[] };
type ApiService = KubeObject & { spec?: { service?: ObjectName }; status?: { conditions?: Condition[] } };

const API_SERVICES = resource<ApiService>('apiregistration.k8s.io/v1', 'APIService', 'apiservices');
const CONFIGURATIONS: readonly Resource<Configuration>[] = ['Mutating', 'Validating'].map((type) =>
  resource('admissionregistration.k8s.io/v1', `${type}WebhookConfiguration`),
);
// Each costs requests in every second of a wake.
const MOST_BACKENDS = 50;

/** Whatever a webhook's failurePolicy: one that is ignored lets through what it would refuse. */
async function calledServices(tenant: Client): Promise<Omit<Backend, 'onHost'>[]> {
  const webhooks = await Promise.all([
    ...CONFIGURATIONS.map((kind) =>
      tenant.collect(kind, ({ webhooks = [] }) => webhooks.flatMap(({ clientConfig }) => clientConfig.service ?? [])),
    ),
    tenant.collect(CUSTOM_DEFINITIONS, ({ spec }) => spec.conversion?.webhook?.clientConfig?.service),
  ]);
  const aggregated = await tenant.collect(API_SERVICES, (one) =>
    one.spec?.service && isConditionTrue(one, 'Available')
      ? { service: keyOf(one.spec.service), apiService: one.metadata.name }
      : undefined,
  );
  return [...[...new Set(webhooks.flat(2).map(keyOf))].map((service) => ({ service })), ...aggregated];
}

/** By the host, since after a sleep the tenant still shows the pods that were stopped as ready. */
async function hasReadyPod({ host }: Context, service: ObjectName): Promise<boolean> {
  const selector = (await host.get(SERVICES, service))?.spec?.selector;
  if (!selector) return false;
  const pages = host.pages(PODS, { namespace: service.namespace, labelSelector: selector });
  for await (const { items } of pages) if (items.some(isPodReady)) return true;
  return false;
}

/** The backends that the tenant's own pods serve now. One that is down already is not worth waiting for at the wake. */
export async function servedBackends({ context, cluster }: BaseScope, tenant: Client): Promise<Backend[]> {
  const [infrastructure] = ofCluster(context.caches.nestedClusters, cluster.metadata);
  const namespace = infrastructure?.status?.workloadNamespace;
  if (!namespace) return [];
  const called = await calledServices(tenant);
  const hostNames = new Map<string | undefined, string>();
  for await (const { items } of context.host.pages(SERVICES, { namespace }))
    for (const { metadata, spec } of items)
      if (spec?.selector) hostNames.set(metadata.annotations?.[ORIGIN_ANNOTATION], metadata.name);
  const backends = called
    .flatMap((one) => {
      const name = hostNames.get(one.service);
      return name ? { ...one, onHost: { namespace, name } } : [];
    })
    .slice(0, MOST_BACKENDS);
  const served: Backend[] = [];
  // A selector that is too long for a URL must not stop the sleep.
  for (const backend of backends)
    if (await hasReadyPod(context, backend.onHost).catch(() => false)) served.push(backend);
  return served;
}

/** The first that is not known to be served again. */
export async function firstMissing(
  context: Context,
  tenant: Client | undefined,
  backends: readonly Backend[],
): Promise<Backend | undefined> {
  const isBack = async ({ onHost, apiService }: Backend): Promise<boolean> =>
    (await hasReadyPod(context, onHost)) &&
    (!apiService || isConditionTrue(await tenant?.get(API_SERVICES, { name: apiService }), 'Available'));
  for (const backend of backends) if (!(await isBack(backend).catch(() => false))) return backend;
  return undefined;
}
