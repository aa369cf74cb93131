import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KeyPair } from './certificate.js';

export interface OpensslOptions {
  /** Default: a new P-256 key. */
  readonly key?: string;
  readonly subject?: string;
  /** Default: 30. */
  readonly days?: number;
  /** Default: those of a CA. */
  readonly extensions?: readonly string[];
  /** Default: self-signed. */
  readonly parent?: KeyPair;
  /** The ASN.1 string types that the subject may use. */
  readonly stringMask?: string;
}

export const CA_EXTENSIONS: readonly string[] = ['basicConstraints=critical,CA:TRUE', 'keyUsage=keyCertSign'];

export function ecKey(namedCurve = 'P-256', type: 'sec1' | 'pkcs8' = 'pkcs8'): string {
  return generateKeyPairSync('ec', { namedCurve }).privateKey.export({ type, format: 'pem' }).toString();
}

export function rsaKey(type: 'pkcs1' | 'pkcs8', modulusLength = 2048): string {
  return generateKeyPairSync('rsa', { modulusLength }).privateKey.export({ type, format: 'pem' }).toString();
}

/** For tests: a certificate as a user would make it, by an encoder that is not ours. */
export function opensslCertificate(options: OpensslOptions = {}): KeyPair {
  const { key = ecKey(), subject = '/O=Example/CN=user-ca', days = 30, extensions = CA_EXTENSIONS, parent } = options;
  const directory = mkdtempSync(join(tmpdir(), 'pki-'));
  const file = (name: string, content: string): string => {
    writeFileSync(join(directory, name), content);
    return name;
  };
  try {
    const config = `[req]\ndistinguished_name=dn\nstring_mask=${options.stringMask ?? 'utf8only'}\n[dn]\n`;
    const args = [
      ['req', '-x509', '-new', '-utf8', '-config', file('config', config), '-key', file('key', key)],
      ['-subj', subject, '-days', String(days)],
      extensions.flatMap((extension) => ['-addext', extension]),
      parent ? ['-CA', file('ca', parent.cert), '-CAkey', file('ca-key', parent.key)] : [],
    ];
    return { cert: execFileSync('openssl', args.flat(), { cwd: directory, encoding: 'utf8', stdio: 'pipe' }), key };
  } finally {
    rmSync(directory, { recursive: true });
  }
}
