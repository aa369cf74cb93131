import { backendsOf, portsIn, type RoutedPorts } from '../../../isolation/backends.js';
import type { Informer } from '../../../kube/informer.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { Tenant } from '../../tenant.js';
import { HTTP_ROUTES } from './withdrawal.js';

export const ROUTE_INDEXES = { backend: (host: KubeObject): string[] => backendsOf(host).map(({ name }) => name) };

/** The caches of the tenant's Ingresses and routes on the host. */
export const routeCaches = ({ hostCaches, customCaches }: Tenant): Informer<KubeObject>[] => [
  hostCaches.ingresses,
  ...customCaches.filter(({ entry }) => entry.resource === HTTP_ROUTES).map(({ onHost }) => onHost),
];

export const routedPorts =
  (tenant: Tenant): RoutedPorts =>
  (service) =>
    portsIn(routeCaches(tenant).flatMap((cache) => cache.lookUp('backend', service).flatMap(backendsOf)))(service);
