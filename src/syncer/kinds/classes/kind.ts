import { isListed } from '../../../isolation/patterns.js';
import * as core from '../../../kube/resources.js';
import { defaultClassOf } from '../storage/matching.js';
import { isClassAllowed, isDefaultClass, mirrorClass } from '../storage/translate.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { MirroredKind } from '../definition.js';
import { classLoop } from './loop.js';
import { isDefaultIngressClass, isIngressClassOffered, mirrorIngressClass, mirrorRuntimeClass } from './translate.js';

function storageClassLoop(tenant: Tenant): Loop {
  const { caches, shared } = tenant;
  const isOffered = (name: string): boolean => tenant.settings.mirrorClasses && isClassAllowed(tenant.settings, name);
  const hostDefault = (): core.StorageClass | undefined =>
    defaultClassOf(shared.classes.list().filter(({ metadata }) => isOffered(metadata.name)));
  return classLoop(tenant, {
    name: 'classes',
    inTenant: caches.classes,
    onHost: shared.classes,
    isOffered,
    isDefault: isDefaultClass,
    // Of several defaults the newest counts, and the copies have other ages than the host's.
    mirror: (host, mayBe) => mirrorClass(host, mayBe && hostDefault()?.metadata.name === host.metadata.name),
  });
}

export const classes: MirroredKind<core.StorageClass> = {
  type: 'mirrored',
  resource: core.STORAGE_CLASSES,
  tenantCache: {},
  hostCache: {},
  loops: (tenant) => [storageClassLoop(tenant)],
};

export const ingressClasses: MirroredKind<core.IngressClass> = {
  type: 'mirrored',
  resource: core.INGRESS_CLASSES,
  tenantCache: {},
  hostCache: {},
  loops: (tenant) => [
    classLoop(tenant, {
      name: 'ingressclasses',
      inTenant: tenant.caches.ingressClasses,
      onHost: tenant.shared.ingressClasses,
      isOffered: (name) => isIngressClassOffered(tenant.settings, name),
      isDefault: isDefaultIngressClass,
      mirror: mirrorIngressClass,
    }),
  ],
};

export const runtimeClasses: MirroredKind<core.RuntimeClass> = {
  type: 'mirrored',
  resource: core.RUNTIME_CLASSES,
  tenantCache: {},
  hostCache: {},
  loops: (tenant) => [
    classLoop(tenant, {
      name: 'runtimeclasses',
      inTenant: tenant.caches.runtimeClasses,
      onHost: tenant.shared.runtimeClasses,
      isOffered: (name) => isListed(name, tenant.settings.pods.allowedRuntimeClasses),
      mirror: mirrorRuntimeClass,
    }),
  ],
};
