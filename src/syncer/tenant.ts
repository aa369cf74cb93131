import type { Logger } from 'pino';
import type { Client } from '../kube/client.js';
import type { Clock } from '../kube/clock.js';
import type { Controller, Result } from '../kube/controller.js';
import type { RecordEvent } from '../kube/events.js';
import type { Informer } from '../kube/informer.js';
import type { KubeObject, ObjectName } from '../kube/objects.js';
import type { TenantSettings } from '../protocol/handover.js';
import type { CustomCaches, HostCaches, SharedCaches, TenantCaches } from './caches.js';
import type { UnshownFailures } from './failures/unshown.js';
import type { HostScope } from './naming.js';

/** All that the sync of one tenant may use. */
export interface Tenant {
  readonly hostScope: HostScope;
  /** The latest. They change without a restart. */
  readonly settings: TenantSettings;
  /** What verifies its API server. */
  readonly clusterCa: string;
  readonly gatewayCa: string;
  readonly api: Client;
  readonly caches: TenantCaches;
  readonly hostApi: Client;
  /** The tenant's own objects on the host. */
  readonly hostCaches: HostCaches;
  readonly shared: SharedCaches;
  /** Only for the custom kinds that its settings list. */
  readonly customCaches: readonly CustomCaches[];
  /** The host caches of the kinds, other than pods, whose objects can need a copy of a ConfigMap or a Secret. */
  readonly copyUsers: readonly Informer<KubeObject>[];
  /** Writes an event in the tenant. */
  readonly record: RecordEvent;
  readonly unshown: UnshownFailures;
  readonly newPodKey: (keyType: string) => Promise<string>;
  readonly now: Clock;
  readonly log: Logger;
}

/** One loop of a tenant's sync. */
export interface Loop {
  readonly name: string;
  /** If it returns nothing, it is done. */
  readonly reconcile: (name: ObjectName) => Promise<Result | void>;
  readonly watch: (controller: Controller) => void;
  /** What to reconcile when the settings change, and at the start. */
  readonly onSettings?: () => readonly ObjectName[];
  /** The tenant's object that shows a lasting failure. A loop made with `reconcilerOf` needs none. Default: a Namespace. */
  readonly subject?: (name: ObjectName) => KubeObject | undefined;
  /** Enqueues what no cache reports, until the signal. */
  readonly feed?: (controller: Controller, signal: AbortSignal) => Promise<void>;
  /** Default: 4. */
  readonly workers?: number;
}
