import { isIP, isIPv6 } from 'node:net';
import { HOSTNAME_KEYS } from '../../isolation/patterns.js';
import { keyOf, type ObjectName } from '../../kube/objects.js';
import type { ConfigMap, Pod, Secret, Service } from '../../kube/resources.js';
import { counterpart } from '../engine.js';
import { hostName, type HostScope } from '../naming.js';
import { notAllowed, Refusal, unsupported } from '../refusal.js';
import type { Tenant } from '../tenant.js';
import { type AnnotationRights, hostnameRefusal } from './passed.js';

// Controllers read names in annotations. On the host such a name would mean nothing, or somebody else's object.

/** The tenant's objects that an annotation may name. A kind that is absent is one that cannot be named. */
export interface ObjectLookups {
  readonly secret?: (name: ObjectName) => Secret | undefined;
  readonly configMap?: (name: ObjectName) => ConfigMap | undefined;
  readonly service?: (name: ObjectName) => Service | undefined;
  /** The name of the host Service that an Ingress's rule for this Service leads to. */
  readonly routedName?: (name: ObjectName) => string;
  /** Whether a pod that is no StatefulSet's has this hostname in a headless Service. */
  readonly isOtherPod?: (service: ObjectName, hostname: string) => boolean;
  /** Whether the host has it. Undefined if the host does not offer that kind. */
  readonly custom?: (definition: string, name: ObjectName) => boolean | undefined;
}

export interface AnnotationScope {
  readonly hostScope: HostScope;
  readonly namespace: string;
  readonly key: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly rights: AnnotationRights;
  readonly objects: ObjectLookups;
}

type Translate = (value: string, scope: AnnotationScope) => string;

const refused = ({ key }: AnnotationScope, why: string): Refusal => unsupported(`The annotation ${key}`, why);
const missing = ({ key }: AnnotationScope, what: string): Refusal =>
  new Refusal('Waiting', `The annotation ${key} needs ${what}`);

const untranslatable: Translate = (_value, scope) => {
  throw refused(scope, "it names an object in a way that cannot be turned into the host's names");
};
const unchanged: Translate = (value) => value;

/** `name` or `namespace/name`. `check` throws unless the object can be used, and returns its host name if that is unusual. */
const reference =
  (check: (name: ObjectName, scope: AnnotationScope) => string | void): Translate =>
  (value, scope) => {
    const [, namespace, name] = /^(?:([^/]+)\/)?([-.a-z0-9]+)$/.exec(value.trim()) ?? [];
    if (!name || (namespace ?? scope.namespace) !== scope.namespace)
      throw refused(scope, `it must name an object of the namespace ${scope.namespace}`);
    const own = { namespace: scope.namespace, name };
    const renamed = check(own, scope) ?? hostName(own);
    return namespace ? `${scope.hostScope.namespace}/${renamed}` : renamed;
  };

const listOf =
  (translate: Translate): Translate =>
  (value, scope) =>
    value
      .split(',')
      .map((item) => translate(item.trim(), scope))
      .join(',');

/** Some controllers ask for no password when they cannot read the Secret. */
const secretWith = (field?: string): Translate =>
  reference((name, scope) => {
    if (!scope.objects.secret) throw refused(scope, 'a Secret is copied to the host only for an Ingress');
    const data = scope.objects.secret(name)?.data ?? {};
    if (!(field ? data[field] : Object.values(data).some(Boolean)))
      throw missing(scope, `the Secret ${keyOf(name)}, with ${field ? `the key ${field}` : 'data'}`);
  });
const secret = secretWith();

const passwords: Translate = (value, scope) =>
  (scope.annotations[`${scope.key}-type`] === 'auth-map' ? secret : secretWith('auth'))(value, scope);

const authType: Translate = (value, scope) => {
  const key = scope.key.replace(/type$/, 'secret');
  if (!scope.annotations[key]) throw missing(scope, `the annotation ${key}`);
  return value;
};

const configMap = reference((name, scope) => {
  if (!scope.objects.configMap) throw refused(scope, 'a ConfigMap is copied to the host only for an Ingress');
  if (!scope.objects.configMap(name)) throw missing(scope, `the ConfigMap ${keyOf(name)}`);
});

const service = reference((name, { objects }) => objects.routedName?.(name));
/** The host has a Service for a headless or ExternalName one only while a rule leads there. */
const serviceWithAddress = reference((name, scope) => {
  const { spec } = scope.objects.service?.(name) ?? {};
  if (spec?.clusterIP === 'None' || spec?.type === 'ExternalName')
    throw refused(scope, `it must name a Service that has a cluster IP, and ${name.name} has none`);
});
const serviceNames: Translate = (value, scope) =>
  value.replaceAll(/(?<=serviceName=)[^\s;]+/g, (name) => service(name, scope));

const custom = (definition: string): Translate =>
  reference((name, scope) => {
    const exists = scope.objects.custom?.(definition, name);
    if (exists === undefined)
      throw notAllowed(`The annotation ${scope.key}, which names one of the ${definition},`, 'customResources');
    if (!exists) throw missing(scope, `${keyOf(name)} of the ${definition}`);
  });

/** Traefik writes `<namespace>-<name>@kubernetescrd`. Any other provider's objects are the host's. */
const traefik = (plural: string): Translate =>
  listOf((value, scope) => {
    const [prefix, suffix] = [`${scope.namespace}-`, '@kubernetescrd'];
    if (!value.startsWith(prefix) || !value.endsWith(suffix))
      throw refused(scope, `it must name an object of its own namespace, as ${prefix}<name>${suffix}`);
    const name = custom(`${plural}.traefik.io`)(value.slice(prefix.length, -suffix.length), scope);
    return `${scope.hostScope.namespace}-${name}${suffix}`;
  });

const hostnames: Translate = (value, { key, rights }) => {
  const refusal = hostnameRefusal(key, value, rights);
  if (refusal) throw refusal;
  return value.replaceAll(/\s/g, '');
};

export const URL_KEYS = /\/(auth-url|mirror-target)$/;

/** The controller would look a Service's name up on the host. Its address is the same on both sides. */
const url: Translate = (value, scope) => {
  const [, scheme = '', host = '', rest = ''] =
    /^(https?:\/\/)(\$host|[-.a-z0-9]+)((?::\d+)?(?:[/?].*|\$request_uri)?)$/i.exec(value) ?? [];
  if (host === '$host') return value;
  const labels = host.toLowerCase().replace(/\.$/, '').split('.');
  const [name = '', namespace = scope.namespace, zone = 'svc'] = labels;
  const address = zone === 'svc' ? scope.objects.service?.({ namespace, name })?.spec?.clusterIP : undefined;
  if (address && isIP(address)) return `${scheme}${isIPv6(address) ? `[${address}]` : address}${rest}`;
  // `a.b` is a domain, or a Service and its namespace.
  const isShort = labels.length < (scheme === 'https://' ? 2 : 3);
  const isInternal = labels.includes('svc') || /^(\d.*|local|localhost|internal)$/.test(labels.at(-1) ?? '');
  if (isShort || isInternal)
    throw refused(scope, 'its URL must name a public host, or a Service of this cluster that has a cluster IP');
  return value;
};

// The first match counts. The last rows catch the annotations of products that are not known here.
const BY_KEY: readonly (readonly [RegExp, Translate])[] = [
  [/^nginx\.ingress\.kubernetes\.io\/auth-secret$/, passwords],
  [/^(nginx\.ingress\.kubernetes\.io|haproxy\.(org|com))\/auth-type$/, authType],
  [/\/auth-secret-type$/, unchanged],
  [/\/auth-tls-secret$/, secretWith('ca.crt')],
  [/ingress\.kubernetes\.io\/(auth-proxy-set-headers|custom-headers)$/, configMap],
  [/ingress\.kubernetes\.io\/default-backend$/, serviceWithAddress],
  [URL_KEYS, url],
  [HOSTNAME_KEYS, hostnames],
  [/\/(server-ca|server-crt|client-cert|jwt-key)$/, secret],
  [/^nginx\.org\/(websocket|ssl|grpc)-services$/, listOf(service)],
  [/^nginx\.(org|com)\/(rewrites|sticky-cookie-services)$/, serviceNames],
  [/^konghq\.com\/plugins$/, listOf(custom('kongplugins.configuration.konghq.com'))],
  [/^konghq\.com\/upstream-policy$/, custom('kongupstreampolicies.configuration.konghq.com')],
  [/^k8s\.apisix\.apache\.org\/plugin-config-name$/, custom('apisixpluginconfigs.apisix.apache.org')],
  [/^networking\.gke\.io\/managed-certificates$/, listOf(custom('managedcertificates.networking.gke.io'))],
  [/^networking\.gke\.io\/v1beta1\.FrontendConfig$/, custom('frontendconfigs.networking.gke.io')],
  [/^traefik\..*\/(router|service)\.middlewares$/, traefik('middlewares')],
  [/^traefik\..*\/router\.tls\.options$/, traefik('tlsoptions')],
  [/^traefik\..*\/service\.serverstransport$/, traefik('serverstransports')],
  [/^alb\.ingress\.kubernetes\.io\/(actions\.|conditions\.|transforms\.|auth-idp-oidc$)/, untranslatable],
  [/^konghq\.com\/(override|ca-certificates)|^haproxy\.(org|com)\/(cr-|ssl-certificate|client-ca)/, untranslatable],
  [
    /\/(server-alias-regex|backend-config|oauth)$|^appprotect(dos)?\.f5\.com\/|^nginx\.(org|com)\/policies$/,
    untranslatable,
  ],
  [/secret(-?(name|ref))?$/i, secret],
  [/config-?map(-?(name|ref))?$/i, configMap],
  [
    /(^|\/)[^/]*(secret|config-?map|middleware|plugin|issuer|namespace|service-?name|custom-resource)[^/]*$/i,
    untranslatable,
  ],
];

const LOOKS_LIKE_A_NAME = /^[a-z][-a-z0-9]*\/[a-z][-.a-z0-9]*$|@(kubernetes\w*|file|internal)\b|"(secret|service)Name"/;
const MAY_HOLD_MEDIA_TYPES = /type|header|accept|path|rewrite|target|description/i;

/** The value for the host. Throws a refusal if it cannot have the meaning there that it has in the tenant. */
export function translateValue(value: string, scope: AnnotationScope): string {
  const [, translate] = BY_KEY.find(([pattern]) => pattern.test(scope.key)) ?? [];
  if (translate === untranslatable && /^(true|false|)$/.test(value)) return value;
  if (translate) return translate(value, scope);
  const isSuspect = LOOKS_LIKE_A_NAME.test(value) && !MAY_HOLD_MEDIA_TYPES.test(scope.key);
  return isSuspect ? untranslatable(value, scope) : value;
}

export const POD_NAME_LABEL = 'statefulset.kubernetes.io/pod-name';

/** A pod's `hostname.subdomain`, unless its StatefulSet gave it that. */
export const ownHostnameOf = ({ metadata, spec }: Pod): string | undefined =>
  spec?.hostname && spec.subdomain && metadata.labels?.[POD_NAME_LABEL] !== spec.hostname
    ? `${spec.hostname}.${spec.subdomain}`
    : undefined;

/** What the annotations of any exposed object may name. */
export function lookupsIn(tenant: Tenant): ObjectLookups {
  return {
    service: (name) => tenant.caches.services.get(name),
    isOtherPod: ({ namespace = '', name }, hostname) =>
      tenant.caches.pods.lookUp('namespace', namespace).some((pod) => ownHostnameOf(pod) === `${hostname}.${name}`),
    custom: (definition, name) => {
      const offered = tenant.customCaches.find(({ kind }) => kind.definition === definition);
      return offered && counterpart(tenant, offered.onHost, name) !== undefined;
    },
  };
}
