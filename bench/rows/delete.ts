import { CLUSTERS } from '../../src/api/cluster-api.js';
import type { Client } from '../../src/kube/client.js';
import type { Informer } from '../../src/kube/informer.js';
import { type Pod, PODS } from '../../src/kube/resources.js';
import { inNamespace, inParallel, kubectl, numbered, stopwatch, until } from '../lab.js';
import { gatedPod, nameOnHost, timeBurst, watchingPods } from '../pods.js';
import type { Figure, Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';

const NAMES = numbered('pod', 3000);

interface Times {
  /** Seconds from when the first pod has gone until the last has. */
  readonly pods: number;
  readonly whole: number;
}

async function timeDeletion(
  seenIn: Informer<Pod>,
  names: readonly string[],
  deletion: () => Promise<unknown>,
): Promise<Times> {
  const left = new Set(names);
  const times: number[] = [];
  const elapsed = stopwatch();
  const stop = seenIn.onChange(({ metadata }) => {
    if (!seenIn.get(metadata) && left.delete(metadata.name)) times.push(elapsed());
  });
  await deletion();
  await until('the pods to go', () => left.size === 0, 20).finally(stop);
  return { pods: Math.max(...times) - Math.min(...times), whole: elapsed() };
}

function deleteCollection(host: Client): Promise<Times> {
  return inNamespace(host, async (namespace) => {
    await inParallel(NAMES, 4, (name) => host.create(PODS, gatedPod(namespace, name)));
    const remove = (): Promise<void> => kubectl(namespace, 'delete', `--raw=/api/v1/namespaces/${namespace}/pods`);
    return watchingPods(host, namespace, (pods) => timeDeletion(pods, NAMES, remove));
  });
}

/** Returns the seconds until it is gone. */
async function deleteCluster(host: Client, { namespace, name }: Tenant): Promise<number> {
  const elapsed = stopwatch();
  await host.delete(CLUSTERS, { metadata: { namespace, name } });
  await until(`Cluster ${name} to go`, async () => !(await host.get(CLUSTERS, { namespace, name })));
  return elapsed();
}

function deleteFullTenant(host: Client): Promise<Times> {
  return withTenant(host, (tenant) =>
    watchingPods(host, tenant.workloadNamespace, async (pods) => {
      await timeBurst(tenant.api, 'default', NAMES, pods, nameOnHost);
      return timeDeletion(pods, NAMES.map(nameOnHost), () => deleteCluster(host, tenant));
    }),
  );
}

export const measure: Row = async ({ host, rounds }) => {
  const direct: Times[] = [];
  const full: Times[] = [];
  const empty: number[] = [];
  for (let round = 0; round < rounds; round++) {
    direct.push(await deleteCollection(host));
    full.push(await deleteFullTenant(host));
    empty.push(await withTenant(host, (tenant) => deleteCluster(host, tenant)));
  }
  const figure = (what: string, part: keyof Times): Figure => ({
    what,
    unit: 's',
    samples: full.map((times) => times[part]),
    baseline: direct.map((times) => times[part]),
  });
  return [
    { ...figure('A tenant with 3,000 pods, until its Cluster is gone', 'whole'), goal: { ratio: 1.5 } },
    figure('Of that, from the first pod until the last', 'pods'),
    { what: 'A tenant with no pods but CoreDNS', unit: 's', samples: empty },
  ];
};
