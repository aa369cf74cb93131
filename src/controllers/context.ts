import type { Logger } from 'pino';
import { handoverNamespace } from '../api/names.js';
import type { Client } from '../kube/client.js';
import type { Clock } from '../kube/clock.js';
import type { Endpoint } from '../kube/endpoint.js';
import type { RecordEvent } from '../kube/events.js';
import type { ExecRequest } from '../kube/exec.js';
import type { ObjectName } from '../kube/objects.js';
import type { Lease, Pod } from '../kube/resources.js';
import type { generateServiceAccountKey } from '../pki/keys.js';
import type { Caches } from './caches.js';
import type { HostRanges } from './host-ranges.js';
import type { Outage } from './control-plane/health/outage.js';
import type { Settings } from './settings.js';
import type { SyncerLiveness } from './syncer-liveness.js';

/** All that a reconciler may use. */
export interface Context {
  readonly host: Client;
  readonly caches: Caches;
  readonly hostRanges: HostRanges;
  readonly syncer: SyncerLiveness;
  /** Opens a client to a tenant. The caller closes it. */
  readonly connect: (endpoint: Endpoint) => Client;
  /** Runs a command in a pod of the host. */
  readonly exec: (request: ExecRequest) => Promise<void>;
  /** By the UID of each NestedControlPlane that its monitor has judged. Undefined while all works. */
  readonly outages: Map<string, Outage | undefined>;
  /** By the same UID, the Leases of the API clients as that monitor has just read them. */
  readonly leases: Map<string, readonly (Lease | undefined)[]>;
  /** The UIDs of the API servers' pods that the manager has found ready ahead of their kubelets. */
  readonly earlyReady: Set<string>;
  /** The certificate that each cached pod of an API server has been seen to serve, as its Secret has it. */
  readonly servedCertificates: WeakMap<Pod, string>;
  readonly record: RecordEvent;
  readonly newServiceAccountKey: typeof generateServiceAccountKey;
  readonly findOwnImage: () => Promise<string | undefined>;
  readonly settings: Settings;
  readonly now: Clock;
  readonly log: Logger;
}

export const handoverName = ({ settings }: Context, name: string): ObjectName => ({
  namespace: handoverNamespace(settings.providerNamespace),
  name,
});
