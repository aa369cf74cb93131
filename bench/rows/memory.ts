import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { timeFloor } from '../floor.js';
import { apply, inNamespace, numbered } from '../lab.js';
import type { Figure, Row } from '../row.js';
import { withSleepingClusters } from '../simulated.js';
import { running, tenantManifests, withTenant } from '../tenant.js';
import { containerMemory, MANAGER, memoryOf, metricOf, podsOf, restart, SYNCER, settle } from '../usage.js';

const FURTHER = 10;

const sum = (sizes: Record<string, number>): number => Object.values(sizes).reduce((a, b) => a + b, 0);

/** In milliseconds. Two minutes hold two periodic looks at each tenant that is awake. */
async function managerTimePerMinute(host: Client): Promise<number> {
  const [pod] = await podsOf(host, MANAGER);
  const spent = (): Promise<number> => metricOf(host, pod, /^process_cpu_seconds_total /);
  const before = await spent();
  await sleep(120_000);
  return (((await spent()) - before) * 1000) / 2;
}

async function ofTenants(host: Client): Promise<Figure[]> {
  await Promise.all([restart(MANAGER), restart(SYNCER)]);
  return withTenant(host, async ({ namespace, workloadNamespace }) => {
    const { floor, parts, alone } = await inNamespace(host, async (beside) => {
      await timeFloor(host, beside);
      await settle();
      return {
        floor: await containerMemory(host, beside),
        parts: { ...(await containerMemory(host, namespace)), ...(await containerMemory(host, workloadNamespace)) },
        alone: await memoryOf(host, SYNCER),
      };
    });
    const managerTimeAlone = await managerTimePerMinute(host);
    const managerAlone = await memoryOf(host, MANAGER);
    const names = numbered('further', FURTHER);
    for (const name of names) apply(namespace, tenantManifests(namespace, name));
    for (const name of names) (await running(host, namespace, name)).api.close();
    await settle();
    const shared = await memoryOf(host, SYNCER);
    const each = (shared - alone) / FURTHER;
    const managerTimeEach = ((await managerTimePerMinute(host)) - managerTimeAlone) / FURTHER;
    const managerEach = ((await memoryOf(host, MANAGER)) - managerAlone) / FURTHER;
    return [
      {
        what: 'An idle tenant, with CoreDNS and an eleventh of the syncer',
        unit: 'MiB',
        samples: [sum(parts) + shared / (FURTHER + 1)],
        baseline: [sum(floor)],
        goal: { ratio: 0.9 },
      },
      ...Object.entries(parts)
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([name, size]) => ({
          what: `Of that, ${name}`,
          unit: 'MiB' as const,
          samples: [size],
          baseline: floor[name] ? [floor[name]] : undefined,
        })),
      { what: 'The syncer, with one tenant', unit: 'MiB', samples: [alone] },
      { what: 'Each further idle tenant in the syncer', unit: 'MiB', samples: [each], goal: { amount: 5 } },
      { what: 'The manager, with one tenant', unit: 'MiB', samples: [managerAlone] },
      { what: 'Each further idle tenant in the manager', unit: 'MiB', samples: [managerEach] },
      { what: 'Its processor time there, in a minute', unit: 'ms', samples: [managerTimeEach] },
    ];
  });
}

async function ofManager(host: Client): Promise<Figure> {
  await restart(MANAGER);
  const size = await withSleepingClusters(host, 100, () => settle().then(() => memoryOf(host, MANAGER)));
  return { what: 'The manager with 100 sleeping Clusters', unit: 'MiB', samples: [size], goal: { amount: 100 } };
}

export const measure: Row = async ({ host }) => [...(await ofTenants(host)), await ofManager(host)];
