import { issueCertificate, type KeyPair, type Profile } from '../pki/certificate.js';
import { expiryOf, reissueReason, renewalTime, signerCertificate } from '../pki/inspect.js';
import { CERTIFICATE_SECONDS } from './identities.js';

export interface Leaf extends KeyPair {
  readonly renewAt: Date;
  /** Why the certificate before this one was replaced, if there was one and it was. */
  readonly replacedBecause?: string;
}

// client-go looks for a new certificate every five minutes, and keeps its connections until then.
const RELOAD_MILLISECONDS = 360_000;
// Not exact, so that a clock which was set back reissues nothing.
const LIFETIME_SLACK = 1.5;

function dueTime(pair: KeyPair, authority: KeyPair): Date {
  const end = expiryOf(pair.cert);
  const usual = renewalTime(pair, authority);
  if (end >= expiryOf(signerCertificate(authority))) return usual;
  return new Date(Math.min(usual.getTime(), end.getTime() - RELOAD_MILLISECONDS));
}

/** The certificate in hand while it is still right, and otherwise a new one. */
export function keepOrIssue(
  held: KeyPair | undefined,
  authority: KeyPair,
  profile: Profile,
  now: Date,
  lifetimeSeconds = CERTIFICATE_SECONDS,
): Leaf {
  const timeReason = (pair: KeyPair): string | undefined => {
    if (now >= dueTime(pair, authority)) return 'the certificate is due for renewal';
    const left = (expiryOf(pair.cert).getTime() - now.getTime()) / 1000;
    return left > lifetimeSeconds * LIFETIME_SLACK ? 'the certificate lasts longer than is now wanted' : undefined;
  };
  const reason = held && (reissueReason(held, authority, profile, now) ?? timeReason(held));
  const pair = held && !reason ? held : issueCertificate(authority, profile, { now, lifetimeSeconds });
  return { ...pair, renewAt: dueTime(pair, authority), replacedBecause: reason };
}
