import { NESTED_CONTROL_PLANES, type NestedControlPlane } from '../../api/nested-control-plane.js';
import type { Context } from '../context.js';

// Each request replaces the other, so a member's spec says what its pool or its claim last wanted.

async function request({ host, caches }: Context, { metadata }: NestedControlPlane, sleep: object): Promise<void> {
  caches.controlPlanes.remember(await host.patch(NESTED_CONTROL_PLANES, metadata, { spec: { sleep } }));
}

export const requestSleep = (context: Context, controlPlane: NestedControlPlane): Promise<void> =>
  request(context, controlPlane, { after: context.now().toISOString(), wakeAfter: null });

export const requestWake = (context: Context, controlPlane: NestedControlPlane): Promise<void> =>
  request(context, controlPlane, { after: null, wakeAfter: context.now().toISOString() });

/** Whether it sleeps, or is about to. One that woke for its workloads goes back to sleep by itself. */
export function tendsToSleep(controlPlane: NestedControlPlane | undefined): boolean {
  const { after, wakeAfter } = controlPlane?.spec.sleep ?? {};
  const { answered, state, reason } = controlPlane?.status?.sleep ?? {};
  const timeOf = (time: string | undefined): number => Date.parse(time ?? '') || 0;
  if (Math.max(timeOf(after), timeOf(wakeAfter)) > timeOf(answered)) return timeOf(after) > timeOf(wakeAfter);
  return state === 'Asleep' || (!!after && reason === 'Workloads');
}
