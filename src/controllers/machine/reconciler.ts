import type { Cluster, Machine } from '../../api/cluster-api.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { nodeName, providerId } from '../../api/names.js';
import { NESTED_MACHINE_TEMPLATES, NESTED_MACHINES, type NestedMachine } from '../../api/nested-machine.js';
import { findCondition, isConditionTrue } from '../../kube/conditions.js';
import { type Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import { isDeleting, namesOf, type ObjectName } from '../../kube/objects.js';
import { hostNodesFor } from '../../protocol/machine-health.js';
import { controlPlaneOf, labelledCluster, ofCluster, referredTo, referrers } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { type Lifecycle, passesFilter, type ReconcileOutcome, type ReconcileScope } from '../lifecycle.js';
import { patchIfUnchanged } from '../owned.js';
import { capacityOf } from './capacity.js';
import { architectureOf } from './node.js';
import { drainUnblocker, removeNode, type UnblockDrain } from './removal.js';
import type { HealthCheck, MachineRuntime } from './runtime.js';
import { VIRTUAL_NODE_RUNTIME } from './virtual-node.js';

const { Ready, Available } = ConditionType;

export function machineLifecycle(context: Context, runtime = VIRTUAL_NODE_RUNTIME): Lifecycle<NestedMachine> {
  const checkHealth = runtime.healthCheck(context.caches);
  const unblockDrain = drainUnblocker(context);
  return {
    informer: context.caches.nestedMachines,
    summary: Ready,
    reconcile: (scope) => reconcile(scope, runtime, checkHealth, unblockDrain),
    finalize,
    usedBy: (object) => referrers(context.caches.machines, object)[0],
  };
}

export function watchForMachines({ caches }: Context, controller: Controller): void {
  const machines = (cluster: ObjectName | undefined): ObjectName[] =>
    namesOf(ofCluster(caches.nestedMachines, cluster));
  controller
    .watch(caches.machines, (machine) => referredTo(machine, machine.spec.infrastructureRef, NESTED_MACHINES))
    .watchGroups(caches.nodes, () => namesOf(caches.nestedMachines.list()))
    .watch(caches.nestedClusters, (nestedCluster) => machines(labelledCluster(nestedCluster)))
    .watch(caches.clusters, ({ metadata }) => machines(metadata))
    .watch(caches.controlPlanes, (controlPlane) => machines(labelledCluster(controlPlane)));
}

async function reconcile(
  { context, object, cluster, conditions }: ReconcileScope<NestedMachine>,
  runtime: MachineRuntime,
  checkHealth: HealthCheck,
  unblockDrain: UnblockDrain,
): Promise<ReconcileOutcome<NestedMachine>> {
  const controlPlane = controlPlaneOf(context.caches, cluster);
  const isAvailable = isConditionTrue(controlPlane, Available);
  const machines = referrers(context.caches.machines, object);
  const leaving = machines.find(isDeleting);
  if (leaving && object.spec?.providerID && !isDeleting(cluster) && isAvailable) {
    const wait = await unblockDrain(cluster, leaving, object.spec.providerID);
    return { result: wait === undefined ? DONE : retryAfter(wait) };
  }
  const lastRestore = controlPlane?.status?.lastRestore;
  const isRestored = lastRestore !== object.status?.lastRestore && isAvailable;
  if (!isRestored && isNodeUpToDate(object)) {
    conditions.set(Ready, checkHealth(object, cluster, object.status?.failureDomain));
    return {};
  }

  const [machine] = machines;
  if (!machine) throw new NotReadyError(Progress.WaitingForMachine, 'No Machine refers to this NestedMachine');
  const id = await assignProviderId(context, object, machine);
  const isRegistered = !!object.status?.initialization?.provisioned && !isRestored;
  const node = await runtime.ensureNode(context, { cluster, machine, object, providerId: id, isRegistered });
  conditions.set(Ready, checkHealth(object, cluster, machine.spec.failureDomain));
  return {
    status: {
      initialization: { provisioned: true },
      ...(isRestored && { lastRestore }),
      addresses: node.status?.addresses,
      capacity: node.status?.capacity,
      failureDomain: machine.spec.failureDomain,
    },
  };
}

/** Whether the Node was made from this generation of the spec, healthy or not. */
function isNodeUpToDate(object: NestedMachine): boolean {
  const ready = findCondition(object, Ready);
  const isRegistered = ready?.status === 'True' || ready?.reason === Fault.NoReadyHostNode;
  return isRegistered && ready.observedGeneration === object.metadata.generation;
}

/** Stored before the Node exists, so that no Node can outlive its machine unnoticed. */
async function assignProviderId(context: Context, object: NestedMachine, machine: Machine): Promise<string> {
  if (object.spec?.providerID) return object.spec.providerID;
  const providerID = providerId(object.metadata.namespace ?? '', machine.spec.clusterName, machine.metadata.name);
  await patchIfUnchanged(context, context.caches.nestedMachines, object, { spec: { providerID } });
  return providerID;
}

/** Cluster API deletes a Node only once it has matched it to its Machine. We cover the time before that. */
async function finalize(context: Context, object: NestedMachine, cluster: Cluster | undefined): Promise<undefined> {
  const id = object.spec?.providerID;
  if (!id || !cluster || isDeleting(cluster)) return undefined;
  const controlPlane = controlPlaneOf(context.caches, cluster);
  if (!controlPlane?.status?.initialization?.controlPlaneInitialized) return undefined;
  const machine = referrers(context.caches.machines, object)[0]?.metadata.name ?? id.slice(id.lastIndexOf('/') + 1);
  await removeNode(context, cluster, nodeName(machine), id);
  return undefined;
}

/** Publishes what a Node from this template will have, which the autoscaler needs when there are none to look at. */
export async function reconcileTemplate(context: Context, name: ObjectName): Promise<Result> {
  const { host, caches } = context;
  const template = caches.machineTemplates.get(name);
  if (!template || isDeleting(template) || !passesFilter(context, template)) return DONE;
  const spec = template.spec?.template?.spec;
  const nodeInfo = { architecture: architectureOf(spec, caches.nodes.list()), operatingSystem: 'linux' };
  const hostNodes = hostNodesFor(spec?.placement ?? {}, undefined, caches.nodes.list());
  const status = { capacity: capacityOf(spec, hostNodes), nodeInfo };
  if (sameJson(status, template.status)) return DONE;
  const patch = [{ op: 'add', path: '/status', value: status }];
  caches.machineTemplates.remember(await host.patch(NESTED_MACHINE_TEMPLATES, name, patch, { subresource: 'status' }));
  return DONE;
}
