import { TENANT_LABEL } from '../../../api/labels.js';
import { SYNCER_NAME } from '../../../api/names.js';
import { sleep } from '../../../kube/clock.js';
import { type Result, retryAfter } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import { isDeleting, keyOf, namesOf, type ObjectName } from '../../../kube/objects.js';
import { type Service, SERVICES } from '../../../kube/resources.js';
import { DNS_SERVICE } from '../../addons/dns.js';
import { admissionLoop } from '../../admission/loop.js';
import { lookupsIn } from '../../annotations/references.js';
import { counterpart, reconcilerOf } from '../../engine.js';
import { hostName, originOf, originUid } from '../../naming.js';
import { Refusal } from '../../refusal.js';
import { statusWriter } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import { closeNodePorts } from '../network/open-node-ports.js';
import { filledFrom, type NodePortSlot, notHeld, slotsOf, withAddresses, withSlots } from './allocation.js';
import * as hostService from './host-service.js';
import { asWritten, dropAddresses, ensureApiService, isBeingReaddressed, readdress } from './readdress.js';
import { heldBy, LONGEST_REQUEST_MILLISECONDS, reservation, reservedAt, showsAnyOf, spareName } from './reservation.js';
import { guestNotices, localPolicyNotices, podsOffLender, watchLenders } from './traffic-policy.js';
import { isApiService, needsHost, type TranslatedService, translateService } from './translate.js';

/** The result of some work, or the refusal that stopped it. */
async function orRefusal<Value>(work: () => Promise<Value>): Promise<Value | Refusal> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

export function serviceLoop(tenant: Tenant): Loop {
  const { hostScope, api, caches, hostApi, hostCaches, shared } = tenant;
  const writeStatus = statusWriter(api, caches.services);
  const pulled = new Map<string, object>();
  /** The gateway's reservations whose request is known to have succeeded. */
  const settled = new WeakSet<Service>();

  function translate(service: Service, live?: Service): TranslatedService {
    const hasPodOffLender = podsOffLender(tenant, service).length > 0;
    const hostNodes = hasPodOffLender || service.spec?.type === 'LoadBalancer' ? shared.nodes.list() : [];
    const context = { objects: lookupsIn(tenant), hostNodes, live, hasPodOffLender };
    return translateService(hostScope, service, tenant.settings, context);
  }

  async function tenantOnly(service: Service): Promise<Result | void> {
    if (isApiService(service.metadata)) return ensureApiService(tenant, service);
    if (!needsHost(service) || isDeleting(service)) return;
    // The cache may not yet have what the gateway has just reserved.
    const reserved = await hostApi.get(SERVICES, { namespace: hostScope.namespace, name: hostName(service.metadata) });
    if (reserved?.metadata.labels?.[TENANT_LABEL] === hostScope.id) return both(service, reserved);
    const created = await orRefusal(() => hostService.createHostService(tenant, translate(service).host));
    const host =
      created instanceof Refusal ? await orRefusal(() => hostService.createReservation(tenant, service)) : created;
    await (host instanceof Refusal ? dropAddresses(tenant, service) : showHostNumbers(service, host));
    if (created instanceof Refusal) throw created;
  }

  /** The node ports that a Service is to show. Those that its host Service does not hold are held by a spare. */
  async function heldSlots(service: Service, host: Service): Promise<NodePortSlot[]> {
    const [slots, held] = [slotsOf(service.spec), heldBy(host)];
    if (notHeld(slots, held).length === 0) return slots;
    const spare = await hostApi.get(SERVICES, { namespace: hostScope.namespace, name: spareName(service.metadata) });
    const lost = notHeld(slots, [...held, ...heldBy(spare)]);
    const replaced = (slot: NodePortSlot): NodePortSlot => ({
      ...slot,
      nodePort: held.find(({ id }) => id === slot.id)?.nodePort ?? slot.nodePort,
    });
    const best = slots.map((slot) => (lost.includes(slot) ? replaced(slot) : slot));
    const rest = notHeld(best, held);
    if (notHeld(rest, heldBy(spare)).length === 0) return best;
    if (spare) await hostApi.delete(SERVICES, spare);
    const unnumbered = (list: readonly NodePortSlot[]): NodePortSlot[] =>
      list.map((slot) => (rest.includes(slot) ? { ...slot, nodePort: undefined } : slot));
    const made = await hostService.firstAccepted([rest, unnumbered(rest)], (asked) => {
      const reserved = { name: spareName(service.metadata), type: service.spec?.type, slots: asked };
      return hostService.createService(tenant, reservation(hostScope, service.metadata, reserved, tenant.now()));
    });
    return filledFrom(unnumbered(best), heldBy(made));
  }

  /** True if the Service had to be changed, as one from a backup does. */
  async function showHostNumbers(service: Service, host: Service): Promise<boolean> {
    const { spec = {} } = service;
    const numbered = withSlots(spec, await heldSlots(service, host));
    const healthPortMoves = spec.healthCheckNodePort !== numbered.healthCheckNodePort;
    if (!sameJson(spec.clusterIPs, host.spec?.clusterIPs) || healthPortMoves || isBeingReaddressed(tenant, service)) {
      await readdress(tenant, service, withAddresses(numbered, host.spec ?? {}));
      return true;
    }
    if (sameJson(numbered, spec)) return false;
    caches.services.remember(await api.replace(SERVICES, { ...service, spec: numbered }));
    return true;
  }

  /** Whether an earlier sync wrote its load balancer's address, which the host may have taken back since. */
  async function isOurAddress({ metadata }: Service): Promise<boolean> {
    const writers = (await api.get(SERVICES, metadata))?.metadata.managedFields ?? [];
    return writers.some(({ manager, subresource }) => manager === SYNCER_NAME && subresource === 'status');
  }

  /** Only a change on the host replaces an address, or we would fight a load balancer controller in the tenant. */
  async function pullBalancer(service: Service, host: Service): Promise<void> {
    const key = keyOf(service.metadata);
    const loadBalancer = host.status?.loadBalancer ?? {};
    const hasAddress = !!service.status?.loadBalancer?.ingress?.length;
    const isOutdated = async (): Promise<boolean> =>
      pulled.has(key) ? !sameJson(pulled.get(key), loadBalancer) : isOurAddress(service);
    if (!sameJson(service.status?.loadBalancer, loadBalancer) && (!hasAddress || (await isOutdated())))
      await writeStatus(service, { ...service.status, loadBalancer });
    pulled.set(key, loadBalancer);
  }

  async function both(service: Service, cachedHost: Service): Promise<Result | void> {
    if (!needsHost(service)) return hostOnly(cachedHost);
    if (isDeleting(cachedHost)) return;
    settled.add(cachedHost);
    const pushed = await orRefusal(async () => {
      const { host, refusal } = translate(service, cachedHost);
      return { host: await hostService.updateHostService(tenant, host, cachedHost), refusal };
    });
    const { host, refusal } = pushed instanceof Refusal ? { host: cachedHost, refusal: pushed } : pushed;
    if (await showHostNumbers(service, host)) return;
    await pullBalancer(service, host);
    const notices = localPolicyNotices(service, podsOffLender(tenant, service), caches.nodes.list());
    for (const message of [...notices, ...guestNotices(tenant, service)])
      await tenant.record(service, { type: 'Warning', reason: 'NotLocalOnHost', message });
    if (refusal) throw refusal;
  }

  /** The gateway releases the reservation of a request that failed. This is for when it was stopped first. */
  async function release(host: Service): Promise<Result | void> {
    const left = LONGEST_REQUEST_MILLISECONDS - (tenant.now().getTime() - Date.parse(reservedAt(host)));
    if (!originUid(host) && !settled.has(host) && left > 0) return retryAfter(left);
    if (isDeleting(host)) return;
    await closeNodePorts(tenant, host);
    await hostApi.delete(SERVICES, host, { ifUnchanged: true });
  }

  async function hostOnly(host: Service): Promise<Result | void> {
    for (const origin of originOf(host)) pulled.delete(keyOf(origin));
    // Running pods have its address in their resolv.conf, so its successor must get the same.
    if (host.metadata.name !== hostName(DNS_SERVICE)) return release(host);
  }

  function inTenant(name: ObjectName): Service | undefined {
    const stored = caches.services.get(name);
    return stored && asWritten(stored);
  }

  const reconcileService = reconcilerOf<Service>({
    inTenant,
    onHost: (name) => counterpart(tenant, hostCaches.services, name),
    tenantOnly,
    both,
    hostOnly,
  });

  async function reconcile(name: ObjectName): Promise<Result | void> {
    const spare = hostCaches.services.get({ namespace: hostScope.namespace, name: spareName(name) });
    const isNeeded = spare && showsAnyOf(inTenant(name)?.spec, spare);
    if (spare && isNeeded) settled.add(spare);
    const later = spare && !isNeeded ? await release(spare) : undefined;
    return (await reconcileService(name)) ?? later;
  }

  return {
    name: 'services',
    reconcile,
    onSettings: () => namesOf(caches.services.list()),
    watch: (controller) => {
      watchLenders(tenant, controller);
      controller.watch(caches.services).watch(hostCaches.services, originOf);
    },
  };
}

// The tenant's own webhooks may hold these writes up, and their pods need the other loops.
const TIMEOUT_MILLISECONDS = 10_000;

/** Restored data has the addresses of another time or tenant. A pod that started first would keep them in its environment. */
export async function readdressFirst(tenant: Tenant, signal: AbortSignal): Promise<void> {
  const { reconcile } = serviceLoop(tenant);
  const exemptStart = (): Promise<unknown> => admissionLoop(tenant).reconcile({ name: 'start' });
  const stale = tenant.caches.services.list().filter((service) => {
    const host = counterpart(tenant, tenant.hostCaches.services, service.metadata);
    return needsHost(service) && !sameJson(service.spec?.clusterIPs, host?.spec?.clusterIPs);
  });
  const over = new AbortController();
  const isOver = (): boolean => over.signal.aborted || signal.aborted;
  const work = async (): Promise<void> => {
    // The loops try again what fails here, and report it.
    if (stale.length > 0) await exemptStart().catch(() => undefined);
    for (const { metadata } of stale) if (!isOver()) await reconcile(metadata).catch(() => undefined);
  };
  await Promise.race([work(), sleep(TIMEOUT_MILLISECONDS, AbortSignal.any([signal, over.signal]))]);
  over.abort();
}
