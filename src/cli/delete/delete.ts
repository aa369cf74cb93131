import { CLUSTERS } from '../../api/cluster-api.js';
import { CLAIM_LABEL, DELETION_PROTECTION_LABEL, isProtected } from '../../api/labels.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../api/nested-bootstrap-config.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { NESTED_MACHINE_TEMPLATES } from '../../api/nested-machine.js';
import { hasCode, ifAllowed } from '../../kube/errors.js';
import { kubeconfigPaths, mergeKubeconfigs } from '../../kube/kubeconfig.js';
import { isDeleting, type KubeObject } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import type { WaitFlags } from '../arguments.js';
import { processChecks } from '../checks/processes.js';
import { entryName } from '../connect/entry.js';
import { forgetKubeconfigs } from '../connect/files.js';
import { pauseChecks } from '../doctor/objects.js';
import { deletionCheck } from '../doctor/tenant.js';
import type { Host } from '../host/host.js';
import { confirm, printNotice, shellWord, terminalOf } from '../output.js';
import { claimMeant } from '../tenant/claims.js';
import {
  claimsIfOnlyThose,
  findTenant,
  findTenantIfExists,
  type FoundTenant,
  type TenantName,
} from '../tenant/find.js';
import { awaitGone } from '../waiting/condition.js';
import type { Phase } from '../waiting/display.js';
import { awaitPhases } from '../waiting/phases.js';
import { arePoliciesCurrent, describeLosses, findStored } from './losses.js';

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

/** Undefined if the claim has no Cluster. It throws if the claim is not the user's to delete. */
async function claimedTenant(host: Host, claim: NestedClusterClaim): Promise<FoundTenant | undefined> {
  await host.client.delete(NESTED_CLUSTER_CLAIMS, claim, { dryRun: true });
  const { clusterName } = claim.spec;
  const tenant = clusterName ? await ifAllowed(findTenantIfExists(host, clusterName)) : undefined;
  return tenant?.cluster.metadata.labels?.[CLAIM_LABEL] === claim.metadata.name ? tenant : undefined;
}

/** Someone who may only claim cannot tell a Cluster that is gone from one that is another's. */
async function findUnclaimed(
  host: Host,
  name: string,
  { ignoreNotFound }: DeleteFlags,
): Promise<FoundTenant | undefined> {
  if (!ignoreNotFound) return findTenant(host, name);
  return findTenantIfExists(host, name).catch(async (error: unknown) => {
    const claims = hasCode(error, 403) && (await claimsIfOnlyThose(host));
    if (!claims || claims.some(({ spec }) => spec.clusterName === name)) throw error;
    return undefined;
  });
}

async function releaseClaim(host: Host, claim: NestedClusterClaim, { wait, timeout }: DeleteFlags): Promise<void> {
  await host.client.delete(NESTED_CLUSTER_CLAIMS, claim);
  process.stdout.write(`Deleting claim ${claim.metadata.name} in namespace ${host.namespace}\n`);
  if (wait) await awaitGone(host, NESTED_CLUSTER_CLAIMS, claim, timeout);
}

export async function deleteTenant(host: Host, given: string, flags: DeleteFlags): Promise<void> {
  const claim = await claimMeant(host, given, true);
  const tenant = claim ? await claimedTenant(host, claim) : await findUnclaimed(host, given, flags);
  if (!tenant)
    return claim ? releaseClaim(host, claim, flags) : forget(host, { namespace: host.namespace, name: given });
  const { name } = tenant;
  const [pause] = pauseChecks(tenant);
  if (pause)
    throw new Error(`the ${pause.name} is paused, so a deletion would never end. To resume it:\n  ${pause.fix}`);
  const subject = `Cluster ${name} in namespace ${host.namespace}`;
  if (!isDeleting(tenant.cluster)) {
    if (isProtected(tenant.cluster)) {
      const command = `kubectl label cluster -n ${host.namespace} ${name} ${DELETION_PROTECTION_LABEL}-`;
      throw new Error(`${subject} is protected from deletion. To allow it:\n  ${command}`);
    }
    const stored = await findStored(host.client, tenant);
    process.stderr.write(describeLosses(tenant.controlPlane?.spec, stored, arePoliciesCurrent(tenant.infrastructure)));
    if (!flags.yes && process.stdin.isTTY && !(await confirm(`Delete ${subject} of context ${host.context}?`)))
      throw new Error('nothing was deleted');
  }
  if (claim) return releaseClaim(host, claim, flags).finally(() => forget(host, tenant));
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
