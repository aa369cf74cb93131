import type { Cluster } from '../../api/cluster-api.js';
import { Fault, type NotReady, Progress } from '../../api/conditions.js';
import type { NestedControlPlane } from '../../api/nested-control-plane.js';
import type { NestedRestore } from '../../api/nested-restore.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import type { DesiredState } from '../control-plane/desired-state.js';
import type { Owner } from '../owned.js';

// Each phase returns the status to store, or throws: `NotReadyError` to wait, `RestoreFailedError` to give up.

export class RestoreFailedError extends Error {}

export interface RestoreScope {
  readonly context: Context;
  readonly restore: NestedRestore;
  readonly owner: Owner;
  readonly cluster: Cluster;
  readonly controlPlane: NestedControlPlane;
  readonly desired: DesiredState;
}

type Status = NonNullable<NestedRestore['status']>;
/** `why` is for the condition. Default: the phase. */
export type RestoreStep = Status & { readonly why?: NotReady };
type Source = Required<Pick<NonNullable<Status['source']>, 'storage' | 'file'>> & { sha256?: string };

export const waitFor = (what: string): NotReadyError => new NotReadyError(Progress.Restoring, `Waiting for ${what}`);

export function sourceOf({ context, restore, owner }: RestoreScope): Source {
  const { backupName = '', storage, file, sha256 } = restore.status?.source ?? restore.spec.source;
  if (storage && file) return { storage, file, sha256 };
  const backup = context.caches.backups.get({ namespace: owner.namespace, name: backupName });
  if (!backup)
    throw new NotReadyError(
      Fault.InvalidSetting,
      `NestedBackup ${backupName} does not exist in this namespace: check spec.source.backupName`,
    );
  const { status } = backup;
  if (status?.phase === 'Failed')
    throw new RestoreFailedError(`NestedBackup ${backupName} has failed: restore another backup`);
  if (!status?.file || status.phase === 'Running') throw waitFor(`NestedBackup ${backupName} to complete`);
  return { storage: backup.spec.storage, file: status.file, sha256: sha256 ?? status.sha256 };
}
