import { ConditionType, isFault } from '../../api/conditions.js';
import type { NestedCluster } from '../../api/nested-cluster.js';
import { containerFailure } from '../../controllers/diagnosis.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting } from '../../kube/objects.js';
import { LEASES, NODES, PODS, SERVICES } from '../../kube/resources.js';
import { DNS_SERVICE } from '../../syncer/addons/dns.js';
import { conditionCheck, sharingChecks } from '../checks/advice.js';
import { attempt, type Check, failed, ok, waiting, warning } from '../checks/check.js';
import { processChecks } from '../checks/processes.js';
import type { Host } from '../host/host.js';
import { counted } from '../output.js';
import { findTenant, type FoundTenant } from '../tenant/find.js';
import { addOnChecks, apiServiceChecks } from './add-ons.js';
import { corePathChecks } from './core-path.js';
import { exposureChecks } from './exposure.js';
import { readyEndpoints } from './host.js';
import { machineChecks } from './machines.js';
import { nodeChecks, SYNCER_ADVICE } from './nodes.js';
import { controlPlaneChecks, infrastructureCheck, pauseChecks } from './objects.js';
import { pendingChecks, pendingDnsChecks } from './pending.js';

/** `startup` leaves out the user's add-ons, pods and claims, since a tenant becomes ready even if those fail. */
export type CheckScope = 'all' | 'startup';

const DNS = "The tenant's DNS";

async function tenantDnsCheck(tenant: Client): Promise<Check> {
  const service = await tenant.get(SERVICES, DNS_SERVICE);
  if (!service) return failed(DNS, 'Service kube-system/kube-dns does not exist', SYNCER_ADVICE);
  const count = await readyEndpoints(tenant, service);
  if (count > 0) return ok(DNS, `CoreDNS has ${counted(count, 'ready pod')}`);
  const pods = await tenant.list(PODS, { namespace: DNS_SERVICE.namespace, labelSelector: 'k8s-app=kube-dns' });
  const [failure] = pods.flatMap((pod) => (pod.status?.phase === 'Pending' ? [] : (containerFailure(pod) ?? [])));
  return failure
    ? failed(
        DNS,
        failure.message,
        "Check the tenant's ConfigMap kube-system/coredns, and the NestedCluster's spec.dns.image",
      )
    : warning(
        DNS,
        'CoreDNS has no ready pod',
        'If it is not Pending below, check Deployment kube-system/coredns in the tenant',
      );
}

async function insideChecks(
  host: Client,
  tenant: Client,
  infrastructure: NestedCluster,
  scope: CheckScope,
): Promise<Check[]> {
  const clients = { tenant, host, workloadNamespace: infrastructure.status?.workloadNamespace ?? '' };
  const checks = await Promise.all([
    attempt('Nodes', async () => {
      const [hostNodes, tenantNodes, leases] = await Promise.all([
        host.list(NODES),
        tenant.list(NODES),
        tenant.list(LEASES, { namespace: 'kube-node-lease' }),
      ]);
      return nodeChecks({ infrastructure, hostNodes, tenantNodes, leases, now: new Date() });
    }),
    attempt(DNS, () => tenantDnsCheck(tenant)),
    scope === 'all' ? attempt('APIServices', () => apiServiceChecks(tenant)) : [],
    attempt('Pods and claims', () => (scope === 'all' ? pendingChecks(clients) : pendingDnsChecks(clients))),
  ]);
  return checks.flat();
}

export function deletionCheck({ cluster, controlPlane, infrastructure }: FoundTenant): Check {
  const [cause = 'it is being deleted'] = [controlPlane, infrastructure, cluster].flatMap(
    (object) => findCondition(object, ConditionType.Deleting)?.message || [],
  );
  return waiting('Deletion', cause);
}

/** Any request to the tenant would wake it. */
function sleepChecks({ name, controlPlane, infrastructure }: FoundTenant): Check[] {
  const sync = findCondition(infrastructure, ConditionType.SyncReady) ?? [];
  const faults = (controlPlane?.status?.conditions ?? []).concat(sync).filter(({ reason }) => isFault(reason));
  return [
    ok('Control plane', `it is asleep. To check the rest: capn wake ${name}`),
    ...faults.map((condition) => conditionCheck(condition.type, condition, '')),
  ];
}

/** Causes come before their effects, and what depends on a part that has never started is left out. */
export async function checkTenant(host: Host, name: string, scope: CheckScope): Promise<Check[]> {
  const { client } = host;
  const [tenant, processes] = await Promise.all([findTenant(host, name), processChecks(client)]);
  const basics = [...processes, ...pauseChecks(tenant)];
  if (isDeleting(tenant.cluster)) return [...basics, deletionCheck(tenant)];
  if (tenant.controlPlane?.status?.sleep?.state === 'Asleep') return [...basics, ...sleepChecks(tenant)];
  basics.push(
    ...controlPlaneChecks(tenant),
    infrastructureCheck(tenant),
    ...sharingChecks(tenant.controlPlane?.status?.conditions),
    ...sharingChecks(tenant.infrastructure?.status?.conditions),
  );
  if (!tenant.controlPlane?.status?.initialization?.controlPlaneInitialized) return basics;

  const { checks: path, access } = await corePathChecks(host, tenant);
  try {
    const { infrastructure } = tenant;
    const rest = await Promise.all([
      scope === 'all' ? attempt('Add-ons', () => addOnChecks(client, tenant)) : [],
      attempt('Exposure', () => exposureChecks(host, tenant)),
      attempt('Machines', () => machineChecks(client, tenant)),
      access && infrastructure?.status?.initialization?.provisioned
        ? insideChecks(client, access.client, infrastructure, scope)
        : [],
    ]);
    return [...basics, ...path, ...rest.flat()];
  } finally {
    access?.close();
  }
}
