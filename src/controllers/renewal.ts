import { issueCertificate, type KeyPair, type Profile } from '../pki/certificate.js';
import { inspectLeaf, type LeafTimes, leafTimes } from '../pki/inspect.js';
import { CERTIFICATE_SECONDS } from './identities.js';

export interface Leaf extends KeyPair {
  readonly renewAt: Date;
  readonly expiry: Date;
  /** Why the certificate before this one was replaced, if there was one and it was. */
  readonly replacedBecause?: string;
}

// client-go looks for a new certificate every five minutes, and keeps its connections until then.
const RELOAD_MILLISECONDS = 360_000;
// Not exact, so that a clock which was set back reissues nothing.
const LIFETIME_SLACK = 1.5;

function dueTime({ due, expiry, authorityExpiry }: LeafTimes): Date {
  return expiry >= authorityExpiry ? due : new Date(Math.min(due.getTime(), expiry.getTime() - RELOAD_MILLISECONDS));
}

function timeReason(times: LeafTimes, now: Date, lifetimeSeconds: number): string | undefined {
  if (now >= dueTime(times)) return 'the certificate is due for renewal';
  const left = (times.expiry.getTime() - now.getTime()) / 1000;
  return left > lifetimeSeconds * LIFETIME_SLACK ? 'the certificate lasts longer than is now wanted' : undefined;
}

/** The certificate in hand while it is still right, and otherwise a new one. */
export function keepOrIssue(
  current: KeyPair | undefined,
  authority: KeyPair,
  profile: Profile,
  now: Date,
  lifetimeSeconds = CERTIFICATE_SECONDS,
): Leaf {
  const timed = (pair: KeyPair, times: LeafTimes): Leaf => ({ ...pair, renewAt: dueTime(times), expiry: times.expiry });
  const found = current && inspectLeaf(current, authority, profile, now);
  const reason = typeof found === 'object' ? timeReason(found, now, lifetimeSeconds) : found;
  if (current && typeof found === 'object' && !reason) return timed(current, found);
  const pair = issueCertificate(authority, profile, { now, lifetimeSeconds });
  return { ...timed(pair, leafTimes(pair, authority)), replacedBecause: reason };
}
