import { TENANT_LABEL } from '../../api/labels.js';
import { labelSelector } from '../../kube/paths.js';
import { type Namespace, NAMESPACES, type PersistentVolume } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { patchIfUnchanged } from '../owned.js';
import { isRecorded, type VolumePatch } from './record.js';

/** Anyone can put a tenant's label on a claim of their own, so only one in such a namespace counts. */
export const workloadNamespaces = ({ host }: Context, id: string): Promise<Namespace[]> =>
  host.list(NAMESPACES, { labelSelector: labelSelector({ [TENANT_LABEL]: id }) });

/** Only over the version that was read. */
export async function patchVolume(context: Context, volume: PersistentVolume, patch: VolumePatch): Promise<void> {
  if (!patch.spec.claimRef && isRecorded(volume, patch)) return;
  await patchIfUnchanged(context, context.caches.volumes, volume, patch);
}
