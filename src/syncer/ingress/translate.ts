import type { TenantSettings } from '../../api/handover.js';
import { isHostnameListed, isListed } from '../../api/patterns.js';
import type { Ingress } from '../../kube/resources.js';
import { allowOnly } from '../allowed-fields.js';
import { annotationRefusal, passedAnnotations, withheldKeys } from '../annotations.js';
import { usesAnnotation } from '../copies/uses.js';
import { type Home, hostMetadata, hostName, withMarks } from '../naming.js';
import { notAllowed, type Refusal, together, unsupported } from '../refusal.js';

export type IngressRights = Pick<TenantSettings, 'ingress' | 'allowedAnnotations'>;

/** As much of an object as may go to the host, and why the rest may not. */
export interface Narrowed<T> {
  readonly host: T | undefined;
  readonly refusal?: Refusal;
  /** The Services that it leads to. */
  readonly backends: readonly string[];
}

export const classOf = ({ metadata, spec }: Ingress): string | undefined =>
  spec?.ingressClassName ?? metadata.annotations?.['kubernetes.io/ingress.class'];

export const mayServe = (hostname: string | undefined, { ingress }: IngressRights): boolean =>
  !!hostname && isHostnameListed(hostname, ingress.allowedHostnames);

export const mayUseClass = (name: string | undefined, { ingress }: IngressRights): boolean =>
  isListed(name ?? '', ingress.allowedClasses ?? ['*']);

export function hostnamesOf({ spec: { rules = [], tls = [] } = {} }: Ingress): (string | undefined)[] {
  return [...rules.map(({ host }) => host), ...tls.flatMap(({ hosts = [] }) => hosts)];
}

export function hostnameRefusal(
  hostnames: readonly (string | undefined)[],
  rights: IngressRights,
): Refusal | undefined {
  const refused = new Set(
    hostnames.filter((hostname) => !mayServe(hostname, rights)).map((hostname) => hostname || '* (no host)'),
  );
  return refused.size > 0
    ? notAllowed(`The hostname ${[...refused].join(', ')}`, 'ingress.allowedHostnames')
    : undefined;
}

/** Throws a refusal if none of it may go. */
export function translateIngress(home: Home, ingress: Ingress, rights: IngressRights): Narrowed<Ingress> {
  const { metadata, spec = {} } = ingress;
  const rename = (name: string): string => hostName({ namespace: metadata.namespace, name });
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
  // It is not served without them: one may be what asks for a password.
  const annotations = annotationRefusal(
    withheldKeys(ingress, rights.allowedAnnotations),
    'keeps the Ingress off the host',
  );
  const refusal = together([hostnameRefusal(hostnamesOf(ingress), rights), annotations]);

  const backends: string[] = [];
  const rules = (spec.rules ?? [])
    .filter(({ host }) => mayServe(host, rights))
    .map((rule) => ({
      ...allowOnly('spec.rules', rule, ['host'], ['http']),
      http: rule.http && {
        paths: rule.http.paths.map((path) => {
          const { service } = allowOnly('spec.rules.http.paths.backend', path.backend, ['service']);
          backends.push(service?.name ?? '');
          return {
            ...allowOnly('spec.rules.http.paths', path, ['path', 'pathType'], ['backend']),
            backend: { service: service && { ...service, name: rename(service.name) } },
          };
        }),
      },
    }));
  if (annotations || rules.length === 0) return { host: undefined, refusal, backends: [] };

  // With no hosts, a controller would take the certificate for every name.
  const tls = (spec.tls ?? [])
    .map(({ hosts, secretName }) => ({
      secretName,
      hosts: (hosts?.length ? hosts : rules.map(({ host = '' }) => host)).filter((host) => mayServe(host, rights)),
    }))
    .filter(({ hosts }) => hosts.length > 0);
  const marks = {
    ...passedAnnotations(ingress, rights.allowedAnnotations),
    ...usesAnnotation(
      'secrets',
      tls.flatMap(({ secretName }) => secretName || []),
    ),
  };
  const host = {
    metadata: withMarks(hostMetadata(home, metadata), { annotations: marks }),
    spec: {
      ingressClassName,
      rules,
      tls: tls.map(({ hosts, secretName }) => ({ hosts, secretName: secretName && rename(secretName) })),
    },
  };
  return { host, refusal, backends };
}
