import { CLUSTERS } from '../../api/cluster-api.js';
import { NESTED_BACKUPS } from '../../api/nested-backup.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { defaultVersion } from '../../api/version.js';
import type { Client } from '../../kube/client.js';
import { isConflict } from '../../kube/errors.js';
import { isDeleting, type KubeObject, type Resource } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import { requireBackup } from '../backup/backup.js';
import { restoreReport } from '../backup/restore.js';
import { attempt, formatChecks } from '../checks/check.js';
import { processChecks } from '../checks/processes.js';
import { catchingSignals } from '../child.js';
import { storageCheck } from '../doctor/host.js';
import { checkTenant } from '../doctor/tenant.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { hostVersion, requireProvider } from '../host/installation.js';
import { terminalOf } from '../output.js';
import { findClaim } from '../tenant/claims.js';
import { findTenantIfExists } from '../tenant/find.js';
import { awaitPhases } from '../waiting/phases.js';
import { specOf } from './manifests.js';
import { creationPhases, initialRestore } from './phases.js';
import type { Manifest } from './template.js';

export const resourceOf = ({ apiVersion = '', kind = '' }: KubeObject): Resource => resource(apiVersion, kind);

/** For a tenant that is given no version. A copy takes its original's, since a backup fits only two minor versions. */
export async function fallbackVersion({ client, namespace }: Host, backupName?: string): Promise<string> {
  const backup = backupName ? await client.get(NESTED_BACKUPS, { namespace, name: backupName }) : undefined;
  return backup?.status?.kubernetesVersion ?? defaultVersion(await hostVersion(client));
}

/** What is sure to stop the tenant is said before anything is made. */
export async function preflight(host: Host, name: string, manifests: readonly Manifest[]): Promise<void> {
  const { client, context, namespace } = host;
  await requireProvider(client, context);
  const existing = await client.get(CLUSTERS, { namespace, name });
  if (existing) {
    const state = isDeleting(existing) ? 'is still being deleted' : 'already exists';
    throw new Error(`Cluster "${name}" ${state} in namespace "${namespace}": choose another name`);
  }
  if (await findClaim(host, { namespace, name }))
    throw new Error(`there is a claim "${name}", which the Cluster would be taken for: choose another name`);
  const { etcd, restoreFrom } = specOf<NestedControlPlaneSpec>(manifests, 'NestedControlPlane');
  if (restoreFrom?.backupName) await requireBackup(client, namespace, restoreFrom.backupName);
  await requireReadyHost(client, { className: etcd?.storage?.className });
}

/** @param storage That of etcd, if it is known. */
export async function requireReadyHost(
  client: Client,
  storage: { className: string | undefined } | false,
): Promise<void> {
  const checks = await Promise.all([
    processChecks(client),
    storage ? attempt('Storage', () => storageCheck(client, storage.className)) : [],
  ]);
  const failures = checks.flat().filter(({ status }) => status === 'failed');
  if (failures.length === 0) return;
  throw new Error(
    `the host is not ready for this tenant\n${formatChecks(failures, terminalOf(process.stderr))}Nothing was created.`,
  );
}

/** Throws if the host would refuse one of them, or has it already. */
export async function requireCreatable(client: Client, manifests: readonly Manifest[]): Promise<void> {
  const taken: string[] = [];
  for (const manifest of manifests) {
    await client.create(resourceOf(manifest), manifest, { dryRun: true }).catch((error: unknown) => {
      if (!isConflict(error)) throw error;
      taken.push(`${manifest.kind.toLowerCase()}/${manifest.metadata.name}`);
    });
  }
  if (taken.length > 0) {
    const command = `kubectl delete -n ${manifests[0]?.metadata.namespace} ${taken.join(' ')}`;
    throw new Error(`objects of this name exist without their Cluster. Choose another name, or run:\n  ${command}`);
  }
}

/** All or nothing, and never over an object that exists. */
export async function createAll(client: Client, manifests: readonly Manifest[]): Promise<KubeObject[]> {
  await requireCreatable(client, manifests);
  const made: KubeObject[] = [];
  try {
    let isInterrupted = false;
    const interrupt = (): void => {
      isInterrupted = true;
    };
    await catchingSignals(interrupt, async () => {
      for (const manifest of manifests) made.push(await client.create(resourceOf(manifest), manifest));
    });
    if (isInterrupted) throw new Error('interrupted, so nothing was created');
    return made;
  } catch (error) {
    await Promise.allSettled(made.map((object) => client.delete(resourceOf(object), object)));
    throw error;
  }
}

/** @param timeoutSeconds Undefined for no wait. */
export async function create(
  host: Host,
  name: string,
  manifests: readonly Manifest[],
  timeoutSeconds?: number,
): Promise<void> {
  await preflight(host, name, manifests);
  await createAll(host.client, manifests);
  const terminal = terminalOf(process.stdout);
  const { version, restoreFrom } = specOf<NestedControlPlaneSpec>(manifests, 'NestedControlPlane');
  terminal.write(`Created Cluster ${name} in namespace ${host.namespace}, with Kubernetes ${version}\n`);
  if (timeoutSeconds === undefined) return;

  const { replicas } = specOf<{ replicas: number }>(manifests, 'MachineDeployment');
  const target = `${name}${asFlags(host.flags)}`;
  await awaitPhases({
    observe: () => creationPhases(host, name, replicas),
    diagnose: () => checkTenant(host, name, 'startup'),
    terminal,
    timeoutSeconds,
    afterFailure: `The Cluster stays, and continues by itself once this is fixed. To remove it: capn delete ${target}`,
  });
  const clone = restoreFrom && (await findTenantIfExists(host, name));
  if (clone) terminal.write(restoreReport((await initialRestore(host, clone))?.status));
  terminal.write(`${name} is ready. Try: capn connect ${target} -- kubectl get pods -A\n`);
}
