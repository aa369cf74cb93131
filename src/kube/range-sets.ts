import { type IpBlock, canonicalRange, commonBlock, parseRange } from './ranges.js';

/** A range as numbers, for sets that are too large to compare as text. */
interface Span {
  readonly cidr: string;
  readonly width: 32 | 128;
  readonly first: bigint;
  readonly last: bigint;
}

function spanOf(text: string): Span[] {
  const cidr = canonicalRange(text) ?? '';
  const [address, bits = 0] = parseRange(cidr) ?? [];
  if (!address) return [];
  const width = address.kind() === 'ipv4' ? 32 : 128;
  const first = address.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return [{ cidr, width, first, last: first + (1n << BigInt(width - bits)) - 1n }];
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
    return canonicalRange(from.cidr.replace(/\d+$/, String(from.width - distance(from.first, to.last)))) ?? [];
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
    .filter((span) => contains(whole, span) && span.cidr !== whole.cidr);
  const except = [...new Set([...(block.except ?? []), ...inside.map(({ cidr }) => cidr)])];
  return except.length > 0 ? { cidr: block.cidr, except } : block;
}

/** `commonBlock` with one block that has many exceptions, which are then read only once. */
export function overlapWith({ cidr, except = [] }: IpBlock): (other: IpBlock) => IpBlock | undefined {
  let excepted: Span[] | undefined;
  return (other) => {
    const [span] = spanOf(commonBlock({ cidr }, { cidr: other.cidr })?.cidr ?? '');
    if (!span) return undefined;
    excepted ??= except.flatMap(spanOf);
    const near = excepted.filter((one) => contains(one, span) || contains(span, one));
    return commonBlock({ cidr, except: near.map((one) => one.cidr) }, other);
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
