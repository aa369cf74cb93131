import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Ranges of addresses, as a NetworkPolicy writes them. */
export interface IpBlock {
  readonly cidr: string;
  readonly except?: string[];
}

type Range = [ipaddr.IPv4 | ipaddr.IPv6, number];

/** A lone address is a range of one. Go reads an IPv4-mapped range as IPv4, so that form counts as none. */
export function parseRange(text: string): Range | undefined {
  const cidr = text.includes('/') ? text : `${text}/${text.includes(':') ? 128 : 32}`;
  // Left to itself, the library tries IPv6 first, and throws and catches an error for each IPv4 range.
  const family = text.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
  if (!family.isValidCIDR(cidr)) return undefined;
  const range = family.parseCIDR(cidr);
  return range[0].range() === 'ipv4Mapped' ? undefined : range;
}

/** 4 or 6, or 0 for what Kubernetes refuses: a zone, leading zeros, or an IPv4 address written as IPv6. */
export const addressFamily = (text: string): number => (!text.includes('%') && parseRange(text) ? isIP(text) : 0);

/** The same for a range in CIDR notation. */
export const cidrFamily = (text: string): number =>
  /\/(0|[1-9]\d*)$/.test(text) && parseRange(text) ? addressFamily(text.replace(/\/\d+$/, '')) : 0;

/** The one spelling of a valid address. An IPv4-mapped address is IPv4, as in Go. */
export const canonicalAddress = (address: string): string => ipaddr.process(address).toString();

/** The 4 or 16 bytes of a valid address. */
export const ipToBytes = (address: string): Buffer => Buffer.from(ipaddr.parse(address).toByteArray());

export const ipFromBytes = (bytes: Buffer): string => canonicalAddress(ipaddr.fromByteArray([...bytes]).toString());

/** The one spelling of a range that every reader agrees on, or undefined if it is not a range. */
export function canonicalRange(text: string): string | undefined {
  const [address, bits] = parseRange(text) ?? [];
  if (!address) return undefined;
  const family = address.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${family.networkAddressFromCIDR(`${address.toString()}/${bits}`).toString()}/${bits}`;
}

/** Whether an address or a range lies wholly in another. */
export function isWithin(inner: string, outer: string): boolean {
  const [small, large] = [parseRange(inner), parseRange(outer)];
  if (!small || !large || small[0].kind() !== large[0].kind()) return false;
  return small[1] >= large[1] && small[0].match(...large);
}

export const isInAny = (inner: string, ranges: readonly string[] = []): boolean =>
  ranges.some((range) => isWithin(inner, range));

export const isInBlock = (inner: string, { cidr, except }: IpBlock): boolean =>
  isWithin(inner, cidr) && !isInAny(inner, except);

/** The addresses that are in both, if there are any. Two ranges either nest or do not meet. */
export function commonBlock(a: IpBlock, b: IpBlock): IpBlock | undefined {
  const cidr = canonicalRange(isWithin(a.cidr, b.cidr) ? a.cidr : isWithin(b.cidr, a.cidr) ? b.cidr : '');
  const excepted = [...(a.except ?? []), ...(b.except ?? [])].map(canonicalRange);
  if (!cidr || !excepted.every((range) => range !== undefined) || isInAny(cidr, excepted)) return undefined;
  const except = [...new Set(excepted.filter((range) => isWithin(range, cidr)))];
  return except.length > 0 ? { cidr, except } : { cidr };
}
