import type { Logger } from 'pino';
import type { Client } from '../../../src/kube/client.js';
import { Controller, DONE } from '../../../src/kube/controller.js';
import type { Informer } from '../../../src/kube/informer.js';
import { SERVICES, type Service } from '../../../src/kube/resources.js';

/** Both ranges are a /16, so the tail of the cluster IP makes a unique address with nothing to keep track of. */
function addressOf({ spec }: Service, range: string): string | undefined {
  if (spec?.type !== 'LoadBalancer' || spec.loadBalancerClass || !spec.clusterIP) return undefined;
  return [...range.split('.').slice(0, 2), ...spec.clusterIP.split('.').slice(2)].join('.');
}

/** Only publishes an address: the lab routes the range to a node, whose kube-proxy does the rest. */
export function loadBalancerController(
  client: Client,
  services: Informer<Service>,
  range: string,
  log: Logger,
): Controller {
  return new Controller({
    name: 'load-balancers',
    log,
    async reconcile(name) {
      const service = services.get(name);
      const ip = service && addressOf(service, range);
      // An address that someone else has written stays, so that a test can move a load balancer.
      if (!ip || service.status?.loadBalancer?.ingress?.length) return DONE;
      const patch = {
        metadata: { resourceVersion: service.metadata.resourceVersion },
        status: { loadBalancer: { ingress: [{ ip }] } },
      };
      await client.patch(SERVICES, name, patch, { subresource: 'status' });
      return DONE;
    },
  }).watch(services);
}
