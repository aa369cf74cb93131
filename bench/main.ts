import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Client } from '../src/kube/client.js';
import { loadEndpoint } from '../src/kube/endpoint.js';
import { messageOf } from '../src/kube/errors.js';
import { Http2Transport } from '../src/kube/transport.js';
import type { Figure, Row } from './row.js';
import { table } from './table.js';

const RESULTS = 'out/bench.json';
const ROWS = readdirSync(new URL('rows', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));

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
  mkdirSync('out', { recursive: true });
  for (const name of names) {
    console.error(`Measuring ${name}`);
    const { measure } = (await import(`./rows/${name}.js`)) as { measure: Row };
    try {
      rows[name] = await measure({ host, rounds });
    } catch (error) {
      // The other rows take long, and are still worth having.
      console.error(`error in ${name}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
    writeFileSync(RESULTS, `${JSON.stringify({ date: new Date(), machine, rows }, undefined, 2)}\n`);
  }
  host.close();
  console.log(`\n${table(rows)}\n\nThe samples are in ${RESULTS}`);
}

await main().catch((error: unknown) => {
  console.error(`error: ${messageOf(error)}`);
  process.exitCode = 1;
});
