import type { LifetimeStatus } from '../../api/lifetime.js';
import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { type KubeObject, keyOf } from '../../kube/objects.js';
import type { Context } from '../context.js';
import type { LifetimePlan } from './plan.js';

// What the lifetimes of Clusters and of claims have in common.

export const nextPlan = ({ now }: Context, { dueAt }: LifetimePlan): Result =>
  dueAt === undefined ? DONE : retryAfter(dueAt - now().getTime());

/** Call it before the status is written, so that a restart repeats an event and does not lose it. */
export async function announceLifetime(
  context: Context,
  about: readonly KubeObject[],
  previous: LifetimeStatus | undefined,
  { status, isOver }: LifetimePlan,
): Promise<void> {
  const [subject] = about;
  if (!status || !subject) return;
  const record = (reason: string, message: string): Promise<unknown> => {
    context.log.info({ kind: subject.kind, key: keyOf(subject.metadata), reason }, message);
    return Promise.all(about.map((object) => context.record(object, { type: 'Warning', reason, message })));
  };
  const { name } = subject.metadata;
  if (status.warnedAt && status.warnedAt !== previous?.warnedAt) {
    const advice = status.message ?? `To keep it longer: capn extend ${name} DURATION`;
    await record('Expiring', `The lifetime of ${subject.kind} ${name} ends at ${status.expiresAt}. ${advice}`);
  } else if (status.message && status.message !== previous?.message) {
    await record('LifetimeOverruled', status.message);
  }
  if (isOver) await record('Expired', `Deleting ${subject.kind} ${name}, whose lifetime ended at ${status.expiresAt}`);
}
