import type { KubeObject } from '../../kube/objects.js';
import { budgets } from './budgets/kind.js';
import { classes, ingressClasses, runtimeClasses } from './classes/kind.js';
import { configMaps, secrets } from './copies/kind.js';
import { customResources, definitions } from './custom/kind.js';
import type { CustomToHostKind, MirroredKind, ToHostKind, UncachedKind } from './definition.js';
import { slices } from './endpoints/kind.js';
import { events } from './events/kind.js';
import { ingresses } from './ingress/kind.js';
import { policies } from './network/kind.js';
import { nodes } from './nodes/kind.js';
import { pods } from './pods/kind.js';
import { routes } from './routes/kind.js';
import { services } from './services/kind.js';
import { snapshotContents, snapshots } from './snapshots/kind.js';
import { claims, volumes } from './storage/kind.js';

/**
 * Every synced kind. Caches, memory limits, loops, withdrawal, the manager's clean-up and the RBAC roles come from here.
 *
 * The clean-up deletes in this order, so a kind comes before those that protect it: an Ingress before the Secret with
 * its passwords. A key names the kind's caches, also between replicas of different versions, so it must not change.
 */
export const KINDS = {
  pods,
  routes,
  customResources,
  ingresses,
  services,
  slices,
  claims,
  snapshots,
  configMaps,
  secrets,
  budgets,
  policies,
  nodes,
  classes,
  ingressClasses,
  runtimeClasses,
  volumes,
  snapshotContents,
  definitions,
  events,
} as const satisfies Record<string, OfAnyObject<SyncedKind>>;

export type Kinds = typeof KINDS;

/** A definition, for code that treats all kinds alike. */
type SyncedKind = ToHostKind<KubeObject> | MirroredKind<KubeObject> | UncachedKind | CustomToHostKind;

/** The same required fields, whatever the type of the kind's objects. */
type OfAnyObject<Kind> = { [Field in keyof Kind]: Field extends 'tenantCache' | 'hostCache' ? object : Kind[Field] };

export type KindOfType<Type> = Extract<SyncedKind, { type: Type }>;

/** The keys and definitions of the kinds of the given types, in the order of the table. */
export function entriesOfType<Type extends SyncedKind['type']>(
  ...types: readonly Type[]
): [string, KindOfType<Type>][] {
  // Forgetting the types of the objects is safe, since a cache gives a kind's indexes only objects of that kind.
  const entries = Object.entries(KINDS) as [string, KindOfType<Type>][];
  return entries.filter(([, kind]) => types.some((type) => type === kind.type));
}

export const kindsOfType = <Type extends SyncedKind['type']>(...types: readonly Type[]): KindOfType<Type>[] =>
  entriesOfType(...types).map(([, kind]) => kind);
