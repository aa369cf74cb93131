import { CLUSTERS } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import { DELETION_PROTECTION_LABEL, isProtected, ORIGIN_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { tenantId } from '../../api/names.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../api/nested-bootstrap-config.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { NESTED_MACHINE_TEMPLATES } from '../../api/nested-machine.js';
import { ASLEEP } from '../../api/sleep.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { ifAllowed } from '../../kube/errors.js';
import { kubeconfigPaths, mergeKubeconfigs } from '../../kube/kubeconfig.js';
import { isDeleting, type KubeObject } from '../../kube/objects.js';
import { PERSISTENT_VOLUMES, type PersistentVolume, resource } from '../../kube/resources.js';
import { originalPolicy, recordedPolicy, volumeState } from '../../protocol/volumes.js';
import type { WaitFlags } from '../arguments.js';
import { processChecks } from '../checks/processes.js';
import { entryName } from '../connect/entry.js';
import { forgetKubeconfigs } from '../connect/files.js';
import { pauseChecks } from '../doctor/objects.js';
import { deletionCheck } from '../doctor/tenant.js';
import type { Host } from '../host/host.js';
import { confirm, printable, printNotice, shellWord, terminalOf } from '../output.js';
import { findTenant, findTenantIfExists, type FoundTenant, type TenantName } from '../tenant/find.js';
import type { Phase } from '../waiting/display.js';
import { awaitPhases } from '../waiting/phases.js';

export interface DeleteFlags extends WaitFlags {
  readonly yes?: boolean;
  readonly ignoreNotFound?: boolean;
}

const TEMPLATES = [
  NESTED_MACHINE_TEMPLATES,
  resource(NESTED_BOOTSTRAP_CONFIGS.apiVersion, 'NestedBootstrapConfigTemplate'),
];

/** The garbage collector takes the templates after the Cluster, and a new tenant of this name has to wait for that. */
async function deletionPhases(host: Host, { namespace, name, cluster }: FoundTenant): Promise<Phase[]> {
  const { uid } = cluster.metadata;
  const left = await findTenantIfExists(host, name);
  if (left && left.cluster.metadata.uid === uid)
    return [{ name: 'Deleted', done: false, detail: deletionCheck(left).detail }];
  const templates = await Promise.all(TEMPLATES.map((kind) => host.client.list<KubeObject>(kind, { namespace })));
  const isOwned = templates.flat().some(({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid));
  return [{ name: 'Deleted', done: !isOwned, detail: 'the garbage collector is deleting its templates' }];
}

/** Our own files go. The user's kubeconfig is changed only when they ask, so we print what is left in it. */
function forget(host: Host, tenant: TenantName): void {
  forgetKubeconfigs(host, tenant);
  const merged = [...mergeKubeconfigs(kubeconfigPaths(host.flags.kubeconfig, process.env)).user.keys()];
  for (const name of merged.filter((one) => `${one}/`.startsWith(`${entryName(tenant)}/`))) {
    const commands = ['context', 'cluster', 'user'].map((kind) => `kubectl config delete-${kind} ${shellWord(name)}`);
    printNotice(`Your kubeconfig still has credentials for this tenant. To remove them: ${commands.join('; ')}`);
  }
}

export async function deleteTenant(host: Host, name: string, flags: DeleteFlags): Promise<void> {
  const tenant = await (flags.ignoreNotFound ? findTenantIfExists : findTenant)(host, name);
  if (!tenant) return forget(host, { namespace: host.namespace, name });
  const [pause] = pauseChecks(tenant);
  if (pause)
    throw new Error(`the ${pause.name} is paused, so a deletion would never end. To resume it:\n  ${pause.fix}`);
  const subject = `Cluster ${name} in namespace ${host.namespace}`;
  if (!isDeleting(tenant.cluster)) {
    if (isProtected(tenant.cluster)) {
      const command = `kubectl label cluster -n ${host.namespace} ${name} ${DELETION_PROTECTION_LABEL}-`;
      throw new Error(`${subject} is protected from deletion. To allow it:\n  ${command}`);
    }
    const volumes = await findVolumes(host.client, tenant);
    process.stderr.write(describeLosses(tenant.controlPlane?.spec, volumes, arePoliciesCurrent(tenant.infrastructure)));
    if (!flags.yes && process.stdin.isTTY && !(await confirm(`Delete ${subject} of context ${host.context}?`)))
      throw new Error('nothing was deleted');
  }
  await host.client.delete(CLUSTERS, tenant.cluster);
  forget(host, tenant);
  const terminal = terminalOf(process.stdout);
  terminal.write(`Deleting ${subject}\n`);
  if (!flags.wait) return;
  await awaitPhases({
    observe: () => deletionPhases(host, tenant),
    // A deletion does not need the syncer.
    diagnose: async () => (await processChecks(host.client)).filter((check) => check.name !== 'Syncer'),
    terminal,
    timeoutSeconds: flags.timeout,
    afterFailure: 'The deletion continues by itself once this is fixed.',
  });
}

export async function deleteTenants(host: Host, names: string[], flags: DeleteFlags): Promise<void> {
  for (const name of names) await deleteTenant(host, name, flags);
}

/** The volumes of a tenant's workloads. Undefined for a user who may not list them. */
async function findVolumes(client: Client, tenant: TenantName): Promise<PersistentVolume[] | undefined> {
  const ours = { [TENANT_LABEL]: tenantId(tenant.namespace, tenant.name) };
  const volumes = await ifAllowed(client.list(PERSISTENT_VOLUMES, { labelSelector: ours }));
  return volumes?.filter((volume) => volumeState(volume) === 'InUse');
}

function volumeLine({ metadata, spec }: PersistentVolume): string {
  const claim = metadata.annotations?.[ORIGIN_ANNOTATION];
  return printable(`volume ${metadata.name}, ${spec?.capacity?.storage}${claim ? `, of claim ${claim}` : ''}`);
}

/** Whether the policies on the host are those that a deletion goes by. It asks a tenant that is awake for its own. */
export function arePoliciesCurrent(infrastructure: NestedCluster | undefined): boolean {
  const ready = findCondition(infrastructure, ConditionType.Ready);
  return ready?.status === 'True' || ready?.reason === ASLEEP.reason;
}

/** What deleting the Cluster destroys and what it leaves, as lines for its user. */
export function describeLosses(
  spec: Pick<NestedControlPlaneSpec, 'etcd'> | undefined,
  volumes: readonly PersistentVolume[] | undefined,
  isCurrent: boolean,
): string {
  const { type, deletionPolicy } = spec?.etcd?.storage ?? {};
  const retainsAll = deletionPolicy === 'Retain';
  const destroyed = ['its control plane and its pods'];
  const kept: string[] = [];
  if (retainsAll && type !== 'Ephemeral') kept.push("etcd, with all the tenant's objects and their encryption keys");
  else destroyed.push("etcd, with all the tenant's objects");
  for (const volume of volumes ?? []) {
    const policy = isCurrent ? recordedPolicy(volume) : undefined;
    if (retainsAll || policy === 'Retain' || originalPolicy(volume) === 'Retain') kept.push(volumeLine(volume));
    else destroyed.push(`${volumeLine(volume)}${policy ? '' : ', unless it is Retain in the tenant'}`);
  }
  if (!volumes && retainsAll) kept.push('every volume of its workloads');
  if (!volumes && !retainsAll) destroyed.push('every volume of its workloads whose reclaim policy is not Retain');
  kept.push('the files of its backups');
  const list = (lines: readonly string[]): string => lines.map((line) => `  ${line}\n`).join('');
  return `This destroys:\n${list(destroyed)}This keeps:\n${list(kept)}`;
}
