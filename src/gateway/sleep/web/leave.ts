import { networkInterfaces } from 'node:os';
import type { Logger } from 'pino';
import type { Client } from '../../../kube/client.js';
import { isConflict, messageOf } from '../../../kube/errors.js';
import { secretText } from '../../../kube/objects.js';
import { ENDPOINT_SLICES, type Secret } from '../../../kube/resources.js';
import { NAMESPACE_KEY, WEB_ACTIVATOR_LABEL } from '../../../protocol/web-activator.js';

/** Another replica may be leaving at the same time. */
const TRIES = 3;

/**
 * Takes this pod's addresses out of the activators' EndpointSlices. The manager does that too, but may be down, and the
 * host could give an address to a tenant's pod, which would then get other tenants' requests.
 */
export async function leaveSlices(host: Client, activators: readonly Secret[], log: Logger): Promise<void> {
  const own = Object.values(networkInterfaces()).flatMap((all = []) => all.map(({ address }) => address));
  async function leave(namespace: string, tries = TRIES): Promise<void> {
    try {
      for (const slice of await host.list(ENDPOINT_SLICES, { namespace, labelSelector: WEB_ACTIVATOR_LABEL })) {
        const endpoints = slice.endpoints?.filter(({ addresses }) => !addresses.some((one) => own.includes(one)));
        if (endpoints?.length !== slice.endpoints?.length) await host.replace(ENDPOINT_SLICES, { ...slice, endpoints });
      }
    } catch (error) {
      if (isConflict(error) && tries > 1) return leave(namespace, tries - 1);
      log.warn({ namespace, cause: messageOf(error) }, "cannot leave a tenant's Services");
    }
  }
  const namespaces = new Set(activators.map((secret) => secretText(secret, NAMESPACE_KEY)));
  await Promise.all([...namespaces].map((namespace) => leave(namespace)));
}
