import type { BackupStorage } from '../../../api/backup-storage.js';
import type { Cluster } from '../../../api/cluster-api.js';
import { Progress } from '../../../api/conditions.js';
import { COPY_LABEL, MANAGED_LABELS, TENANT_LABEL } from '../../../api/labels.js';
import { hashedName, tenantId } from '../../../api/names.js';
import type { NestedClusterSpec } from '../../../api/nested-cluster.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { isDeleting, type Metadata } from '../../../kube/objects.js';
import { type Claim, CLAIMS, type Job, JOBS, type Pod, PODS } from '../../../kube/resources.js';
import { assignedIds } from '../../assigned-ids.js';
import { infrastructureOf } from '../../caches.js';
import { NotReadyError } from '../../conditions.js';
import type { Context } from '../../context.js';
import type { Owner } from '../../owned.js';
import { type Grant, grantFor } from '../../rights/grant.js';
import { workloadNamespaces } from '../../volumes/record.js';
import type { NodeRights } from './placement.js';

// A run is the copying of volumes for one NestedBackup or NestedRestore.

/** A copy that hangs, as on a lost NFS server, must not stop a schedule for good. The next one reuses what is stored. */
export const LONGEST_COPY_SECONDS = 86_400;

export interface RunRequest {
  readonly context: Context;
  readonly owner: Owner;
  readonly cluster: Cluster;
  /** Those of the control plane, as its Jobs use them. */
  readonly settings: NestedControlPlaneSpec;
  readonly storage: BackupStorage;
  readonly file: string;
  /** The Cluster that the backup is of, as `namespace/name`. */
  readonly origin: string;
  /** Whether all data is read before a backup, and not just a sample. */
  readonly repair?: boolean;
  /** No pod of the tenant can start, as during the last backup of a move. */
  readonly isStopped?: boolean;
}

/** A run, and what one reconcile has read for it. */
export interface Run extends RunRequest {
  readonly id: string;
  /** The workload namespace. */
  readonly namespace: string;
  /** The user that a host such as OpenShift gives its pods. */
  readonly assignedUser: number | undefined;
  readonly infrastructure: NestedClusterSpec;
  readonly grant: Grant;
  /** The tenant's host claims. */
  readonly claims: readonly Claim[];
  /** The tenant's host pods that have claims. They are read only if needed, and then once. */
  readonly tenantPods: () => Promise<readonly Pod[]>;
  /** The run's own. */
  readonly jobs: readonly Job[];
  readonly pods: readonly Pod[];
}

export const runLabels = ({ reference }: Owner): Record<string, string> => ({ [COPY_LABEL]: reference.uid });

/** No host name of a tenant's object can be the same, since none is made from a tuple that begins so. */
export const runName = ({ reference }: Owner, part: string, ...more: string[]): string =>
  hashedName(`capn-${part}`, [':copy', reference.uid, part, ...more]);

/** With no tenant label, the syncer and the gateway do not take the object for the tenant's. */
export function runMetadata({ owner, namespace }: Run, name: string): Metadata {
  return { namespace, name, labels: { ...MANAGED_LABELS, ...runLabels(owner) } };
}

export async function observeRun(request: RunRequest): Promise<Run> {
  const { context, owner, cluster } = request;
  const { host, caches } = context;
  const id = tenantId(owner.namespace, owner.cluster);
  const live = (await workloadNamespaces(context, id)).find((one) => !isDeleting(one));
  if (!live) throw new NotReadyError(Progress.WaitingForCluster, 'Waiting for the workload namespace');
  const namespace = live.metadata.name;
  const ofTenant = { namespace, labelSelector: { [TENANT_LABEL]: id } };
  const ofRun = { namespace, labelSelector: runLabels(owner) };
  const [claims, jobs, pods] = await Promise.all([
    host.list(CLAIMS, ofTenant),
    host.list(JOBS, ofRun),
    host.list(PODS, ofRun),
  ]);
  const infrastructure = infrastructureOf(caches, cluster)?.spec ?? {};
  const withClaims = (pod: Pod): Pod | undefined =>
    pod.spec?.volumes?.some((one) => one.persistentVolumeClaim) ? pod : undefined;
  let tenantPods: Promise<Pod[]> | undefined;
  return {
    ...request,
    id,
    namespace,
    assignedUser: assignedIds(live)?.user,
    infrastructure,
    grant: grantFor(owner.namespace, { spec: infrastructure }, caches.allowances.list()),
    claims,
    tenantPods: () => (tenantPods ??= host.collect(PODS, withClaims, ofTenant)),
    jobs,
    pods,
  };
}

export const nodeRightsOf = ({ context, infrastructure, grant }: Run): NodeRights => ({
  nodes: context.caches.nodes.list(),
  selector: infrastructure.nodes?.selector,
  allowedTaints: grant.settings.pods.allowedTaints,
});
