import { isListed } from '../../../isolation/patterns.js';
import type { KubeObject, Resource } from '../../../kube/objects.js';
import * as core from '../../../kube/resources.js';
import type { Tenant } from '../../tenant.js';
import type { MirroredKind } from '../definition.js';
import { defaultClassOf } from '../storage/matching.js';
import { isDefaultClass } from '../../../kube/storage-classes.js';
import { isClassAllowed, mappedClassName, mirrorClass } from '../storage/translate.js';
import { withoutEdits } from './edits.js';
import { type ClassKind, classLoop } from './loop.js';
import { isDefaultIngressClass, isIngressClassOffered, mirrorIngressClass, mirrorRuntimeClass } from './translate.js';

const classKind = <T extends KubeObject>(
  resource: Resource<T>,
  describe: (tenant: Tenant) => ClassKind<T>,
): MirroredKind<T> => ({ type: 'mirrored', resource, loops: (tenant) => [classLoop(tenant, describe(tenant))] });

export const classes: MirroredKind<core.StorageClass> = classKind(core.STORAGE_CLASSES, (tenant) => {
  const { caches, shared } = tenant;
  const isOffered = (name: string): boolean => tenant.settings.mirrorClasses && isClassAllowed(tenant.settings, name);
  const isUnmarked = (name: string): boolean => {
    const mirror = caches.classes.get({ name });
    return mirror !== undefined && isDefaultClass(withoutEdits(mirror)) && !isDefaultClass(mirror);
  };
  /** Of the host's defaults the newest counts, and then the next if the tenant has taken the mark off that. */
  function isHostDefault(wanted: string): boolean {
    const candidates = shared.classes
      .list()
      .filter(({ metadata: { name } }) => isOffered(mappedClassName(tenant.settings, name) ?? name))
      .filter(({ metadata: { name } }) => name === wanted || !isUnmarked(name));
    return defaultClassOf(candidates)?.metadata.name === wanted;
  }
  return {
    name: 'classes',
    inTenant: caches.classes,
    onHost: shared.classes,
    isOffered,
    aliases: () => new Map(Object.entries(tenant.settings.storageClasses ?? {})),
    isDefault: isDefaultClass,
    // The host's older defaults get no mark, because the copies have other ages than the host's.
    mirror: (host, mayBe) => mirrorClass(host, mayBe && isHostDefault(host.metadata.name)),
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
