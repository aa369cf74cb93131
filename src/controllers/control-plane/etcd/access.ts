import { Agent } from 'node:https';
import type { Duplex } from 'node:stream';
import { Progress } from '../../../api/conditions.js';
import { etcdClientName, secretName, serviceHost } from '../../../api/names.js';
import { type Change, EtcdClient } from '../../../etcd/client.js';
import { onAbort } from '../../../kube/clock.js';
import { secureContextOf } from '../../../kube/endpoint.js';
import { isDeleting, keyOf, type KubeObject } from '../../../kube/objects.js';
import { issueCertificate, type KeyPair } from '../../../pki/certificate.js';
import { memoizeFor } from '../../../pki/memoize.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { ETCD_MANAGER_PROFILE } from '../../identities.js';
import { findAuthority } from '../../tenant.js';
import type { ClusterKey } from '../desired-state.js';
import { ETCD } from '../components/etcd.js';
import { podsOf } from '../components/workloads.js';

const REISSUE_MILLISECONDS = 600_000;

/** @param period The number of the ten minutes in which it is used. It lasts for an hour after them. */
const managerCredentials = memoizeFor((authority: KeyPair, period: number) => {
  const validity = { now: new Date(period * REISSUE_MILLISECONDS), lifetimeSeconds: 4200 };
  return secureContextOf(authority.cert, issueCertificate(authority, ETCD_MANAGER_PROFILE, validity));
});

/** By address: a Service hides a member that is not ready, and DNS lags. */
export function memberClients(context: Context, key: ClusterKey, authority: KeyPair, agent?: Agent): EtcdClient[] {
  const secret = context.caches.secrets.get({ namespace: key.namespace, name: secretName(key.cluster, 'etcd') });
  const period = Math.floor(context.now().getTime() / REISSUE_MILLISECONDS);
  const access = {
    servername: serviceHost(etcdClientName(key.cluster), key.namespace),
    secureContext: managerCredentials(secret, authority, period),
  };
  return podsOf(context, key, ETCD).flatMap((pod) =>
    pod.status?.podIP && !isDeleting(pod) ? new EtcdClient(pod.status.podIP, access, agent) : [],
  );
}

/**
 * The signal cuts its connections, and makes every later request fail. Node's own option `signal` will not do: a TLS
 * connection that is opened after the abort throws an error that nothing can catch.
 */
export class CancellableAgent extends Agent {
  readonly #signal: AbortSignal | undefined;
  #keepsConnections = true;

  constructor(signal: AbortSignal | undefined) {
    super({ keepAlive: true });
    this.#signal = signal;
    onAbort(signal, () => this.destroy());
  }

  /** Closes its connections. Each later request gets one of its own, so the agent needs no further closing. */
  release(): void {
    this.#keepsConnections = false;
    this.destroy();
  }

  override keepSocketAlive(socket: Duplex): boolean {
    super.keepSocketAlive(socket);
    return this.#keepsConnections;
  }

  override createConnection(...options: Parameters<Agent['createConnection']>): ReturnType<Agent['createConnection']> {
    this.#signal?.throwIfAborted();
    return super.createConnection(...options);
  }
}

/** Uses the first member that answers for a quorum. No webhook or admission policy of the tenant applies there. */
export async function withEtcd<Value>(
  context: Context,
  key: ClusterKey,
  use: (etcd: EtcdClient) => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const authority = await findAuthority(context, { metadata: { namespace: key.namespace, name: key.cluster } }, 'etcd');
  const agent = new CancellableAgent(signal);
  try {
    const members = memberClients(context, key, authority, agent);
    const etcd = await Promise.any(members.map((member) => member.members().then(() => member))).catch(() => {
      throw new NotReadyError(Progress.WaitingForEtcd, 'Waiting for etcd: no member answers for a quorum');
    });
    return await use(etcd);
  } finally {
    agent.destroy();
  }
}

/** Where an API server stores each of the kinds that we change there. */
export const PREFIXES = {
  CronJob: '/registry/cronjobs/',
  Job: '/registry/jobs/',
  Lease: '/registry/leases/',
  Node: '/registry/minions/',
  PersistentVolume: '/registry/persistentvolumes/',
  PersistentVolumeClaim: '/registry/persistentvolumeclaims/',
  Pod: '/registry/pods/',
  Secret: '/registry/secrets/',
} as const;

type StoredKind = Exclude<keyof typeof PREFIXES, 'Secret'>;

/** Replaces an object that was read through the API, or with no replacement deletes it. One with no version is new. */
export function changeOf(kind: StoredKind, { metadata }: KubeObject, replacement?: KubeObject): Change {
  // An API server reads JSON as well as the protobuf that it writes. The version is etcd's, and is not stored.
  const stored = replacement && { ...replacement, metadata: { ...replacement.metadata, resourceVersion: undefined } };
  const value = stored && Buffer.from(JSON.stringify(stored));
  return { key: PREFIXES[kind] + keyOf(metadata), revision: metadata.resourceVersion ?? '0', value };
}

/** Makes one such change. Returns false, and does nothing, if the object has changed since it was read. */
export function overwrite(
  etcd: EtcdClient,
  kind: StoredKind,
  object: KubeObject,
  replacement?: KubeObject,
): Promise<boolean> {
  const { key, revision, value } = changeOf(kind, object, replacement);
  return etcd.compareAndSwap(key, revision, value);
}
