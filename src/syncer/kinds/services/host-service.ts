import { APPLIED_ANNOTATION, DOMAIN, SERVICE_NAME_LABEL } from '../../../api/labels.js';
import { PORTS_ANNOTATION } from '../../../isolation/load-balancer-ports.js';
import { sleep } from '../../../kube/clock.js';
import { ENDPOINT_SLICES, ENDPOINTS, type Service, SERVICES, type ServiceSpec } from '../../../kube/resources.js';
import { passedKeys } from '../../annotations/passed.js';
import { counterpart, createOnHost } from '../../engine.js';
import { mergeMetadata, originOf } from '../../naming.js';
import { Refusal, refuseIfRejected } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { closeNodePorts } from '../network/open-node-ports.js';
import { candidates, withAddresses, withNodePorts } from './allocation.js';
import {
  firstReservation,
  isAboutNumbers,
  RESERVATION_LABEL,
  RESERVED_AT_ANNOTATION,
  showsAnyOf,
  spareName,
} from './reservation.js';
import { CLAIMED, hasSelector, needsHost, PASSED, UNPROXIED_LABELS } from './translate.js';

// The writes that make a host Service what its translation says.

const QUOTA_TRIES = 12;
const QUOTA_MILLISECONDS = 250;

export async function firstAccepted<Choice>(
  [choice, ...others]: readonly Choice[],
  write: (choice: Choice) => Promise<Service>,
): Promise<Service> {
  try {
    return await write(choice as Choice);
  } catch (error) {
    if (!(error instanceof Refusal) || others.length === 0 || !isAboutNumbers(error.message)) throw error;
    return firstAccepted(others, write);
  }
}

const isPastNodePortQuota = (error: unknown): boolean =>
  error instanceof Refusal && /requested: services\.nodeports=\d+, used/.test(error.message);

/** Lets a write have the numbers that a spare holds. The quota counts those until its controller has seen the spare go. */
async function takingOver(tenant: Tenant, spare: Service | undefined, write: () => Promise<Service>): Promise<Service> {
  if (spare) await tenant.hostApi.delete(SERVICES, spare);
  for (let tries = spare ? QUOTA_TRIES : 1; ; tries--) {
    try {
      return await write();
    } catch (error) {
      if (tries === 1 || !isPastNodePortQuota(error)) throw error;
    }
    await sleep(QUOTA_MILLISECONDS);
  }
}

/** The cache may not yet have a spare that the gateway has just made. */
async function spareFor(tenant: Tenant, { metadata, spec }: Service, host?: Service): Promise<Service | undefined> {
  const [origin] = originOf({ metadata });
  const mayHaveOne = spec?.type !== 'ClusterIP' || (host && spec.clusterIPs?.length !== host.spec?.clusterIPs?.length);
  if (!origin || !mayHaveOne) return undefined;
  const spare = await tenant.hostApi.get(SERVICES, { namespace: tenant.hostScope.namespace, name: spareName(origin) });
  return spare && showsAnyOf(spec, spare) ? spare : undefined;
}

export const createService = (tenant: Tenant, service: Service): Promise<Service> =>
  createOnHost(tenant, tenant.hostCaches.services, service);

export async function createHostService(tenant: Tenant, desired: Service): Promise<Service> {
  const create = (spec: ServiceSpec): Promise<Service> => createService(tenant, { metadata: desired.metadata, spec });
  const spare = await spareFor(tenant, desired);
  return takingOver(tenant, spare, () => firstAccepted(candidates(desired.spec ?? {}), create));
}

/** Holds the numbers of a Service that the host does not have, or others in their place. */
export function createReservation(tenant: Tenant, { metadata, spec = {} }: Service): Promise<Service> {
  return firstAccepted(candidates(spec), (one) =>
    createService(tenant, firstReservation(tenant.hostScope, { metadata, spec: one }, tenant.now())),
  );
}

/** A Service that the syncer itself is about to create passes no webhook, so it gets the host's addresses here. */
export async function withHostAddresses(tenant: Tenant, service: Service): Promise<Service> {
  if (!needsHost(service)) return service;
  const host =
    counterpart(tenant, tenant.hostCaches.services, service.metadata) ?? (await createReservation(tenant, service));
  return { ...service, spec: withAddresses(service.spec ?? {}, host.spec ?? {}) };
}

/** The host's controllers leave these behind when a Service loses its selector. */
async function dropSelectedEndpoints({ hostApi }: Tenant, { metadata: { namespace, name } }: Service): Promise<void> {
  await hostApi.delete(ENDPOINTS, { metadata: { namespace, name } });
  const slices = await hostApi.list(ENDPOINT_SLICES, { namespace, labelSelector: { [SERVICE_NAME_LABEL]: name } });
  for (const slice of slices) if (originOf(slice).length === 0) await hostApi.delete(ENDPOINT_SLICES, slice);
}

const without = <T>(map: Readonly<Record<string, T>> | undefined, keys: readonly string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => !keys.includes(key)));

export async function updateHostService(tenant: Tenant, desired: Service, host: Service): Promise<Service> {
  const { hostApi, hostCaches } = tenant;
  const { metadata, spec = {} } = desired;
  if (host.metadata.annotations?.[APPLIED_ANNOTATION] === metadata.annotations?.[APPLIED_ANNOTATION]) return host;
  const added = without<unknown>({ ...host.spec }, [...PASSED, ...CLAIMED, 'selector']);
  // A host webhook may have chosen it, and it cannot change.
  const loadBalancerClass =
    spec.loadBalancerClass ?? (spec.type === 'LoadBalancer' ? host.spec?.loadBalancerClass : undefined);
  const unproxied = UNPROXIED_LABELS.filter((key) => host.metadata.labels?.[key] === DOMAIN);
  const others = {
    labels: without(host.metadata.labels, [RESERVATION_LABEL, ...unproxied]),
    annotations: without(host.metadata.annotations, [...passedKeys(host), RESERVED_AT_ANNOTATION, PORTS_ANNOTATION]),
  };
  const merged = { ...host.metadata, ...mergeMetadata(metadata, others) };
  const replace = (one: ServiceSpec, dryRun = false): Promise<Service> =>
    refuseIfRejected(
      hostApi.replace(SERVICES, { metadata: merged, spec: { ...added, ...one, loadBalancerClass } }, { dryRun }),
    );

  const spare = await spareFor(tenant, desired, host);
  // The spare is not given up for a write that is going to fail.
  if (spare) {
    const plain = withNodePorts(withAddresses(spec, host.spec ?? {}), host.spec ?? {});
    await replace(plain, true).catch((error: unknown) => {
      const isOnlyForNow = isPastNodePortQuota(error) || (error instanceof Refusal && isAboutNumbers(error.message));
      if (!isOnlyForNow) throw error;
    });
  }
  await closeNodePorts(tenant, host, desired);
  const updated = await takingOver(tenant, spare, () => firstAccepted(candidates(spec, host.spec), replace));
  if (hasSelector(host) && !hasSelector(updated)) await dropSelectedEndpoints(tenant, updated);
  return hostCaches.services.remember(updated);
}
