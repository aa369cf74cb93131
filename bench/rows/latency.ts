import type { Client } from '../../src/kube/client.js';
import type { Informer } from '../../src/kube/informer.js';
import { PODS, type Pod } from '../../src/kube/resources.js';
import { hostKey } from '../../src/syncer/naming.js';
import { numbered } from '../lab.js';
import { gatedPod, nameOnHost, timeWrite, watchingPods } from '../pods.js';
import type { Figure, Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';

const PODS_A_ROUND = 100;

type Timings = Record<'label' | 'status' | 'pod', { samples: number[]; baseline: number[] }>;

/** Each write is timed through the syncer, and then made directly on the side where it has to arrive. */
async function timePod(
  host: Client,
  { api, workloadNamespace }: Tenant,
  { onHost, inTenant }: Record<'onHost' | 'inTenant', Informer<Pod>>,
  name: string,
  { label, status, pod }: Timings,
): Promise<void> {
  const own = { namespace: 'default', name };
  const twin = { namespace: workloadNamespace, name: nameOnHost(name) };
  const plain = { namespace: workloadNamespace, name };
  const time = (
    write: () => Promise<Pod>,
    seenIn: Informer<Pod>,
    target: string,
    holds: (pod: Pod) => boolean = () => true,
  ): ReturnType<typeof timeWrite> => timeWrite(write, seenIn, (one) => one.metadata.name === target && holds(one));

  pod.samples.push((await time(() => api.create(PODS, gatedPod('default', name)), onHost, twin.name)).fromAnswer);
  pod.baseline.push((await time(() => host.create(PODS, gatedPod(workloadNamespace, name)), onHost, name)).fromRequest);

  const marked = { metadata: { labels: { mark: 'set' } } };
  const has =
    (key: string) =>
    ({ metadata }: Pod): boolean =>
      !!metadata.labels?.[key];
  label.samples.push(
    (await time(() => api.patch(PODS, own, marked), onHost, twin.name, has(hostKey('mark')))).fromAnswer,
  );
  label.baseline.push((await time(() => host.patch(PODS, plain, marked), onHost, name, has('mark'))).fromRequest);

  const setMessage = (client: Client, target: Pod['metadata'], message: string) => (): Promise<Pod> =>
    client.patch(PODS, target, { status: { message } }, { subresource: 'status' });
  const says =
    (message: string) =>
    (one: Pod): boolean =>
      one.status?.message === message;
  status.samples.push((await time(setMessage(host, twin, 'synced'), inTenant, name, says('synced'))).fromAnswer);
  status.baseline.push((await time(setMessage(api, own, 'direct'), inTenant, name, says('direct'))).fromRequest);
}

export const measure: Row = ({ host, rounds }) =>
  withTenant(host, async (tenant) => {
    const none = (): Timings['pod'] => ({ samples: [], baseline: [] });
    const timings = { label: none(), status: none(), pod: none() };
    await watchingPods(host, tenant.workloadNamespace, (onHost) =>
      watchingPods(tenant.api, 'default', async (inTenant) => {
        for (const name of numbered('pod', rounds * PODS_A_ROUND))
          await timePod(host, tenant, { onHost, inTenant }, name, timings);
      }),
    );
    const figures = (what: string, timing: Timings['pod']): Figure[] => [
      { what: `${what}, p50`, unit: 'ms', ...timing, goal: { amount: 10 } },
      { what: `${what}, p99`, unit: 'ms', ...timing, percentile: 99, goal: { amount: 100 } },
    ];
    return [
      ...figures("A pod's change to the host", timings.label),
      ...figures('Its status back', timings.status),
      ...figures('A new pod, with its token', timings.pod),
    ];
  });
