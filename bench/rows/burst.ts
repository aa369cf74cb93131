import type { Client } from '../../src/kube/client.js';
import { SECRETS } from '../../src/kube/resources.js';
import { holdsTokens } from '../../src/syncer/pods/tokens.js';
import { inNamespace, numbered } from '../lab.js';
import { nameOnHost, timeBurst, watchingPods } from '../pods.js';
import type { Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';
import { memoryOf, restart, SYNCER, settle } from '../usage.js';

const FEW = 1000;
const MANY = 10_000;

function timeDirect(host: Client): Promise<number> {
  return inNamespace(host, (namespace) =>
    watchingPods(host, namespace, (pods) => timeBurst(host, namespace, numbered('pod', FEW), pods, (name) => name)),
  );
}

async function timeSynced(host: Client, { api, workloadNamespace }: Tenant, count: number): Promise<number> {
  const seconds = await watchingPods(host, workloadNamespace, (pods) =>
    timeBurst(api, 'default', numbered('pod', count), pods, nameOnHost),
  );
  const tokens = (await host.list(SECRETS, { namespace: workloadNamespace })).filter(holdsTokens).length;
  if (tokens < count) throw new Error(`only ${tokens} of ${count} pods have their token`);
  return seconds;
}

export const measure: Row = async ({ host, rounds }) => {
  const direct: number[] = [];
  const few: number[] = [];
  for (let round = 0; round < rounds; round++) {
    await withTenant(host, async (tenant) => {
      direct.push(await timeDirect(host));
      few.push(await timeSynced(host, tenant, FEW));
    });
  }
  await restart(SYNCER);
  return withTenant(host, async (tenant) => {
    await settle();
    const before = await memoryOf(host, SYNCER);
    const many = await timeSynced(host, tenant, MANY);
    await settle();
    const each = (((await memoryOf(host, SYNCER)) - before) * 2 ** 20) / 1000 / MANY;
    return [
      { what: '1,000 pods until all are on the host', unit: 's', samples: few, baseline: direct, goal: { ratio: 4.5 } },
      { what: '10,000 pods, against 1,000', unit: 's', samples: [many], baseline: few, goal: { ratio: 11 } },
      { what: 'Each of them in the syncer', unit: 'KB', samples: [each], goal: { amount: 20 } },
    ];
  });
};
