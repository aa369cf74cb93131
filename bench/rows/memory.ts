import { timeFloor } from '../floor.js';
import { apply, inNamespace, numbered } from '../lab.js';
import type { Row } from '../row.js';
import { running, tenantManifests, withTenant } from '../tenant.js';
import { containerMemory, memoryOf, restart, SYNCER, settle } from '../usage.js';

const FURTHER = 10;

const sum = (sizes: Record<string, number>): number => Object.values(sizes).reduce((a, b) => a + b, 0);

export const measure: Row = async ({ host }) => {
  await restart(SYNCER);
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
    const names = numbered('further', FURTHER);
    for (const name of names) apply(namespace, tenantManifests(namespace, name));
    for (const name of names) (await running(host, namespace, name)).api.close();
    await settle();
    const share = ((await memoryOf(host, SYNCER)) - alone) / FURTHER;
    return [
      {
        what: 'An idle tenant, with CoreDNS and its share of the syncer',
        unit: 'MiB',
        samples: [sum(parts) + share],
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
      { what: 'Each further idle tenant in the syncer', unit: 'MiB', samples: [share], goal: { amount: 5 } },
    ];
  });
};
