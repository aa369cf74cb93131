import { ConditionType } from '../src/api/conditions.js';
import { NESTED_CONTROL_PLANES } from '../src/api/nested-control-plane.js';
import type { Client } from '../src/kube/client.js';
import { isConditionTrue } from '../src/kube/conditions.js';
import type { ObjectName } from '../src/kube/objects.js';
import { until } from './lab.js';

export async function putToSleep(host: Client, name: ObjectName): Promise<void> {
  await host.patch(NESTED_CONTROL_PLANES, name, { spec: { sleep: { after: new Date().toISOString() } } });
  await until(
    `${name.name} to sleep`,
    async () => isConditionTrue(await host.get(NESTED_CONTROL_PLANES, name), ConditionType.Asleep),
    500,
  );
}
