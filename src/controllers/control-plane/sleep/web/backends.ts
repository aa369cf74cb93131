import { SERVICE_NAME_LABEL, TENANT_LABEL } from '../../../../api/labels.js';
import { backendsOf, isRouted, portsIn, type ServicePort } from '../../../../isolation/backends.js';
import type { Client } from '../../../../kube/client.js';
import { ifFound } from '../../../../kube/errors.js';
import { isDeleting, keyOf } from '../../../../kube/objects.js';
import { ENDPOINT_SLICES, INGRESSES, type Service, SERVICES } from '../../../../kube/resources.js';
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
  const named = await Promise.all(
    kinds.map(async (kind) => (await ifFound(host.collect(kind, backendsOf, own))) ?? []),
  );
  const routed = portsIn(named.flat(2));
  const backendsIn = (service: Service): WebBackend[] => {
    const { metadata, spec } = service;
    if (!spec?.selector || isDeleting(service)) return [];
    const selector = { ...undrainedSelector(service), [TENANT_LABEL]: id };
    return (spec.ports ?? [])
      .filter((port) => isRouted(port, routed(metadata.name)))
      .map((port) => ({ key: `${metadata.name}:${port.port}`, service, port, selector }));
  };
  return named.flat(2).length > 0 ? (await host.collect(SERVICES, backendsIn, own)).flat() : [];
}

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
        endpoints?.some(({ conditions }) => conditions?.ready),
    ),
  );
}
