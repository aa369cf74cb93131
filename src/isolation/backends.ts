import type { KubeObject } from '../kube/objects.js';
import type { Ingress, ServiceSpec } from '../kube/resources.js';

/** A port of a host Service, by its number or its name, to which an Ingress or a route sends requests. */
export interface Backend {
  readonly name: string;
  readonly port?: number | string;
}

interface Filtered {
  readonly filters?: { requestMirror?: { backendRef: Backend } }[];
}

type Route = KubeObject & { spec?: { rules?: (Filtered & { backendRefs?: (Backend & Filtered)[] })[] } };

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

/** The ports of a host Service that the host routes to. */
export type RoutedPorts = (service: string) => readonly Backend['port'][];

export const portsIn =
  (backends: readonly Backend[]): RoutedPorts =>
  (service) =>
    backends.filter(({ name }) => name === service).map(({ port }) => port);

export type ServicePort = NonNullable<ServiceSpec['ports']>[number];

export const isRouted = ({ name, port, protocol = 'TCP' }: ServicePort, routed: ReturnType<RoutedPorts>): boolean =>
  protocol === 'TCP' && routed.some((one) => one && (one === port || one === name));
