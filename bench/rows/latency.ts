import { pino } from 'pino';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { Client } from '../../src/kube/client.js';
import { sleep } from '../../src/kube/clock.js';
import { Informer } from '../../src/kube/informer.js';
import { withInformers } from '../../src/kube/informer-group.js';
import { DEPLOYMENTS, PODS } from '../../src/kube/resources.js';
import { Http2Transport } from '../../src/kube/transport.js';
import { hostName } from '../../src/syncer/naming.js';
import { apply, inNamespace, stopwatch, until } from '../lab.js';
import type { Row } from '../row.js';
import { tenantEndpoint, tenantManifests } from '../tenant.js';

const PODS_A_ROUND = 100;
// Gated, so that no container's start competes with what is measured.
const spec = { containers: [{ name: 'main', image: 'busybox:1' }], schedulingGates: [{ name: 'example.com/bench' }] };

export const measure: Row = ({ host, rounds }) =>
  inNamespace(host, async (namespace) => {
    apply(namespace, tenantManifests(namespace, 'tenant'));
    const tenant = new Client(new Http2Transport(await tenantEndpoint(host, namespace, 'tenant')), 'bench');
    const dns = { namespace: 'kube-system', name: 'coredns' };
    await until('CoreDNS', async () => !!(await tenant.get(DEPLOYMENTS, dns))?.status?.availableReplicas);
    const workloads = (await host.get(NESTED_CLUSTERS, { namespace, name: 'tenant' }))?.status?.workloadNamespace;
    const pods = new Informer(host, PODS, { namespace: workloads, log: pino({ level: 'error' }) });

    const time = async (nameOnHost: string, create: () => Promise<unknown>): Promise<number> => {
      await sleep(50);
      const elapsed = stopwatch();
      let seconds: number | undefined;
      const stop = pods.onChange(({ metadata }) => {
        if (metadata.name === nameOnHost) seconds ??= elapsed();
      });
      await create();
      return 1000 * (await until(`pod ${nameOnHost}`, () => Promise.resolve(seconds)).finally(stop));
    };
    const samples: number[] = [];
    const floor: number[] = [];
    await withInformers([pods], new AbortController().signal, async () => {
      for (let index = 0; index < rounds * PODS_A_ROUND; index++) {
        const metadata = { namespace: 'default', name: `pod-${index}` };
        samples.push(await time(hostName(metadata), () => tenant.create(PODS, { metadata, spec })));
        floor.push(
          await time(metadata.name, () => host.create(PODS, { metadata: { ...metadata, namespace: workloads }, spec })),
        );
      }
    }).finally(() => tenant.close());
    return [{ what: 'A tenant pod until its host pod', unit: 'ms', samples, floor }];
  });
