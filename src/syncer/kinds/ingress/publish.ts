import type { Controller } from '../../../kube/controller.js';
import { sameJson } from '../../../kube/digest.js';
import type { Informer } from '../../../kube/informer.js';
import { type KubeObject, type Metadata, namesOf, type ObjectName } from '../../../kube/objects.js';
import { leftOutRefusal, translateAnnotations } from '../../annotations/exposed.js';
import { backendAnnotations, FOR_INGRESS_CONTROLLERS, passedKeys } from '../../annotations/passed.js';
import { lookupsIn, URL_KEYS } from '../../annotations/references.js';
import { applyOnHost, counterpart } from '../../engine.js';
import { mergeMetadata, originOf } from '../../naming.js';
import { Refusal, together } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { COPIED_KINDS, usedByHostObject } from '../copies/uses.js';
import { destinationOf } from '../services/backend.js';
import type { AllowedPart } from './translate.js';

/** Several controllers take a password or a plugin from the annotations of the Service. */
function backendRefusal(tenant: Tenant, name: ObjectName): Refusal | undefined {
  const service = tenant.caches.services.get(name);
  if (!service) return undefined;
  const annotations = translateAnnotations(tenant.hostScope, service, tenant.settings, lookupsIn(tenant));
  const consequence = `It is not served, because of its backend ${name.name}`;
  return leftOutRefusal(annotations, (key) => FOR_INGRESS_CONTROLLERS.test(key), consequence);
}

const safeguardsOf = (host: KubeObject): unknown[] => [
  passedKeys(host).map((key) => host.metadata.annotations?.[key]),
  ...COPIED_KINDS.map((kind) => usedByHostObject(host, kind)),
];

/** Puts as much of an Ingress or a route on the host as is allowed now, takes the rest off, and then throws the reason. */
export async function publish<T extends KubeObject>(
  tenant: Tenant,
  informer: Informer<T>,
  { metadata }: T,
  translate: () => AllowedPart<T>,
  pull: (host: T) => Promise<unknown>,
): Promise<void> {
  const live = counterpart(tenant, informer, metadata);
  const withdraw = async (): Promise<void> => {
    if (!live) return;
    await tenant.hostApi.delete(informer.resource, live);
    await pull({ ...live, status: {} });
  };
  const inNamespace = (name: string): ObjectName => ({ namespace: metadata.namespace, name });
  let narrowed: AllowedPart<T> | undefined;
  let applied: T | undefined;
  let unguarded: Refusal | undefined;
  try {
    narrowed = translate();
    unguarded = together(narrowed.backends.map((name) => backendRefusal(tenant, inNamespace(name))));
    if (narrowed.host && !unguarded) {
      const services = narrowed.backends.flatMap((name) => tenant.caches.services.get(inNamespace(name)) ?? []);
      const annotated = mergeMetadata(narrowed.host.metadata, { annotations: backendAnnotations(services) });
      applied = await applyOnHost(tenant, informer, { ...narrowed.host, metadata: annotated });
    }
  } catch (error) {
    // What the host has may stay while it refuses a change, unless that change is to a safeguard.
    const mayStay = live && narrowed?.host && sameJson(safeguardsOf(live), safeguardsOf(narrowed.host));
    if (error instanceof Refusal && !mayStay) await withdraw();
    throw error;
  }
  await (applied ? pull(applied) : withdraw());
  const deadEnds = narrowed.backends.map((name) => {
    const service = tenant.caches.services.get(inNamespace(name));
    const destination = service && destinationOf(service, tenant.settings.dnsDomain, lookupsIn(tenant));
    return destination instanceof Refusal ? destination : undefined;
  });
  const refusal = together([unguarded, narrowed.refusal, ...deadEnds]);
  if (refusal) throw refusal;
}

/** Reconciles a namespace's Ingresses or routes again when something that they may name changes there. */
export function watchNamed(
  { caches, customCaches }: Tenant,
  controller: Controller,
  users: Informer<KubeObject>,
  more: readonly Informer<KubeObject>[] = [],
): void {
  // A URL may name a Service of any namespace.
  const hasUrl = ({ annotations = {} }: Metadata): boolean =>
    Object.keys(annotations).some((key) => URL_KEYS.test(key));
  const affected = (namespace: string): ObjectName[] =>
    namesOf(users.list().filter(({ metadata }) => metadata.namespace === namespace || hasUrl(metadata)));
  const namespaceOf = (object: KubeObject): string => (originOf(object)[0] ?? object.metadata).namespace ?? '';
  const listed = customCaches.filter(({ entry }) => !entry.resource).map(({ onHost }) => onHost);
  for (const named of [caches.services, ...listed, ...more])
    controller.watchGroups<KubeObject>(named, affected, namespaceOf);
}
