import type { Client } from '../../src/kube/client.js';
import { apply, inNamespace, numbered, stopwatch } from '../lab.js';
import type { Figure, Row } from '../row.js';
import { available, tenantManifests } from '../tenant.js';
import { liveHeapOf, MANAGER, memoryOf, metricOf, podsOf, restart, SYNCER, settle } from '../usage.js';

const HEALTHY = numbered('healthy', 9);
const ROUNDS = 5;
// No such image is to be had.
const BROKEN_VERSION = 'v1.34.99';

/** Seconds until the healthy ones are all available. They are applied in batches of the given size. */
function timeFleet(host: Client, atOnce: number): Promise<number> {
  return inNamespace(host, async (namespace) => {
    const broken = tenantManifests(namespace, 'broken', BROKEN_VERSION);
    const healthy = HEALTHY.map((name) => ({ name, manifests: tenantManifests(namespace, name) }));
    const elapsed = stopwatch();
    apply(namespace, broken);
    while (healthy.length > 0) {
      const batch = healthy.splice(0, atOnce);
      apply(namespace, batch.map(({ manifests }) => manifests).join('\n---\n'));
      for (const { name } of batch) await available(host, namespace, name);
    }
    return elapsed();
  });
}

async function holdings(host: Client): Promise<Pick<Figure, 'what' | 'unit' | 'samples'>[]> {
  await settle();
  const both = (['manager', 'syncer'] as const).map(async (name) => {
    const process = name === 'manager' ? MANAGER : SYNCER;
    const [pod] = await podsOf(host, process);
    return [
      { what: `The ${name}'s memory`, unit: 'MiB' as const, samples: [await memoryOf(host, process)] },
      { what: 'Its descriptors', unit: '' as const, samples: [await metricOf(host, pod, /^process_open_fds /)] },
      {
        what: 'Its timers',
        unit: '' as const,
        samples: [await metricOf(host, pod, /^nodejs_active_resources.*"Timeout"/)],
      },
      { what: 'Its live heap', unit: 'MiB' as const, samples: [await liveHeapOf(host, pod)] },
    ];
  });
  return (await Promise.all(both)).flat();
}

export const measure: Row = async ({ host }) => {
  await Promise.all([restart(MANAGER), restart(SYNCER)]);
  const baseline = [await timeFleet(host, 1)];
  // Not before: a process that has never worked has not compiled its code yet.
  const before = await holdings(host);
  const samples: number[] = [];
  for (let round = 0; round < ROUNDS; round++) samples.push(await timeFleet(host, HEALTHY.length));
  const after = await holdings(host);
  return [
    {
      what: '10 tenants at once, one broken, against one after another',
      unit: 's',
      samples,
      baseline,
      goal: { ratio: 1 },
    },
    ...after.map((figure, index) => ({
      ...figure,
      what: `${figure.what} after five rounds`,
      baseline: before[index]?.samples,
      goal: { ratio: 1.1 },
    })),
  ];
};
