import { DOMAIN } from '../../../api/labels.js';
import { covers } from '../../../kube/covers.js';
import { isNotFound } from '../../../kube/errors.js';
import { keyOf, type KubeObject, type ObjectName, type Resource } from '../../../kube/objects.js';
import { type Pod, type Secret, SECRETS } from '../../../kube/resources.js';
import { HOST_POD_LABEL } from '../../../protocol/run-once.js';
import { createOnHost } from '../../engine.js';
import { hostMetadata, mergeMetadata, originUid } from '../../naming.js';
import { Refusal, refuseIfRejected } from '../../refusal.js';
import type { Tenant } from '../../tenant.js';
import { fillCertificates } from './certificates.js';
import { type Filled, sourcesOf } from './projections.js';
import { fillTrustBundles } from './trust-bundles.js';
import { holdsTokens, REFRESH_ANNOTATION, tokenSecretName } from './volumes.js';

const DAY_MILLISECONDS = 86_400_000;
/** The Node that the tokens name. It is empty if they were issued before the pod had one. */
const NODE_ANNOTATION = `${DOMAIN}/issued-on`;

interface TokenRequest extends KubeObject {
  spec: { audiences?: string[]; expirationSeconds?: number; boundObjectRef: object };
  status?: { token: string };
}

// It is posted to a ServiceAccount, but is of a kind of its own.
const TOKEN_REQUESTS: Resource<TokenRequest> = { apiVersion: 'v1', kind: 'ServiceAccount', plural: 'serviceaccounts' };

/** When a kubelet asks again: after 80% of a token's life, or a day. */
export function refreshTime(issued: Date, lifetimesSeconds: readonly number[]): Date {
  return new Date(issued.getTime() + Math.min(DAY_MILLISECONDS, ...lifetimesSeconds.map((seconds) => seconds * 800)));
}

export const tokenSecretOf = ({ hostScope, hostCaches }: Tenant, pod: Pod): Secret | undefined =>
  hostCaches.secrets.get({ namespace: hostScope.namespace, name: tokenSecretName(pod) });

/** As a merge patch, or undefined if nothing has changed. Null removes only a key that the Secret has. */
function changedData(live: Secret | undefined, filled: readonly Filled[]): Secret['data'] {
  const changes = filled
    .flatMap(({ files }) => Object.entries(files))
    .map(([key, text]) => [key, text === null ? null : Buffer.from(text).toString('base64')] as const)
    .filter(([key, value]) => value !== (live?.data?.[key] ?? null));
  return changes.length > 0 ? (Object.fromEntries(changes) as Secret['data']) : undefined;
}

/**
 * Asks the tenant for the tokens, trust bundles and certificates that are due. The function that it returns stores them, and says when they are next due.
 * Their Secret is made after the host pod, which cannot start without it, and names that pod. So it is also the record
 * that the pod may have run, and a pod has one even with no tokens.
 */
export async function prepareTokens(tenant: Tenant, pod: Pod): Promise<(host: Pod) => Promise<Date | undefined>> {
  const wanted = sourcesOf(pod, 'serviceAccountToken');
  const cached = tokenSecretOf(tenant, pod);
  // The cache holds no data, which tokens do not need.
  const needsData = sourcesOf(pod, 'podCertificate').length + sourcesOf(pod, 'clusterTrustBundle').length > 0;
  const live = cached && needsData ? await tenant.hostApi.get(SECRETS, cached.metadata) : cached;
  const issued = tenant.now();
  let due = new Date(live?.metadata.annotations?.[REFRESH_ANNOTATION] ?? 0);
  const filled = [...(await fillTrustBundles(tenant.api, pod, issued)), ...(await fillCertificates(tenant, pod, live))];
  const node = pod.spec?.nodeName ?? '';
  const lacksNode = !!node && live?.metadata.annotations?.[NODE_ANNOTATION] === '';
  const renews = wanted.length > 0 && (lacksNode || !(due > issued));
  if (renews) {
    const granted = await Promise.all(
      wanted.map(async (token) => ({ key: token.key, ...(await requestToken(tenant, pod, token)) })),
    );
    const lifetimes = granted.map(({ spec }) => spec.expirationSeconds ?? 3600);
    due = refreshTime(issued, lifetimes);
    filled.push({ files: Object.fromEntries(granted.map(({ key, status }) => [key, status?.token ?? ''])) });
  }
  const data = changedData(live, filled);
  return async ({ metadata: { uid = '' } }) => {
    const { secrets } = tenant.hostCaches;
    const base = hostMetadata(tenant.hostScope, pod.metadata, tokenSecretName(pod));
    const annotations = { [REFRESH_ANNOTATION]: due.toISOString(), ...(renews && { [NODE_ANNOTATION]: node }) };
    const metadata = { labels: { [HOST_POD_LABEL]: uid }, annotations };
    if (!live) await createOnHost(tenant, secrets, { metadata: mergeMetadata(base, metadata), data });
    else if (data || !covers(live.metadata, metadata))
      secrets.remember(await refuseIfRejected(tenant.hostApi.patch(SECRETS, base, { metadata, data })));
    for (const { problem } of filled)
      if (problem) await tenant.record(pod, { type: 'Warning', reason: 'FailedMount', message: problem });
    const times = [...filled.flatMap((one) => one.due ?? []), ...(wanted.length > 0 ? [due] : [])];
    return times.length > 0 ? new Date(Math.min(...times.map(Number))) : undefined;
  };
}

/** Keeps a pod's projected tokens in its Secret on the host. Returns when they are next due, if it has any. */
export async function ensureTokens(tenant: Tenant, pod: Pod, host: Pod): Promise<Date | undefined> {
  return (await prepareTokens(tenant, pod))(host);
}

async function requestToken(
  { api }: Tenant,
  { metadata: { namespace, name, uid }, spec }: Pod,
  { audience, expirationSeconds }: { audience?: string; expirationSeconds?: number },
): Promise<TokenRequest> {
  const account = spec?.serviceAccountName ?? 'default';
  const request = {
    apiVersion: 'authentication.k8s.io/v1',
    kind: 'TokenRequest',
    metadata: { namespace, name: account },
    spec: {
      audiences: audience ? [audience] : undefined,
      expirationSeconds,
      boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid },
    },
  };
  try {
    return await api.create(TOKEN_REQUESTS, request, { subresource: 'token' });
  } catch (error) {
    if (!isNotFound(error)) throw error;
    const message = `No token can be issued, because the pod or its ServiceAccount ${account} no longer exists. If the ServiceAccount is missing, create it again`;
    throw new Refusal('Waiting', message, { cause: error });
  }
}

/** Removes the tokens of every pod of this name but the one with the given UID. */
export async function dropTokens({ hostCaches, hostApi }: Tenant, name: ObjectName, keptUid?: string): Promise<void> {
  for (const secret of hostCaches.secrets.lookUp('origin', keyOf(name))) {
    if (holdsTokens(secret) && originUid(secret) !== keptUid) await hostApi.delete(SECRETS, secret);
  }
}
