import { SERVICE_NAME_LABEL } from '../../../api/labels.js';
import type { ObjectName } from '../../../kube/objects.js';
import type { EndpointSlice, Pod } from '../../../kube/resources.js';
import { hostKey, originOf } from '../../naming.js';
import type { Tenant } from '../../tenant.js';
import { byAddress, ifSet } from '../indexes.js';

// A policy can select pods only by label. So a pod that a hand-written slice leads to gets a label for that Service.

/** No label of a tenant's has a colon in its key. */
export const memberLabel = (hostService: string): Record<string, string> => ({
  [hostKey(`endpoint:${hostService}`)]: 'true',
});

const isHandWritten = (slice: EndpointSlice): boolean => originOf(slice).length > 0;

/** For the host's slices. */
export const MEMBER_INDEXES = {
  service: (slice: EndpointSlice): string[] =>
    isHandWritten(slice) ? ifSet(slice.metadata.labels?.[SERVICE_NAME_LABEL]) : [],
  address: (slice: EndpointSlice): string[] =>
    isHandWritten(slice) ? (slice.endpoints ?? []).flatMap(({ addresses }) => addresses) : [],
};

export function memberLabels({ hostCaches }: Tenant, pod: Pod): Record<string, string> {
  const services = byAddress(pod)
    .flatMap((address) => hostCaches.slices.lookUp('address', address))
    .flatMap(MEMBER_INDEXES.service);
  return Object.fromEntries(services.flatMap((service) => Object.entries(memberLabel(service))));
}

/** The tenant's pods that a host slice leads to. */
export const membersOf = ({ hostCaches }: Tenant, slice: EndpointSlice): ObjectName[] =>
  MEMBER_INDEXES.address(slice)
    .flatMap((address) => hostCaches.pods.lookUp('address', address))
    .flatMap(originOf);
