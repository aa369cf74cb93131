import type { InformerOptions } from '../../kube/informer.js';
import type { KubeObject, Resource } from '../../kube/objects.js';
import type { CustomKind, TenantSettings } from '../../protocol/handover.js';
import type { CustomCaches } from '../caches.js';
import type { Loop, Tenant } from '../tenant.js';
import type { WithdrawalContext, WithdrawalStep } from '../withdrawal/controller.js';
import type { Copies } from './copies/loop.js';

// A definition is only data and functions. The manager imports it too, so it must start nothing when it is loaded.

export type Verb = 'get' | 'list' | 'watch' | 'create' | 'update' | 'patch' | 'delete';

/** A permission on the host. */
export interface Permission {
  readonly resource: Resource;
  readonly subresource?: string;
  readonly verbs: readonly Verb[];
}

type CacheOptions<T> = Pick<InformerOptions<T>, 'indexes' | 'trim'>;

interface Cached<T extends KubeObject> {
  readonly resource: Resource<T>;
  readonly tenantCache?: CacheOptions<T> & Pick<InformerOptions<T>, 'labelSelector' | 'fieldSelector'>;
  readonly hostCache?: CacheOptions<T>;
  /** Called each time that a tenant's sync starts, once all caches are filled. */
  readonly loops: (tenant: Tenant, copies: Copies) => readonly Loop[];
}

/** What a kind must say if the syncer writes its objects to the host. */
interface WrittenToHost {
  /** How the syncer changes them in a workload namespace. It may always read, create and delete them there. */
  readonly updateVerbs: readonly ['patch'] | readonly ['update'] | readonly ['update', 'patch'];
  /** What its loops need there for subresources, or for a kind that is not in the table. */
  readonly otherPermissions?: readonly Permission[];
  /** Set it if its host objects name ConfigMaps or Secrets with `usesAnnotation`, so that those are copied too. */
  readonly usesCopies?: true;
  /**
   * What the manager does to them when the Cluster is deleted. `stop-first` cuts their grace period short, and leaves
   * everything else until they are gone. `delete` follows in the order of the table, unless the whole namespace goes.
   */
  readonly cleanup: 'stop-first' | 'delete';
  /** What narrows or removes them when the tenant loses a right. `none` says that no setting bears on them. */
  readonly withdrawal: 'none' | ((context: WithdrawalContext) => readonly WithdrawalStep[]);
}

/** A built-in kind whose objects go from the tenant to its workload namespace on the host. */
export interface ToHostKind<T extends KubeObject> extends Cached<T>, WrittenToHost {
  readonly type: 'to-host';
}

/** A cluster-wide kind whose host objects are shown in tenants. The syncer only reads them, into one cache for all. */
export interface MirroredKind<T extends KubeObject> extends Cached<T> {
  readonly type: 'mirrored';
}

/** A kind whose host objects the syncer reads without a cache, and never writes. */
export interface UncachedKind {
  readonly type: 'uncached';
  readonly resource: Resource;
  readonly scope: 'Cluster' | 'Namespaced';
  readonly verbs: readonly ('get' | 'list' | 'watch')[];
  readonly loops: (tenant: Tenant) => readonly Loop[];
}

/** A cluster-wide kind that a tenant gets together with a custom kind. The syncer never writes one to the host. */
export interface CompanionKind {
  readonly kind: CustomKind;
  readonly tenantCache?: CacheOptions<KubeObject>;
  /** Set it if the host's objects are cached too. */
  readonly isMirrored?: true;
  readonly loop: (tenant: Tenant) => Loop;
}

/** Kinds that go to the host only if it has their CustomResourceDefinition and the tenant's settings list them. */
export interface CustomToHostKind extends WrittenToHost {
  readonly type: 'custom';
  readonly cleanup: 'delete';
  /** Undefined if the NestedCluster names the kinds. The host's administrator then gives the permissions. */
  readonly resource: Resource | undefined;
  readonly enabled: (settings: TenantSettings) => readonly CustomKind[];
  readonly hostCache?: CacheOptions<KubeObject>;
  readonly loop: (tenant: Tenant, caches: CustomCaches) => Loop;
  /** Its loop and theirs start together, once all of their caches are filled. */
  readonly companions?: readonly CompanionKind[];
}
