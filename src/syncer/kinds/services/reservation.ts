import { DOMAIN } from '../../../api/labels.js';
import type { Metadata, ObjectName } from '../../../kube/objects.js';
import type { Service, ServiceSpec } from '../../../kube/resources.js';
import { hostMetadata, hostName, type HostScope, mergeMetadata } from '../../naming.js';
import { HEALTH_CHECK, type NodePortSlot, slotsOf } from './allocation.js';

// A reservation is a host Service that only holds addresses and node ports. It has no selector and no load balancer.
// That of a new Service has the name of its host Service, and becomes it. A spare one holds what the host Service lacks.

/** Its value is the type of the Service that it is for. */
export const RESERVATION_LABEL = `${DOMAIN}/reservation`;
/** When a request last asked for it. */
export const RESERVED_AT_ANNOTATION = `${DOMAIN}/reserved-at`;
/** No request to an API server lasts longer. */
export const LONGEST_REQUEST_MILLISECONDS = 60_000;

export const spareName = (name: ObjectName): string => hostName(name, ':spare');

export const isReservation = ({ metadata }: Service): boolean => metadata.labels?.[RESERVATION_LABEL] !== undefined;

export const reservedAt = ({ metadata }: Service): string =>
  metadata.annotations?.[RESERVED_AT_ANNOTATION] ?? metadata.creationTimestamp ?? '';

export type Addresses = Pick<ServiceSpec, 'clusterIP' | 'clusterIPs' | 'ipFamilies' | 'ipFamilyPolicy'>;

interface Reserved {
  readonly name: string;
  readonly type: string | undefined;
  readonly addresses?: Addresses;
  readonly slots: readonly NodePortSlot[];
}

export function reservation(
  hostScope: HostScope,
  origin: Metadata,
  { name, type, addresses, slots }: Reserved,
  now: Date,
): Service {
  const { clusterIP, clusterIPs, ipFamilies, ipFamilyPolicy } = addresses ?? {};
  let unused = 1;
  while (slots.some(({ port }) => port === unused)) unused++;
  const ports = slots.map(({ id, port = unused, protocol, nodePort }) => ({ name: id, port, protocol, nodePort }));
  return {
    metadata: mergeMetadata(hostMetadata(hostScope, origin, name), {
      labels: { [RESERVATION_LABEL]: type === 'LoadBalancer' || type === 'NodePort' ? type : 'ClusterIP' },
      annotations: { [RESERVED_AT_ANNOTATION]: now.toISOString() },
    }),
    spec: {
      clusterIP,
      clusterIPs,
      ipFamilies,
      ipFamilyPolicy,
      ...(ports.length > 0 ? { type: 'NodePort', ports } : { type: 'ClusterIP', ports: [{ port: unused }] }),
    },
  };
}

/** A health check's port cannot be moved within one Service, so it is left to the spare. */
export function firstReservation(hostScope: HostScope, { metadata, spec = {} }: Service, now: Date): Service {
  const slots = slotsOf(spec).filter(({ id }) => id !== HEALTH_CHECK);
  return reservation(hostScope, metadata, { name: hostName(metadata), type: spec.type, addresses: spec, slots }, now);
}

/** The node ports that a host Service holds. */
export function heldBy(host: Service | undefined): NodePortSlot[] {
  if (!host || !isReservation(host)) return slotsOf(host?.spec);
  return (host.spec?.ports ?? []).flatMap(({ name = '', nodePort }) => (nodePort ? { id: name, nodePort } : []));
}

/** Whether a spec shows an address or a node port that a host Service holds. */
export function showsAnyOf(spec: ServiceSpec | undefined, host: Service): boolean {
  const numbers = heldBy(host).map(({ nodePort }) => nodePort);
  return (
    slotsOf(spec).some(({ nodePort }) => nodePort && numbers.includes(nodePort)) ||
    !!spec?.clusterIPs?.some((address) => host.spec?.clusterIPs?.includes(address))
  );
}

/** Whether the host's message is that it cannot give an address or a node port. A quota's says `nodeports`. */
export const isAboutNumbers = (message: string): boolean => /clusterIP|node ?port(?!s)/i.test(message);
