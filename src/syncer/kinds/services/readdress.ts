import { isIPv6 } from 'node:net';
import { DOMAIN } from '../../../api/labels.js';
import { API_PORT } from '../../../api/names.js';
import { covers } from '../../../kube/covers.js';
import { ENDPOINTS, type Service, SERVICES, type ServiceSpec } from '../../../kube/resources.js';
import { jsonAnnotation } from '../../../kube/lenient-json.js';
import type { Tenant } from '../../tenant.js';
import { withAddresses, withNodePorts } from './allocation.js';

// A Service's address cannot be edited, but it is given up on the way to ExternalName and can be named on the
// way back. That keeps the UID. In between, the real spec is in an annotation, so that a crash loses nothing.
const SAVED_ANNOTATION = `${DOMAIN}/readdressing`;
const PLACEHOLDER = 'readdressing.invalid';

/** The Service as its user wrote it, even while it is half-way to a new address. */
export function asWritten(service: Service): Service {
  if (service.spec?.type !== 'ExternalName' || service.spec.externalName !== PLACEHOLDER) return service;
  const saved = jsonAnnotation(service, SAVED_ANNOTATION) as ServiceSpec | undefined;
  return saved === undefined ? service : { ...service, spec: { ...saved } };
}

export function isBeingReaddressed({ caches }: Tenant, { metadata }: Service): boolean {
  const stored = caches.services.get(metadata);
  return stored !== undefined && asWritten(stored) !== stored;
}

/** Takes a tenant Service's addresses and node ports away. Undefined if it has changed since it was read. */
async function park({ api }: Tenant, { metadata }: Service): Promise<{ whole: Service; parked: Service } | undefined> {
  const whole = await api.get(SERVICES, metadata);
  if (!whole || whole.metadata.resourceVersion !== metadata.resourceVersion) return undefined;
  const spec = asWritten(whole).spec ?? {};
  const annotations = { ...whole.metadata.annotations, [SAVED_ANNOTATION]: JSON.stringify(spec) };
  const parked = await api.replace(SERVICES, {
    metadata: { ...whole.metadata, annotations },
    spec: {
      type: 'ExternalName',
      externalName: PLACEHOLDER,
      selector: spec.selector,
      ports: withNodePorts(spec, {}).ports,
    },
  });
  return { whole, parked };
}

/** For a Service that the host holds no address for. It stays an ExternalName until the host does. */
export async function dropAddresses(tenant: Tenant, service: Service): Promise<void> {
  if (isBeingReaddressed(tenant, service)) return;
  const { parked } = (await park(tenant, service)) ?? {};
  if (parked) tenant.caches.services.remember(parked);
}

/** Gives a tenant Service the addresses and node ports of another spec. */
export async function readdress(tenant: Tenant, service: Service, from: ServiceSpec): Promise<void> {
  const { api, caches } = tenant;
  const { metadata } = service;
  const { whole, parked } = (await park(tenant, service)) ?? {};
  if (!whole || !parked) return;
  const { [SAVED_ANNOTATION]: _saved, ...annotations } = parked.metadata.annotations ?? {};
  const moved = await api.replace(SERVICES, {
    metadata: { ...parked.metadata, annotations },
    spec: withNodePorts(withAddresses(asWritten(whole).spec ?? {}, from), from),
  });
  // Or the user's next server-side apply would conflict with us over the fields that we put back.
  const owners = { metadata: { uid: metadata.uid, managedFields: whole.metadata.managedFields } };
  caches.services.remember(whole.metadata.managedFields ? await api.patch(SERVICES, metadata, owners) : moved);
}

/** Points `default/kubernetes` at the host Service in front of the tenant's API server. */
export async function ensureApiService(tenant: Tenant, service: Service): Promise<void> {
  const { api, settings } = tenant;
  const ip = settings.apiAddress;
  if (service.spec?.clusterIP !== ip || isBeingReaddressed(tenant, service)) {
    await readdress(tenant, service, { clusterIP: ip, clusterIPs: [ip], ipFamilies: [isIPv6(ip) ? 'IPv6' : 'IPv4'] });
  }
  // No traffic follows these, but monitoring finds the API server by them.
  const endpoints = {
    metadata: { namespace: 'default', name: 'kubernetes' },
    subsets: [{ addresses: [{ ip }], ports: [{ name: 'https', port: API_PORT, protocol: 'TCP' }] }],
  };
  if (!covers(await api.get(ENDPOINTS, endpoints.metadata), endpoints)) await api.apply(ENDPOINTS, endpoints);
}
