import { Agent } from 'node:https';
import { Progress } from '../../../api/conditions.js';
import { etcdClientName, serviceHost } from '../../../api/names.js';
import { type Change, EtcdClient } from '../../../etcd/client.js';
import { onAbort } from '../../../kube/clock.js';
import { isDeleting, keyOf, type KubeObject } from '../../../kube/objects.js';
import { issueCertificate, type KeyPair } from '../../../pki/certificate.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { ETCD_MANAGER_PROFILE } from '../../identities.js';
import { findAuthority } from '../../tenant.js';
import type { ClusterKey } from '../desired-state.js';
import { ETCD } from '../components/etcd.js';
import { podsOf } from '../components/workloads.js';

/** By address: a Service hides a member that is not ready, and DNS lags. */
export function memberClients(context: Context, key: ClusterKey, authority: KeyPair, agent?: Agent): EtcdClient[] {
  const access = {
    servername: serviceHost(etcdClientName(key.cluster), key.namespace),
    ca: authority.cert,
    identity: issueCertificate(authority, ETCD_MANAGER_PROFILE, { now: context.now(), lifetimeSeconds: 3600 }),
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

  constructor(signal: AbortSignal | undefined, keepAlive: boolean) {
    super({ keepAlive });
    this.#signal = signal;
    onAbort(signal, () => this.destroy());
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
  const agent = new CancellableAgent(signal, true);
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
