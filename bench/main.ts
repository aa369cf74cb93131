import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Client } from '../src/kube/client.js';
import { loadEndpoint } from '../src/kube/endpoint.js';
import { messageOf } from '../src/kube/errors.js';
import { Http2Transport } from '../src/kube/transport.js';
import type { Figure, Row } from './row.js';

const RESULTS = 'out/bench.json';
const ROWS = readdirSync(new URL('rows', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));

function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Markdown, as in docs/performance.md. */
function table(figures: readonly Figure[]): string {
  const lines = figures.map(({ what, unit, samples, floor }) => {
    const cell = (values: readonly number[]): string => {
      const range = values.length > 1 ? ` (${Math.min(...values).toFixed(1)}–${Math.max(...values).toFixed(1)})` : '';
      return `${median(values).toFixed(1)} ${unit}${range}`;
    };
    return [what, cell(samples), floor ? cell(floor) : '', floor ? (median(samples) / median(floor)).toFixed(1) : ''];
  });
  const head = ['Figure', 'Median (range)', 'Floor', 'Ratio'];
  const widths = head.map((title, column) => Math.max(title.length, ...lines.map((line) => line[column]?.length ?? 0)));
  return [head, widths.map((width) => '-'.repeat(width)), ...lines]
    .map((line) => `| ${line.map((text, column) => text.padEnd(widths[column] ?? 0)).join(' | ')} |`)
    .join('\n');
}

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { only: { type: 'string' }, rounds: { type: 'string', default: '3' } } });
  const names = values.only?.split(',') ?? ROWS;
  const rounds = Number(values.rounds);
  if (!names.every((name) => ROWS.includes(name))) throw new Error(`--only takes some of ${ROWS.join(',')}`);
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds must be a whole number above 0');
  // Anywhere else, KUBECONFIG may name a cluster that somebody cares about.
  if (!process.env.CAPN_LAB_AUDIT_LOG) throw new Error('this runs only in the lab: use make bench');

  const machine = {
    cpu: cpus()[0]?.model,
    cores: availableParallelism(),
    memoryGiB: Math.round(totalmem() / 2 ** 30),
    load: loadavg()[0],
  };
  const host = new Client(new Http2Transport(loadEndpoint()), 'bench');
  const rows: Record<string, Figure[]> = {};
  try {
    for (const name of names) {
      console.error(`Measuring ${name}`);
      const { measure } = (await import(`./rows/${name}.js`)) as { measure: Row };
      rows[name] = await measure({ host, rounds });
    }
  } finally {
    host.close();
  }
  mkdirSync('out', { recursive: true });
  writeFileSync(RESULTS, `${JSON.stringify({ date: new Date(), machine, rows }, undefined, 2)}\n`);
  console.log(`\n${table(Object.values(rows).flat())}\n\nThe samples are in ${RESULTS}`);
}

await main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
