import { isIPv4 } from 'node:net';

const IPV4_MAPPED_PREFIX = '00000000000000000000ffff';

/** A URL host is the one canonical IPv6 form that Node offers: compressed, and all in hex. */
function compress(ipv6: string): string {
  return new URL(`https://[${ipv6}]`).hostname.slice(1, -1);
}

/** The 4 or 16 bytes of a valid address. */
export function ipToBytes(address: string): Buffer {
  if (isIPv4(address)) return Buffer.from(address.split('.').map(Number));
  const [head = '', tail = ''] = compress(address)
    .split('::')
    .map((half) => half.replaceAll(/:?([\da-f]+)/g, (_, group: string) => group.padStart(4, '0')));
  return Buffer.from(head + tail.padStart(32 - head.length, '0'), 'hex');
}

/** The canonical text of 4 or 16 bytes. An IPv4-mapped address is IPv4, as in Go. */
export function ipFromBytes(bytes: Buffer): string {
  const hex = bytes.toString('hex');
  if (bytes.length === 4 || hex.startsWith(IPV4_MAPPED_PREFIX)) return bytes.subarray(-4).join('.');
  return compress(hex.replaceAll(/(.{4})(?!$)/g, '$1:'));
}
