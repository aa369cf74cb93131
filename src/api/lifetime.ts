import * as Type from 'typebox/type';
import { count, optional, section, text, time } from './schema.js';

export const SHORTEST_LIFETIME_SECONDS = 30;
/** Ten years. Two of them add up to less than the largest int32. */
export const LONGEST_LIFETIME_SECONDS = 315_360_000;

export const lifetimeSeconds = (description: string): Type.TInteger =>
  count(description, { minimum: SHORTEST_LIFETIME_SECONDS, maximum: LONGEST_LIFETIME_SECONDS });

// The extension is a field of its own, so that `capn extend` and a GitOps tool never write the same one.
export const LifetimeSpec = section('These settings delete the Cluster, with its data, after a time.', {
  seconds: lifetimeSeconds(
    'The Cluster is deleted this many seconds after status.lifetime.since. Default: it is never deleted.',
  ),
  extensionSeconds: count('This many seconds are added to the lifetime. `capn extend` raises it.', {
    maximum: LONGEST_LIFETIME_SECONDS,
  }),
});
export type LifetimeSpec = Type.Static<typeof LifetimeSpec>;

export const LifetimeStatus = Type.Object(
  {
    since: time('The lifetime began at this time, when it was set or the Cluster was claimed.'),
    expiresAt: time('The lifetime ends at this time.'),
    timeLeft: text('This is the time until then, rounded down, such as 3h. It is 0m in the last minute.'),
    ...optional({
      warnedAt: time('The event Expiring was recorded at this time.'),
      message: text('This says why the lifetime is shorter than the spec asks, or why its end deletes nothing.', {
        maxLength: 1024,
      }),
    }),
  },
  { description: 'This is present while the Cluster has a lifetime.' },
);
export type LifetimeStatus = Type.Static<typeof LifetimeStatus>;

/** A claimed Cluster has two lifetimes if its pool's template gives it one. */
export function firstToEnd(...lifetimes: (LifetimeStatus | undefined)[]): LifetimeStatus | undefined {
  return lifetimes.flatMap((one) => one ?? []).sort((a, b) => a.expiresAt.localeCompare(b.expiresAt))[0];
}

export const TIME_LEFT_COLUMN = { name: 'Time left', type: 'string', jsonPath: '.status.lifetime.timeLeft' } as const;
