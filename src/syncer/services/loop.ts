import { APPLIED_ANNOTATION, SERVICE_NAME_LABEL } from '../../api/labels.js';
import { type Result, retryAfter } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { isDeleting, keyOf, namesOf } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import { ENDPOINT_SLICES, ENDPOINTS, SERVICES, type Service, type ServiceSpec } from '../../kube/resources.js';
import { DNS_SERVICE } from '../addons/dns.js';
import { passedKeys } from '../annotations.js';
import { counterpart, createOnHost, reconcilerOf } from '../engine.js';
import { hostName, originOf, originUid, withMarks } from '../naming.js';
import { onHost, Refusal } from '../refusal.js';
import { statusWriter } from '../status-writer.js';
import type { Loop, Tenant } from '../tenant.js';
import { candidates, withNodePorts } from './allocation.js';
import { ensureApiService } from './api-service.js';
import { asWritten, isHalfWay, readdress } from './readdress.js';
import { CLAIMED, hasSelector, isApiService, needsHost, PASSED, translateService, withheldFrom } from './translate.js';

// The gateway reserves an address for a request that may yet fail.
const RESERVATION_MILLISECONDS = 30_000;

async function firstAccepted(
  specs: readonly ServiceSpec[],
  write: (spec: ServiceSpec) => Promise<Service>,
): Promise<Service> {
  const [spec = {}, ...others] = specs;
  try {
    return await write(spec);
  } catch (error) {
    if (!(error instanceof Refusal) || others.length === 0 || !/clusterIP|nodePort/i.test(error.message)) throw error;
    return firstAccepted(others, write);
  }
}

export function serviceLoop(tenant: Tenant): Loop {
  const { home, api, caches, hostApi, hostCaches } = tenant;
  const writeStatus = statusWriter(api, caches.services);
  const pulled = new Map<string, object>();

  async function tenantOnly(service: Service): Promise<void> {
    if (isApiService(service.metadata)) return ensureApiService(tenant, service);
    if (!needsHost(service) || isDeleting(service)) return;
    const { metadata, spec = {} } = translateService(home, service, tenant.settings);
    await firstAccepted(candidates(spec), (one) => createOnHost(tenant, hostCaches.services, { metadata, spec: one }));
  }

  async function push(service: Service, host: Service): Promise<Service> {
    const { metadata, spec = {} } = translateService(home, service, tenant.settings);
    if (host.metadata.annotations?.[APPLIED_ANNOTATION] === metadata.annotations?.[APPLIED_ANNOTATION]) return host;
    const ours: readonly string[] = [...PASSED, ...CLAIMED, 'selector'];
    const added = Object.fromEntries(Object.entries(host.spec ?? {}).filter(([field]) => !ours.includes(field)));
    // A host webhook may have chosen it, and it cannot change.
    const loadBalancerClass =
      spec.loadBalancerClass ?? (spec.type === 'LoadBalancer' ? host.spec?.loadBalancerClass : undefined);
    const earlier = passedKeys(host);
    const annotations = Object.fromEntries(
      Object.entries(host.metadata.annotations ?? {}).filter(([key]) => !earlier.includes(key)),
    );
    const marked = { ...host.metadata, ...withMarks(metadata, { labels: host.metadata.labels, annotations }) };
    const updated = await firstAccepted(candidates(spec, host.spec), (one) =>
      onHost(hostApi.replace(SERVICES, { metadata: marked, spec: { ...added, ...one, loadBalancerClass } })),
    );
    if (hasSelector(host) && !hasSelector(updated)) await dropSelectedEndpoints(updated);
    return hostCaches.services.remember(updated);
  }

  /** The host's controllers leave these behind when a Service loses its selector. */
  async function dropSelectedEndpoints({ metadata: { namespace, name } }: Service): Promise<void> {
    await hostApi.delete(ENDPOINTS, { metadata: { namespace, name } });
    const slices = await hostApi.list(ENDPOINT_SLICES, {
      namespace,
      labelSelector: labelSelector({ [SERVICE_NAME_LABEL]: name }),
    });
    for (const slice of slices) if (originOf(slice).length === 0) await hostApi.delete(ENDPOINT_SLICES, slice);
  }

  /** Only a change on the host replaces an address, or we would fight a load balancer controller in the tenant. */
  async function pullBalancer(service: Service, host: Service): Promise<void> {
    const key = keyOf(service.metadata);
    const loadBalancer = host.status?.loadBalancer ?? {};
    const hasAddress = !!service.status?.loadBalancer?.ingress?.length;
    if (!hasAddress || !sameJson(pulled.get(key) ?? {}, loadBalancer))
      await writeStatus(service, { ...service.status, loadBalancer });
    pulled.set(key, loadBalancer);
  }

  async function both(service: Service, cachedHost: Service): Promise<Result | void> {
    if (!needsHost(service)) return hostOnly(cachedHost);
    if (isDeleting(cachedHost)) return;
    const host = await push(service, cachedHost);
    const { spec = {} } = service;
    const allocated = host.spec ?? {};
    const healthPortMoves = spec.healthCheckNodePort !== allocated.healthCheckNodePort;
    if (!sameJson(spec.clusterIPs, allocated.clusterIPs) || healthPortMoves || isHalfWay(tenant, service)) {
      return readdress(tenant, service, allocated);
    }
    const withPorts = withNodePorts(spec, allocated);
    if (!sameJson(withPorts, spec)) {
      caches.services.remember(await api.replace(SERVICES, { ...service, spec: withPorts }));
      return;
    }
    await pullBalancer(service, host);
    const withheld = withheldFrom(service, tenant.settings);
    if (withheld) throw withheld;
  }

  async function hostOnly(host: Service): Promise<Result | void> {
    for (const origin of originOf(host)) pulled.delete(keyOf(origin));
    // Running pods have its address in their resolv.conf, so its successor must get the same.
    if (host.metadata.name === hostName(DNS_SERVICE)) return;
    const age = tenant.now().getTime() - Date.parse(host.metadata.creationTimestamp ?? '');
    if (!originUid(host) && age < RESERVATION_MILLISECONDS) return retryAfter(RESERVATION_MILLISECONDS - age);
    if (!isDeleting(host)) await hostApi.delete(SERVICES, host, { ifUnchanged: true });
  }

  return {
    name: 'services',
    reconcile: reconcilerOf<Service>(tenant, {
      inTenant: (name) => {
        const stored = caches.services.get(name);
        return stored && asWritten(stored);
      },
      onHost: (name) => counterpart(tenant, hostCaches.services, name),
      tenantOnly,
      both,
      hostOnly,
    }),
    onSettings: () => namesOf(caches.services.list()),
    watch: (controller) => controller.watch(caches.services).watch(hostCaches.services, originOf),
  };
}
