import { keyOf, type KubeObject, type ObjectName } from '../../../kube/objects.js';
import { annotationRefusals, translateAnnotations } from '../../annotations/exposed.js';
import type { AnnotationRights } from '../../annotations/passed.js';
import type { ObjectLookups } from '../../annotations/references.js';
import { hostMetadata, type HostScope, mergeMetadata } from '../../naming.js';
import { allowOnly, notAllowed, together, unsupported } from '../../refusal.js';
import { type AllowedPart, hostnameRefusal, mayServe } from '../ingress/translate.js';
import { routedName } from '../services/backend.js';

interface ObjectReference {
  group?: string;
  kind?: string;
  namespace?: string;
  name: string;
  port?: number;
}

export type Parent = ObjectReference & { sectionName?: string };
type Backend = ObjectReference & { weight?: number; filters?: Filter[] };
type Filter = Record<string, unknown> & { requestMirror?: { backendRef: ObjectReference } };
type Rule = Record<string, unknown> & { filters?: Filter[]; backendRefs?: Backend[] };

export interface Route extends KubeObject {
  spec?: { parentRefs?: Parent[]; hostnames?: string[]; rules?: Rule[] };
  status?: unknown;
}

const GATEWAY_GROUP = 'gateway.networking.k8s.io';
const PLAIN_FILTERS = [
  'type',
  'requestHeaderModifier',
  'responseHeaderModifier',
  'requestRedirect',
  'urlRewrite',
  'cors',
];

export const isGateway = ({ group = GATEWAY_GROUP, kind = 'Gateway' }: Parent): boolean =>
  group === GATEWAY_GROUP && kind === 'Gateway';

export const mayUseGateway = (gateway: ObjectName, { ingress }: AnnotationRights): boolean =>
  ingress.allowedGateways.some((allowed) => keyOf(allowed) === keyOf(gateway));

/** @param parents The route's parents, less those that are the tenant's own. */
export function translateRoute(
  hostScope: HostScope,
  route: Route,
  parents: readonly Parent[],
  rights: AnnotationRights,
  objects: ObjectLookups = {},
): AllowedPart<Route> {
  const { metadata, spec = {} } = route;
  const nameOf = ({ namespace = metadata.namespace, name }: ObjectReference): string => keyOf({ namespace, name });
  const isOffered = (parent: Parent): boolean =>
    isGateway(parent) &&
    mayUseGateway({ namespace: parent.namespace ?? metadata.namespace, name: parent.name }, rights);
  const closed = parents.filter((parent) => !isOffered(parent));
  const hostnames = spec.hostnames?.filter((hostname) => mayServe(hostname, rights)) ?? [];
  const annotations = translateAnnotations(hostScope, route, rights, objects);
  const { blocking, notice } = annotationRefusals(annotations, 'The route is not served');
  const refusal = together([
    closed.length > 0
      ? notAllowed(`The Gateway ${closed.map(nameOf).join(', ')}`, 'ingress.allowedGateways')
      : undefined,
    parents.length > 0 ? hostnameRefusal(spec.hostnames?.length ? spec.hostnames : [undefined], rights) : undefined,
    ...(parents.length > 0 ? [blocking, notice] : []),
  ]);
  if (blocking || closed.length === parents.length || hostnames.length === 0)
    return { host: undefined, refusal, backends: [] };

  const backends: string[] = [];
  const service = (
    path: string,
    { group, kind = 'Service', namespace = metadata.namespace, name, port }: ObjectReference,
  ): ObjectReference => {
    if (group || kind !== 'Service' || namespace !== metadata.namespace)
      throw unsupported(`${path} ${name}`, "a backend must be a Service of the route's own namespace");
    backends.push(name);
    return { name: routedName({ namespace, name }, objects.service?.({ namespace, name })), port };
  };
  const filters = (path: string, list: Filter[] | undefined): Filter[] | undefined =>
    list?.map((filter) => ({
      ...allowOnly(path, filter, PLAIN_FILTERS, ['requestMirror']),
      requestMirror: filter.requestMirror && {
        ...filter.requestMirror,
        backendRef: service(`${path}.requestMirror.backendRef`, filter.requestMirror.backendRef),
      },
    }));
  const rules = spec.rules?.map((rule) => ({
    ...allowOnly(
      'spec.rules',
      rule,
      ['name', 'matches', 'timeouts', 'retry', 'sessionPersistence'],
      ['filters', 'backendRefs'],
    ),
    filters: filters('spec.rules.filters', rule.filters),
    backendRefs: rule.backendRefs?.map((backend) => ({
      ...allowOnly(
        'spec.rules.backendRefs',
        backend,
        ['weight'],
        ['group', 'kind', 'namespace', 'name', 'port', 'filters'],
      ),
      ...service('spec.rules.backendRefs', backend),
      filters: filters('spec.rules.backendRefs.filters', backend.filters),
    })),
  }));
  allowOnly('spec', spec, [], ['parentRefs', 'hostnames', 'rules']);
  const parentRefs = parents
    .filter(isOffered)
    .map(({ namespace = metadata.namespace, name, sectionName, port }) => ({ namespace, name, sectionName, port }));
  return {
    host: {
      metadata: mergeMetadata(hostMetadata(hostScope, metadata), { annotations: annotations.passed }),
      spec: { parentRefs, hostnames, rules },
    },
    refusal,
    backends,
  };
}
