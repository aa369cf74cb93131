import ipaddr from 'ipaddr.js';

/** The 4 or 16 bytes of a valid address. */
export const ipToBytes = (address: string): Buffer => Buffer.from(ipaddr.parse(address).toByteArray());

/** The canonical text of 4 or 16 bytes. An IPv4-mapped address is IPv4, as in Go. */
export const ipFromBytes = (bytes: Buffer): string =>
  ipaddr.process(ipaddr.fromByteArray([...bytes]).toString()).toString();
