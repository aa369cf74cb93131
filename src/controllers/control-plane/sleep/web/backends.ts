import { SERVICE_NAME_LABEL, TENANT_LABEL } from '../../../../api/labels.js';
import { type Backend, backendsOf, isRouted, type ServicePort } from '../../../../isolation/backends.js';
import type { Client } from '../../../../kube/client.js';
import { ifFound } from '../../../../kube/errors.js';
import { isDeleting, keyOf, type KubeObject } from '../../../../kube/objects.js';
import { ENDPOINT_SLICES, type EndpointSlice, INGRESSES, type Service, SERVICES } from '../../../../kube/resources.js';
import type { TenantSettings } from '../../../../protocol/handover.js';
import { undrainedSelector, WEB_ACTIVATOR_LABEL } from '../../../../protocol/web-activator.js';
import { listedIn, originOf } from '../../../../syncer/naming.js';

/** A port of a host Service that one of the tenant's Ingresses or routes on the host leads to. */
export interface WebBackend {
  /** Unique in its tenant. */
  readonly key: string;
  readonly service: Service;
  readonly port: ServicePort;
  /** Selects none but the tenant's own pods. */
  readonly selector: Record<string, string>;
  /** Set if all that lead to it use TLS for this protocol, and check no certificate. */
  readonly tlsProtocol?: string;
}

const NGINX = 'nginx.ingress.kubernetes.io/';
const TLS_PROTOCOLS = new Map([
  ['HTTPS', 'http/1.1'],
  ['GRPCS', 'h2'],
]);

/** The protocol that an Ingress's controller speaks over TLS, if it is known to neither check nor show a certificate. */
export function unverifiedProtocol({ metadata: { annotations = {} } }: KubeObject): string | undefined {
  const needsPod = ['ssl-passthrough', 'proxy-ssl-verify', 'proxy-ssl-secret'].some((key) => annotations[NGINX + key]);
  return needsPod ? undefined : TLS_PROTOCOLS.get(annotations[`${NGINX}backend-protocol`]?.toUpperCase() ?? '');
}

export const describeBackend = ({ service, port }: WebBackend): string =>
  `port ${port.port} of Service ${originOf(service).map(keyOf).join()}`;

/**
 * It goes by the host's objects, which have only what the tenant is allowed. A Service with no selector is left out:
 * its addresses are either not the tenant's pods, or do not outlast them.
 */
export async function listBackends(
  host: Client,
  id: string,
  { workloadNamespace: namespace, routeKind }: TenantSettings,
): Promise<WebBackend[]> {
  const own = listedIn({ id, namespace });
  const kinds = routeKind ? [INGRESSES, routeKind] : [INGRESSES];
  const namedBy = (route: KubeObject): (Backend & { protocol?: string })[] =>
    backendsOf(route).map((backend) => ({ ...backend, protocol: unverifiedProtocol(route) }));
  const named = await Promise.all(kinds.map(async (kind) => (await ifFound(host.collect(kind, namedBy, own))) ?? []));
  const byService = new Map<string, ReturnType<typeof namedBy>>();
  for (const one of named.flat()) if (!byService.get(one.name)?.push(one)) byService.set(one.name, [one]);
  const backendsIn = (service: Service): WebBackend[] => {
    const { metadata, spec } = service;
    if (!spec?.selector || isDeleting(service)) return [];
    const selector = { ...undrainedSelector(service), [TENANT_LABEL]: id };
    // Any other type has clients of its own.
    const isInternal = spec.type === 'ClusterIP' && !spec.externalIPs?.length;
    return (spec.ports ?? []).flatMap((port) => {
      const users = byService.get(metadata.name)?.filter((one) => isRouted(port, [one.port])) ?? [];
      const [first, ...others] = new Set(users.map(({ protocol }) => protocol));
      const tlsProtocol = isInternal && others.length === 0 ? first : undefined;
      return users.length > 0 ? { key: `${metadata.name}:${port.port}`, service, port, selector, tlsProtocol } : [];
    });
  };
  return byService.size > 0 ? (await host.collect(SERVICES, backendsIn, own)).flat() : [];
}

/** Not `ready`, which is true of every pod if the Service has `publishNotReadyAddresses`. */
export const leadsToReadyPod = ({ conditions = {} }: EndpointSlice['endpoints'][number]): boolean =>
  !!(conditions.serving ?? conditions.ready) && !conditions.terminating;

/** Those whose Service leads to a ready pod. That comes a moment after the pod's own status. */
export async function servedAmong(host: Client, backends: readonly WebBackend[]): Promise<WebBackend[]> {
  const [first] = backends;
  if (!first) return [];
  const names = new Set(backends.map(({ service }) => service.metadata.name));
  const slices = await host.list(ENDPOINT_SLICES, {
    namespace: first.service.metadata.namespace,
    labelSelector: `${SERVICE_NAME_LABEL} in (${[...names].join()}),!${WEB_ACTIVATOR_LABEL}`,
  });
  return backends.filter(({ service, port }) =>
    slices.some(
      ({ metadata, ports, endpoints }) =>
        metadata.labels?.[SERVICE_NAME_LABEL] === service.metadata.name &&
        ports?.some(({ name = '' }) => name === (port.name ?? '')) &&
        endpoints?.some(leadsToReadyPod),
    ),
  );
}
