import { DOMAIN } from '../../api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../api/nested-control-plane.js';
import { sleep } from '../../kube/clock.js';
import type { ObjectName } from '../../kube/objects.js';
import type { Host } from './host.js';

/** A time for a request in a NestedControlPlane. By a slow clock of ours, it would seem to have been answered already. */
export async function hostTime({ client }: Host, name: ObjectName): Promise<string> {
  const patch = { metadata: { annotations: { [`${DOMAIN}/clock`]: 'read' } } };
  const { metadata } = await client.patch(NESTED_CONTROL_PLANES, name, patch, { dryRun: true });
  const { managedFields = [] } = metadata as { managedFields?: { time?: string }[] };
  const latest = Math.max(...managedFields.map(({ time }) => Date.parse(time ?? '') || 0));
  // It has only whole seconds. This is the next, once it has come.
  await sleep(1000);
  return new Date(latest + 1000).toISOString();
}
