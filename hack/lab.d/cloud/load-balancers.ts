import { isIPv6 } from 'node:net';
import type { Logger } from 'pino';
import type { Client } from '../../../src/kube/client.js';
import { Controller, DONE } from '../../../src/kube/controller.js';
import type { Informer } from '../../../src/kube/informer.js';
import { SERVICES, type Service } from '../../../src/kube/resources.js';

/** Every range has 16 free bits, so the tail of a cluster IP makes a unique address with nothing to keep track of. */
function addressIn(range: string, clusterIP: string): string | undefined {
  const [base = ''] = range.split('/');
  if (isIPv6(base) !== isIPv6(clusterIP)) return undefined;
  if (isIPv6(base)) return `${base}${clusterIP.split(':').at(-1)}`;
  return [...base.split('.').slice(0, 2), ...clusterIP.split('.').slice(2)].join('.');
}

function addressesOf({ spec }: Service, ranges: readonly string[]): string[] {
  if (spec?.type !== 'LoadBalancer' || spec.loadBalancerClass) return [];
  return (spec.clusterIPs ?? []).flatMap((clusterIP) => ranges.flatMap((range) => addressIn(range, clusterIP) ?? []));
}

/** Only publishes an address: the lab routes the range to a node, whose kube-proxy does the rest. */
export function loadBalancerController(
  client: Client,
  services: Informer<Service>,
  ranges: readonly string[],
  log: Logger,
): Controller {
  return new Controller({
    name: 'load-balancers',
    log,
    async reconcile(name) {
      const service = services.get(name);
      const ingress = service && addressesOf(service, ranges).map((ip) => ({ ip }));
      // An address that someone else has written stays, so that a test can move a load balancer.
      if (!service || !ingress?.length || service.status?.loadBalancer?.ingress?.length) return DONE;
      const patch = {
        metadata: { resourceVersion: service.metadata.resourceVersion },
        status: { loadBalancer: { ingress } },
      };
      await client.patch(SERVICES, name, patch, { subresource: 'status' });
      return DONE;
    },
  }).watch(services);
}
