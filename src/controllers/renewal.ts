import { issueCertificate, type KeyPair, type Profile } from '../pki/certificate.js';
import { reissueReason, renewalTime } from '../pki/inspect.js';
import { CERTIFICATE_SECONDS } from './identities.js';

export interface Leaf extends KeyPair {
  readonly renewAt: Date;
  /** Why the certificate before this one was replaced, if there was one and it was. */
  readonly replacedBecause?: string;
}

/** The certificate in hand while it is still right, and otherwise a new one. */
export function keepOrIssue(held: KeyPair | undefined, authority: KeyPair, profile: Profile, now: Date): Leaf {
  const reason = held && reissueReason(held, authority, profile, now);
  const pair =
    held && !reason ? held : issueCertificate(authority, profile, { now, lifetimeSeconds: CERTIFICATE_SECONDS });
  return { ...pair, renewAt: renewalTime(pair, authority), replacedBecause: reason };
}
