import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect } from '@jest/globals';
import type { Check } from '../../src/cli/checks/check.js';
import { eventually } from './eventually.js';
import { type Command, CommandError, type RunOptions, run } from './shell.js';
import type { ClusterName } from './tenant.js';

export const BUNDLE = fileURLToPath(new URL('../../dist/capn.js', import.meta.url));

export const capn: Command = (args, options) => run(process.execPath, [BUNDLE, ...args], options);

/** Of the host, if no Cluster is given. It also holds the exit status to the checks. */
export async function doctor(cluster?: ClusterName, options?: RunOptions): Promise<Check[]> {
  const target = cluster ? [cluster.name, '-n', cluster.namespace] : [];
  const { stdout, exitCode } = await capn(['doctor', ...target, '-o', 'json'], options).then(
    (text) => ({ stdout: text, exitCode: 0 }),
    (error: unknown) => (error instanceof CommandError && error.stdout ? error : Promise.reject(error)),
  );
  const { checks } = JSON.parse(stdout) as { checks: Check[] };
  expect(exitCode).toBe(checks.some(({ status }) => status === 'failed') ? 1 : 0);
  return checks;
}

export const checkLike = (name: string, cause: RegExp, fix: RegExp, status = 'failed') =>
  expect.objectContaining({ name, status, detail: expect.stringMatching(cause), fix: expect.stringMatching(fix) });

export function untilDoctorFinds(
  cluster: ClusterName | undefined,
  ...wanted: Parameters<typeof checkLike>
): Promise<void> {
  return eventually(async () => expect(await doctor(cluster)).toContainEqual(checkLike(...wanted)), 120);
}

export function untilDoctorPasses(cluster?: ClusterName): Promise<Check[]> {
  return eventually(async () => {
    const checks = await doctor(cluster);
    expect(checks.filter(({ status }) => status !== 'ok')).toEqual([]);
    return checks;
  }, 180);
}

/** Keeps a `capn` running from its first line of output until `use` ends. Then it must exit cleanly on SIGINT. */
export async function whileRunning(
  args: string[],
  env: object,
  use: (line: string) => Promise<unknown>,
): Promise<void> {
  const child = spawn(process.execPath, [BUNDLE, ...args], { env: { ...process.env, ...env } });
  const closed = once(child, 'close');
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const)
    child[stream].on('data', (chunk) => (output[stream] += String(chunk)));
  try {
    await eventually(() =>
      expect(output).toMatchObject({
        stdout: expect.stringContaining('\n'),
        stderr: expect.stringContaining('Ctrl-C'),
      }),
    );
    await use(output.stdout.trim());
  } finally {
    child.kill('SIGINT');
  }
  expect(await closed).toEqual([0, null]);
}
