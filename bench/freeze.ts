import type { Client } from '../src/kube/client.js';
import { PODS } from '../src/kube/resources.js';
import { PROVIDER_NAMESPACE } from './usage.js';

const SCRIPT = `for file in /proc/[0-9]*/environ; do
  if tr '\\0' '\\n' < $file | grep -qx "POD_NAME=$0"; then kill -STOP $(echo $file | cut -d/ -f3); fi
done`;

/**
 * Stops a pod of the lab's provider where it stands, as the loss of its node would. One that is killed is restarted at
 * once, and one that is deleted hands its work over. The signal has to come from outside its PID namespace.
 * Afterwards the pod is deleted.
 */
export async function whileFrozen(host: Client, name: string, during: () => Promise<void>): Promise<void> {
  const metadata = { namespace: PROVIDER_NAMESPACE, name };
  const nodeName = (await host.get(PODS, metadata))?.spec?.nodeName;
  const container = {
    name: 'main',
    image: 'busybox:1',
    command: ['sh', '-c', SCRIPT, name],
    securityContext: { privileged: true },
  };
  const freezer = await host.create(PODS, {
    metadata: { namespace: 'default', name: `freeze-${name}` },
    spec: { nodeName, hostPID: true, restartPolicy: 'Never', containers: [container] },
  });
  try {
    await during();
  } finally {
    await host.delete(PODS, { metadata }, { gracePeriodSeconds: 1 });
    await host.delete(PODS, freezer);
  }
}
