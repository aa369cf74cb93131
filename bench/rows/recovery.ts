import { componentLabels } from '../../src/api/labels.js';
import { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { labelSelector } from '../../src/kube/paths.js';
import { PODS, SECRETS } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { answered, inNamespace, inParallel, numbered, stopwatch, until } from '../lab.js';
import { gatedPod, nameOnHost, timeBurst, watchingPods } from '../pods.js';
import type { Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';
import { memoryOf, metricOf, podsOf, restart, settle, SYNCER } from '../usage.js';

const OWN = numbered('pod', 500);
const UNRELATED = numbered('unrelated', 5000);
const MESSAGE = 'changed during the outage';

/** For each pod whose status changed on the host during an outage: seconds from the API's return until it shows there. */
async function lagsAfterOutage(
  host: Client,
  { namespace, name, endpoint, workloadNamespace }: Tenant,
): Promise<number[]> {
  const servers = await host.list(PODS, {
    namespace,
    labelSelector: labelSelector(componentLabels(name, 'apiserver')),
  });
  for (const server of servers) await host.delete(PODS, server, { gracePeriodSeconds: 0 });
  // The kubelet kills it after two.
  await sleep(2500);
  const status = { status: { message: MESSAGE } };
  const changing = inParallel(OWN, 4, (pod) =>
    host.patch(PODS, { namespace: workloadNamespace, name: nameOnHost(pod) }, status, { subresource: 'status' }),
  );
  await Promise.all([changing, answered(endpoint, '/readyz')]);
  const elapsed = stopwatch();
  const api = new Client(new Http2Transport(endpoint), 'bench');
  return watchingPods(api, 'default', async (pods) => {
    const lags = new Map<string, number>();
    await until('every status', () => {
      for (const pod of pods.list())
        if (pod.status?.message === MESSAGE && !lags.has(pod.metadata.name)) lags.set(pod.metadata.name, elapsed());
      return lags.size === OWN.length;
    });
    return [...lags.values()];
  }).finally(() => api.close());
}

/** How many of the tenant's pods and token Secrets, on either side, a new syncer writes. */
async function rewrittenByRestart(host: Client, { api, workloadNamespace: namespace }: Tenant): Promise<number> {
  const versions = async (): Promise<string[]> => {
    const lists = await Promise.all([
      api.list(PODS),
      host.list(PODS, { namespace }),
      host.list(SECRETS, { namespace }),
    ]);
    return lists.flat().map(({ metadata }) => `${metadata.uid} ${metadata.resourceVersion}`);
  };
  const before = new Set(await until('the API', versions));
  await restart(SYNCER);
  const [pod] = await podsOf(host, SYNCER);
  await until(
    'every pod to be looked at',
    async () => (await metricOf(host, pod, /^capn_reconciles_total.*"pods"/)) >= OWN.length,
    500,
  );
  return (await versions()).filter((version) => !before.has(version)).length;
}

export const measure: Row = ({ host }) =>
  withTenant(host, (tenant) =>
    inNamespace(host, async (crowded) => {
      await inParallel(UNRELATED, 4, (pod) => host.create(PODS, gatedPod(crowded, pod)));
      await watchingPods(host, tenant.workloadNamespace, (pods) =>
        timeBurst(tenant.api, 'default', OWN, pods, nameOnHost),
      );
      const samples = await lagsAfterOutage(host, tenant);
      const what = "500 pods' status lag after their API has restarted, among 5,000 others, p95";
      const rewritten = await rewrittenByRestart(host, tenant);
      await settle();
      return [
        { what, unit: 's', samples, percentile: 95, goal: { amount: 5 } },
        {
          what: 'Objects that a restart of the syncer then rewrites',
          unit: '',
          samples: [rewritten],
          goal: { amount: 0 },
        },
        { what: "The syncer's memory then", unit: 'MiB', samples: [await memoryOf(host, SYNCER)] },
      ];
    }),
  );
