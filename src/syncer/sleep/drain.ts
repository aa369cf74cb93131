import { APPLIED_ANNOTATION, SERVICE_NAME_LABEL, TENANT_LABEL } from '../../api/labels.js';
import type { Client } from '../../kube/client.js';
import { sleep } from '../../kube/clock.js';
import { ENDPOINT_SLICES, type Service, SERVICES } from '../../kube/resources.js';
import { DRAINING_LABEL, undrainedSelector, WEB_ACTIVATOR_LABEL } from '../../protocol/web-activator.js';
import type { HostScope } from '../naming.js';

/** Time for an ingress controller to drop an endpoint. Several wait two or three seconds between changes. */
const DRAIN_MILLISECONDS = 5000;

/** Without its digest, the sync writes the whole Service again at the wake, even if this process has died meanwhile. */
function withSelector(service: Service, selector: Record<string, string>): Service {
  const { [APPLIED_ANNOTATION]: _digest, ...annotations } = service.metadata.annotations ?? {};
  return { metadata: { ...service.metadata, annotations }, spec: { ...service.spec, selector } };
}

/**
 * Runs `stop` while the Services that have a web activator lead to nothing else. An ingress controller learns of a pod's
 * deletion only after the pod has been told to stop, and the requests that it sent there meanwhile would fail.
 */
export async function whileDrained<Value>(
  host: Client,
  { id, namespace }: HostScope,
  signal: AbortSignal,
  stop: () => Promise<Value>,
): Promise<Value> {
  const slices = await host.list(ENDPOINT_SLICES, { namespace, labelSelector: { [WEB_ACTIVATOR_LABEL]: id } });
  const names = new Set(slices.flatMap(({ metadata }) => metadata.labels?.[SERVICE_NAME_LABEL] ?? []));
  const update = async (change: (service: Service) => Record<string, string> | undefined): Promise<void> => {
    for (const name of names) {
      const service = await host.get(SERVICES, { namespace, name });
      const selector = service?.spec?.selector && service.metadata.labels?.[TENANT_LABEL] === id && change(service);
      // A Service that the host will not change must not keep the pods running.
      if (selector) await host.replace(SERVICES, withSelector(service, selector)).catch(() => undefined);
    }
  };
  try {
    await update(({ spec }) => ({ ...spec?.selector, [DRAINING_LABEL]: 'true' }));
    if (names.size > 0) await sleep(DRAIN_MILLISECONDS, signal);
    return await stop();
  } finally {
    // One that also leads to pods which are not ready would lead to those that are stopping.
    await update((service) => (service.spec?.publishNotReadyAddresses ? undefined : undrainedSelector(service)));
  }
}
