import { CLUSTER_NAME_LABEL, MACHINES, type Machine, nameIn, PAUSED_ANNOTATION } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../api/nested-bootstrap-config.js';
import { NESTED_MACHINES } from '../../api/nested-machine.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting } from '../../kube/objects.js';
import { labelSelector } from '../../kube/paths.js';
import type { FoundTenant, TenantName } from '../tenant/find.js';
import { conditionCheck } from './advice.js';
import { type Check, counted, failed, ok, waiting, warning } from './check.js';

const { Available, CertificatesReady, EtcdReady, APIServerReady, ControllerManagerReady, SchedulerReady } =
  ConditionType;

/** A pause stops every repair, and a deletion too. */
export function pauseChecks({ namespace, name, cluster, controlPlane, infrastructure }: FoundTenant): Check[] {
  const detail = 'is paused, so the provider repairs, renews and deletes nothing';
  if (cluster.spec?.paused) {
    const fix = `kubectl -n ${namespace} patch cluster ${name} --type=merge -p '{"spec":{"paused":false}}'`;
    return [warning('Cluster', `it ${detail}`, fix)];
  }
  return [cluster, controlPlane, infrastructure].flatMap((object) => {
    if (object?.metadata.annotations?.[PAUSED_ANNOTATION] === undefined) return [];
    const target = `${object.kind?.toLowerCase()} ${object.metadata.name}`;
    return warning(
      object.kind ?? '',
      `it ${detail}`,
      `kubectl -n ${namespace} annotate ${target} ${PAUSED_ANNOTATION}-`,
    );
  });
}

const UNSEEN_PATIENCE_MILLISECONDS = 30_000;

function partCheck(name: string, reference: string, object: ProviderObject | undefined, check: Check): Check {
  if (!object)
    return failed(
      name,
      `the object in the Cluster's spec.${reference} does not exist`,
      'Create it, or correct the reference',
    );
  const age = Date.now() - Date.parse(object.metadata.creationTimestamp ?? '');
  if (object.status?.conditions || age < UNSEEN_PATIENCE_MILLISECONDS) return check;
  const fix = 'Check that the manager runs, and that its --namespace and --watch-filter take this Cluster in';
  return failed(name, `the manager has never reported on ${object.kind} ${object.metadata.name}`, fix);
}

export function controlPlaneChecks({ controlPlane }: FoundTenant): Check[] {
  const name = 'Control plane';
  const available = conditionCheck(
    name,
    findCondition(controlPlane, Available),
    `runs ${controlPlane?.status?.version}`,
  );
  // An upgrade can be stuck while the old pods serve.
  const stuck = [CertificatesReady, EtcdReady, APIServerReady, ControllerManagerReady, SchedulerReady]
    .map((type) => conditionCheck(name, findCondition(controlPlane, type), ''))
    .filter(({ status }) => status === 'failed');
  const distinct = new Map(stuck.map((check) => [check.detail, check]));
  if (available.status === 'failed') distinct.set(available.detail, available);
  return distinct.size > 0 ? [...distinct.values()] : [partCheck(name, 'controlPlaneRef', controlPlane, available)];
}

export function infrastructureCheck({ infrastructure }: FoundTenant): Check {
  const name = 'NestedCluster';
  const { workloadNamespace, nodeMode } = infrastructure?.status ?? {};
  const detail = `workloads run in namespace ${workloadNamespace}, with node mode ${nodeMode}`;
  const ready = conditionCheck(name, findCondition(infrastructure, ConditionType.Ready), detail);
  return partCheck(name, 'infrastructureRef', infrastructure, ready);
}

export async function machinesOf(client: Client, { namespace, name }: TenantName): Promise<Machine[]> {
  const selector = labelSelector({ [CLUSTER_NAME_LABEL]: name });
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

export async function machineChecks(client: Client, tenant: TenantName): Promise<Check[]> {
  const machines = await machinesOf(client, tenant);
  const unwell = machines.filter((one) => !isRunning(one) || findCondition(one, 'NodeReady')?.reason === 'NodeDeleted');
  if (unwell.length > 0) return Promise.all(unwell.map((machine) => machineCheck(client, machine)));
  return machines.length > 0 ? [ok('Machines', `${counted(machines.length, 'Machine')} running`)] : [];
}
