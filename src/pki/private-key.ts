import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import * as der from './der.js';
import { parseCertificates, type ParsedCertificate } from './parsed-certificate.js';
import { CredentialError } from './pem.js';

export interface PrivateKey {
  readonly key: KeyObject;
  /** The hash to sign with, and the AlgorithmIdentifier that says so. Ed25519 takes no hash. */
  readonly hash: string | undefined;
  readonly algorithm: der.Value;
}

const MIN_RSA_BITS = 2048;
const SHA256_WITH_RSA = '1.2.840.113549.1.1.11';
const ECDSA_BY_CURVE: Readonly<Record<string, { hash: string; oid: string }>> = {
  prime256v1: { hash: 'sha256', oid: '1.2.840.10045.4.3.2' },
  secp384r1: { hash: 'sha384', oid: '1.2.840.10045.4.3.3' },
  secp521r1: { hash: 'sha512', oid: '1.2.840.10045.4.3.4' },
};

/** Reads PKCS#1, SEC1 or PKCS#8. */
export function readPrivateKey(pem: string): PrivateKey {
  if (/BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: *4,ENCRYPTED/.test(pem)) {
    throw new CredentialError('the private key is encrypted');
  }
  let key: KeyObject;
  try {
    key = createPrivateKey(pem);
  } catch {
    throw new CredentialError('the private key is not PEM, or is damaged');
  }
  const { namedCurve = '', modulusLength = 0 } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'rsa' && modulusLength >= MIN_RSA_BITS) {
    return { key, hash: 'sha256', algorithm: der.sequence(der.oid(SHA256_WITH_RSA), der.nothing()) };
  }
  const ecdsa = ECDSA_BY_CURVE[namedCurve];
  if (ecdsa) return { key, hash: ecdsa.hash, algorithm: der.sequence(der.oid(ecdsa.oid)) };
  throw new CredentialError(
    `unsupported key type: use RSA of ${MIN_RSA_BITS} bits or more, or ECDSA P-256, P-384 or P-521`,
  );
}

export function keysMatch(publicKey: KeyObject, privateKey: KeyObject): boolean {
  // Across key types, `equals` leaves an OpenSSL error behind that fails a later, unrelated call.
  return publicKey.asymmetricKeyType === privateKey.asymmetricKeyType && publicKey.equals(createPublicKey(privateKey));
}

/** Finds the key's certificate in a bundle. A CA renewed with the same key is there twice: take the longer-lived. */
export function readSigner(bundle: string, key: string): { certificate: ParsedCertificate; privateKey: PrivateKey } {
  const certificates = parseCertificates(bundle);
  const privateKey = readPrivateKey(key);
  const [certificate] = certificates
    .filter(({ publicKey }) => keysMatch(publicKey, privateKey.key))
    .toSorted((a, b) => b.notAfter.getTime() - a.notAfter.getTime());
  if (!certificate) throw new CredentialError('the private key does not match the certificate');
  return { certificate, privateKey };
}
