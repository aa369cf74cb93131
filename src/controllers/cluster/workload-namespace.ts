import { CLUSTERS } from '../../api/cluster-api.js';
import { Fault, type Obstacle, Progress } from '../../api/conditions.js';
import { MANAGED_LABELS, TENANT_LABEL, WORKLOADS_FOR_LABEL } from '../../api/labels.js';
import { WORKLOAD_ACCOUNT } from '../../api/names.js';
import { covers } from '../../kube/covers.js';
import { isDeleting, type Resource } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import * as core from '../../kube/resources.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { ensureApplied, removeIfPresent } from '../owned.js';
import { syncerBinding } from './handover.js';

const POD_SECURITY = 'pod-security.kubernetes.io/enforce';
// A pod's own grace period is the tenant's to choose, and must not hold up the deletion of its Cluster.
const GRACE_SECONDS = 5;
const SYNCED: readonly Resource[] = [core.SERVICES, core.ENDPOINT_SLICES, core.CLAIMS, core.CONFIG_MAPS, core.SECRETS];

const holdsCluster = async ({ host }: Context, namespace: string): Promise<boolean> =>
  (await host.list(CLUSTERS, { namespace })).length > 0;

/** Takes an existing namespace for a tenant, if the host's admin has offered it. */
async function claim(context: Context, live: core.Namespace, id: string, clusterNamespace: string): Promise<void> {
  const { name, labels = {}, resourceVersion } = live.metadata;
  const refuse = (why: string): Blocked => new Blocked(Fault.WorkloadNamespaceRefused, `Namespace ${name} ${why}`);
  if (labels[TENANT_LABEL] !== id) {
    if (labels[TENANT_LABEL]) throw refuse("holds another tenant's workloads: name another in spec.workloadNamespace");
    // The syncer can read every Secret in it, and a Cluster's CA is one.
    if (await holdsCluster(context, name)) throw refuse('holds a Cluster: name another in spec.workloadNamespace');
    if (labels[WORKLOADS_FOR_LABEL] !== clusterNamespace) {
      throw refuse(
        `exists and has not been offered: kubectl label namespace ${name} ${WORKLOADS_FOR_LABEL}=${clusterNamespace}`,
      );
    }
  }
  // A level that the host's admin has set is theirs to choose.
  const wanted = { [TENANT_LABEL]: id, [POD_SECURITY]: labels[POD_SECURITY] ?? 'baseline' };
  if (!covers(labels, wanted))
    await context.host.patch(core.NAMESPACES, { name }, { metadata: { resourceVersion, labels: wanted } });
}

export async function ensureWorkloadNamespace(
  context: Context,
  name: string,
  id: string,
  clusterNamespace: string,
): Promise<void> {
  const live = await context.host.get(core.NAMESPACES, { name });
  if (live && isDeleting(live)) throw new Blocked(Progress.WaitingForDeletion, `Namespace ${name} is being deleted`);
  if (live) {
    await claim(context, live, id, clusterNamespace);
  } else if (name !== id && /^(capn|kube)-/.test(name)) {
    throw new Blocked(
      Fault.WorkloadNamespaceRefused,
      `Namespace ${name} has a reserved prefix: name another in spec.workloadNamespace`,
    );
  } else {
    const labels = { ...MANAGED_LABELS, [TENANT_LABEL]: id, [POD_SECURITY]: 'baseline' };
    await context.host.create(core.NAMESPACES, { metadata: { name, labels } });
  }
  const account = { metadata: { namespace: name, name: WORKLOAD_ACCOUNT }, automountServiceAccountToken: false };
  await ensureApplied(context, core.SERVICE_ACCOUNTS, account);
  await ensureApplied(context, core.ROLE_BINDINGS, syncerBinding(context, name, 'workloads'));
}

/** Removes a tenant's objects from the host, by label and without its API. Returns what is left. */
export async function clearWorkloads(context: Context, id: string): Promise<Obstacle | undefined> {
  const { host } = context;
  const ours = labelSelector({ [TENANT_LABEL]: id });
  const left: string[] = [];
  for (const namespace of await host.list(core.NAMESPACES, { labelSelector: ours })) {
    const { name, labels } = namespace.metadata;
    // First, so that nothing is made again behind us.
    await removeIfPresent(context, core.ROLE_BINDINGS, syncerBinding(context, name, 'workloads').metadata);
    const pods = await host.list(core.PODS, { namespace: name, labelSelector: ours });
    for (const pod of pods) {
      const grace = pod.metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY;
      if (grace > GRACE_SECONDS) await host.delete(core.PODS, pod, { gracePeriodSeconds: GRACE_SECONDS });
    }
    if (pods.length > 0) {
      left.push(`${pods.length} pods in Namespace ${name}`);
      continue;
    }
    if (isDeleting(namespace) || (covers(labels, MANAGED_LABELS) && !(await holdsCluster(context, name)))) {
      if (!isDeleting(namespace)) await host.delete(core.NAMESPACES, namespace);
      left.push(`Namespace ${name}`);
      continue;
    }
    const before = left.length;
    for (const kind of SYNCED) {
      const objects = await host.list(kind, { namespace: name, labelSelector: ours });
      for (const object of objects) if (!isDeleting(object)) await host.delete(kind, object);
      if (objects.length > 0) left.push(`${objects.length} ${kind.plural} in Namespace ${name}`);
    }
    if (left.length > before) continue;
    await removeIfPresent(context, core.SERVICE_ACCOUNTS, { namespace: name, name: WORKLOAD_ACCOUNT });
    await host.patch(core.NAMESPACES, { name }, { metadata: { labels: { [TENANT_LABEL]: null } } });
  }
  if (left.length === 0) return undefined;
  return { reason: Progress.WaitingForDeletion, message: `Waiting for the host to remove ${left.join(', ')}` };
}
