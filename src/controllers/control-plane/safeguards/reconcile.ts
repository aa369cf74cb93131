import { clusterLabels, DATA_OF_ANNOTATION } from '../../../api/labels.js';
import { KEYRING_KEY, secretName } from '../../../api/names.js';
import { secretText } from '../../../kube/objects.js';
import { SECRETS } from '../../../kube/resources.js';
import { parseKeyring } from '../../../pki/keyring.js';
import type { Context } from '../../context.js';
import { lookUp } from '../../owned.js';
import type { DesiredState } from '../desired-state.js';
import { admitKeys } from '../pki/encryption.js';
import { claimGivenVolumes } from '../etcd/given-volumes.js';
import {
  boundVolumes,
  dataOf,
  findKeysCopy,
  keepVolumes,
  keptVolumes,
  ownClaims,
  patchVolume,
} from '../etcd/kept-volumes.js';
import type { BaseScope } from '../scope.js';
import { ensureOwners } from './owners.js';
import { recordForReplacement } from './replacement.js';

/** Puts in place what lets the tenant outlive a mistaken deletion, and takes back what has outlived one. */
export async function reconcileSafeguards(scope: BaseScope): Promise<void> {
  const { context, desired } = scope;
  await ensureOwners(scope);
  if (desired.initialized) await recordForReplacement(scope);
  await rebindOwnVolumes(context, desired);
  await takeKeptKeys(context, desired);
  await keepVolumes(context, desired);
  await claimGivenVolumes(context, desired);
}

/** The part of that which starts nothing and takes nothing back. */
export async function keepSafeguardsWhilePaused(scope: BaseScope): Promise<void> {
  const { context, desired } = scope;
  await keepVolumes(context, desired);
  // On the target of a move, clusterctl is still creating the objects. It copies no status.
  if (!desired.initialized) return;
  await ensureOwners(scope);
  await recordForReplacement(scope);
}

/** A volume stays tied to its deleted claim until its claimRef names the new one. */
async function rebindOwnVolumes(context: Context, desired: DesiredState): Promise<void> {
  const claims = ownClaims(context, desired);
  for (const volume of keptVolumes(context, desired)) {
    const { name, uid } = volume.spec?.claimRef ?? {};
    const claim = claims.find(
      ({ metadata, spec }) => metadata.name === name && spec?.volumeName === volume.metadata.name,
    );
    if (claim && claim.metadata.uid !== uid && dataOf(volume) === desired.reference.uid)
      await patchVolume(context, volume, { spec: { claimRef: { uid: claim.metadata.uid, resourceVersion: null } } });
  }
}

async function takeKeptKeys(context: Context, desired: DesiredState): Promise<void> {
  const { namespace, cluster, reference, spec } = desired;
  const { secrets } = context.caches;
  const annotations = { [DATA_OF_ANNOTATION]: reference.uid };
  const name = secretName(cluster, 'encryption');
  for (const volume of await boundVolumes(context, desired)) {
    const isAdopted = (dataOf(volume) ?? reference.uid) !== reference.uid;
    if (!isAdopted && (!spec.etcd?.storage?.adoptExistingClaim || (await lookUp(context, secrets, namespace, name))))
      continue;
    const copy = await findKeysCopy(context, volume);
    const ring = parseKeyring(secretText(copy, KEYRING_KEY));
    if (isAdopted) {
      if (ring) await admitKeys(context, desired, ring);
      await patchVolume(context, volume, { metadata: { annotations } });
    } else if (copy) {
      const metadata = { namespace, name, labels: clusterLabels(cluster), annotations };
      secrets.remember(await context.host.create(SECRETS, { metadata, type: copy.type, data: copy.data }));
    }
  }
}
