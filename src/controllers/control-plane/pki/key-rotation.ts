import { Fault, type NotReady, Progress } from '../../../api/conditions.js';
import { KEYRING_ANNOTATION } from '../../../api/labels.js';
import { KEYRING_KEY } from '../../../api/names.js';
import type { EtcdClient } from '../../../etcd/client.js';
import { secretText } from '../../../kube/objects.js';
import type { Pod } from '../../../kube/resources.js';
import { type Keyring, nextRing, parseKeyring, type RingKey, wantedKey } from '../../../pki/keyring.js';
import { decrypt, encrypt, isEncryptedWith } from '../../../pki/stored-secret.js';
import { ofCluster } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import { recordOwnerEvent } from '../../owned.js';
import { apiAnswers, type ControlPlaneState } from '../components/reconcile.js';
import type { ComponentState } from '../components/workloads.js';
import { findKeysSecret, ringFile, storeKeyring } from './encryption.js';
import { PREFIXES, withEtcd } from '../etcd/access.js';
import type { MaintenanceTask } from '../maintenance-queue.js';
import { WAITING_FOR_API_SERVER } from '../health/outage.js';
import type { Scope } from '../scope.js';

const waitingFor = (what: string): NotReady => ({ reason: Progress.Rotating, message: `Waiting for ${what}` });
const RESTART = waitingFor('the API servers to restart with the new keys');

/** Takes one step towards having every Secret under the wanted key, and says what is under way. */
export async function rotateEncryptionKey(scope: Scope, state: ControlPlaneState): Promise<NotReady | undefined> {
  const { context, desired, maintenance, credentials } = scope;
  // A rewrite proves something only if nothing could write with another key from its start until its result is used.
  const withoutRewrite = async (result?: NotReady): Promise<NotReady | undefined> => {
    await maintenance.cancel(desired.reference.uid, 'RewriteSecrets');
    return result;
  };
  if (!credentials || !apiAnswers(state)) return withoutRewrite(WAITING_FOR_API_SERVER);

  const live = await findKeysSecret(context, desired);
  const ring = parseKeyring(secretText(live, KEYRING_KEY));
  if (!ring) return withoutRewrite();
  const wanted = wantedKey(ring, desired.spec.apiServer?.encryption ?? {}, context.now());
  const next = nextRing(ring, wanted);
  const hasOldFile = Object.keys(live?.data ?? {}).length > 2;
  if (!next && !hasOldFile) return withoutRewrite();
  const blocker = whyKeysMustStay(scope, state.apiServer, ring);
  if (blocker) return withoutRewrite(blocker);

  const rewrite: MaintenanceTask = {
    kind: 'RewriteSecrets',
    id: ringFile(ring),
    run: (signal) => withEtcd(context, desired, (etcd) => rewriteSecrets(etcd, ring, wanted), signal),
  };
  if (next?.afterRewrite && !maintenance.ensure(scope.object, rewrite))
    return waitingFor('every Secret to be stored again');
  await withoutRewrite();
  await storeKeyring(context, desired, live, next?.ring ?? ring, ring);
  if (next) return RESTART;
  const message = `Every Secret is now stored ${wanted.secret ? `under ${wanted.name}` : 'in plain text'}`;
  await recordOwnerEvent(context, desired, 'SecretsRewritten', message);
  return undefined;
}

function whyKeysMustStay({ context, cluster }: Scope, apiServer: ComponentState, ring: Keyring): NotReady | undefined {
  const hasRing = ({ metadata }: Pod): boolean => metadata.annotations?.[KEYRING_ANNOTATION] === ringFile(ring);
  if (!apiServer.rolledOut || !apiServer.pods.every(hasRing)) return RESTART;
  const backup = ofCluster(context.caches.backups, cluster.metadata).find(({ status }) => status?.phase === 'Running');
  return backup && waitingFor(`NestedBackup ${backup.metadata.name}, which needs the present keys`);
}

/** Stores every Secret again under `wanted`, which every API server must be writing with. */
async function rewriteSecrets(etcd: EtcdClient, ring: Keyring, wanted: RingKey): Promise<void> {
  let isDone = true;
  for await (const { key, value, revision } of etcd.entries(PREFIXES.Secret)) {
    if (isEncryptedWith(value, wanted)) continue;
    const plain = decrypt(value, ring);
    if (!plain) {
      const message = `The tenant's Secret ${key.slice(PREFIXES.Secret.length)} cannot be read with any of its keys: put the missing key back, or restore a backup`;
      throw new NotReadyError(Fault.EncryptionKeyMissing, message);
    }
    if (!(await etcd.compareAndSwap(key, revision, encrypt(plain, wanted)))) isDone = false;
  }
  // One that has changed since it was read is checked again.
  if (!isDone) await rewriteSecrets(etcd, ring, wanted);
}
