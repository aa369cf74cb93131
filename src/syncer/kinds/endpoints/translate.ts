import { isIP } from 'node:net';
import { isRangeAllowed } from '../../../isolation/allow-rules.js';
import { OUR_SLICE_LABELS, SERVICE_NAME_LABEL } from '../../../api/labels.js';
import type { EndpointSlice, Pod, Service } from '../../../kube/resources.js';
import { hostMetadata, type HostScope, mergeMetadata } from '../../naming.js';
import { routedName } from '../services/backend.js';

export interface SliceInputs {
  readonly hostScope: HostScope;
  /** The tenant's Service that the slice belongs to. */
  readonly service?: Service;
  /** The tenant's running pod on the host that has this address. */
  readonly podAt: (address: string) => Pod | undefined;
  readonly allowedRanges: readonly string[];
}

export const mayLeadTo = (address: string, allowedRanges: readonly string[]): boolean =>
  isIP(address) !== 0 && isRangeAllowed(address, allowedRanges);

/** The host's slice, less any address that is neither the tenant's own pod nor allowed. Those are listed. */
export function translateSlice(
  slice: EndpointSlice,
  { hostScope, service, podAt, allowedRanges }: SliceInputs,
): { host: EndpointSlice; refused: string[] } {
  const refused: string[] = [];
  // Only an endpoint's first address has a meaning.
  const endpoints = (slice.endpoints ?? []).flatMap(({ addresses: [address = ''], conditions }) => {
    const pod = podAt(address);
    if (pod || mayLeadTo(address, allowedRanges)) {
      return { addresses: [address], conditions, nodeName: pod?.spec?.nodeName };
    }
    refused.push(address);
    return [];
  });
  const name = { namespace: slice.metadata.namespace, name: slice.metadata.labels?.[SERVICE_NAME_LABEL] ?? '' };
  const labels = { [SERVICE_NAME_LABEL]: routedName(name, service), ...OUR_SLICE_LABELS };
  const metadata = mergeMetadata(hostMetadata(hostScope, slice.metadata), { labels });
  return { host: { metadata, addressType: slice.addressType, ports: slice.ports ?? undefined, endpoints }, refused };
}
