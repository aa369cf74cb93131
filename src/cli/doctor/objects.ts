import { PAUSED_ANNOTATION } from '../../api/cluster-api.js';
import { ConditionType } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { findCondition } from '../../kube/conditions.js';
import { conditionCheck } from '../checks/advice.js';
import { type Check, failed, warning } from '../checks/check.js';
import type { FoundTenant } from '../tenant/find.js';

const { Available } = ConditionType;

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

const FIRST_STATUS_GRACE_MILLISECONDS = 30_000;

function partCheck(name: string, reference: string, object: ProviderObject | undefined, check: Check): Check {
  if (!object)
    return failed(
      name,
      `the object in the Cluster's spec.${reference} does not exist`,
      'Create it, or correct the reference',
    );
  const age = Date.now() - Date.parse(object.metadata.creationTimestamp ?? '');
  if (object.status?.conditions || age < FIRST_STATUS_GRACE_MILLISECONDS) return check;
  const fix = 'Check that the manager runs, and that its --namespace and --watch-filter include this Cluster';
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
  const stuck = (controlPlane?.status?.conditions ?? [])
    // Exposure has a check of its own.
    .filter(({ type }) => type !== ConditionType.EndpointReady)
    .map((condition) => conditionCheck(name, condition, ''))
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
