import type { Machine } from '../../api/cluster-api.js';
import { ConditionType, Fault, Progress } from '../../api/conditions.js';
import { ZONE_LABEL } from '../../api/labels.js';
import { nodeName } from '../../api/names.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../api/nested-bootstrap-config.js';
import type { NestedMachine } from '../../api/nested-machine.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { covers } from '../../kube/covers.js';
import { secretText } from '../../kube/objects.js';
import { isExtendedResource } from '../../kube/requests.js';
import { type Node, NODES } from '../../kube/resources.js';
import type { KeyPair } from '../../pki/certificate.js';
import { readKubeconfigClient } from '../../pki/kubeconfig.js';
import type { TenantSettings } from '../../protocol/handover.js';
import { hostNodesFor, isLost, machineHealth, type MachineState } from '../../protocol/machine-health.js';
import { type Caches, infrastructureOf, referredTo } from '../caches.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { lookUp } from '../owned.js';
import { findTenant, initializedControlPlane, type TenantApi, withTenant } from '../tenant.js';
import { measureCapacity, resized } from './capacity.js';
import { architectureOf, buildNode, regionOf } from './node.js';
import type { HealthCheck, MachineRuntime, MachineScope } from './runtime.js';

/**
 * A Node with no kubelet. The manager registers it, and the syncer keeps its status and runs its pods on the host.
 * Both judge its health from the host's nodes, so neither needs the other.
 */
export const VIRTUAL_NODE_RUNTIME: MachineRuntime = { ensureNode, healthCheck, syncedMachines };

async function ensureNode(context: Context, scope: MachineScope): Promise<Node> {
  const { caches } = context;
  const { cluster, machine, object } = scope;
  const controlPlane = initializedControlPlane(context, cluster);
  const tenant = await findTenant(context, cluster);
  const [configName] = referredTo(machine, machine.spec.bootstrap.configRef, NESTED_BOOTSTRAP_CONFIGS);
  const config = configName && (await lookUp(context, caches.bootstrapConfigs, configName.namespace, configName.name));
  const placement = { ...object.spec?.placement, nodeSelector: hostNodeSelector(object, machine.spec.failureDomain) };
  const hostNodes = hostNodesFor(
    placement,
    infrastructureOf(caches, cluster)?.spec?.nodes?.selector,
    caches.nodes.list(),
  );
  const node = buildNode({
    name: nodeName(machine.metadata.name),
    providerId: scope.providerId,
    version: machine.spec.version ?? controlPlane.spec.version,
    architecture: architectureOf(object.spec, caches.nodes.list()),
    zone: machine.spec.failureDomain,
    region: regionOf(hostNodes),
    capacity: await measureCapacity(context.host, object.spec, hostNodes),
    bootstrap: config?.spec,
    now: context.now(),
  });
  if (scope.isRegistered) await resizeNode(context, tenant, node, object.status?.capacity);
  else await registerNode(context, tenant, await bootstrapIdentity(context, machine), node, config?.spec?.nodeLabels);
  return node;
}

async function bootstrapIdentity(context: Context, { metadata, spec }: Machine): Promise<KeyPair> {
  const name = spec.bootstrap.dataSecretName;
  if (name === undefined) {
    throw new NotReadyError(Progress.WaitingForBootstrapData, `Machine ${metadata.name} has no bootstrap Secret yet`);
  }
  const secret = name ? await lookUp(context, context.caches.secrets, metadata.namespace, name) : undefined;
  const identity = readKubeconfigClient(secretText(secret, 'value'));
  if (identity) return identity;
  const problem = secret ? 'has no kubeconfig with a client certificate' : 'does not exist';
  const message = `The bootstrap Secret "${name}" ${problem}: give the Machine a NestedBootstrapConfig`;
  throw new NotReadyError(Fault.InvalidBootstrapData, message);
}

/** Creates the Node with its own credentials, as a kubelet would, and then gives it its labels. */
async function registerNode(
  context: Context,
  tenant: TenantApi,
  identity: KeyPair,
  node: Node,
  labels: Readonly<Record<string, string>> = {},
): Promise<void> {
  const findOrCreate = async (client: Client): Promise<Node> =>
    (await client.get(NODES, node.metadata)) ?? client.create(NODES, node);
  const registered = await withTenant(context, tenant, findOrCreate, identity);
  if (registered.spec?.providerID !== node.spec?.providerID) {
    const message = `The tenant already has a Node ${node.metadata.name} that is not this Machine's: delete it`;
    throw new NotReadyError(Fault.NameTaken, message);
  }
  if (covers(registered.metadata.labels, labels)) return;
  await withTenant(context, tenant, (client) => client.patch(NODES, node.metadata, { metadata: { labels } }));
}

/** A Node that was deleted stays deleted, as on any cluster: that is how a health check learns to replace it. */
async function resizeNode(
  context: Context,
  tenant: TenantApi,
  { metadata, spec, status }: Node,
  given: object | undefined,
): Promise<void> {
  await withTenant(context, tenant, async (client) => {
    const live = await client.get(NODES, metadata);
    if (!live || live.spec?.providerID !== spec?.providerID) return;
    const capacity = resized(live.status?.capacity, given, status?.capacity ?? {});
    const desired = { ...live.status, capacity, allocatable: capacity };
    if (covers(live.status, desired) && covers(desired, live.status)) return;
    await client.replace(NODES, { ...live, status: desired }, { subresource: 'status' });
  });
}

function shownState(object: NestedMachine): MachineState | undefined {
  const reason = findCondition(object, ConditionType.Ready)?.reason;
  if (reason === Fault.NoReadyHostNode) return 'Unreachable';
  return reason === Progress.WaitingForHostNode ? 'ScaledToZero' : undefined;
}

function healthCheck(caches: Caches): HealthCheck {
  const { nodes, nestedMachines } = caches;
  // A pool may have been scaled to zero while no manager ran, so only the host nodes that this process has seen count.
  const states = new Map<string | undefined, MachineState>();
  nestedMachines.onChange(({ metadata }) => {
    if (!nestedMachines.get(metadata)) states.delete(metadata.uid);
  });
  return (object, cluster, zone) => {
    const allowed = infrastructureOf(caches, cluster)?.spec?.nodes?.selector;
    const before = states.get(object.metadata.uid) ?? shownState(object);
    const { state, message } = machineHealth(hostNodeSelector(object, zone), allowed, nodes.list(), before);
    states.set(object.metadata.uid, state);
    if (state === 'ScaledToZero') return { status: 'True', reason: Progress.WaitingForHostNode, message };
    return isLost(state) ? { reason: Fault.NoReadyHostNode, message } : { status: 'True' };
  };
}

function hostNodeSelector({ spec }: NestedMachine, zone: string | undefined): Record<string, string> {
  return { ...spec?.placement?.nodeSelector, ...(zone && { [ZONE_LABEL]: zone }) };
}

function syncedMachines(machines: readonly (readonly [Machine, NestedMachine])[]): TenantSettings['machines'] {
  const placements = machines.map(([{ metadata, spec }, nested]) => {
    const nodeSelector = hostNodeSelector(nested, spec.failureDomain);
    const hostResources = Object.keys(nested.spec?.capacity ?? {}).filter(isExtendedResource);
    return [
      nodeName(metadata.name),
      { nodeSelector, tolerations: nested.spec?.placement?.tolerations, hostResources },
    ] as const;
  });
  return Object.fromEntries(placements.sort(([a], [b]) => (a < b ? -1 : 1)));
}
