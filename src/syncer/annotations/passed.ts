import type { TenantSettings } from '../../protocol/handover.js';
import { DOMAIN } from '../../api/labels.js';
import { hostnamesIn, isAliasListed, isListed } from '../../isolation/patterns.js';
import type { KubeObject } from '../../kube/objects.js';
import { notAllowed, type Refusal, together } from '../refusal.js';

/** On a host object: the keys of the tenant's annotations, so that we can remove those and leave the host's alone. */
const PASSED_ANNOTATION = `${DOMAIN}/passed-annotations`;
const BACKEND_ANNOTATION = `${DOMAIN}/backend-annotations`;

// Ours, and those by which a deployment tool on the host would claim an object and then prune it.
const NEVER =
  /(^|\.)(nested\.cluster\.x-k8s\.io|argocd\.argoproj\.io|fluxcd\.io|helm\.sh|k14s\.io)\/|^kubectl\.kubernetes\.io\/last-applied|^config\.k8s\.io\/owning-inventory$|^kubernetes\.io\/ingress\.class$/;

/** What ingress controllers read, on an Ingress or on the Service behind it. */
export const FOR_INGRESS_CONTROLLERS =
  /(^|[./])ingress\.kubernetes\.io\/|^(nginx\.(org|com)|haproxy\.(org|com)|haproxy-ingress\.github\.io|konghq\.com|projectcontour\.io|ingress\.cilium\.io|k8s\.apisix\.apache\.org)\/|cloud\.google\.com\/backend-config$/;

// Most annotations matter only in the tenant. These are known to be meant for the host, so leaving one out is reported.
const HOST_BOUND = [
  FOR_INGRESS_CONTROLLERS,
  /^(service\.(beta\.)?kubernetes\.io|cloud\.google\.com|networking\.gke\.io|metallb\.(io|universe\.tf)|lbipam\.cilium\.io|load-balancer\.hetzner\.cloud|oci\.oraclecloud\.com)\//,
  /^(k8s\.v1\.cni\.cncf\.io|cni\.projectcalico\.org|iam\.amazonaws\.com|eks\.amazonaws\.com|azure\.workload\.identity)\//,
  /^(karpenter\.sh|cluster-autoscaler\.kubernetes\.io)\/|^kubernetes\.io\/(in|e)gress-bandwidth$|^io\.k(ubernetes\.cri|atacontainers)/,
];

export const isNeverPassed = (key: string): boolean => NEVER.test(key);

export const passes = (key: string, allowed: readonly string[]): boolean => isListed(key, allowed) && !NEVER.test(key);

export type AnnotationRights = Pick<TenantSettings, 'ingress' | 'allowedAnnotations'>;

/** ExternalDNS reads hostnames from objects of many kinds, pods included. */
export function hostnameRefusal(key: string, value: string, rights: AnnotationRights): Refusal | undefined {
  const foreign = hostnamesIn(key, value).find((name) => !isAliasListed(name, rights.ingress.allowedHostnames));
  return foreign === undefined
    ? undefined
    : notAllowed(`The hostname ${foreign} in the annotation ${key}`, 'ingress.allowedHostnames');
}

export function passedAnnotations({ metadata }: KubeObject, rights: AnnotationRights): Record<string, string> {
  const entries = Object.entries(metadata.annotations ?? {}).filter(
    ([key, value]) => passes(key, rights.allowedAnnotations) && !hostnameRefusal(key, value, rights),
  );
  if (entries.length === 0) return {};
  const keys = entries.map(([key]) => key).sort();
  return { ...Object.fromEntries(entries), [PASSED_ANNOTATION]: keys.join(' ') };
}

/** The keys that `passedAnnotations` has put on a host object. */
export function passedKeys({ metadata }: KubeObject): string[] {
  const listed = metadata.annotations?.[PASSED_ANNOTATION];
  return listed ? [...listed.split(' '), PASSED_ANNOTATION] : [];
}

/** For a host Ingress or route, which must go if one of these is taken off a Service behind it. */
export function backendAnnotations(backends: readonly KubeObject[]): Record<string, string> {
  const all = backends.flatMap(({ metadata }) => Object.keys(metadata.annotations ?? {}));
  const keys = [...new Set(all.filter((key) => FOR_INGRESS_CONTROLLERS.test(key)))].sort();
  return keys.length > 0 ? { [BACKEND_ANNOTATION]: keys.join(' ') } : {};
}

/** The keys of a host object that are no longer allowed, or that list a hostname which is not. */
export function revokedAnnotations(host: KubeObject, rights: AnnotationRights): string[] {
  const { annotations = {} } = host.metadata;
  const ofBackends = annotations[BACKEND_ANNOTATION]?.split(' ') ?? [];
  return [...new Set([...passedKeys(host), ...ofBackends])].filter(
    (key) =>
      key !== PASSED_ANNOTATION &&
      (!passes(key, rights.allowedAnnotations) || hostnameRefusal(key, annotations[key] ?? '', rights)),
  );
}

/** Why `passedAnnotations` leaves out annotations whose keys are allowed. */
export function hostnameRefusals({ metadata }: KubeObject, rights: AnnotationRights): Refusal | undefined {
  const allowed = Object.entries(metadata.annotations ?? {}).filter(([key]) => passes(key, rights.allowedAnnotations));
  return together(allowed.map(([key, value]) => hostnameRefusal(key, value, rights)));
}

export function withheldKeys({ metadata }: KubeObject, allowed: readonly string[]): string[] {
  return Object.keys(metadata.annotations ?? {}).filter(
    (key) => !passes(key, allowed) && HOST_BOUND.some((known) => known.test(key)),
  );
}

export function annotationRefusal(keys: readonly string[], outcome?: string): Refusal | undefined {
  return keys.length > 0 ? notAllowed(`The annotation ${keys.join(', ')}`, 'allowedAnnotations', outcome) : undefined;
}
