import type { TenantSettings } from '../../protocol/handover.js';
import { DOMAIN } from '../../api/labels.js';
import { hostnamesIn, isAliasListed, isListed } from '../../isolation/patterns.js';
import type { KubeObject } from '../../kube/objects.js';
import { notAllowed, type Refusal } from '../refusal.js';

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

export function passedAnnotations({ metadata }: KubeObject, allowed: readonly string[]): Record<string, string> {
  const entries = Object.entries(metadata.annotations ?? {}).filter(([key]) => passes(key, allowed));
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

export function revokedKeys(host: KubeObject, allowed: readonly string[]): string[] {
  const ofBackends = host.metadata.annotations?.[BACKEND_ANNOTATION]?.split(' ') ?? [];
  return [...passedKeys(host), ...ofBackends].filter((key) => key !== PASSED_ANNOTATION && !passes(key, allowed));
}

/** Those, and the ones that list a hostname which is no longer allowed. */
export function revokedAnnotations(
  host: KubeObject,
  { allowedAnnotations, ingress }: Pick<TenantSettings, 'allowedAnnotations' | 'ingress'>,
): string[] {
  const listsForeignName = (key: string): boolean => {
    const value = host.metadata.annotations?.[key];
    return !!value && hostnamesIn(key, value).some((name) => !isAliasListed(name, ingress.allowedHostnames));
  };
  return [...new Set([...revokedKeys(host, allowedAnnotations), ...passedKeys(host).filter(listsForeignName)])];
}

export function withheldKeys({ metadata }: KubeObject, allowed: readonly string[]): string[] {
  return Object.keys(metadata.annotations ?? {}).filter(
    (key) => !passes(key, allowed) && HOST_BOUND.some((known) => known.test(key)),
  );
}

export function annotationRefusal(keys: readonly string[], outcome?: string): Refusal | undefined {
  return keys.length > 0 ? notAllowed(`The annotation ${keys.join(', ')}`, 'allowedAnnotations', outcome) : undefined;
}
