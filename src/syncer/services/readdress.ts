import { DOMAIN } from '../../api/labels.js';
import { SERVICES, type Service, type ServiceSpec } from '../../kube/resources.js';
import type { Tenant } from '../tenant.js';
import { withAddresses, withNodePorts } from './allocation.js';

// A Service's address cannot be edited, but it is given up on the way to ExternalName and can be named on the
// way back. That keeps the UID. In between, the real spec is in an annotation, so that a crash loses nothing.
const SAVED_ANNOTATION = `${DOMAIN}/readdressing`;
const PLACEHOLDER = 'readdressing.invalid';

/** The Service as its user wrote it, even while it is half-way to a new address. */
export function asWritten(service: Service): Service {
  const saved = service.metadata.annotations?.[SAVED_ANNOTATION];
  if (!saved || service.spec?.externalName !== PLACEHOLDER) return service;
  try {
    return { ...service, spec: { ...(JSON.parse(saved) as ServiceSpec) } };
  } catch {
    return service;
  }
}

export function isHalfWay({ caches }: Tenant, { metadata }: Service): boolean {
  const stored = caches.services.get(metadata);
  return stored !== undefined && asWritten(stored) !== stored;
}

/** Gives a tenant Service the addresses and node ports of another spec. */
export async function readdress({ api, caches }: Tenant, { metadata }: Service, from: ServiceSpec): Promise<void> {
  const whole = await api.get(SERVICES, metadata);
  if (!whole || whole.metadata.resourceVersion !== metadata.resourceVersion) return;
  const spec = asWritten(whole).spec ?? {};
  const { [SAVED_ANNOTATION]: _saved, ...annotations } = whole.metadata.annotations ?? {};

  const parked = await api.replace(SERVICES, {
    metadata: { ...whole.metadata, annotations: { ...annotations, [SAVED_ANNOTATION]: JSON.stringify(spec) } },
    spec: {
      type: 'ExternalName',
      externalName: PLACEHOLDER,
      selector: spec.selector,
      ports: withNodePorts(spec, {}).ports,
    },
  });
  const moved = await api.replace(SERVICES, {
    metadata: { ...parked.metadata, annotations },
    spec: withNodePorts(withAddresses(spec, from), from),
  });
  // Or the user's next server-side apply would conflict with us over the fields that we put back.
  const owners = { metadata: { uid: metadata.uid, managedFields: whole.metadata.managedFields } };
  caches.services.remember(whole.metadata.managedFields ? await api.patch(SERVICES, metadata, owners) : moved);
}
