import { handoverNamespace, tenantId } from '../../src/api/names.js';
import type { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { LEASES, PODS } from '../../src/kube/resources.js';
import { whileFrozen } from '../freeze.js';
import { kubectl, until } from '../lab.js';
import { trickle, watchingPods } from '../pods.js';
import type { Row } from '../row.js';
import { type Tenant, withTenant } from '../tenant.js';
import { PROVIDER_NAMESPACE, SYNCER } from '../usage.js';

const DEPLOYMENT = `deployment/${SYNCER}`;

async function rolledOut(host: Client, replicas: number): Promise<void> {
  await kubectl(PROVIDER_NAMESPACE, 'rollout', 'status', DEPLOYMENT);
  const labelSelector = `app.kubernetes.io/name=${SYNCER}`;
  await until(
    'the old pods to go',
    async () => (await host.list(PODS, { namespace: PROVIDER_NAMESPACE, labelSelector })).length === replicas,
    500,
  );
}

async function change(host: Client, replicas: number, ...words: string[]): Promise<void> {
  await kubectl(PROVIDER_NAMESPACE, ...words);
  await rolledOut(host, replicas);
}

async function holderOf(host: Client, { namespace, name }: Tenant): Promise<string> {
  const lease = await host.get(LEASES, {
    namespace: handoverNamespace(PROVIDER_NAMESPACE),
    name: tenantId(namespace, name),
  });
  return lease?.spec?.holderIdentity ?? '';
}

async function crash(host: Client, tenant: Tenant): Promise<void> {
  const name = await holderOf(host, tenant);
  await whileFrozen(host, name, async () => {
    await until('another holder', async () => (await holderOf(host, tenant)) !== name);
    await sleep(2000);
  });
  await rolledOut(host, 2);
}

export const measure: Row = ({ host, rounds }) =>
  withTenant(host, (tenant) =>
    watchingPods(host, tenant.workloadNamespace, async (onHost) => {
      const longest = async (prefix: string, during: Promise<unknown>): Promise<number> =>
        Math.max(...(await trickle(tenant.api, onHost, prefix, during)));
      await change(host, 2, 'scale', DEPLOYMENT, '--replicas=2');
      const baseline: number[] = [];
      const rollouts: number[] = [];
      const crashes: number[] = [];
      try {
        for (let round = 0; round < rounds; round++) {
          baseline.push(await longest(`calm-${round}`, sleep(10_000)));
          rollouts.push(await longest(`rollout-${round}`, change(host, 2, 'rollout', 'restart', DEPLOYMENT)));
          crashes.push((await longest(`crash-${round}`, crash(host, tenant))) / 1000);
        }
      } finally {
        await change(host, 1, 'scale', DEPLOYMENT, '--replicas=1');
      }
      return [
        {
          what: 'The longest that a new pod waits while two syncers are rolled out',
          unit: 'ms',
          samples: rollouts,
          baseline,
          goal: { amount: 1000 },
        },
        { what: 'The same when its syncer is lost', unit: 's', samples: crashes, goal: { amount: 15 } },
      ];
    }),
  );
