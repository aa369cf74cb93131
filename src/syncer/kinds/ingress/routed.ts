import type { Informer } from '../../../kube/informer.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { Ingress } from '../../../kube/resources.js';
import type { Tenant } from '../../tenant.js';
import type { Route } from '../routes/translate.js';
import { HTTP_ROUTES } from './withdrawal.js';

/** A port of a host Service, by its number or its name, to which an Ingress or a route sends requests. */
export interface Backend {
  readonly name: string;
  readonly port: number | string | undefined;
}

/** Of a host Ingress or a host route. */
export function backendsOf(host: KubeObject): Backend[] {
  const ofIngress = ((host as Ingress).spec?.rules ?? [])
    .flatMap(({ http }) => http?.paths ?? [])
    .flatMap(({ backend: { service } }) =>
      service ? { name: service.name, port: service.port?.number ?? service.port?.name } : [],
    );
  const ofRoute = ((host as Route).spec?.rules ?? []).flatMap(({ backendRefs = [], filters = [] }) => {
    const all = [...filters, ...backendRefs.flatMap((backend) => backend.filters ?? [])];
    const mirrors = all.flatMap(({ requestMirror }) => requestMirror?.backendRef ?? []);
    return [...backendRefs, ...mirrors].map(({ name, port }) => ({ name, port }));
  });
  return [...ofIngress, ...ofRoute];
}

export const ROUTE_INDEXES = { backend: (host: KubeObject): string[] => backendsOf(host).map(({ name }) => name) };

/** The caches of the tenant's Ingresses and routes on the host. */
export const routeCaches = ({ hostCaches, customCaches }: Tenant): Informer<KubeObject>[] => [
  hostCaches.ingresses,
  ...customCaches.filter(({ entry }) => entry.resource === HTTP_ROUTES).map(({ onHost }) => onHost),
];

/** The ports of a host Service that the host routes to. */
export type RoutedPorts = (service: string) => readonly Backend['port'][];

export const portsIn =
  (backends: readonly Backend[]): RoutedPorts =>
  (service) =>
    backends.filter(({ name }) => name === service).map(({ port }) => port);

export const routedPorts =
  (tenant: Tenant): RoutedPorts =>
  (service) =>
    portsIn(routeCaches(tenant).flatMap((cache) => cache.lookUp('backend', service).flatMap(backendsOf)))(service);
