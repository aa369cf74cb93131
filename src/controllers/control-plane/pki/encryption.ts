import { stringify } from 'yaml';
import { CLUSTER_SECRET_TYPE } from '../../../api/cluster-api.js';
import { Fault } from '../../../api/conditions.js';
import { ADOPTED_ANNOTATION, clusterLabels, DATA_OF_ANNOTATION } from '../../../api/labels.js';
import { KEYRING_KEY, secretName } from '../../../api/names.js';
import { digest } from '../../../kube/digest.js';
import { encodeSecretData, secretText } from '../../../kube/objects.js';
import { type Secret, SECRETS } from '../../../kube/resources.js';
import { type Keyring, newKey, parseKeyring, wantedKey } from '../../../pki/keyring.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import { findOwned } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import { cachedClaims } from '../etcd/claim.js';

/** A pod names the file of its own ring, so a kubelet with an older copy of the Secret cannot start it on another. */
export function ringFile(ring: Keyring): string {
  const names = ring.map(({ name }) => name);
  return `config-${digest(names, 10)}.yaml`;
}

function encryptionConfig(ring: Keyring): string {
  // The other local providers are weaker, or wear a key out after 200,000 writes.
  const providers = ring.map((key) => (key.secret ? { secretbox: { keys: [key] } } : { identity: {} }));
  const resources = [{ resources: ['secrets'], providers }];
  return stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources });
}

export function findKeysSecret(context: Context, desired: DesiredState): Promise<Secret | undefined> {
  return findOwned(context, desired, context.caches.secrets, secretName(desired.cluster, 'encryption'));
}

/** Like etcd's claim it has no owner, since the data is no use without it. A write fails if `live` is out of date. */
export async function storeKeyring(
  context: Context,
  { namespace, cluster, reference }: DesiredState,
  live: Secret | undefined,
  ring: Keyring,
  before: Keyring = ring,
): Promise<Keyring> {
  const metadata = {
    ...live?.metadata,
    namespace,
    name: secretName(cluster, 'encryption'),
    labels: { ...live?.metadata.labels, ...clusterLabels(cluster) },
    annotations: { ...live?.metadata.annotations, [DATA_OF_ANNOTATION]: reference.uid },
  };
  const files = Object.fromEntries([ring, before].map((one) => [ringFile(one), encryptionConfig(one)]));
  const data = encodeSecretData({ [KEYRING_KEY]: JSON.stringify(ring), ...files });
  const secret = { metadata, type: live?.type ?? CLUSTER_SECRET_TYPE, data };
  context.caches.secrets.remember(
    await (live ? context.host.replace(SECRETS, secret) : context.host.create(SECRETS, secret)),
  );
  return ring;
}

/** Call it only once etcd's data is known to be this control plane's. */
export async function ensureKeyring(context: Context, desired: DesiredState): Promise<Keyring> {
  const live = await findKeysSecret(context, desired);
  const ring = parseKeyring(secretText(live, KEYRING_KEY));
  if (ring) {
    const isWhole =
      live?.data?.[ringFile(ring)] && live.metadata.annotations?.[DATA_OF_ANNOTATION] === desired.reference.uid;
    return isWhole ? ring : storeKeyring(context, desired, live, ring);
  }
  const isAdopted = cachedClaims(context, desired).some((claim) => claim?.metadata.annotations?.[ADOPTED_ANNOTATION]);
  if (live || desired.initialized || isAdopted) {
    const state = live ? `has no readable ${KEYRING_KEY}` : 'is gone';
    const message = `Secret ${secretName(desired.cluster, 'encryption')} ${state}, and the tenant's Secrets cannot be read without it: put it back, or restore a backup`;
    throw new NotReadyError(Fault.EncryptionKeyMissing, message);
  }
  return storeKeyring(context, desired, undefined, [
    wantedKey([], desired.spec.apiServer?.encryption ?? {}, context.now()),
  ]);
}

/** While no API server runs: adds a backup's keys as readers, behind a new key that no other tenant has. */
export async function admitKeys(context: Context, desired: DesiredState, keys: Keyring): Promise<void> {
  const live = await findKeysSecret(context, desired);
  const ring = parseKeyring(secretText(live, KEYRING_KEY)) ?? [];
  const further = keys.filter(({ name }) => !ring.some((key) => key.name === name));
  if (further.length > 0) await storeKeyring(context, desired, live, [newKey(context.now()), ...ring, ...further]);
}
