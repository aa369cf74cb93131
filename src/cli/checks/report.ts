import { printable, type Terminal } from '../output.js';
import type { Check } from './check.js';

const COLOURS = { ok: 'green', waiting: 'dim', warning: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 'warning'.length + 2;

export function reportOf(checks: readonly Check[], { paint }: Pick<Terminal, 'paint'>): string {
  const indent = ' '.repeat(STATUS_WIDTH);
  const lines = checks.flatMap(({ name, status, detail, fix }) => [
    `${paint(COLOURS[status], status.padEnd(STATUS_WIDTH))}${printable(name)}: ${printable(detail)}`,
    ...(fix ? [`${indent}Fix: ${printable(fix)}`] : []),
  ]);
  return lines.map((line) => `${line}\n`).join('');
}
