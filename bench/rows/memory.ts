import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { timeFloor } from '../floor.js';
import { apply, inNamespace, numbered } from '../lab.js';
import type { Figure, Row } from '../row.js';
import { withSleepingClusters } from '../simulated.js';
import { running, type Tenant, tenantManifests, withTenant } from '../tenant.js';
import {
  containerMemory,
  containerTime,
  liveHeapOf,
  MANAGER,
  memoryOf,
  metricOf,
  podsOf,
  restart,
  SYNCER,
  settle,
} from '../usage.js';

const FURTHER = 10;

const sum = (sizes: Record<string, number>): number => Object.values(sizes).reduce((a, b) => a + b, 0);

/** Milliseconds a minute. Two minutes hold two periodic looks at each tenant that is awake. */
async function timePerMinute(host: Client, process: typeof MANAGER | typeof SYNCER): Promise<number> {
  const [pod] = await podsOf(host, process);
  const spent = (): Promise<number> => metricOf(host, pod, /^process_cpu_seconds_total /);
  const before = await spent();
  await sleep(120_000);
  return (((await spent()) - before) * 1000) / 2;
}

type Usage = Record<'syncer' | 'syncerTime' | 'manager' | 'managerTime' | 'managerHeap', number>;

async function providerUsage(host: Client): Promise<Usage> {
  await settle();
  const syncer = await memoryOf(host, SYNCER);
  const [managerTime, syncerTime] = await Promise.all([timePerMinute(host, MANAGER), timePerMinute(host, SYNCER)]);
  const manager = await memoryOf(host, MANAGER);
  const [pod] = await podsOf(host, MANAGER);
  return { syncer, syncerTime, manager, managerTime, managerHeap: await liveHeapOf(host, pod) };
}

/** Amounts by container name. */
type Compared = Record<'own' | 'floor', Record<string, number>>;

/** The containers of one tenant, and those of a bare pod beside it. */
function containersOf(
  host: Client,
  { namespace, workloadNamespace }: Tenant,
): Promise<Record<'memory' | 'time', Compared>> {
  return inNamespace(host, async (beside) => {
    await timeFloor(host, beside);
    await settle();
    const floor = await containerMemory(host, beside);
    const own = { ...(await containerMemory(host, namespace)), ...(await containerMemory(host, workloadNamespace)) };
    const times = await Promise.all([containerTime(host, namespace, workloadNamespace), containerTime(host, beside)]);
    return { memory: { own, floor }, time: { own: times[0], floor: times[1] } };
  });
}

function byContainer(unit: Figure['unit'], { own, floor }: Compared): Figure[] {
  return Object.entries(own)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, amount]) => ({
      what: `Of that, ${name}`,
      unit,
      samples: [amount],
      baseline: floor[name] ? [floor[name]] : undefined,
    }));
}

async function ofTenants(host: Client): Promise<Figure[]> {
  await Promise.all([restart(MANAGER), restart(SYNCER)]);
  return withTenant(host, async (tenant): Promise<Figure[]> => {
    const { namespace } = tenant;
    const { memory, time } = await containersOf(host, tenant);
    const alone = await providerUsage(host);
    const names = numbered('further', FURTHER);
    for (const name of names) apply(namespace, tenantManifests(namespace, name));
    for (const name of names) (await running(host, namespace, name)).api.close();
    const shared = await providerUsage(host);
    const each = (figure: keyof Usage): number => (shared[figure] - alone[figure]) / FURTHER;
    return [
      {
        what: 'An idle tenant, with CoreDNS and an eleventh of the syncer',
        unit: 'MiB',
        samples: [sum(memory.own) + shared.syncer / (FURTHER + 1)],
        baseline: [sum(memory.floor)],
        goal: { ratio: 0.9 },
      },
      ...byContainer('MiB', memory),
      {
        what: "An idle tenant's processor time in a minute, with CoreDNS and its part of the syncer's",
        unit: 'ms',
        samples: [sum(time.own) + each('syncerTime')],
        baseline: [sum(time.floor)],
        goal: { ratio: 1 },
      },
      ...byContainer('ms', { ...time, own: { ...time.own, 'the syncer': each('syncerTime') } }),
      { what: 'The syncer, with one tenant', unit: 'MiB', samples: [alone.syncer] },
      { what: 'Each further idle tenant in the syncer', unit: 'MiB', samples: [each('syncer')], goal: { amount: 5 } },
      { what: 'The manager, with one tenant', unit: 'MiB', samples: [alone.manager] },
      {
        what: 'Each further idle tenant in the manager',
        unit: 'MiB',
        samples: [each('manager')],
        goal: { amount: 0.3 },
      },
      { what: 'Of that, its live heap', unit: 'KB', samples: [(each('managerHeap') * 2 ** 20) / 1000] },
      {
        what: 'Its processor time there, in a minute',
        unit: 'ms',
        samples: [each('managerTime')],
        goal: { amount: 30 },
      },
    ];
  });
}

async function ofManager(host: Client): Promise<Figure> {
  await restart(MANAGER);
  const size = await withSleepingClusters(host, 100, () => settle().then(() => memoryOf(host, MANAGER)));
  return { what: 'The manager with 100 sleeping Clusters', unit: 'MiB', samples: [size], goal: { amount: 100 } };
}

export const measure: Row = async ({ host }) => [...(await ofTenants(host)), await ofManager(host)];
