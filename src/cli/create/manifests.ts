import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BackupSource } from '../../api/backup-storage.js';
import type { NestedClusterSpec } from '../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { defaultVersion, normalizeVersion, versionProblem } from '../../api/version.js';
import { type StorageFlags, storageOf } from '../backup/storage-flags.js';
import { type RestoreVolumeFlags, restoreVolumesOf } from '../backup/volume-flags.js';
import { packageRoot } from '../local-files.js';
import type { TenantName } from '../tenant/find.js';
import { type Manifest, renderTemplate, variablesIn } from './template.js';

export interface TemplateFlags extends StorageFlags, Pick<RestoreVolumeFlags, 'allowTorn' | 'objectsOnly'> {
  readonly kubernetesVersion?: string;
  readonly workers?: number;
  readonly expose?: string;
  readonly storageClass?: string;
  readonly ttl?: number;
  readonly fromBackup?: string;
  readonly fromFile?: string;
  readonly volumeClass?: string;
  readonly runCronJobs?: boolean;
  readonly set?: Readonly<Record<string, string>>;
}

function sourceOf(flags: TemplateFlags): BackupSource | undefined {
  const { fromBackup, fromFile, runCronJobs, allowTorn, objectsOnly, volumeClass, claim, s3 } = flags;
  const volumes = restoreVolumesOf({ allowTorn, objectsOnly, storageClass: volumeClass });
  if (fromBackup && fromFile) throw new Error('give --from-backup or --from-file, not both');
  if (!fromFile && (claim || s3)) throw new Error('--claim and --s3 need --from-file');
  if (!fromBackup && !fromFile) {
    if (runCronJobs) throw new Error('--run-cron-jobs needs --from-backup or --from-file');
    if (volumes) throw new Error('the flags for volumes need --from-backup or --from-file');
    return undefined;
  }
  return {
    ...(fromFile ? { storage: storageOf(flags), file: fromFile } : { backupName: fromBackup }),
    ...(runCronJobs && { suspendCronJobs: false }),
    ...(volumes && { volumes }),
  };
}

/** A flag wins over `--set`, and that over the environment, which clusterctl reads too. */
export function manifestsFor(
  tenant: TenantName,
  flags: TemplateFlags,
  environment: NodeJS.ProcessEnv,
  fallbackVersion = defaultVersion(),
): Manifest[] {
  const template = readFileSync(join(packageRoot(), 'templates/cluster-template.yaml'), 'utf8');
  const known = variablesIn(template).filter((name) => name !== 'CLUSTER_NAME');
  const unknown = Object.keys(flags.set ?? {}).find((name) => !known.includes(name));
  if (unknown) throw new Error(`--set ${unknown} is not a variable of the template, which has ${known.join(', ')}`);
  const given = { ...environment, ...flags.set };
  const version = flags.kubernetesVersion ?? (given.KUBERNETES_VERSION || fallbackVersion);
  const problem = versionProblem(version);
  if (problem) throw new Error(problem);
  const variables = {
    ...given,
    CLUSTER_NAME: tenant.name,
    KUBERNETES_VERSION: normalizeVersion(version),
    CONTROL_PLANE_MACHINE_COUNT: given.CONTROL_PLANE_MACHINE_COUNT || '1',
    WORKER_MACHINE_COUNT: String(flags.workers ?? (given.WORKER_MACHINE_COUNT || 0)),
    CAPN_EXPOSURE: flags.expose ?? given.CAPN_EXPOSURE,
    CAPN_STORAGE_CLASS: flags.storageClass ?? given.CAPN_STORAGE_CLASS,
  };
  const manifests = renderTemplate(template, variables, tenant.namespace);
  if (flags.ttl) specOf<NestedClusterSpec>(manifests, 'NestedCluster').lifetime = { seconds: flags.ttl };
  const source = sourceOf(flags);
  if (source) specOf<NestedControlPlaneSpec>(manifests, 'NestedControlPlane').restoreFrom = source;
  return manifests;
}

export const specOf = <Spec>(manifests: readonly Manifest[], kind: string): Spec =>
  manifests.find((manifest) => manifest.kind === kind)?.spec as Spec;
