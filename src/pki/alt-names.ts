import { isIP } from 'node:net';
import { canonicalAddress } from '../kube/ranges.js';

// No length limits: a name built from a long cluster name must not stop the whole certificate.
const DNS_NAME = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;

/** One spelling for each name, sorted, so that two lists can be compared. Throws on text that cannot be a SAN. */
export function normalizeAltNames(names: readonly string[]): string[] {
  const normal = names.map(normalize).filter((name) => name !== '');
  return [...new Set(normal)].toSorted();
}

function normalize(given: string): string {
  const name = given.replace(/\.$/, '');
  // Node accepts a zone (fe80::1%eth0), which a certificate cannot hold.
  if (isIP(name) !== 0 && !name.includes('%')) return canonicalAddress(name);
  if (name === '' || DNS_NAME.test(name)) return name.toLowerCase();
  throw new Error(
    `${JSON.stringify(given)} cannot be a subject alternative name: use an IP address or an ASCII DNS name`,
  );
}
