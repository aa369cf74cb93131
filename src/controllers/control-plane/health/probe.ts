import { X509Certificate } from 'node:crypto';
import { connect, type SecureContext } from 'node:tls';
import { ConditionType, Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { API_PORT, apiServerName, apiServerUrl, secretName, serviceHost } from '../../../api/names.js';
import type { Client } from '../../../kube/client.js';
import { sleep } from '../../../kube/clock.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { secureContextOf } from '../../../kube/endpoint.js';
import { messageOf } from '../../../kube/errors.js';
import { secretText } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { readKubeconfigClient } from '../../../pki/kubeconfig.js';
import { memoizeFor } from '../../../pki/memoize.js';
import type { Context } from '../../context.js';
import type { DesiredState, ClusterKey } from '../desired-state.js';
import type { BaseScope } from '../scope.js';

// A pod is ready a moment before the host's nodes route its Service to it.
const SETTLING_MILLISECONDS = 3000;
const RETRY_MILLISECONDS = 50;

const credentialsIn = memoizeFor((kubeconfig: string, trusted: string): SecureContext | undefined => {
  const identity = readKubeconfigClient(kubeconfig);
  try {
    return identity && trusted ? secureContextOf(trusted, identity) : undefined;
  } catch {
    // The reconciler issues a new one in place of a damaged certificate.
    return undefined;
  }
});

/**
 * With the same credentials as Cluster API. Undefined while there are none.
 * @param server Default: the name that Cluster API dials.
 */
export function connectAsClusterApi(
  { caches: { secrets }, connect }: Context,
  { cluster, namespace }: ClusterKey,
  server = apiServerUrl(cluster, namespace),
): Client | undefined {
  const kubeconfig = secrets.get({ namespace, name: secretName(cluster, 'kubeconfig') });
  const trusted = secretText(secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') }), 'ca.crt');
  const secureContext = credentialsIn(kubeconfig, secretText(kubeconfig, 'value'), trusted);
  const tls = { secureContext, servername: serviceHost(apiServerName(cluster), namespace) };
  return secureContext && connect({ server, credentials: () => Promise.resolve({ tls }) });
}

/**
 * Makes the request that Cluster API makes first. A connection that is opened just before the Service has its endpoint
 * can hang for good, so each further try is made beside the earlier ones.
 */
export async function probeApi(context: Context, desired: DesiredState): Promise<NotReady | undefined> {
  const name = secretName(desired.cluster, 'kubeconfig');
  const deadline = performance.now() + SETTLING_MILLISECONDS;
  const answered = new AbortController();
  const waiting = new Map<Client, Promise<void>>();
  let cause = '';
  const ask = async (client: Client): Promise<void> => {
    await client.text('/').then(
      () => answered.abort(),
      (error: unknown) => (cause = messageOf(error)),
    );
    waiting.delete(client);
    client.close();
  };
  try {
    while (!answered.signal.aborted && performance.now() < deadline) {
      const client = connectAsClusterApi(context, desired);
      if (!client) return { reason: Progress.WaitingForCertificates, message: `Secret ${name} is not ready` };
      // A slow API server is not helped by more handshakes.
      const pause = RETRY_MILLISECONDS * 2 ** waiting.size;
      waiting.set(client, ask(client));
      await sleep(Math.min(pause, deadline - performance.now()), answered.signal);
    }
    // Not for all of them, so that a silent tenant holds a worker no longer than one request would.
    if (!answered.signal.aborted && waiting.size > 0) await Promise.race(waiting.values());
    if (answered.signal.aborted) return undefined;
    const server = apiServerUrl(desired.cluster, desired.namespace);
    return { reason: Fault.APIUnreachable, message: `${server} cannot be used with Secret ${name}: ${cause}` };
  } finally {
    for (const client of waiting.keys()) client.close();
  }
}

/** Why the API does not answer, though a pod is ready. A slow answer does not end the availability of one that is monitored. */
export async function whyUnreachable({ context, desired, object }: BaseScope): Promise<NotReady | undefined> {
  const { uid } = desired.reference;
  const silence = context.outages.get(uid)?.api;
  const isMonitored = context.outages.has(uid) && isConditionTrue(object, ConditionType.Available);
  return silence ?? (isMonitored ? undefined : probeApi(context, desired));
}

/** Undefined if the pod does not answer. Nothing is sent or trusted, so there is nothing to verify. */
function servedFingerprint(host: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const socket = connect({ host, port: API_PORT, rejectUnauthorized: false, timeout: 2000 }, () => {
      resolve(socket.getPeerX509Certificate()?.fingerprint256);
      socket.destroy();
    });
    socket.on('timeout', () => socket.destroy());
    socket.on('error', () => undefined).on('close', () => resolve(undefined));
  });
}

/** Names an API server that still serves the certificate before the current one. */
export async function staleCertificate(scope: BaseScope, pods: readonly Pod[]): Promise<NotReady | undefined> {
  const { context, desired } = scope;
  const { caches, outages, servedCertificates } = context;
  const { cluster, namespace, reference } = desired;
  const secret = caches.secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') });
  if (!secret || outages.get(reference.uid)?.api) return undefined;
  const certificate = secret.data?.['tls.crt'] ?? '';
  for (const pod of pods.filter((one) => isPodReady(one) && servedCertificates.get(one) !== certificate)) {
    const { metadata, status } = pod;
    const current = new X509Certificate(secretText(secret, 'tls.crt')).fingerprint256;
    const served = status?.podIP && (await servedFingerprint(status.podIP));
    if (served === current) {
      servedCertificates.set(pod, certificate);
    } else if (served) {
      return {
        reason: Progress.WaitingForCertificates,
        message: `Pod ${metadata.name} is loading its new certificate`,
      };
    }
  }
  return undefined;
}
