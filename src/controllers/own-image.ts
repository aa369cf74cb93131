import type { Client } from '../kube/client.js';
import { PODS } from '../kube/resources.js';
import type { Settings } from './settings.js';

/** Returns a function that finds the image that the manager runs. It reads the manager's pod until it has. */
export function ownImageFinder(
  host: Client,
  { providerNamespace, podName, image }: Settings,
): () => Promise<string | undefined> {
  let found = image;
  return async () => {
    if (found || !podName) return found;
    const pod = await host.get(PODS, { namespace: providerNamespace, name: podName });
    found = pod?.spec?.containers.find(({ name }) => name === 'manager')?.image;
    return found;
  };
}
