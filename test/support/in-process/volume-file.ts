import { join } from 'node:path';
import { CLAIMS, PODS, type Pod } from '../../../src/kube/resources.js';
import { read } from '../host.js';
import { site } from '../site.js';
import { untilOnHost } from '../syncer.js';
import type { ClusterName } from '../tenant.js';

/** The path of a file in the volume that the host gives a tenant's pod. No container runs here, so the test does the I/O. */
export async function volumeFile(cluster: ClusterName, pod: Pod, name: string): Promise<string> {
  const { metadata, spec } = await untilOnHost(cluster, PODS, pod);
  const [claimName = ''] = spec?.volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []) ?? [];
  const volumeName = (await read(CLAIMS, { namespace: metadata.namespace, name: claimName })).spec?.volumeName;
  if (!volumeName) throw new Error(`the claim of ${pod.metadata.name} has no volume on the host`);
  return join(site.volumes, volumeName, name);
}
