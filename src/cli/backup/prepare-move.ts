import { ConditionType } from '../../api/conditions.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { findCondition } from '../../kube/conditions.js';
import type { WaitFlags } from '../arguments.js';
import type { Host } from '../host/host.js';
import { findActive, findTenant } from '../tenant/find.js';
import { awaitCondition } from '../waiting/condition.js';
import { type StorageFlags, storageOf } from './storage-flags.js';

export interface MoveFlags extends StorageFlags, WaitFlags {
  readonly leaveVolumes?: boolean;
  readonly cancel?: boolean;
}

export async function prepareMove(host: Host, name: string, flags: MoveFlags): Promise<void> {
  const storage = flags.cancel ? undefined : storageOf(flags);
  const { metadata } = await findActive(host, name);
  const request = { controlPlaneUID: metadata.uid, storage, leaveVolumes: flags.leaveVolumes };
  const object = await host.client.patch(
    NESTED_CONTROL_PLANES,
    metadata,
    storage ? [{ op: 'add', path: '/spec/prepareMove', value: request }] : { spec: { prepareMove: null } },
  );
  if (!flags.wait) return;
  const seen = new Set<string | undefined>();
  await awaitCondition(host, {
    kind: NESTED_CONTROL_PLANES,
    object,
    condition: storage ? ConditionType.Movable : ConditionType.Available,
    title: storage ? 'Stopped and backed up' : 'Running again',
    timeoutSeconds: flags.timeout,
    // The message has the bytes that have been copied, and stays the same while nothing happens.
    progress: (live) => seen.add(findCondition(live, ConditionType.Movable)?.message).size,
    afterFailure: `It continues by itself once this is fixed.${storage ? ` To stay on this host: capn prepare-move ${name} -n ${host.namespace} --cancel` : ''}`,
  });
  if (!storage) return;
  const workloads = (await findTenant(host, name)).infrastructure?.status?.workloadNamespace;
  const volumes = flags.leaveVolumes ? 'Its volumes stay' : 'Its volumes are in the backup, and the originals stay';
  process.stdout.write(
    `Now run: clusterctl move -n ${host.namespace} --to-kubeconfig TARGET\nIts pods have stopped. ${volumes} here, with their claims in namespace ${workloads}.\n`,
  );
}
