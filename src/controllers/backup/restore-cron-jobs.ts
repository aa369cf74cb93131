import type { Cluster } from '../../api/cluster-api.js';
import { Progress } from '../../api/conditions.js';
import { SUSPENDED_LABEL } from '../../api/labels.js';
import type { EtcdClient } from '../../etcd/client.js';
import type { Client } from '../../kube/client.js';
import { isConditionTrue } from '../../kube/conditions.js';
import { controllerOf, keyOf, type Resource } from '../../kube/objects.js';
import { CRON_JOBS, type CronJob, type Job, JOBS } from '../../kube/resources.js';
import { NotReadyError } from '../conditions.js';
import type { Context } from '../context.js';
import { clusterKey } from '../control-plane/desired-state.js';
import { overwrite, withEtcd } from '../control-plane/etcd/access.js';
import { findTenant, withTenant } from '../tenant.js';

const LONGEST_LIST = 100;

/** Its pod is not on this host, so the Job controller would start the run again. */
export const isRunUnderWay = (job: Job): boolean =>
  controllerOf(job)?.kind === CRON_JOBS.kind && !isConditionTrue(job, 'Complete') && !isConditionTrue(job, 'Failed');

function suspended<T extends CronJob | Job>(object: T): T {
  const { metadata, spec } = object;
  const labels = { ...metadata.labels, [SUSPENDED_LABEL]: 'true' };
  return {
    ...object,
    metadata: { ...metadata, labels, generation: (metadata.generation ?? 0) + 1 },
    spec: spec && { ...spec, suspend: true },
  };
}

/** Returns those that were not suspended already. */
async function suspendAll<T extends CronJob | Job>(
  tenant: Client,
  etcd: EtcdClient,
  kind: 'CronJob' | 'Job',
  resource: Resource<T>,
  applies: (object: T) => boolean = () => true,
): Promise<string[]> {
  const names: string[] = [];
  for await (const { items } of tenant.pages(resource)) {
    for (const object of items.filter(applies)) {
      const { metadata, spec } = object;
      if (!spec?.suspend && !(await overwrite(etcd, kind, object, suspended(object))))
        throw new NotReadyError(Progress.Restoring, `${kind} ${keyOf(metadata)} changed while it was being suspended`);
      // The label shows an earlier attempt that was cut short.
      if (!spec?.suspend || metadata.labels?.[SUSPENDED_LABEL]) names.push(keyOf(metadata));
    }
  }
  return names.slice(0, LONGEST_LIST);
}

/** Suspends every CronJob, and each run that was under way, in etcd, where the tenant cannot refuse. */
export async function suspendCronJobs(
  context: Context,
  cluster: Cluster,
): Promise<{ suspendedCronJobs: string[]; suspendedJobs: string[] }> {
  return withTenant(context, await findTenant(context, cluster), (tenant) =>
    withEtcd(context, clusterKey(cluster), async (etcd) => ({
      suspendedCronJobs: await suspendAll(tenant, etcd, 'CronJob', CRON_JOBS),
      suspendedJobs: await suspendAll(tenant, etcd, 'Job', JOBS, isRunUnderWay),
    })),
  );
}
