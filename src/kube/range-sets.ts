import ipaddr from 'ipaddr.js';
import { type IpBlock, commonBlock, parseRange } from './ranges.js';

/** A range as numbers, for sets that are too large to compare as text. */
interface Span {
  readonly width: 32 | 128;
  readonly first: bigint;
  readonly last: bigint;
}

function cidrOf({ width, first, last }: Span): string {
  const bytes = Buffer.from(first.toString(16).padStart(width / 4, '0'), 'hex');
  return `${ipaddr.fromByteArray([...bytes]).toString()}/${width - distance(first, last)}`;
}

function spanOf(text: string): Span[] {
  const [address, bits = 0] = parseRange(text) ?? [];
  if (!address) return [];
  const width = address.kind() === 'ipv4' ? 32 : 128;
  const low = (1n << BigInt(width - bits)) - 1n;
  const last = address.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n) | low;
  return [{ width, first: last - low, last }];
}

const contains = (outer: Span, inner: Span): boolean =>
  outer.width === inner.width && outer.first <= inner.first && inner.last <= outer.last;

/** How many low bits it takes to hold both addresses in one range. */
const distance = (a: bigint, b: bigint): number => (a === b ? 0 : (a ^ b).toString(2).length);

function summarizeFamily(spans: readonly Span[], most: number): string[] {
  const outermost: Span[] = [];
  for (const span of spans.toSorted((a, b) => Number(a.first - b.first || b.last - a.last)))
    if (span.first > (outermost.at(-1)?.last ?? -1n)) outermost.push(span);
  const gaps = outermost.slice(1).map((span, index) => distance(outermost[index]?.first ?? 0n, span.first));
  const widestJoined = gaps.toSorted((a, b) => b - a)[most - 1] ?? -1;
  const starts = outermost.flatMap((_span, index) => ((gaps[index - 1] ?? Infinity) > widestJoined ? index : []));
  return starts.flatMap((start, group) => {
    const [from, to] = [outermost[start], outermost[(starts[group + 1] ?? outermost.length) - 1]];
    if (!from || !to) return [];
    const low = (1n << BigInt(distance(from.first, to.last))) - 1n;
    return cidrOf({ width: from.width, first: from.first & ~low, last: to.last | low });
  });
}

/** At most `most` ranges of each IP family that hold all of these, in order. The closest neighbours are joined first. */
export function summarize(
  ranges: readonly string[],
  most: number,
  only: { readonly within: readonly string[]; readonly outside: readonly string[] } = {
    within: ['0.0.0.0/0', '::/0'],
    outside: [],
  },
): string[] {
  const [within, outside] = [only.within.flatMap(spanOf), only.outside.flatMap(spanOf)];
  const spans = ranges
    .flatMap(spanOf)
    .filter((span) => within.some((one) => contains(one, span)) && !outside.some((one) => contains(one, span)));
  return [32, 128].flatMap((family) =>
    summarizeFamily(
      spans.filter(({ width }) => width === family),
      most,
    ),
  );
}

/** The block, with those of the ranges that lie inside it as further exceptions. */
export function excepting(block: IpBlock, ranges: readonly string[]): IpBlock {
  const [whole] = ranges.length > 0 ? spanOf(block.cidr) : [];
  if (!whole) return block;
  const inside = ranges
    .filter((range) => range.includes(':') === (whole.width === 128))
    .flatMap(spanOf)
    .filter((span) => contains(whole, span) && !contains(span, whole));
  const except = [...new Set([...(block.except ?? []), ...inside.map(cidrOf)])];
  return except.length > 0 ? { cidr: block.cidr, except } : block;
}

/** `commonBlock` with one block that has many exceptions, which are then read only once. */
export function overlapWith({ cidr, except = [] }: IpBlock): (other: IpBlock) => IpBlock | undefined {
  const [whole] = spanOf(cidr);
  let excepted: Span[] | undefined;
  return (other) => {
    const [asked] = other.cidr.includes(':') === (whole?.width === 128) ? spanOf(other.cidr) : [];
    if (!whole || !asked || !(contains(whole, asked) || contains(asked, whole))) return undefined;
    const span = contains(whole, asked) ? asked : whole;
    excepted ??= except.flatMap(spanOf);
    if (excepted.some((one) => contains(one, span))) return undefined;
    const inside = excepted.filter((one) => contains(span, one)).map(cidrOf);
    const common = inside.length > 0 ? { cidr: cidrOf(span), except: inside } : { cidr: cidrOf(span) };
    return other.except?.length ? commonBlock(common, other) : common;
  };
}

/** Those of the addresses that lie in any of the blocks. */
export function addressesIn(blocks: readonly IpBlock[], addresses: readonly string[]): string[] {
  const read = blocks.map(({ cidr, except = [] }) => ({ whole: spanOf(cidr), excepted: except.flatMap(spanOf) }));
  return addresses.filter((address) =>
    spanOf(address).some((span) => {
      const holdsIt = (one: Span): boolean => contains(one, span);
      return read.some(({ whole, excepted }) => whole.some(holdsIt) && !excepted.some(holdsIt));
    }),
  );
}

function halvesOf({ width, first, last }: Span): Span[] {
  const size = (last - first + 1n) / 2n;
  return [first, first + size].map((start) => ({ width, first: start, last: start + size - 1n }));
}

function around(span: Span, holes: readonly Span[]): Span[] {
  if (holes.some((hole) => contains(hole, span))) return [];
  const inside = holes.filter((hole) => contains(span, hole));
  return inside.length === 0 ? [span] : halvesOf(span).flatMap((half) => around(half, inside));
}

/** The same addresses in blocks that do not meet, and that need none of these ranges as an exception. */
export function splitAround(block: IpBlock, ranges: ReadonlySet<string>): IpBlock[] {
  const { cidr, except = [] } = block;
  const holes = except.filter((range) => ranges.has(range)).flatMap(spanOf);
  if (holes.length === 0) return [block];
  const others = except.filter((range) => !ranges.has(range)).flatMap(spanOf);
  return spanOf(cidr)
    .flatMap((whole) => around(whole, holes))
    .filter((part) => !others.some((other) => contains(other, part)))
    .map((part) => {
      const inside = others.filter((other) => contains(part, other)).map(cidrOf);
      return inside.length > 0 ? { cidr: cidrOf(part), except: inside } : { cidr: cidrOf(part) };
    });
}
