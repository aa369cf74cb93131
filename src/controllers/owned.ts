import { type Cluster, CLUSTERS } from '../api/cluster-api.js';
import { Fault } from '../api/conditions.js';
import { APPLIED_ANNOTATION, clusterLabels } from '../api/labels.js';
import { NESTED_CLUSTERS } from '../api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { covers } from '../kube/covers.js';
import { digest } from '../kube/digest.js';
import type { Informer } from '../kube/informer.js';
import {
  controllerOf,
  controllerReference,
  type KubeObject,
  type ObjectName,
  type OwnerReference,
  type Resource,
} from '../kube/objects.js';
import { NotReadyError } from './conditions.js';
import type { Context } from './context.js';

/** One of our objects, as the owner of what is made for it. */
export interface Owner {
  readonly namespace: string;
  readonly cluster: string;
  readonly reference: OwnerReference;
}

export function ownerFor(resource: Resource, object: KubeObject, cluster: string): Owner {
  return { namespace: object.metadata.namespace ?? '', cluster, reference: controllerReference(resource, object) };
}

/** A kind's cache. A kind that the host may lack has an empty one, from `uncached`. */
export type ObjectCache<T extends KubeObject> = Pick<Informer<T>, 'resource' | 'get' | 'remember'>;

export function uncached<T extends KubeObject>(resource: Resource<T>): ObjectCache<T> {
  return { resource, get: () => undefined, remember: (object) => object };
}

/** Our labels without an owner are what a restored backup of the host looks like. */
export function belongsTo(owner: Owner, object: KubeObject): boolean {
  const controller = controllerOf(object);
  if (controller) return controller.uid === owner.reference.uid;
  return covers(object.metadata.labels, clusterLabels(owner.cluster));
}

export function nameTaken(object: KubeObject): NotReadyError {
  const controller = controllerOf(object);
  const holder = controller
    ? `belongs to another ${controller.kind} (${controller.name})`
    : 'was not made by this provider';
  const message = `${object.kind} ${object.metadata.name} already exists and ${holder}: delete it, or rename the Cluster`;
  return new NotReadyError(Fault.NameTaken, message);
}

/** The object of that name, whoever made it. Only the API can say that there is none: the cache may lag. */
export async function lookUp<T extends KubeObject>(
  context: Context,
  source: ObjectCache<T>,
  namespace: string | undefined,
  name: string,
): Promise<T | undefined> {
  return source.get({ namespace, name }) ?? (await context.host.get(source.resource, { namespace, name }));
}

export async function findOwned<T extends KubeObject>(
  context: Context,
  owner: Owner,
  source: ObjectCache<T>,
  name: string,
): Promise<T | undefined> {
  const object = await lookUp(context, source, owner.namespace, name);
  if (object && !belongsTo(owner, object)) throw nameTaken(object);
  return object;
}

export function ownedBy<T extends KubeObject>(owner: Owner, object: T): T {
  const labels = { ...object.metadata.labels, ...clusterLabels(owner.cluster) };
  return {
    ...object,
    metadata: { ...object.metadata, namespace: owner.namespace, labels, ownerReferences: [owner.reference] },
  };
}

export function clusterReference({ metadata: { name, uid = '' } }: Cluster): OwnerReference {
  return { apiVersion: CLUSTERS.apiVersion, kind: CLUSTERS.kind, name, uid };
}

/** What a Cluster's part makes is the Cluster's too, or the garbage collector would take it with the part alone. */
export function ownedWithCluster<T extends KubeObject>({ caches }: Context, owner: Owner, object: T): T {
  const owned = ownedBy(owner, object);
  const isPart = [NESTED_CLUSTERS.kind, NESTED_CONTROL_PLANES.kind].includes(owner.reference.kind);
  const cluster = isPart && caches.clusters.get({ namespace: owner.namespace, name: owner.cluster });
  if (!cluster) return owned;
  return { ...owned, metadata: { ...owned.metadata, ownerReferences: [owner.reference, clusterReference(cluster)] } };
}

/** Applies the object over the one that `findOwned` gave. */
export async function applyOver<T extends KubeObject>(
  context: Context,
  owner: Owner,
  source: ObjectCache<T>,
  live: T | undefined,
  wanted: T,
): Promise<T> {
  return applyChanged(context, source, live, ownedWithCluster(context, owner, wanted), digest(wanted));
}

/** Applies the object, unless the live one is as we left it and would not change. */
export async function applyChanged<T extends KubeObject>(
  context: Context,
  source: ObjectCache<T>,
  live: T | undefined,
  wanted: T,
  version = digest(wanted),
): Promise<T> {
  // Comparing with the live object finds what others changed. The digest finds what we no longer want.
  const annotations = { ...wanted.metadata.annotations, [APPLIED_ANNOTATION]: version };
  const desired = { ...wanted, metadata: { ...wanted.metadata, annotations } };
  if (live && covers(live, desired)) return live;
  return source.remember(await context.host.apply(source.resource, desired));
}

/** For an object in a namespace that the provider has to itself, where nothing has an owner. */
export async function ensureApplied<T extends KubeObject>(
  context: Context,
  resource: Resource<T>,
  wanted: NoInfer<T>,
): Promise<void> {
  await applyChanged(context, uncached(resource), await context.host.get(resource, wanted.metadata), wanted);
}

export async function ensureOwned<T extends KubeObject>(
  context: Context,
  owner: Owner,
  source: ObjectCache<T>,
  wanted: NoInfer<T>,
): Promise<T> {
  return applyOver(context, owner, source, await findOwned(context, owner, source, wanted.metadata.name), wanted);
}

export async function removeOwned(
  context: Context,
  owner: Owner,
  resource: Resource,
  object?: KubeObject,
): Promise<void> {
  if (object && belongsTo(owner, object)) await context.host.delete(resource, object);
}

/** Fails with a conflict if the object has changed since it was read. */
export async function patchIfUnchanged<T extends KubeObject>(
  { host }: Context,
  cache: ObjectCache<T>,
  { metadata }: KubeObject,
  patch: { metadata?: object; spec?: object; data?: object },
): Promise<T> {
  const guarded = { ...patch, metadata: { ...patch.metadata, resourceVersion: metadata.resourceVersion } };
  return cache.remember(await host.patch(cache.resource, metadata, guarded));
}

/** Reads first, so that a reconcile which is repeated makes no write. */
export async function removeIfPresent({ host }: Context, resource: Resource, name: ObjectName): Promise<void> {
  const object = await host.get(resource, name);
  if (object) await host.delete(resource, object);
}

/** Records an event on the owner. */
export async function recordOwnerEvent(
  context: Context,
  { namespace, reference }: Owner,
  reason: string,
  message: string,
  type: 'Normal' | 'Warning' = 'Normal',
): Promise<void> {
  const about = { ...reference, metadata: { namespace, name: reference.name, uid: reference.uid } };
  await context.record(about, { type, reason, message });
}
