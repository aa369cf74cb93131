import { ConditionType } from '../api/conditions.js';
import { NESTED_CONTROL_PLANES } from '../api/nested-control-plane.js';
import { findCondition } from '../kube/conditions.js';
import type { WaitFlags } from './arguments.js';
import type { Host } from './host/host.js';
import { printable } from './output.js';
import { refuseIfSetByClass } from './tenant/class-fields.js';
import { findActive } from './tenant/find.js';
import { hostTime, requestWake } from './tenant/requests.js';
import { awaitCondition } from './waiting/condition.js';

export interface SleepFlags extends WaitFlags {
  readonly stopWorkloads?: boolean;
}

export async function putToSleep(
  host: Host,
  name: string,
  { stopWorkloads, wait, timeout }: SleepFlags,
): Promise<void> {
  const controlPlane = await findActive(host, name);
  const { metadata, spec } = controlPlane;
  if (stopWorkloads !== undefined && stopWorkloads !== spec.sleep?.stopWorkloads)
    refuseIfSetByClass(controlPlane, 'sleep.stopWorkloads');
  const sleep = { after: await hostTime(host, metadata), stopWorkloads };
  const object = await host.client.patch(NESTED_CONTROL_PLANES, metadata, { spec: { sleep } });
  process.stdout.write(`Asked ${name} to sleep\n`);
  if (!wait && object.spec.sleep?.stopWorkloads)
    process.stdout.write('No CronJob, Job or autoscaler will run until the wake: the Asleep condition lists them\n');
  if (!wait) return;
  const latest = await awaitCondition(host, {
    kind: NESTED_CONTROL_PLANES,
    object,
    condition: ConditionType.Asleep,
    // A workload can end the sleep before its last pod has stopped.
    isObsolete: ({ status }) =>
      status?.sleep?.state !== 'Asleep' && Date.parse(status?.sleep?.answered ?? '') >= Date.parse(sleep.after),
    title: 'Asleep',
    timeoutSeconds: timeout,
    afterFailure: `The tenant goes to sleep once this is fixed. To cancel: capn wake ${name}`,
  });
  const { status, message } = findCondition(latest, ConditionType.Asleep) ?? {};
  const outcome = status === 'True' ? message : `${name} has been woken again: its Waking event gives the cause`;
  if (outcome) process.stdout.write(`${printable(outcome)}\n`);
}

export async function wake(host: Host, name: string, { wait, timeout }: WaitFlags): Promise<void> {
  const controlPlane = await findActive(host, name);
  if (!controlPlane.spec.sleep && !controlPlane.status?.sleep) {
    process.stdout.write(`${name} is awake\n`);
    return;
  }
  const object = await requestWake(host, controlPlane);
  process.stdout.write(`Asked ${name} to wake\n`);
  if (!wait) return;
  await awaitCondition(host, {
    kind: NESTED_CONTROL_PLANES,
    object,
    condition: ConditionType.Available,
    title: 'Awake',
    timeoutSeconds: timeout,
    afterFailure: 'It wakes by itself once this is fixed.',
  });
}
