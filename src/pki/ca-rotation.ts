import { createAuthority, crossSign, type KeyPair, type Validity } from './certificate.js';
import { signerCertificate } from './inspect.js';
import { memoize } from './memoize.js';
import { parseCertificates } from './parsed-certificate.js';

/** A CA and what links it to the ones before and after it. `cert` is all that is trusted, the signer first. */
export interface AuthorityBundle extends KeyPair {
  /** The key of a successor that is trusted and does not sign yet. */
  readonly nextKey: string;
  /** Each CA's certificate as its predecessor signed it, newest first. Servers send these for clients that know only an older CA. */
  readonly chain: string;
}

export type Stage = 'Trusting' | 'Signing' | 'Settled';

// Every handshake carries them.
const LONGEST_CHAIN = 3;

const certificatesIn = memoize((text: string): readonly string[] =>
  text ? parseCertificates(text).map(({ x509 }) => x509.toString()) : [],
);

export function stageOf({ cert, nextKey }: AuthorityBundle): Stage {
  if (nextKey) return 'Trusting';
  return certificatesIn(cert).length > 1 ? 'Signing' : 'Settled';
}

/** The next stage. Whoever holds the one before still understands, and is understood by, whoever holds this one. */
export function advance(bundle: AuthorityBundle, validity: Validity): AuthorityBundle {
  const { cert, key, nextKey, chain } = bundle;
  const signer = signerCertificate(bundle);
  switch (stageOf(bundle)) {
    case 'Settled': {
      // A name of its own, or OpenSSL would take the cross-signed certificate for a self-signed one.
      const next = createAuthority(`kubernetes-${validity.now.getTime()}`, validity);
      return { cert: signer + next.cert, key, nextKey: next.key, chain };
    }
    case 'Trusting': {
      const next = signerCertificate({ cert, key: nextKey });
      const links = [crossSign(bundle, next, validity), ...certificatesIn(chain)].slice(0, LONGEST_CHAIN);
      return { cert: next + signer, key: nextKey, nextKey: '', chain: links.join('') };
    }
    default:
      return { cert: signer, key, nextKey: '', chain };
  }
}

/** What a server sends: its own certificate, then the chain. */
export const withChain = (served: string, chain: string): string => (certificatesIn(served)[0] ?? '') + chain;
