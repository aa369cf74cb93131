import { PASSPHRASE_KEY } from '../../api/backup-storage.js';
import type { BackupVolumes } from '../../api/backup-volumes.js';
import { CLUSTERS } from '../../api/cluster-api.js';
import { NESTED_BACKUPS } from '../../api/nested-backup.js';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { encodeSecretData, type KubeObject } from '../../kube/objects.js';
import { CLAIMS, SECRETS } from '../../kube/resources.js';
import { resourceOf } from '../create/create.js';
import type { Manifest } from '../create/template.js';
import { printNotice } from '../output.js';
import type { TenantName } from '../tenant/find.js';
import { manifest } from './manifests.js';

// The temporary objects that carry a tenant's data to its copy.

const REMOVAL_SECONDS = 60;

/** Always the same, so that a second run finds what a killed one has left. */
export const scratchName = (copy: string): string => `${copy}-clone`;

export interface Scratch {
  readonly source: string;
  readonly passphrase: string;
  readonly size: string;
  readonly className?: string;
  readonly volumes?: BackupVolumes;
}

export function scratchManifests(
  copy: TenantName,
  { source, passphrase, size, className, volumes }: Scratch,
): Manifest[] {
  const at = { namespace: copy.namespace, name: scratchName(copy.name) };
  const storage = { claimName: at.name, passphraseSecretName: at.name };
  return [
    manifest(SECRETS, at, { data: encodeSecretData({ [PASSPHRASE_KEY]: passphrase }) }),
    manifest(CLAIMS, at, {
      spec: { accessModes: ['ReadWriteOnce'], storageClassName: className, resources: { requests: { storage: size } } },
    }),
    // Its files go with the claim, so no Job has to remove them.
    manifest(NESTED_BACKUPS, at, { spec: { clusterName: source, storage, volumes, deletionPolicy: 'Retain' } }),
  ];
}

/** They then go with the Cluster, if this process does not live to remove them. */
export async function giveToCluster(
  client: Client,
  objects: readonly KubeObject[],
  cluster: KubeObject,
): Promise<void> {
  const { apiVersion, kind } = CLUSTERS;
  const ownerReferences = [{ apiVersion, kind, name: cluster.metadata.name, uid: cluster.metadata.uid }];
  for (const object of objects) {
    const metadata = { uid: object.metadata.uid, ownerReferences };
    await client.patch(resourceOf(object), object.metadata, { metadata });
  }
}

/** The backup goes first, since it may need the others to undo a stop. It never throws, which would hide an earlier error. */
export async function removeScratch(client: Client, objects: readonly KubeObject[]): Promise<void> {
  const deadline = performance.now() + REMOVAL_SECONDS * 1000;
  const exists = async (object: KubeObject): Promise<boolean> =>
    (await client.get(resourceOf(object), object.metadata))?.metadata.uid === object.metadata.uid;
  for (const object of objects.toReversed()) {
    const { namespace, name } = object.metadata;
    try {
      await client.delete(resourceOf(object), object);
      while (await exists(object)) {
        if (performance.now() > deadline) {
          printNotice(`${object.kind} ${name} is still being deleted`);
          break;
        }
        await sleep(250);
      }
    } catch (error) {
      printNotice(`${messageOf(error)}. Run: kubectl -n ${namespace} delete ${object.kind?.toLowerCase()} ${name}`);
    }
  }
}
