import type { KubeObject } from '../../kube/objects.js';
import type { HostScope } from '../naming.js';
import { Refusal, together } from '../refusal.js';
import { annotationRefusal, type AnnotationRights, isNeverPassed, passedAnnotations, passes } from './passed.js';
import { type ObjectLookups, translateValue } from './references.js';

// On an Ingress, a route or a load balancer, any annotation may be what keeps strangers out, unless it is known not to be.

/** Records that tools keep for themselves. No controller of the host would act on them, so nothing is lost. */
const RECORDS =
  /^(kubectl\.kubernetes\.io|(internal\.)?config\.(kubernetes|k8s)\.io|kustomize\.[^/]+|app\.kubernetes\.io|pulumi\.com|[^/]*werf\.io|(field|objectset\.rio)\.cattle\.io|[^/]*spinnaker\.io|([^/]+\.)?argoproj\.io|operator-sdk|skaffold\.dev|tilt\.dev|velero\.io|a8r\.io|checksum)\/|^(kubernetes\.io\/)?(description|change-cause)$|\/ip-allocated-from-pool$/;

/** With these, the host's cert-manager would use the host's issuers, and write a Secret that the tenant never sees. */
const CERT_MANAGER = /(^|\.)cert-manager\.io\/|^kubernetes\.io\/tls-acme$/;

const NO_GUARDS = [
  CERT_MANAGER,
  /^(external-dns\.alpha\.kubernetes\.io|prometheus\.io|ad\.datadoghq\.com|gethomepage\.dev|forecastle\.stakater\.com|backstage\.io)\//,
  /^service\.kubernetes\.io\/topology-|^cloud\.google\.com\/neg(-status)?$/,
  /^service\.beta\.kubernetes\.io\/.*(health-?check|health-probe|timeout|cross-zone|connection-draining|resource-tags)/,
];

const isRecord = (key: string): boolean => isNeverPassed(key) || RECORDS.test(key);

export const mayBeGuard = (key: string): boolean => !isRecord(key) && !NO_GUARDS.some((known) => known.test(key));

export interface ExposedAnnotations {
  /** For the host object, with the host's names in them. */
  readonly passed: Record<string, string>;
  /** Why each of the others is left out. */
  readonly leftOut: ReadonlyMap<string, Refusal | undefined>;
}

export function translateAnnotations(
  hostScope: HostScope,
  { metadata }: KubeObject,
  rights: AnnotationRights,
  objects: ObjectLookups,
): ExposedAnnotations {
  const { namespace = '', annotations = {} } = metadata;
  const translated: [string, string][] = [];
  const leftOut = new Map<string, Refusal | undefined>();
  for (const [key, value] of Object.entries(annotations)) {
    if (CERT_MANAGER.test(key)) {
      const message = `The annotation ${key} is left out: only a cert-manager in this cluster acts on it`;
      leftOut.set(key, new Refusal('NotSupported', message));
    } else if (!passes(key, rights.allowedAnnotations)) {
      if (!isRecord(key)) leftOut.set(key, undefined);
    } else {
      try {
        translated.push([key, translateValue(value, { hostScope, namespace, key, annotations, rights, objects })]);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        leftOut.set(key, error);
      }
    }
  }
  const annotated = { metadata: { ...metadata, annotations: Object.fromEntries(translated) } };
  return { passed: passedAnnotations(annotated, rights), leftOut };
}

/** The refusal for the annotations that are left out and that `picks` selects. */
export function leftOutRefusal(
  { leftOut }: ExposedAnnotations,
  picks: (key: string) => boolean,
  consequence?: string,
): Refusal | undefined {
  const keys = [...leftOut.keys()].filter(picks);
  const notAllowed = keys.filter((key) => !leftOut.get(key));
  const why = together([annotationRefusal(notAllowed, 'is left out'), ...keys.map((key) => leftOut.get(key))]);
  return why && consequence ? new Refusal(why.reason, `${consequence}. ${why.message}`) : why;
}

/** `blocking` is set if the object must not be served. `notice` names the annotations that it can do without. */
export function annotationRefusals(
  annotations: ExposedAnnotations,
  consequence: string,
): { blocking?: Refusal; notice?: Refusal } {
  return {
    blocking: leftOutRefusal(annotations, mayBeGuard, consequence),
    notice: leftOutRefusal(annotations, (key) => !mayBeGuard(key)),
  };
}
