import { componentLabels } from '../../src/api/labels.js';
import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import type { Informer } from '../../src/kube/informer.js';
import { labelSelector } from '../../src/kube/paths.js';
import { PODS, type Pod, SECRETS } from '../../src/kube/resources.js';
import { answered, inNamespace, inParallel, numbered, stopwatch, until } from '../lab.js';
import { gatedPod, nameOnHost, watchingPods } from '../pods.js';
import type { Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';
import { memoryOf, metricOf, podsOf, restart, SYNCER } from '../usage.js';

const OWN = numbered('pod', 500);
const UNRELATED = numbered('unrelated', 5000);
const AGE_MILLISECONDS = 60_000;
const MESSAGE = 'changed on the host';

async function killApiServer(host: Client, { namespace, name }: Tenant): Promise<void> {
  const query = { namespace, labelSelector: labelSelector(componentLabels(name, 'apiserver')) };
  for (const server of await host.list(PODS, query)) await host.delete(PODS, server, { gracePeriodSeconds: 0 });
  // The kubelet kills it after two.
  await sleep(2500);
}

/** Gives each pod a status as soon as it is on the host, and notes when. */
function changeOnArrival(
  host: Client,
  onHost: Informer<Pod>,
  namespace: string,
  note: (pod: string) => void,
): Promise<void> {
  return inParallel(OWN, 4, async (pod) => {
    const twin = { namespace, name: nameOnHost(pod) };
    await until(`${pod} on the host`, () => onHost.get(twin));
    await host.patch(PODS, twin, { status: { message: MESSAGE } }, { subresource: 'status' });
    note(pod);
  });
}

/** Makes the pods, with the API killed halfway. Gives each status's seconds from its change, or the API's return if later. */
async function lagsAroundOutage(host: Client, tenant: Tenant, onHost: Informer<Pod>): Promise<number[]> {
  const create = (pods: string[]): Promise<void> =>
    inParallel(pods, 4, (pod) => tenant.api.create(PODS, gatedPod('default', pod)));
  await create(OWN.slice(0, OWN.length / 2));
  await killApiServer(host, tenant);
  const elapsed = stopwatch();
  const changed = new Map<string, number>();
  const shown = new Map<string, number>();
  const resume = async (): Promise<number> => {
    await answered(tenant.endpoint, '/readyz');
    const back = elapsed();
    await until('the client to connect again', () => tenant.api.text('/readyz'));
    await watchingPods(tenant.api, 'default', (pods) => {
      const haveAllShown = (): boolean => {
        for (const { metadata, status } of pods.list())
          if (status?.message === MESSAGE && !shown.has(metadata.name)) shown.set(metadata.name, elapsed());
        return shown.size === OWN.length;
      };
      return Promise.all([create(OWN.slice(OWN.length / 2)), until('every status', haveAllShown)]);
    });
    return back;
  };
  const note = (pod: string): void => void changed.set(pod, elapsed());
  const [back] = await Promise.all([resume(), changeOnArrival(host, onHost, tenant.workloadNamespace, note)]);
  return [...shown].map(([pod, time]) => time - Math.max(back, changed.get(pod) ?? 0));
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

/** A process gives memory back in steps for minutes, so only two of one age can be compared. */
async function memoryOfNewSyncer(host: Client, meanwhile?: () => Promise<void>): Promise<number> {
  await restart(SYNCER);
  await Promise.all([sleep(AGE_MILLISECONDS), meanwhile?.()]);
  return memoryOf(host, SYNCER);
}

export const measure: Row = ({ host }) =>
  withTenant(host, (tenant) =>
    inNamespace(host, async (crowded) => {
      const alone = await memoryOfNewSyncer(host);
      const among = await memoryOfNewSyncer(host, () =>
        inParallel(UNRELATED, 4, (pod) => host.create(PODS, gatedPod(crowded, pod))),
      );
      const samples = await watchingPods(host, tenant.workloadNamespace, (pods) =>
        lagsAroundOutage(host, tenant, pods),
      );
      const rewritten = await rewrittenByRestart(host, tenant);
      return [
        {
          what: 'The syncer, after 5,000 unrelated pods are added to the host',
          unit: 'MiB',
          samples: [among],
          baseline: [alone],
          goal: { ratio: 1.1 },
        },
        {
          what: "500 pods' status lag, with their API killed halfway, p95",
          unit: 's',
          samples,
          percentile: 95,
          goal: { amount: 5 },
        },
        {
          what: 'Objects that a restart of the syncer then rewrites',
          unit: '',
          samples: [rewritten],
          goal: { amount: 0 },
        },
      ];
    }),
  );
