import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { defaultVersion, normalizeVersion, versionProblem } from '../../api/version.js';
import { packageRoot } from '../local-files.js';
import type { TenantName } from '../tenant/find.js';
import { type Manifest, renderTemplate, variablesIn } from './template.js';

export interface TemplateFlags {
  readonly kubernetesVersion?: string;
  readonly workers?: number;
  readonly expose?: string;
  readonly storageClass?: string;
  readonly fromBackup?: string;
  readonly runCronJobs?: boolean;
  readonly set?: Readonly<Record<string, string>>;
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
  if (flags.runCronJobs && !flags.fromBackup) throw new Error('--run-cron-jobs needs --from-backup');
  if (flags.fromBackup) {
    const source = { backupName: flags.fromBackup, ...(flags.runCronJobs && { suspendCronJobs: false }) };
    specOf<NestedControlPlaneSpec>(manifests, 'NestedControlPlane').restoreFrom = source;
  }
  return manifests;
}

export const specOf = <Spec>(manifests: readonly Manifest[], kind: string): Spec =>
  manifests.find((manifest) => manifest.kind === kind)?.spec as Spec;
