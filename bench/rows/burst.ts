import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { SECRETS } from '../../src/kube/resources.js';
import { holdsTokens } from '../../src/syncer/kinds/pods/volumes.js';
import { numbered } from '../lab.js';
import { nameOnHost, timeBurst, watchingPods } from '../pods.js';
import { processorMeter } from '../processor.js';
import type { Figure, Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';
import { memoryOf, restart, settle, SYNCER } from '../usage.js';

const FEW = 1000;
const MANY = 10_000;

interface Cost {
  readonly seconds: number;
  readonly processor: Record<string, number>;
}

async function metered(time: () => Promise<number>): Promise<Cost> {
  const processor = processorMeter();
  return { seconds: await time(), processor: processor() };
}

function direct(host: Client, { namespace }: Tenant, names: string[]): Promise<Cost> {
  return watchingPods(host, namespace, (pods) =>
    metered(() => timeBurst(host, namespace, names, pods, (name) => name)),
  );
}

async function synced(host: Client, { api, workloadNamespace: namespace }: Tenant, names: string[]): Promise<Cost> {
  const tokens = async (): Promise<number> => (await host.list(SECRETS, { namespace })).filter(holdsTokens).length;
  const before = await tokens();
  const cost = await watchingPods(host, namespace, (pods) =>
    metered(() => timeBurst(api, 'default', names, pods, nameOnHost)),
  );
  // A pod's tokens follow it to the host.
  await sleep(1000);
  const made = (await tokens()) - before;
  if (made !== names.length) throw new Error(`${made} of ${names.length} pods have their token`);
  return cost;
}

export const measure: Row = async ({ host, rounds }) => {
  await restart(SYNCER);
  const { many, each } = await withTenant(host, async (large) => {
    await settle();
    const before = await memoryOf(host, SYNCER);
    const many = await synced(host, large, numbered('pod', MANY));
    await settle();
    return { many, each: (((await memoryOf(host, SYNCER)) - before) * 2 ** 20) / 1000 / MANY };
  });
  return withTenant(host, async (tenant): Promise<Figure[]> => {
    const baseline: Cost[] = [];
    const few: Cost[] = [];
    for (const round of numbered('round', rounds)) {
      baseline.push(await direct(host, tenant, numbered(round, FEW)));
      few.push(await synced(host, tenant, numbered(round, FEW)));
    }
    const times = (costs: Cost[]): number[] => costs.map(({ seconds }) => seconds);
    const spent = (costs: Cost[], group: string): number[] => costs.map(({ processor }) => processor[group] ?? 0);
    return [
      {
        what: '1,000 pods until all are on the host',
        unit: 's',
        samples: times(few),
        baseline: times(baseline),
        goal: { ratio: 4.5 },
      },
      ...['API servers and etcd', 'the syncer', 'all else'].map((group) => ({
        what: `Processor time meanwhile: ${group}`,
        unit: 's' as const,
        samples: spent(few, group),
        baseline: group === 'the syncer' ? undefined : spent(baseline, group),
      })),
      {
        what: '10,000 pods, against 1,000',
        unit: 's',
        samples: [many.seconds],
        baseline: times(few),
        goal: { ratio: 11 },
      },
      { what: 'Each of them in the syncer', unit: 'KB', samples: [each], goal: { amount: 20 } },
    ];
  });
};
