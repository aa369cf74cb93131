import { Client } from '../../src/kube/client.js';
import { NAMESPACES } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { timeFloor } from '../floor.js';
import { inNamespace, stopwatch } from '../lab.js';
import type { Row } from '../row.js';
import { putToSleep } from '../sleep.js';
import { available, withTenant } from '../tenant.js';

export const measure: Row = ({ host, rounds }) =>
  withTenant(host, async (tenant) => {
    const baseline: number[] = [];
    const samples: number[] = [];
    for (let round = 0; round < rounds; round++) {
      await putToSleep(host, tenant);
      baseline.push(await inNamespace(host, (namespace) => timeFloor(host, namespace)));
      const client = new Client(new Http2Transport(tenant.endpoint, { timeoutMilliseconds: 120_000 }), 'bench');
      const elapsed = stopwatch();
      await client.list(NAMESPACES).finally(() => client.close());
      samples.push(elapsed());
      await available(host, tenant.namespace, tenant.name);
    }
    return [
      { what: 'One request to a sleeping tenant until its answer', unit: 's', samples, baseline, goal: { ratio: 1.4 } },
    ];
  });
