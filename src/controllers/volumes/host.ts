import type { Logger } from 'pino';
import { TENANT_LABEL } from '../../api/labels.js';
import { GIVE_TO_ANNOTATION } from '../../protocol/volumes.js';
import type { Client } from '../../kube/client.js';
import { Informer } from '../../kube/informer.js';
import type { KubeObject } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import {
  type Claim,
  CLAIMS,
  type Namespace,
  NAMESPACES,
  PERSISTENT_VOLUMES,
  type PersistentVolume,
} from '../../kube/resources.js';
import type { Context } from '../context.js';
import { isRecorded, type VolumePatch } from './record.js';

/** Anyone can put a tenant's label on a claim of their own, so only one in such a namespace counts. */
export const workloadNamespaces = ({ host }: Context, id: string): Promise<Namespace[]> =>
  host.list(NAMESPACES, { labelSelector: labelSelector({ [TENANT_LABEL]: id }) });

/** Only over the version that was judged. */
export async function patchVolume(context: Context, volume: PersistentVolume, patch: VolumePatch): Promise<void> {
  if (!patch.spec.claimRef && isRecorded(volume, patch)) return;
  const metadata = { ...patch.metadata, resourceVersion: volume.metadata.resourceVersion };
  context.caches.volumes.remember(
    await context.host.patch(PERSISTENT_VOLUMES, volume.metadata, { ...patch, metadata }),
  );
}

const some = (value: string | undefined): string[] => (value ? [value] : []);
const tenant = ({ metadata }: KubeObject): string[] => some(metadata.labels?.[TENANT_LABEL]);

/** Every volume of the host, since a new one has no label yet. Its source and placement are left out. */
export function volumeCache(client: Client, log: Logger): Informer<PersistentVolume> {
  const trim = (whole: PersistentVolume): PersistentVolume => ({
    ...whole,
    spec: { ...whole.spec, csi: undefined, nodeAffinity: undefined },
  });
  const recipient = ({ metadata }: KubeObject): string[] => some(metadata.annotations?.[GIVE_TO_ANNOTATION]);
  return new Informer(client, PERSISTENT_VOLUMES, { log, trim, indexes: { tenant, recipient } });
}

export function workloadClaimCache(client: Client, log: Logger): Informer<Claim> {
  const volume = ({ spec }: Claim): string[] => some(spec?.volumeName);
  return new Informer(client, CLAIMS, { log, labelSelector: TENANT_LABEL, indexes: { tenant, volume } });
}
