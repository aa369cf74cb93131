import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from '../../support/eventually.js';
import { WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';

export const ECHO = 'while read line; do echo "got $line"; done';

export const PROTOCOLS = [
  { protocol: 'WebSocket', webSockets: 'true', verb: 'GET' },
  { protocol: 'SPDY', webSockets: 'false', verb: 'POST' },
];

interface Session {
  /** Waits for standard output or error to match, typing the line again and again if one is given. */
  until(wanted: RegExp, line?: string): Promise<RegExpExecArray>;
}

/** Keeps a kubectl running, with its input open, for as long as `use` takes. */
export async function during(space: Space, args: string[], env: object, use: (session: Session) => Promise<unknown>) {
  const flags = [`--kubeconfig=${space.target.kubeconfig}`, `--namespace=${space.name}`];
  const child = spawn('kubectl', [...flags, ...args], { env: { ...process.env, ...env } });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += String(chunk)));
  // If kubectl has ended, its output tells why.
  child.stdin.on('error', () => undefined);
  const until: Session['until'] = (wanted, line) =>
    eventually(() => {
      if (line) child.stdin.write(`${line}\n`);
      const match = wanted.exec(output);
      if (!match) throw new Error(`kubectl ${args.join(' ')} did not print ${wanted}:\n${output}`);
      return match;
    }, WAIT_SECONDS);
  try {
    await use({ until });
  } finally {
    child.kill();
    await closed;
  }
}
