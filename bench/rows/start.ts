import { Client } from '../../src/kube/client.js';
import { isConditionTrue } from '../../src/kube/conditions.js';
import { CONFIG_MAPS, PODS } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { ADD_ON, FIRST_POD } from '../first-use.js';
import { timeFloor } from '../floor.js';
import { answered, apply, inNamespace, stopwatch, until } from '../lab.js';
import type { Row } from '../row.js';
import { available, tenantEndpoint, tenantManifests } from '../tenant.js';

async function timeTenant(host: Client, namespace: string): Promise<{ api: number; usable: number }> {
  apply(namespace, ADD_ON);
  const manifests = tenantManifests(namespace, 'tenant');
  const elapsed = stopwatch();
  apply(namespace, manifests);
  const endpoint = await tenantEndpoint(host, namespace, 'tenant');
  await answered(endpoint, '/readyz');
  const api = elapsed();
  const tenant = new Client(new Http2Transport(endpoint), 'bench');
  await until('the first pod to be accepted', () => tenant.create(PODS, FIRST_POD));
  await until('the first pod', async () => isConditionTrue(await tenant.get(PODS, FIRST_POD.metadata), 'Ready'));
  await until('the add-on', () => tenant.get(CONFIG_MAPS, { namespace: 'default', name: 'add-on' }));
  await available(host, namespace, 'tenant', 100);
  tenant.close();
  return { api, usable: elapsed() };
}

export const measure: Row = async ({ host, rounds }) => {
  const baseline: number[] = [];
  const tenants: { api: number; usable: number }[] = [];
  // In turns, so that a change in the machine's load falls on both.
  for (let round = 0; round < rounds; round++) {
    baseline.push(await inNamespace(host, (namespace) => timeFloor(host, namespace)));
    tenants.push(await inNamespace(host, (namespace) => timeTenant(host, namespace)));
  }
  return [
    {
      what: 'Apply until the API answers',
      unit: 's',
      samples: tenants.map(({ api }) => api),
      baseline,
      goal: { ratio: 1.7 },
    },
    {
      what: 'Apply until Available, add-on applied and a first pod Ready',
      unit: 's',
      samples: tenants.map(({ usable }) => usable),
      baseline,
      goal: { ratio: 2.3 },
    },
  ];
};
