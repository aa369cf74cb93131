import { CLUSTER_NAME_LABEL, type Machine, MACHINES, nameIn } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../api/nested-bootstrap-config.js';
import { NESTED_MACHINES } from '../../api/nested-machine.js';
import type { Client } from '../../kube/client.js';
import { type Condition, findCondition } from '../../kube/conditions.js';
import { latestWarning } from '../../kube/events.js';
import { isDeleting, type KubeObject } from '../../kube/objects.js';
import { resource } from '../../kube/resources.js';
import { conditionCheck } from '../checks/advice.js';
import { type Check, failed, ok, waiting } from '../checks/check.js';
import { counted } from '../output.js';
import type { TenantName } from '../tenant/find.js';

interface MachineSet extends KubeObject {
  spec: { replicas?: number };
  status?: { replicas?: number; conditions?: Condition[] };
}

const MACHINE_SETS = resource<MachineSet>(MACHINES.apiVersion, 'MachineSet');
const SCALING_GRACE_MILLISECONDS = 15_000;

export async function machinesOf(client: Client, { namespace, name }: TenantName): Promise<Machine[]> {
  const selector = { [CLUSTER_NAME_LABEL]: name };
  return (await client.list(MACHINES, { namespace, labelSelector: selector })).filter((one) => !isDeleting(one));
}

export const isRunning = ({ status }: Machine): boolean => status?.phase === 'Running';

async function machineCheck(client: Client, machine: Machine): Promise<Check> {
  const { metadata, spec, status } = machine;
  const name = `Machine ${metadata.name}`;
  const parts = [
    [NESTED_BOOTSTRAP_CONFIGS, spec.bootstrap.configRef],
    [NESTED_MACHINES, spec.infrastructureRef],
  ] as const;
  for (const [kind, reference] of parts) {
    const part = nameIn(reference, kind);
    if (!part) continue;
    const object = await client.get<ProviderObject>(kind, { namespace: metadata.namespace, name: part });
    if (!object) return failed(name, `its ${kind.kind} ${part} does not exist`, 'Delete the Machine');
    const check = conditionCheck(name, findCondition(object, ConditionType.Ready), '');
    if (check.status !== 'ok') return check;
  }
  const node = findCondition(machine, 'NodeReady');
  return node?.reason === 'NodeDeleted'
    ? failed(name, 'its Node was deleted in the tenant', 'Delete the Machine, so that a new one takes its place')
    : waiting(name, node?.message || `it is ${status?.phase}`);
}

/** A Machine that the host refuses never exists, so only its MachineSet shows the cause. */
async function shortfallCheck(client: Client, set: MachineSet): Promise<Check> {
  const { metadata, spec, status } = set;
  const name = `MachineSet ${metadata.name}`;
  const scaling = findCondition(set, 'ScalingUp');
  const detail = `it has ${status?.replicas ?? 0} of ${spec.replicas} Machines: ${(await latestWarning(client, set)) ?? scaling?.message}`;
  const since = scaling?.status === 'True' ? Date.parse(scaling.lastTransitionTime) : Date.now();
  const fix =
    "Check the namespace's quotas and admission policies, and the MachineDeployment's templates. Cluster API's log has the host's answer.";
  return Date.now() - since > SCALING_GRACE_MILLISECONDS ? failed(name, detail, fix) : waiting(name, detail);
}

export async function machineChecks(client: Client, tenant: TenantName): Promise<Check[]> {
  const [machines, sets] = await Promise.all([
    machinesOf(client, tenant),
    client.list(MACHINE_SETS, { namespace: tenant.namespace, labelSelector: { [CLUSTER_NAME_LABEL]: tenant.name } }),
  ]);
  const short = sets.filter((set) => !isDeleting(set) && (set.status?.replicas ?? 0) < (set.spec.replicas ?? 0));
  const unhealthy = machines.filter(
    (one) => !isRunning(one) || findCondition(one, 'NodeReady')?.reason === 'NodeDeleted',
  );
  const checks = await Promise.all([
    ...short.map((set) => shortfallCheck(client, set)),
    ...unhealthy.map((one) => machineCheck(client, one)),
  ]);
  return checks.length > 0 || machines.length === 0
    ? checks
    : [ok('Machines', `${counted(machines.length, 'Machine')} running`)];
}
