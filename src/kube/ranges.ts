import ipaddr from 'ipaddr.js';

/** Ranges of addresses, as a NetworkPolicy writes them. */
export interface Block {
  readonly cidr: string;
  readonly except?: string[];
}

type Range = [ipaddr.IPv4 | ipaddr.IPv6, number];

/** A lone address is a range of one. Go reads an IPv4-mapped range as IPv4, so that form counts as none. */
function parse(text: string): Range | undefined {
  const cidr = text.includes('/') ? text : `${text}/${text.includes(':') ? 128 : 32}`;
  if (!ipaddr.isValidCIDR(cidr)) return undefined;
  const range = ipaddr.parseCIDR(cidr);
  return range[0].range() === 'ipv4Mapped' ? undefined : range;
}

/** The one spelling of a range that every reader agrees on, or undefined if it is not a range. */
export function canonicalRange(text: string): string | undefined {
  const [address, bits] = parse(text) ?? [];
  if (!address) return undefined;
  const family = address.kind() === 'ipv4' ? ipaddr.IPv4 : ipaddr.IPv6;
  return `${family.networkAddressFromCIDR(`${address.toString()}/${bits}`).toString()}/${bits}`;
}

/** Whether an address or a range lies wholly in another. */
export function isWithin(inner: string, outer: string): boolean {
  const [small, large] = [parse(inner), parse(outer)];
  if (!small || !large || small[0].kind() !== large[0].kind()) return false;
  return small[1] >= large[1] && small[0].match(...large);
}

export const isInAny = (inner: string, ranges: readonly string[] = []): boolean =>
  ranges.some((range) => isWithin(inner, range));

export const isInBlock = (inner: string, { cidr, except }: Block): boolean =>
  isWithin(inner, cidr) && !isInAny(inner, except);

/** The addresses that are in both, if there are any. Two ranges either nest or do not meet. */
export function commonBlock(a: Block, b: Block): Block | undefined {
  const cidr = canonicalRange(isWithin(a.cidr, b.cidr) ? a.cidr : isWithin(b.cidr, a.cidr) ? b.cidr : '');
  const holes = [...(a.except ?? []), ...(b.except ?? [])].map(canonicalRange);
  if (!cidr || !holes.every((hole) => hole !== undefined) || isInAny(cidr, holes)) return undefined;
  const except = [...new Set(holes.filter((hole) => isWithin(hole, cidr)))];
  return except.length > 0 ? { cidr, except } : { cidr };
}
