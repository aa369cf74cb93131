import { CLUSTERS } from '../../api/cluster-api.js';
import { Fault, Progress } from '../../api/conditions.js';
import { MANAGED_LABELS, POD_SECURITY_ANNOTATION, TENANT_LABEL, WORKLOADS_FOR_LABEL } from '../../api/labels.js';
import { MANAGER_NAME, SYNCER_NAME, WORKLOAD_ACCOUNT } from '../../api/names.js';
import { covers } from '../../kube/covers.js';
import { isDeleting, type Metadata } from '../../kube/objects.js';
import * as core from '../../kube/resources.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { ensureApplied } from '../owned.js';
import type { ClusterScope } from './reconciler.js';

const POD_SECURITY = 'pod-security.kubernetes.io/enforce';
const NAME_ANOTHER = 'name another namespace in NestedCluster.spec.workloadNamespace';

type Level = 'baseline' | 'privileged';

export const containsCluster = async ({ host }: Context, namespace: string): Promise<boolean> =>
  (await host.list(CLUSTERS, { namespace })).length > 0;

/** Sets the Pod Security level, unless the host's admin has set one of their own. */
export function podSecurityMetadata(
  live: core.Namespace | undefined,
  level: Level,
): Pick<Metadata, 'labels' | 'annotations'> {
  const current = live?.metadata.labels?.[POD_SECURITY];
  if (current !== undefined && current !== live?.metadata.annotations?.[POD_SECURITY_ANNOTATION]) return {};
  return { labels: { [POD_SECURITY]: level }, annotations: { [POD_SECURITY_ANNOTATION]: level } };
}

/** Takes an existing namespace for a tenant, if the host's admin has offered it. */
async function claim({ context, id, cluster }: ClusterScope, live: core.Namespace, level: Level): Promise<void> {
  const clusterNamespace = cluster.metadata.namespace ?? '';
  const { name, labels = {}, resourceVersion } = live.metadata;
  const refuse = (why: string): NotReadyError =>
    new NotReadyError(Fault.WorkloadNamespaceRefused, `Namespace ${name} ${why}`);
  if (labels[TENANT_LABEL] !== id) {
    if (labels[TENANT_LABEL]) throw refuse(`holds another tenant's workloads: ${NAME_ANOTHER}`);
    // The syncer can read every Secret in it, and a Cluster's CA is one.
    if (await containsCluster(context, name)) throw refuse(`holds a Cluster: ${NAME_ANOTHER}`);
    if (labels[WORKLOADS_FOR_LABEL] !== clusterNamespace) {
      throw refuse(
        `exists and has not been offered: kubectl label namespace ${name} ${WORKLOADS_FOR_LABEL}=${clusterNamespace}`,
      );
    }
  }
  const security = podSecurityMetadata(live, level);
  const wanted = { ...security, labels: { ...security.labels, [TENANT_LABEL]: id } };
  if (!covers(live.metadata, wanted))
    await context.host.patch(core.NAMESPACES, { name }, { metadata: { resourceVersion, ...wanted } });
}

export async function ensureWorkloadNamespace(scope: ClusterScope): Promise<core.Namespace> {
  const { context, id, cluster, grant, workloadNamespace: name } = scope;
  const level = grant.settings.pods.allowPrivileged ? 'privileged' : 'baseline';
  let live = await context.host.get(core.NAMESPACES, { name });
  if (live && isDeleting(live))
    throw new NotReadyError(Progress.WaitingForDeletion, `Namespace ${name} is being deleted: wait until it is gone`);
  if (live) {
    await claim(scope, live, level);
  } else if (name !== id) {
    // A name can be trusted before it exists, or be about to be used, and we delete what we make.
    throw new NotReadyError(
      Fault.WorkloadNamespaceRefused,
      `Namespace ${name} does not exist: ask the host's administrator to create it with the label ${WORKLOADS_FOR_LABEL}=${cluster.metadata.namespace}, or leave NestedCluster.spec.workloadNamespace out`,
    );
  } else {
    const security = podSecurityMetadata(undefined, level);
    const labels = { ...security.labels, ...MANAGED_LABELS, [TENANT_LABEL]: id };
    live = await context.host.create(core.NAMESPACES, { metadata: { ...security, name, labels } });
  }
  const account = { metadata: { namespace: name, name: WORKLOAD_ACCOUNT }, automountServiceAccountToken: false };
  await Promise.all([
    ensureApplied(context, core.SERVICE_ACCOUNTS, account),
    ensureApplied(context, core.ROLE_BINDINGS, syncerBinding(context, name, 'workloads')),
    ensureApplied(context, core.ROLE_BINDINGS, customBinding(context, name)),
    ensureApplied(context, core.ROLE_BINDINGS, commandsBinding(context, name)),
  ]);
  return live;
}

export function syncerBinding(
  { settings }: Context,
  namespace: string,
  role: 'workloads' | 'handovers' | 'custom',
): core.RoleBinding {
  return {
    metadata: { namespace, name: SYNCER_NAME },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: `capn-system-syncer-${role}` },
    subjects: [{ kind: 'ServiceAccount', namespace: settings.providerNamespace, name: SYNCER_NAME }],
  };
}

/** For custom resources. The manager has the same rights, to check them and to clear up. */
export function customBinding(context: Context, namespace: string): core.RoleBinding {
  const { roleRef, subjects = [] } = syncerBinding(context, namespace, 'custom');
  const manager = { kind: 'ServiceAccount', namespace: context.settings.providerNamespace, name: MANAGER_NAME };
  return { metadata: { namespace, name: `${SYNCER_NAME}-custom` }, roleRef, subjects: [...subjects, manager] };
}

/** For a backup's commands. The manager can run none in any other namespace. */
export function commandsBinding({ settings }: Context, namespace: string): core.RoleBinding {
  return {
    metadata: { namespace, name: MANAGER_NAME },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'capn-system-manager-commands' },
    subjects: [{ kind: 'ServiceAccount', namespace: settings.providerNamespace, name: MANAGER_NAME }],
  };
}
