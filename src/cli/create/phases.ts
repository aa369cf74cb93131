import { ConditionType } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { initialRestoreName, tenantId } from '../../api/names.js';
import { NESTED_RESTORES, type NestedRestore } from '../../api/nested-restore.js';
import { isConditionTrue, findCondition } from '../../kube/conditions.js';
import { ifAllowed } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import { PODS } from '../../kube/resources.js';
import { isPodReady } from '../../kube/workloads.js';
import { hostLabels } from '../../syncer/naming.js';
import { isRunning, machinesOf } from '../doctor/machines.js';
import type { Host } from '../host/host.js';
import { findTenantIfExists, type FoundTenant } from '../tenant/find.js';
import type { Phase } from '../waiting/display.js';
import { TerminalError } from '../waiting/phases.js';

async function workerPhases({ client }: Host, tenant: FoundTenant, workers: number): Promise<Phase[]> {
  if (workers === 0) return [];
  const running = (await machinesOf(client, tenant)).filter(isRunning).length;
  return [{ name: 'Workers', done: running >= workers, detail: `${running} of ${workers} are running` }];
}

/** CoreDNS is the tenant's first workload, so it also shows that the syncer is syncing the tenant. */
async function dnsPhases({ client }: Host, tenant: FoundTenant): Promise<Phase[]> {
  const namespace = tenant.infrastructure?.status?.workloadNamespace;
  const labels = {
    ...hostLabels('kube-system', { 'k8s-app': 'kube-dns' }),
    [TENANT_LABEL]: tenantId(tenant.namespace, tenant.name),
  };
  // Someone who may create a Cluster need not see into its workload namespace.
  const pods = namespace ? await ifAllowed(client.list(PODS, { namespace, labelSelector: labels })) : [];
  return pods ? [{ name: 'DNS', done: pods.some(isPodReady), detail: 'CoreDNS is starting' }] : [];
}

/** The NestedRestore that a clone starts from. Undefined if it has not been made yet. */
export async function initialRestore(
  { client }: Host,
  { namespace, name, controlPlane }: FoundTenant,
): Promise<NestedRestore | undefined> {
  const source = controlPlane?.spec.restoreFrom;
  return source && client.get(NESTED_RESTORES, { namespace, name: initialRestoreName(name, source) });
}

function volumePhases(restore: NestedRestore | undefined): Phase[] {
  const { phase, volumes = [] } = restore?.status ?? {};
  const copied = volumes.filter((one) => one.phase !== 'Skipped');
  if (copied.length === 0) return [];
  const filled = copied.filter((one) => one.phase === 'Completed').length;
  const bytes = copied.reduce((sum, one) => sum + (one.copiedBytes ?? 0), 0);
  const done = phase !== 'Verifying' && phase !== 'Filling' && phase !== 'Failed';
  return [
    { name: 'Volumes', done, detail: findCondition(restore, ConditionType.Ready)?.message, progress: bytes + filled },
  ];
}

export async function creationPhases(host: Host, name: string, workers: number): Promise<Phase[]> {
  const tenant = await findTenantIfExists(host, name);
  if (!tenant || isDeleting(tenant.cluster)) throw new TerminalError(`Cluster "${name}" was deleted`);
  const { cluster, controlPlane, infrastructure } = tenant;
  const part = (title: string, object: ProviderObject | undefined, type: string): Phase => ({
    name: title,
    done: isConditionTrue(object, type),
    detail: findCondition(object, type)?.message,
  });
  const isExposed = (controlPlane?.spec.exposure?.type ?? 'ClusterIP') !== 'ClusterIP';
  // APIServerReady also waits for the host to count the pod, which can come after the phases that need the API.
  const hasAnswered =
    !!controlPlane?.status?.initialization?.controlPlaneInitialized ||
    isConditionTrue(infrastructure, ConditionType.Ready);
  // A clone's own admission may refuse its Lease, which must not keep the command from finishing.
  const manager = part('Controller manager', controlPlane, ConditionType.ControllerManagerReady);
  const later = await Promise.all([workerPhases(host, tenant, workers), dnsPhases(host, tenant)]);
  const restore = await initialRestore(host, tenant);
  return [
    part('Certificates', controlPlane, ConditionType.CertificatesReady),
    ...volumePhases(restore),
    part('etcd', controlPlane, ConditionType.EtcdReady),
    { ...part('API server', controlPlane, ConditionType.APIServerReady), done: hasAnswered },
    { ...manager, done: manager.done || isConditionTrue(controlPlane, ConditionType.Available) },
    ...(restore ? [part('Restore', restore, ConditionType.Ready)] : []),
    part('Workload namespace', infrastructure, ConditionType.Ready),
    ...later.flat(),
    ...(isExposed ? [part('Outside address', controlPlane, ConditionType.EndpointReady)] : []),
    part('Available to Cluster API', cluster, ConditionType.Available),
  ];
}
