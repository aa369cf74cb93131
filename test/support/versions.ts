import { expect } from '@jest/globals';
import { PODS, SERVICES } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import type { Tenant } from './tenant.js';
import { podSpec, serviceSpec } from './workloads/manifests.js';

/** For a test that loads a version which the lab may first have to compile. */
export const BUILD_MILLISECONDS = 2 * 3600 * 1000;

/** A new pod runs, takes an exec, and reaches itself through DNS and a new Service. */
export async function expectRunsPod({ client, kubectl }: Tenant, name: string): Promise<void> {
  const metadata = { namespace: 'default', name, labels: { app: name } };
  await client.create(PODS, { metadata, spec: podSpec() });
  // Under the pod's own name, the hosts file would answer.
  const service = `to-${name}`;
  await eventually(() =>
    client.create(SERVICES, { metadata: { ...metadata, name: service }, spec: serviceSpec(name) }),
  );
  const fetch = ['exec', name, '--', 'timeout', '5', 'wget', '-qO-', `http://${service}/`];
  await eventually(async () => expect(await kubectl(fetch)).toBe(`${name}\n`), 180);
}
