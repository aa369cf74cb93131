import { APPLIED_ANNOTATION, DOMAIN, MIRRORED_LABEL } from '../../../api/labels.js';
import { digest } from '../../../kube/digest.js';
import type { KubeObject } from '../../../kube/objects.js';
import type { IngressClass, RuntimeClass } from '../../../kube/resources.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { mayUseClass } from '../ingress/translate.js';

const DEFAULT_INGRESS_CLASS = 'ingressclass.kubernetes.io/is-default-class';

/** A class of the host's name, with only the given fields and annotations. */
export function mirrored<Fields extends object>(
  { metadata }: KubeObject,
  fields: Fields,
  given: Record<string, string> = {},
): KubeObject & Fields {
  const annotations = { ...given, [APPLIED_ANNOTATION]: digest([fields, given]) };
  return { metadata: { name: metadata.name, labels: { [MIRRORED_LABEL]: 'true' }, annotations }, ...fields };
}

export const isDefaultIngressClass = ({ metadata }: IngressClass): boolean =>
  metadata.annotations?.[DEFAULT_INGRESS_CLASS] === 'true';

export const isIngressClassOffered = (settings: TenantSettings, name: string): boolean =>
  settings.ingress.allowedHostnames.length > 0 && mayUseClass(name, settings);

/** It names a controller of ours, or the tenant's own copy of the host's controller would serve it too. */
export function mirrorIngressClass(host: IngressClass, mayBeDefault: boolean): IngressClass {
  const annotations = isDefaultIngressClass(host) && mayBeDefault ? { [DEFAULT_INGRESS_CLASS]: 'true' } : undefined;
  return mirrored(host, { spec: { controller: `${DOMAIN}/host` } }, annotations);
}

/** The host adds the class's overhead and placement to its own pod. */
export const mirrorRuntimeClass = (host: RuntimeClass): RuntimeClass => mirrored(host, { handler: host.handler });
