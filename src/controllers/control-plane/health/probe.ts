import { X509Certificate } from 'node:crypto';
import { connect } from 'node:tls';
import { ConditionType, Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { API_PORT, apiServerUrl, secretName } from '../../../api/names.js';
import type { Client } from '../../../kube/client.js';
import { sleep } from '../../../kube/clock.js';
import { isConditionTrue } from '../../../kube/conditions.js';
import { certificateEndpoint } from '../../../kube/endpoint.js';
import { messageOf } from '../../../kube/errors.js';
import { secretText } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { readKubeconfigClient } from '../../../pki/kubeconfig.js';
import type { Context } from '../../context.js';
import type { DesiredState, ClusterKey } from '../desired-state.js';
import type { BaseScope } from '../scope.js';

// A pod is ready a moment before the host's nodes route its Service to it.
const SETTLING_MILLISECONDS = 3000;

/** By the same name and with the same credentials as Cluster API. Undefined while there are none. */
export function connectAsClusterApi(
  { caches: { secrets }, connect }: Context,
  { cluster, namespace }: ClusterKey,
): Client | undefined {
  const identity = readKubeconfigClient(
    secretText(secrets.get({ namespace, name: secretName(cluster, 'kubeconfig') }), 'value'),
  );
  const trusted = secretText(secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') }), 'ca.crt');
  return identity && trusted
    ? connect(certificateEndpoint(apiServerUrl(cluster, namespace), trusted, identity))
    : undefined;
}

/** Makes the request that Cluster API makes first. */
export async function probeApi(context: Context, desired: DesiredState): Promise<NotReady | undefined> {
  const name = secretName(desired.cluster, 'kubeconfig');
  const client = connectAsClusterApi(context, desired);
  if (!client) return { reason: Progress.WaitingForCertificates, message: `Secret ${name} is not ready` };
  const server = apiServerUrl(desired.cluster, desired.namespace);
  const deadline = performance.now() + SETTLING_MILLISECONDS;
  try {
    for (;;) {
      try {
        await client.text('/');
        return undefined;
      } catch (error) {
        const message = `${server} cannot be used with Secret ${name}: ${messageOf(error)}`;
        if (performance.now() > deadline) return { reason: Fault.APIUnreachable, message };
      }
      await sleep(50);
    }
  } finally {
    client.close();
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
  const { caches, outages } = context;
  const { cluster, namespace, reference } = desired;
  const secret = caches.secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') });
  if (!secret || outages.get(reference.uid)?.api) return undefined;
  const current = new X509Certificate(secretText(secret, 'tls.crt')).fingerprint256;
  for (const { metadata, status } of pods.filter(isPodReady)) {
    const served = status?.podIP && (await servedFingerprint(status.podIP));
    if (served && served !== current) {
      return {
        reason: Progress.WaitingForCertificates,
        message: `Pod ${metadata.name} is loading its new certificate`,
      };
    }
  }
  return undefined;
}
