import { isHostnameListed, isListed, redirectsToTwin, twinOf } from '../../../isolation/patterns.js';
import type { ObjectName } from '../../../kube/objects.js';
import type { Ingress } from '../../../kube/resources.js';
import { annotationRefusals, translateAnnotations } from '../../annotations/exposed.js';
import type { AnnotationRights } from '../../annotations/passed.js';
import type { ObjectLookups } from '../../annotations/references.js';
import { hostMetadata, hostName, type HostScope, mergeMetadata } from '../../naming.js';
import { allowOnly, notAllowed, Refusal, together, unsupported } from '../../refusal.js';
import { usesAnnotation } from '../copies/uses.js';
import { routedName } from '../services/backend.js';
import { certificateRefusal } from './certificates.js';

/** As much of an object as may go to the host, and why the rest may not. */
export interface AllowedPart<T> {
  readonly host: T | undefined;
  readonly refusal?: Refusal;
  /** The Services that it leads to. */
  readonly backends: readonly string[];
}

export const classOf = ({ metadata, spec }: Ingress): string | undefined =>
  spec?.ingressClassName ?? metadata.annotations?.['kubernetes.io/ingress.class'];

export const mayServe = (hostname: string | undefined, { ingress }: AnnotationRights): boolean =>
  !!hostname && isHostnameListed(hostname, ingress.allowedHostnames);

export const mayUseClass = (name: string | undefined, { ingress }: AnnotationRights): boolean =>
  isListed(name ?? '', ingress.allowedClasses ?? ['*']);

export function hostnamesOf({ spec: { rules = [], tls = [] } = {} }: Ingress): (string | undefined)[] {
  return [...rules.map(({ host }) => host), ...tls.flatMap(({ hosts = [] }) => hosts)];
}

export function hostnameRefusal(
  hostnames: readonly (string | undefined)[],
  rights: AnnotationRights,
): Refusal | undefined {
  const refused = new Set(
    hostnames.filter((hostname) => !mayServe(hostname, rights)).map((hostname) => hostname || '* (no host)'),
  );
  return refused.size > 0
    ? notAllowed(`The hostname ${[...refused].join(', ')}`, 'ingress.allowedHostnames')
    : undefined;
}

/** The same lookups, which also list the Secrets and ConfigMaps that were asked for. */
function recording(objects: ObjectLookups): { objects: ObjectLookups; secrets: string[]; configMaps: string[] } {
  const [secrets, configMaps]: [string[], string[]] = [[], []];
  const noting =
    <T>(names: string[], find: ((name: ObjectName) => T) | undefined) =>
    (name: ObjectName): T | undefined => {
      names.push(name.name);
      return find?.(name);
    };
  const lookups = { secret: noting(secrets, objects.secret), configMap: noting(configMaps, objects.configMap) };
  return { objects: { ...objects, ...lookups }, secrets, configMaps };
}

interface Tls {
  readonly secretName?: string;
  readonly hosts: string[];
  readonly refusal?: Refusal;
}

function checkTls({ metadata, spec = {} }: Ingress, rights: AnnotationRights, objects: ObjectLookups): Tls[] {
  const ruleHosts = (spec.rules ?? []).map(({ host = '' }) => host);
  return (spec.tls ?? []).flatMap(({ hosts: written, secretName }) => {
    // With no hosts, a controller would take the certificate for every name.
    const hosts = (written?.length ? written : ruleHosts).filter((host) => mayServe(host, rights));
    if (hosts.length === 0) return [];
    if (!secretName) return { hosts };
    const name = { namespace: metadata.namespace, name: secretName };
    const why = certificateRefusal(name, objects.secret?.(name), rights.ingress.allowedHostnames);
    const refusal = why && new Refusal(why.reason, `${hosts.join(', ')} is not served. ${why.message}`);
    return { secretName, hosts, refusal };
  });
}

/** Throws a refusal if none of it may go. */
export function translateIngress(
  hostScope: HostScope,
  ingress: Ingress,
  rights: AnnotationRights,
  objects: ObjectLookups = {},
): AllowedPart<Ingress> {
  const { metadata, spec = {} } = ingress;
  const rename = (name: string): string => hostName({ namespace: metadata.namespace, name });
  const routed = (service: ObjectName): string => routedName(service, objects.service?.(service));
  const backendFor = (name: string): string => routed({ namespace: metadata.namespace, name });
  if (spec.defaultBackend)
    throw unsupported('spec.defaultBackend', "it would answer for other tenants' hostnames. Use a rule with a host");
  allowOnly('spec', spec, [], ['ingressClassName', 'rules', 'tls']);
  const ingressClassName = classOf(ingress);
  if (!mayUseClass(ingressClassName, rights)) {
    throw notAllowed(
      ingressClassName ? `IngressClass ${ingressClassName}` : 'An Ingress with no class',
      'ingress.allowedClasses',
    );
  }
  const named = recording({ ...objects, routedName: routed });
  const annotations = translateAnnotations(hostScope, ingress, rights, named.objects);
  const { blocking, notice } = annotationRefusals(annotations, 'The Ingress is not served');
  const checked = checkTls(ingress, rights, objects);
  const tls = checked.filter((one) => !one.refusal);
  const uncertified = checked.flatMap((one) => (one.refusal ? one.hosts : []));
  const refusal = together([
    hostnameRefusal(hostnamesOf(ingress), rights),
    blocking,
    ...checked.map((one) => one.refusal),
    notice,
  ]);

  const backends: string[] = [];
  const rules = (spec.rules ?? [])
    .filter(({ host = '' }) => mayServe(host, rights) && !isHostnameListed(host, uncertified))
    .map((rule) => ({
      ...allowOnly('spec.rules', rule, ['host'], ['http']),
      http: rule.http && {
        paths: rule.http.paths.map((path) => {
          const { service } = allowOnly('spec.rules.http.paths.backend', path.backend, ['service']);
          backends.push(service?.name ?? '');
          return {
            ...allowOnly('spec.rules.http.paths', path, ['path', 'pathType'], ['backend']),
            backend: { service: service && { ...service, name: backendFor(service.name) } },
          };
        }),
      },
    }));
  if (blocking || rules.length === 0) return { host: undefined, refusal, backends: [] };
  const redirects = Object.entries(annotations.passed).some(([key, value]) => redirectsToTwin(key, value));
  const twins = rules.map(({ host = '' }) => twinOf(host));
  const foreignTwin = redirects && hostnameRefusal(twins, rights);
  if (foreignTwin) throw foreignTwin;

  const hostAnnotations = {
    ...annotations.passed,
    ...usesAnnotation('secrets', [...named.secrets, ...tls.flatMap(({ secretName }) => secretName ?? [])]),
    ...usesAnnotation('configMaps', named.configMaps),
  };
  const host = {
    metadata: mergeMetadata(hostMetadata(hostScope, metadata), { annotations: hostAnnotations }),
    spec: {
      ingressClassName,
      rules,
      tls: tls.map(({ hosts, secretName }) => ({ hosts, secretName: secretName && rename(secretName) })),
    },
  };
  return { host, refusal, backends };
}
