import type { Cluster } from '../../api/cluster-api.js';
import { Progress } from '../../api/conditions.js';
import { SUSPENDED_LABEL } from '../../api/labels.js';
import type { EtcdClient } from '../../etcd/client.js';
import type { Client } from '../../kube/client.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { controllerOf, keyOf, type Metadata, type Resource } from '../../kube/objects.js';
import { CRON_JOBS, type CronJob, type Job, JOBS, type Pod, PODS } from '../../kube/resources.js';
import { hasStarted, isFinished } from '../../kube/workloads.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { clusterKey } from '../control-plane/desired-state.js';
import { overwrite, withEtcd } from '../control-plane/etcd/access.js';
import { findTenant, withTenant } from '../tenant.js';

const LONGEST_LIST = 100;

export const isUnfinished = (job: Job): boolean => !isConditionTrue(job, 'Complete') && !isConditionTrue(job, 'Failed');

/** Its pod is not on this host, so the Job controller would start the run again. */
export const isRunUnderWay = (job: Job): boolean => controllerOf(job)?.kind === CRON_JOBS.kind && isUnfinished(job);

/** Whether the syncer would start it, as a pod of one of the Jobs with these UIDs. */
export const wouldStart = (pod: Pod, jobs: ReadonlySet<string | undefined>): boolean =>
  jobs.has(controllerOf(pod)?.uid ?? '') && !hasStarted(pod) && !isFinished(pod);

function suspended<T extends CronJob | Job>(object: T): T {
  const { metadata, spec } = object;
  const labels = { ...metadata.labels, [SUSPENDED_LABEL]: 'true' };
  return {
    ...object,
    metadata: { ...metadata, labels, generation: (metadata.generation ?? 0) + 1 },
    spec: spec && { ...spec, suspend: true },
  };
}

type Identity = Pick<Metadata, 'namespace' | 'name' | 'uid'>;

/** Returns those that were not suspended already. */
async function suspendAll<T extends CronJob | Job>(
  tenant: Client,
  etcd: EtcdClient,
  kind: 'CronJob' | 'Job',
  resource: Resource<T>,
  applies: (object: T) => boolean = () => true,
): Promise<Identity[]> {
  const found: Identity[] = [];
  for await (const { items } of tenant.pages(resource)) {
    for (const object of items.filter(applies)) {
      const { metadata, spec } = object;
      if (!spec?.suspend && !(await overwrite(etcd, kind, object, suspended(object))))
        throw new NotReadyError(Progress.Restoring, `${kind} ${keyOf(metadata)} changed while it was being suspended`);
      const { namespace, name, uid } = metadata;
      // The label shows an earlier attempt that was cut short.
      if (!spec?.suspend || metadata.labels?.[SUSPENDED_LABEL]) found.push({ namespace, name, uid });
    }
  }
  return found;
}

/** The Job controller would delete them too, but the syncer could start them first. */
async function deleteWaitingPods(tenant: Client, etcd: EtcdClient, jobs: readonly Identity[]): Promise<void> {
  if (jobs.length === 0) return;
  const uids = new Set(jobs.map(({ uid }) => uid));
  for await (const { items } of tenant.pages(PODS)) {
    for (const pod of items.filter((one) => wouldStart(one, uids))) {
      if (!(await overwrite(etcd, 'Pod', pod)))
        throw new NotReadyError(Progress.Restoring, `Pod ${keyOf(pod.metadata)} changed while it was being deleted`);
    }
  }
}

const listed = (objects: readonly Identity[]): string[] => objects.slice(0, LONGEST_LIST).map(keyOf);

/**
 * Suspends every CronJob, and each run that was under way, in etcd, where the tenant cannot refuse.
 * @param allJobs Whether to suspend every other unfinished Job too.
 */
export async function suspendCronJobs(
  context: Context,
  cluster: Cluster,
  allJobs: boolean,
): Promise<{ suspendedCronJobs: string[]; suspendedJobs: string[] }> {
  return withTenant(context, await findTenant(context, cluster), (tenant) =>
    withEtcd(context, clusterKey(cluster), async (etcd) => {
      const cronJobs = await suspendAll(tenant, etcd, 'CronJob', CRON_JOBS);
      const jobs = await suspendAll(tenant, etcd, 'Job', JOBS, allJobs ? isUnfinished : isRunUnderWay);
      await deleteWaitingPods(tenant, etcd, jobs);
      return { suspendedCronJobs: listed(cronJobs), suspendedJobs: listed(jobs) };
    }),
  );
}
