import { X509Certificate } from 'node:crypto';
import { connect } from 'node:tls';
import { Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { API_PORT, apiServerUrl, secretName } from '../../api/names.js';
import { sleep } from '../../kube/clock.js';
import { certificateEndpoint } from '../../kube/endpoint.js';
import { messageOf } from '../../kube/errors.js';
import { isPodReady } from '../../kube/pods.js';
import type { Pod } from '../../kube/resources.js';
import { secretText } from '../../kube/secret-data.js';
import { readKubeconfigClient } from '../../pki/kubeconfig.js';
import type { Context } from '../context.js';
import type { Blueprint } from './blueprint.js';

// A pod is ready a moment before the host's nodes route its Service to it.
const SETTLING_MILLISECONDS = 3000;

/** Makes the request that Cluster API core makes first, by the same name and with the same credentials. */
export async function probeApi(context: Context, { cluster, namespace }: Blueprint): Promise<Obstacle | undefined> {
  const { secrets } = context.caches;
  const name = secretName(cluster, 'kubeconfig');
  const identity = readKubeconfigClient(secretText(secrets.get({ namespace, name }), 'value'));
  const trusted = secretText(secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') }), 'ca.crt');
  if (!identity || !trusted) return { reason: Progress.WaitingForCertificates, message: `Secret ${name} is not ready` };

  const server = apiServerUrl(cluster, namespace);
  const client = context.connect(certificateEndpoint(server, trusted, identity));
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
export async function staleCertificate(
  { caches }: Context,
  { cluster, namespace }: Blueprint,
  pods: readonly Pod[],
): Promise<Obstacle | undefined> {
  const secret = caches.secrets.get({ namespace, name: secretName(cluster, 'apiserver-certs') });
  if (!secret) return undefined;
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
