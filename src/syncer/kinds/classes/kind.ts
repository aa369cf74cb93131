import { isListed } from '../../../isolation/patterns.js';
import * as core from '../../../kube/resources.js';
import type { MirroredKind } from '../definition.js';
import { defaultClassOf } from '../storage/matching.js';
import { isClassAllowed, isDefaultClass, mirrorClass } from '../storage/translate.js';
import { classKind } from './loop.js';
import { isDefaultIngressClass, isIngressClassOffered, mirrorIngressClass, mirrorRuntimeClass } from './translate.js';

export const classes: MirroredKind<core.StorageClass> = classKind(core.STORAGE_CLASSES, (tenant) => {
  const { caches, shared } = tenant;
  const isOffered = (name: string): boolean => tenant.settings.mirrorClasses && isClassAllowed(tenant.settings, name);
  const hostDefault = (): core.StorageClass | undefined =>
    defaultClassOf(shared.classes.list().filter(({ metadata }) => isOffered(metadata.name)));
  return {
    name: 'classes',
    inTenant: caches.classes,
    onHost: shared.classes,
    isOffered,
    isDefault: isDefaultClass,
    // Of several defaults the newest counts, and the copies have other ages than the host's.
    mirror: (host, mayBe) => mirrorClass(host, mayBe && hostDefault()?.metadata.name === host.metadata.name),
  };
});

export const ingressClasses: MirroredKind<core.IngressClass> = classKind(core.INGRESS_CLASSES, (tenant) => ({
  name: 'ingressclasses',
  inTenant: tenant.caches.ingressClasses,
  onHost: tenant.shared.ingressClasses,
  isOffered: (name) => isIngressClassOffered(tenant.settings, name),
  isDefault: isDefaultIngressClass,
  mirror: mirrorIngressClass,
}));

export const runtimeClasses: MirroredKind<core.RuntimeClass> = classKind(core.RUNTIME_CLASSES, (tenant) => ({
  name: 'runtimeclasses',
  inTenant: tenant.caches.runtimeClasses,
  onHost: tenant.shared.runtimeClasses,
  isOffered: (name) => isListed(name, tenant.settings.pods.allowedRuntimeClasses),
  mirror: mirrorRuntimeClass,
}));
