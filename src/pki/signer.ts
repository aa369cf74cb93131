import { CredentialError } from './credential-error.js';
import { type ParsedCertificate, parseCertificates } from './parsed-certificate.js';
import { keysMatch, type PrivateKey, readPrivateKey } from './private-key.js';

export interface Signer {
  readonly certificate: ParsedCertificate;
  readonly privateKey: PrivateKey;
}

/** Finds the key's certificate in a bundle. A CA renewed with the same key is there twice: take the longer-lived. */
export function readSigner(bundle: string, key: string): Signer {
  const certificates = parseCertificates(bundle);
  const privateKey = readPrivateKey(key);
  const [certificate] = certificates
    .filter(({ publicKey }) => keysMatch(publicKey, privateKey.key))
    .toSorted((a, b) => b.notAfter.getTime() - a.notAfter.getTime());
  if (!certificate) throw new CredentialError('the private key does not match the certificate');
  return { certificate, privateKey };
}
