import { APPLIED_ANNOTATION } from '../../../api/labels.js';
import { digest } from '../../../kube/digest.js';
import type { ObjectName } from '../../../kube/objects.js';
import type { Service, ServiceSpec } from '../../../kube/resources.js';
import { translateAnnotations } from '../../annotations/exposed.js';
import { type ObjectLookups, POD_NAME_LABEL } from '../../annotations/references.js';
import { hostLabels, hostMetadata, hostName, type HostScope, isImported, mergeMetadata } from '../../naming.js';
import { Refusal, unsupported } from '../../refusal.js';
import { asWritten } from './readdress.js';
import { hasSelector, isApiService, needsHost, type ServiceRights } from './translate.js';

// A headless or ExternalName Service is only a name in the tenant's DNS, which the host's ingress controller cannot ask.
// While an Ingress or a route leads to one, the host has a backend Service for the same pods. It is never an
// ExternalName, with which a tenant could send that controller anywhere.

type Port = NonNullable<ServiceSpec['ports']>[number];

const MOST_ALIASES = 8;

export const needsBackend = (service: Service): boolean =>
  !needsHost(asWritten(service)) && !isApiService(service.metadata) && !isImported(service);

export const backendName = (name: ObjectName): string => hostName(name, ':backend');

/** The name of the host Service that leads to a tenant Service's pods. */
export const routedName = (name: ObjectName, service: Service | undefined): string =>
  service && needsBackend(service) ? backendName(name) : hostName(name);

/** Where a Service's name leads. */
export interface Destination {
  /** It is no ExternalName. */
  readonly service: Service;
  /** The one pod of a StatefulSet that is named. */
  readonly pod?: string;
}

function named(externalName: string, dnsDomain: string, objects: ObjectLookups): Destination | undefined {
  const full = externalName.replace(/\.$/, '');
  const suffix = [`.svc.${dnsDomain}`, '.svc'].find((one) => full.endsWith(one)) ?? '';
  const [namespace, name = '', pod, ...more] = full
    .slice(0, full.length - suffix.length)
    .split('.')
    .reverse();
  const found = objects.service?.({ namespace, name });
  const service = found && asWritten(found);
  if (!service || more.length > 0) return undefined;
  if (pod === undefined) return { service };
  // Its pod may be away for a moment, so the name decides unless it is an address or some other pod's.
  const isMember = /-\d+$/.test(pod) && !/^\d+(-\d+){3}$/.test(pod) && !objects.isOtherPod?.(service.metadata, pod);
  return service.spec?.clusterIP === 'None' && isMember ? { service, pod } : undefined;
}

/** Follows ExternalNames. Returns a refusal unless they end at pods of the tenant. */
export function destinationOf(backend: Service, dnsDomain: string, objects: ObjectLookups): Destination | Refusal {
  const what = `The backend ${backend.metadata.name}`;
  const start = asWritten(backend);
  let destination: Destination = { service: start };
  for (let aliases = 0; destination.service.spec?.type === 'ExternalName'; aliases++) {
    const { externalName = '' } = destination.service.spec;
    if (aliases === MOST_ALIASES) return unsupported(what, `it leads through over ${MOST_ALIASES} ExternalNames`);
    const next = named(externalName, dnsDomain, objects);
    if (!next)
      return unsupported(what, `${externalName} is no Service of this cluster, nor a StatefulSet's pod in one`);
    destination = next;
  }
  const { service } = destination;
  if (isApiService(service.metadata) || isImported(service))
    return unsupported(what, "the host routes only to this cluster's pods");
  if (service !== start && !hasSelector(service))
    return unsupported(what, `it leads to ${service.metadata.name}, which has no selector. Name that Service itself`);
  if (service === start && !service.spec?.ports?.length) return unsupported(what, 'it has no ports');
  return destination;
}

/** A controller dials an ExternalName on a port that it lists, or on any other that a route gives by number. */
function aliasPorts(own: readonly Port[], { spec = {} }: Service, routed: readonly unknown[]): Port[] {
  const behind = (dialled: Port['targetPort']): Port['targetPort'] => {
    if (spec.clusterIP === 'None') return dialled;
    const found = spec.ports?.find(({ port, protocol = 'TCP' }) => port === dialled && protocol === 'TCP');
    return found && (found.targetPort ?? found.port);
  };
  const unlisted = [...new Set(routed)]
    .filter((port) => typeof port === 'number')
    .filter((port) => !own.some((one) => one.port === port))
    .sort((a, b) => a - b);
  return [...own, ...unlisted.map((port): Port => ({ port }))].flatMap((one) => {
    const { name = `port-${one.port}`, port, protocol, appProtocol } = one;
    const targetPort = behind(one.targetPort ?? port) ?? behind(port);
    return targetPort === undefined ? [] : { name, port, protocol, appProtocol, targetPort };
  });
}

/** @param routed The ports that Ingresses and routes name. */
export function translateBackend(
  hostScope: HostScope,
  service: Service,
  routed: readonly unknown[],
  rights: ServiceRights & { readonly dnsDomain: string },
  objects: ObjectLookups,
): Service | Refusal {
  const destination = destinationOf(service, rights.dnsDomain, objects);
  if (destination instanceof Refusal) return destination;
  const { metadata, spec: { type, ports: own = [] } = {} } = service;
  const { service: target, pod } = destination;
  const ports = type === 'ExternalName' ? aliasPorts(own, target, routed) : own;
  if (ports.length === 0)
    return unsupported(
      `The backend ${metadata.name}`,
      `${target.metadata.name} has none of the ports that are asked for`,
    );
  const pods = { ...target.spec?.selector, ...(pod && { [POD_NAME_LABEL]: pod }) };
  const spec: ServiceSpec = {
    type: 'ClusterIP',
    ipFamilyPolicy: 'PreferDualStack',
    ports,
    publishNotReadyAddresses: target.spec?.publishNotReadyAddresses,
    selector: hasSelector(target) ? hostLabels(target.metadata.namespace ?? '', pods) : undefined,
  };
  const { passed } = translateAnnotations(hostScope, service, rights, objects);
  const annotations = { ...passed, [APPLIED_ANNOTATION]: digest([spec, passed, metadata.uid]) };
  return { metadata: mergeMetadata(hostMetadata(hostScope, metadata, backendName(metadata)), { annotations }), spec };
}
