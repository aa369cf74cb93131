import { ConditionType, Progress } from '../../../api/conditions.js';
import { ASLEEP, hasStoppedWorkloads, type SleepStatus } from '../../../api/sleep.js';
import { isDeleting } from '../../../kube/objects.js';
import { isPodReady } from '../../../kube/workloads.js';
import { ofCluster } from '../../caches.js';
import { Conditions } from '../../conditions.js';
import { FAULT_RETRY_MILLISECONDS, RESYNC_MILLISECONDS } from '../../lifecycle.js';
import { ETCD } from '../components/etcd.js';
import { stopComponents, wantedClients } from '../components/reconcile.js';
import { API_CLIENTS } from '../components/table.js';
import { podsOf } from '../components/workloads.js';
import { reconcileEtcd } from '../etcd/reconcile.js';
import { type ControlPlaneOutcome, requeue, type Scope } from '../scope.js';
import type { SleepPlan } from '../sleep/plan.js';

const { Asleep, Available, APIServerReady, EtcdReady } = ConditionType;

const STOPPING = { reason: Progress.FallingAsleep, message: 'Waiting for the pods to stop' };
const ROUTING = {
  reason: Progress.FallingAsleep,
  message: "Waiting for the syncer to take over the tenant's web traffic",
};

/** Keeps the pods stopped. A backup gets etcd until it has the objects. */
export async function reconcileAsleep(scope: Scope, plan: SleepPlan): Promise<ControlPlaneOutcome> {
  const { context, desired, cluster, conditions } = scope;
  const backups = ofCluster(context.caches.backups, cluster.metadata);
  const keepsEtcd = backups.some((one) => one.status?.phase === 'Running' && !one.status.sha256 && !isDeleting(one));

  const isStopped = await stopComponents(scope, { keepsEtcd });
  const error = keepsEtcd ? await runEtcdForBackup(scope) : undefined;

  const stopWorkloads = !!desired.spec.sleep?.stopWorkloads;
  const message = plan.status && asleepMessage(plan.status, stopWorkloads);
  if (stopWorkloads && plan.status && !hasStoppedWorkloads(plan.status)) conditions.set(Asleep, ROUTING);
  else conditions.set(Asleep, isStopped ? { status: 'True', message } : STOPPING);
  conditions.set(EtcdReady, keepsEtcd && podsOf(context, desired, ETCD).some(isPodReady) ? undefined : ASLEEP);
  for (const type of [Available, APIServerReady]) conditions.set(type, ASLEEP);
  const wanted = wantedClients(context, desired);
  for (const client of API_CLIENTS) conditions.set(client.condition, wanted.includes(client) ? ASLEEP : undefined);

  const isSettled = conditions.list().every(({ status, reason }) => status === 'True' || reason === Progress.Asleep);
  return {
    status: { replicas: 0, readyReplicas: 0, availableReplicas: 0, upToDateReplicas: 0, sleep: plan.status },
    result: requeue(scope, isSettled ? RESYNC_MILLISECONDS.asleep : FAULT_RETRY_MILLISECONDS, plan.dueAt),
    error,
  };
}

/** Of etcd's conditions it sets only EtcdReady: the others stay as they were before the sleep. Returns an unexpected error. */
async function runEtcdForBackup(scope: Scope): Promise<unknown> {
  const authorities = scope.credentials?.authorities;
  const conditions = new Conditions();
  if (authorities) await conditions.phase(EtcdReady, () => reconcileEtcd({ ...scope, conditions }, authorities));
  scope.conditions.set(EtcdReady, conditions.whyFalse(EtcdReady));
  return conditions.error;
}

/** For the condition Asleep, while it is True: what becomes of the workloads. */
function asleepMessage({ scheduled, nextWake }: SleepStatus, stopWorkloads: boolean): string {
  if (stopWorkloads) {
    const named = scheduled?.length ? `: ${scheduled.join(', ')}` : '';
    return `Until the tenant wakes, no pod is started or replaced, no token is renewed, a pod's call to the API fails, and no CronJob, Job or autoscaler runs${named}`;
  }
  if (!scheduled)
    return 'An earlier version of the provider put the tenant to sleep, and did not read its CronJobs: run capn wake once';
  return nextWake ? `Wakes at ${nextWake.time} for ${nextWake.workload}` : '';
}
