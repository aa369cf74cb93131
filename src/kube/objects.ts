import type { V1ObjectMeta, V1OwnerReference } from '@kubernetes/client-node';
import type { Secret } from './resources.js';

/** A client-node model as JSON on the wire: dates are strings, and `_from` is `from`. */
export type Wire<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]: Wire<T[Key]> }
      : T;

export type Metadata = Wire<V1ObjectMeta> & { name: string };
export type OwnerReference = Wire<V1OwnerReference>;

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: Metadata;
}

/** A top-level object of a client-node model. */
export type Stored<Model> = Omit<Wire<Model>, 'metadata'> & KubeObject;

export interface ObjectName {
  readonly namespace?: string;
  readonly name: string;
}

/** Where a kind lives in the API. The type parameter gives the client's calls their result type. */
export interface Resource<T extends KubeObject = KubeObject> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  /** Never set: it only carries the type. */
  readonly shape?: T;
}

export function keyOf({ namespace, name }: ObjectName): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function parseKey(key: string): ObjectName {
  const slash = key.indexOf('/');
  return slash < 0 ? { name: key } : { namespace: key.slice(0, slash), name: key.slice(slash + 1) };
}

export function groupOf(apiVersion: string): string {
  return apiVersion.includes('/') ? apiVersion.slice(0, apiVersion.indexOf('/')) : '';
}

export function isDeleting(object: KubeObject): boolean {
  return object.metadata.deletionTimestamp !== undefined;
}

export function controllerReference(resource: Resource, owner: KubeObject): OwnerReference {
  const { apiVersion, kind } = resource;
  return { apiVersion, kind, name: owner.metadata.name, uid: owner.metadata.uid ?? '', controller: true };
}

export function controllerOf(object: KubeObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((reference) => reference.controller);
}

/** The owner of the given kind, whether or not it is marked as the controller. */
export function ownerOfKind(object: KubeObject, resource: Resource): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(
    ({ kind, apiVersion }) => kind === resource.kind && groupOf(apiVersion) === groupOf(resource.apiVersion),
  );
}

export const newestFirst = <T extends KubeObject>(objects: readonly T[]): T[] =>
  objects.toSorted((a, b) => (b.metadata.creationTimestamp ?? '').localeCompare(a.metadata.creationTimestamp ?? ''));

/** Those of the same second are in the order of their keys, so that the result is the same every time. */
export function oldestFirst<T extends KubeObject>(objects: readonly T[]): T[] {
  const age = ({ metadata }: T): string => `${metadata.creationTimestamp}/${keyOf(metadata)}`;
  return objects.toSorted((a, b) => (age(a) < age(b) ? -1 : 1));
}

/** Of several default classes, the newest counts, and then the first by name. */
export const prevailingDefault = <T extends KubeObject>(defaults: readonly T[]): T | undefined =>
  newestFirst(defaults.toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)))[0];

export const namesOf = (objects: readonly KubeObject[]): ObjectName[] => objects.map(({ metadata }) => metadata);

export function encodeSecretData(texts: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}

/** The text under a key, or the empty string if there is none. */
export function secretText(secret: Secret | undefined, key: string): string {
  return Buffer.from(secret?.data?.[key] ?? '', 'base64').toString();
}
