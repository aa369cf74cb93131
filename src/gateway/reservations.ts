import { TENANT_LABEL } from '../api/labels.js';
import type { Client } from '../kube/client.js';
import { type Clock, sleep } from '../kube/clock.js';
import { hasCode, ifFound, isConflict } from '../kube/errors.js';
import type { KubeObject, ObjectName } from '../kube/objects.js';
import { resource, type Service, SERVICES, type ServiceSpec } from '../kube/resources.js';
import {
  filledFrom,
  keptSlots,
  type NodePortSlot,
  notHeld,
  slotsOf,
  withSlots,
} from '../syncer/kinds/services/allocation.js';
import {
  type Addresses,
  firstReservation,
  heldBy,
  isAboutNumbers,
  isReservation,
  LONGEST_REQUEST_MILLISECONDS,
  reservation,
  RESERVATION_LABEL,
  RESERVED_AT_ANNOTATION,
  reservedAt,
  showsAnyOf,
  spareName,
} from '../syncer/kinds/services/reservation.js';
import { type ServiceRights, translateService } from '../syncer/kinds/services/translate.js';
import { hostName, type HostScope, originUid } from '../syncer/naming.js';
import { Refusal, withSetting } from '../syncer/refusal.js';

/** Why the host cannot give a Service its numbers. */
export class Denial extends Error {
  /** The cause may be the reservation of a request that has failed, which is about to go. */
  readonly isTransient: boolean;
  /** For the AdmissionReview. */
  readonly status: { readonly code: number; readonly reason: string; readonly message: string };

  constructor(message: string, isTransient: boolean, kind = { code: 422, reason: 'Invalid' }) {
    super(message);
    this.isTransient = isTransient;
    this.status = { ...kind, message };
  }
}

export interface ReservationScope {
  readonly host: Client;
  readonly hostScope: HostScope;
  readonly rights: ServiceRights;
  readonly now: Clock;
  /** Whether the request creates a Service that the tenant has already. */
  readonly isDuplicate: () => Promise<boolean>;
  /** Called with each reservation that is made or renewed, even if the request is then denied. */
  readonly onReserved: (reserved: Service) => void;
}

const PENDING_MILLISECONDS = 3000;

/** With the host Service's address, the request would fail as invalid, and clients look for this reason. */
const alreadyExists = (name: string): Denial =>
  new Denial(`services "${name}" already exists`, false, { code: 409, reason: 'AlreadyExists' });

const NAME_IN_USE =
  'the host still holds other addresses or node ports for a Service of this name: see its events, or try again';

/** Undefined if the Service is not valid, which the tenant's API server says better. */
export function denialOf(error: unknown): Denial | undefined {
  if (error instanceof Denial) return error;
  if (isConflict(error)) return new Denial(NAME_IN_USE, true);
  if (!hasCode(error, 400, 403, 422, 500)) throw error;
  const { message } = error;
  const full = /exceeded quota.*/.exec(message)?.[0];
  if (full) return new Denial(`the Service exceeds a quota on the host: ${withSetting(full)}`, true);
  const invalid = /is invalid: (.*)/.exec(message)?.[1];
  if (invalid && !isAboutNumbers(invalid) && !/ipFamil/.test(invalid)) return undefined;
  const words = invalid ?? message.replace(/^cannot \S+ \S+ \S+: /, '');
  const isTransient = /already allocated|is full|status unknown for quota/.test(words);
  return new Denial(`the host, which allocates Service addresses and node ports, says: ${words}`, isTransient);
}

async function find({ host, hostScope }: ReservationScope, name: string): Promise<Service | undefined> {
  const found = await host.get(SERVICES, { namespace: hostScope.namespace, name });
  if (found && found.metadata.labels?.[TENANT_LABEL] !== hostScope.id)
    throw new Denial(
      `the host has a Service ${name} that is not this cluster's: use another name, or ask the host's administrator to remove it`,
      false,
    );
  return found;
}

async function create({ host, onReserved }: ReservationScope, wanted: Service): Promise<Service> {
  const created = await host.create(SERVICES, wanted);
  onReserved(created);
  return created;
}

/** It was made for a request whose end is not known, and now also stands for this one. */
const isPending = (host: Service): boolean => isReservation(host) && !originUid(host);

async function renew({ host, now, onReserved }: ReservationScope, pending: Service): Promise<void> {
  if (!isPending(pending)) return;
  const annotations = { ...pending.metadata.annotations, [RESERVED_AT_ANNOTATION]: now().toISOString() };
  onReserved(await host.replace(SERVICES, { ...pending, metadata: { ...pending.metadata, annotations } }));
}

/** A reservation is no load balancer, so the quota for those is tried separately, once it counts the ones before. */
async function tryLoadBalancerQuota(
  { host, hostScope, rights, now }: ReservationScope,
  service: Service,
): Promise<void> {
  const labelSelector = `${RESERVATION_LABEL}=LoadBalancer`;
  const earlier = await host.list(SERVICES, { namespace: hostScope.namespace, labelSelector });
  if (earlier.some((one) => isPending(one) && now().getTime() - Date.parse(reservedAt(one)) < PENDING_MILLISECONDS))
    throw new Denial('other load balancers of this cluster are being created: try again', true);
  try {
    await host.create(SERVICES, translateService(hostScope, service, rights).host, { dryRun: true });
  } catch (error) {
    // Anything else becomes an event on the Service.
    const isQuota = hasCode(error, 403) && /exceeded quota/.test(error.message);
    if (isQuota || !(error instanceof Refusal || hasCode(error, 400, 403, 409, 422, 500))) throw error;
  }
}

function hasAddressesFor(asked: ServiceSpec, held: ServiceSpec = {}): boolean {
  const startsWith = (all: string[] = [], first: string[] = []): boolean => first.every((one, at) => all[at] === one);
  const isDual = (asked.ipFamilies?.length ?? 0) > 1 || (asked.clusterIPs?.length ?? 0) > 1;
  return (
    (!asked.clusterIP || asked.clusterIP === held.clusterIP) &&
    startsWith(held.clusterIPs, asked.clusterIPs) &&
    startsWith(held.ipFamilies, asked.ipFamilies) &&
    (isDual || held.ipFamilyPolicy === (asked.ipFamilyPolicy ?? 'SingleStack'))
  );
}

/** Holds slots, and perhaps addresses, beside the host Service. Returns the spare. */
async function reserveSpare(
  scope: ReservationScope,
  { metadata, spec }: Service,
  slots: readonly NodePortSlot[],
  addresses?: Addresses,
): Promise<Service> {
  const name = spareName(metadata);
  const spare = await find(scope, name);
  const type = spec?.type === 'LoadBalancer' ? 'NodePort' : spec?.type;
  if (!spare)
    return create(scope, reservation(scope.hostScope, metadata, { name, type, addresses, slots }, scope.now()));
  const holdsAll = notHeld(filledFrom(slots, heldBy(spare)), heldBy(spare)).length === 0;
  if (!holdsAll || (addresses && !hasAddressesFor(addresses, spare.spec))) throw new Denial(NAME_IN_USE, true);
  await renew(scope, spare);
  return spare;
}

/** For a Service that has no address yet. A host Service that exists is never changed, since the request may yet fail. */
export async function reserveNew(scope: ReservationScope, service: Service): Promise<ServiceSpec> {
  const { metadata, spec: asked = {} } = service;
  let main = await find(scope, hostName(metadata));
  if (main) {
    if (await scope.isDuplicate()) throw alreadyExists(metadata.name);
    const lacking = notHeld(filledFrom(slotsOf(asked), heldBy(main)), heldBy(main));
    const isForAnother = isPending(main) && lacking.some(({ port }) => port !== undefined);
    if (isForAnother || !hasAddressesFor(asked, main.spec)) throw new Denial(NAME_IN_USE, true);
    await renew(scope, main);
  } else {
    if (asked.type === 'LoadBalancer') await tryLoadBalancerQuota(scope, service);
    main = await create(scope, firstReservation(scope.hostScope, service, scope.now()));
  }
  const slots = filledFrom(slotsOf(asked), heldBy(main));
  const rest = notHeld(slots, heldBy(main));
  const spare = rest.length > 0 ? await reserveSpare(scope, service, rest) : undefined;
  const { clusterIP, clusterIPs, ipFamilies } = main.spec ?? {};
  return withSlots({ ...asked, clusterIP, clusterIPs, ipFamilies }, filledFrom(slots, heldBy(spare)));
}

/** What to reserve if an update makes a Service dual-stack. */
function secondAddress(asked: ServiceSpec, old: ServiceSpec): Addresses | undefined {
  const { ipFamilyPolicy = 'SingleStack', clusterIPs: [, second] = [] } = asked;
  if (ipFamilyPolicy === 'SingleStack' || ipFamilyPolicy === old.ipFamilyPolicy || old.clusterIPs?.length !== 1)
    return undefined;
  return second ? { clusterIP: second, clusterIPs: [second] } : { ipFamilyPolicy, ipFamilies: old.ipFamilies };
}

/** For an update of a Service that has an address. */
export async function reserveMore(scope: ReservationScope, service: Service, old: ServiceSpec): Promise<ServiceSpec> {
  const { metadata, spec: asked = {} } = service;
  const kept = keptSlots(asked, old);
  const addresses = secondAddress(asked, old);
  if (!addresses && notHeld(kept, slotsOf(old)).length === 0) return asked;
  const held = [...slotsOf(old), ...heldBy(await find(scope, hostName(metadata)))];
  const slots = filledFrom(kept, held);
  const rest = notHeld(slots, held);
  const spare = rest.length > 0 || addresses ? await reserveSpare(scope, service, rest, addresses) : undefined;
  const numbered = withSlots(asked, filledFrom(slots, heldBy(spare)));
  const second = addresses && !addresses.clusterIP ? spare?.spec?.clusterIPs?.[1] : undefined;
  if (!second || !old.clusterIP) return numbered;
  const clusterIPs = [old.clusterIP, second];
  return { ...numbered, clusterIP: old.clusterIP, clusterIPs, ipFamilies: spare?.spec?.ipFamilies };
}

// An API server does not tell a webhook how a request ended, so the tenant is asked.

const FIRST_MILLISECONDS = 1500;
const AGAIN_MILLISECONDS = 500;

const IP_ADDRESSES = resource<KubeObject>('networking.k8s.io/v1', 'IPAddress', 'ipaddresses');

export async function isWanted(tenant: Client, origin: ObjectName, reserved: Service): Promise<boolean> {
  // From Kubernetes 1.33, this exists while the tenant's own validating webhooks take their time.
  if (await ifFound(tenant.get(IP_ADDRESSES, { name: reserved.spec?.clusterIP ?? '' }))) return true;
  return showsAnyOf((await tenant.get(SERVICES, origin))?.spec, reserved);
}

/** Deletes a reservation if its request has failed. It ends when the syncer or a later request has taken it over. */
export async function releaseIfRefused(
  host: Client,
  reserved: Service,
  isStillWanted: (reserved: Service) => Promise<boolean>,
  signal: AbortSignal,
): Promise<void> {
  let pause = FIRST_MILLISECONDS;
  for (let waited = 0; waited < LONGEST_REQUEST_MILLISECONDS; pause = Math.max(AGAIN_MILLISECONDS, waited / 4)) {
    await sleep(pause, signal);
    waited += pause;
    const live = signal.aborted ? undefined : await host.get(SERVICES, reserved.metadata);
    if (!live || !isReservation(live) || reservedAt(live) !== reservedAt(reserved)) return;
    if (!(await isStillWanted(live))) return host.delete(SERVICES, live, { ifUnchanged: true });
  }
}
