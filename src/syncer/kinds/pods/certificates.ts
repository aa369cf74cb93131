import { createPublicKey } from 'node:crypto';
import { digest } from '../../../kube/digest.js';
import { hasCode } from '../../../kube/errors.js';
import { type KubeObject, secretText } from '../../../kube/objects.js';
import { type Pod, resource, type Secret, SERVICE_ACCOUNTS } from '../../../kube/resources.js';
import { pemBlocks } from '../../../pki/pem.js';
import { emptyCertificateRequest } from '../../../pki/pod-keys.js';
import type { Tenant } from '../../tenant.js';
import { CERTIFICATE_KEYS, type Filled, type ProjectedSource, sourcesOf } from './projections.js';

// A kubelet's side of a podCertificate volume source. All of its state is in the pod's token Secret, so a restart
// loses no key.

interface CertificateRequest extends KubeObject {
  spec: object;
  status?: {
    conditions?: { type: string; reason: string; message: string }[];
    certificateChain?: string;
    beginRefreshAt?: string;
  };
}

export const CERTIFICATE_REQUESTS = resource<CertificateRequest>('certificates.k8s.io/v1', 'PodCertificateRequest');

type Source = NonNullable<ProjectedSource['podCertificate']> & { key: string; userAnnotations?: object };

const SHORTEST_WAIT_MILLISECONDS = 500;
const LONGEST_WAIT_MILLISECONDS = 60_000;

async function createRequest(
  { api, caches }: Tenant,
  { metadata: { namespace, name: podName, uid = '' }, spec }: Pod,
  source: Source,
  name: string,
  privateKey: string,
): Promise<CertificateRequest> {
  const { serviceAccountName = 'default', nodeName = '' } = spec ?? {};
  const account = await api.get(SERVICE_ACCOUNTS, { namespace, name: serviceAccountName });
  return api.create(CERTIFICATE_REQUESTS, {
    metadata: { namespace, name, ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: podName, uid }] },
    spec: {
      signerName: source.signerName,
      podName,
      podUID: uid,
      serviceAccountName,
      serviceAccountUID: account?.metadata.uid,
      nodeName,
      nodeUID: caches.nodes.get({ name: nodeName })?.metadata.uid,
      maxExpirationSeconds: source.maxExpirationSeconds,
      stubPKCS10Request: emptyCertificateRequest(privateKey).toString('base64'),
      unverifiedUserAnnotations: source.userAnnotations,
    },
  });
}

async function fillCertificate(tenant: Tenant, pod: Pod, source: Source, secret: Secret | undefined): Promise<Filled> {
  const keyOf = (part: keyof typeof CERTIFICATE_KEYS): string => source.key + CERTIFICATE_KEYS[part];
  const now = tenant.now().getTime();
  const after = (wait: number): Date =>
    new Date(now + Math.min(Math.max(wait, SHORTEST_WAIT_MILLISECONDS), LONGEST_WAIT_MILLISECONDS));

  const refreshAt = Date.parse(secretText(secret, keyOf('refreshAt')));
  if (refreshAt > now) return { files: {}, due: new Date(refreshAt) };
  const privateKey = secretText(secret, keyOf('nextKey'));
  if (!privateKey) return { files: { [keyOf('nextKey')]: await tenant.newPodKey(source.keyType) }, due: after(0) };
  // A request names the Node. The binding queues the pod again.
  if (!pod.spec?.nodeName) return { files: {} };

  const name = `req-${digest(createPublicKey(privateKey).export({ format: 'jwk' }))}`;
  let request = await tenant.api.get(CERTIFICATE_REQUESTS, { namespace: pod.metadata.namespace, name });
  try {
    request ??= await createRequest(tenant, pod, source, name, privateKey);
  } catch (error) {
    if (!hasCode(error, 400, 403, 422)) throw error;
    return { files: {}, problem: error.message, due: after(LONGEST_WAIT_MILLISECONDS) };
  }
  const { conditions = [], certificateChain = '', beginRefreshAt = '' } = request.status ?? {};
  const answer = conditions.find(({ type }) => ['Issued', 'Denied', 'Failed'].includes(type));
  if (answer?.type === 'Issued') {
    const chain = pemBlocks(certificateChain, ['CERTIFICATE']).join('');
    const files = {
      [keyOf('key')]: privateKey,
      [keyOf('chain')]: chain,
      [keyOf('bundle')]: privateKey + chain,
      [keyOf('refreshAt')]: beginRefreshAt,
      [keyOf('nextKey')]: null,
    };
    return { files, due: new Date(beginRefreshAt) };
  }
  const age = now - Date.parse(request.metadata.creationTimestamp ?? '');
  const outcome = answer
    ? `has the condition ${answer.type}: ${answer.reason}: ${answer.message}`
    : age > 5000 && `has no answer from the signer ${source.signerName} yet`;
  return { files: {}, problem: outcome ? `PodCertificateRequest ${name} ${outcome}` : undefined, due: after(age / 4) };
}

/** Takes each of a pod's certificates one step nearer to being issued or renewed. */
export async function fillCertificates(tenant: Tenant, pod: Pod, secret: Secret | undefined): Promise<Filled[]> {
  const filled: Filled[] = [];
  for (const source of sourcesOf(pod, 'podCertificate'))
    filled.push(await fillCertificate(tenant, pod, source, secret));
  return filled;
}
