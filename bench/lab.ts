import { execFile, execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { Client } from '../src/kube/client.js';
import { sleep } from '../src/kube/clock.js';
import type { Endpoint } from '../src/kube/endpoint.js';
import { messageOf } from '../src/kube/errors.js';
import { NAMESPACES, SERVICE_ACCOUNTS } from '../src/kube/resources.js';
import { Http2Transport } from '../src/kube/transport.js';

const PATIENCE_SECONDS = 600;

/** The first value that the check gives. An error counts as not yet. */
export async function until<T>(
  what: string,
  check: () => Promise<T | undefined | false> | T | undefined | false,
  pauseMilliseconds = 100,
): Promise<T> {
  const deadline = performance.now() + PATIENCE_SECONDS * 1000;
  let cause = '';
  while (performance.now() < deadline) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = `: ${messageOf(error)}`;
    }
    await sleep(pauseMilliseconds);
  }
  throw new Error(`waited ${PATIENCE_SECONDS} s for ${what}${cause}`);
}

export function stopwatch(): () => number {
  const start = performance.now();
  return () => (performance.now() - start) / 1000;
}

/** Visits each item, so many at a time. */
export async function inParallel<T>(
  items: readonly T[],
  workers: number,
  visit: (item: T) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const work = async (): Promise<void> => {
    for (const item of queue) await visit(item);
  };
  await Promise.all(Array.from({ length: workers }, work));
}

export const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => `${prefix}-${index}`);

export async function kubectl(namespace: string, ...words: string[]): Promise<void> {
  await promisify(execFile)('kubectl', ['--namespace', namespace, ...words], { maxBuffer: Number.POSITIVE_INFINITY });
}

export function apply(namespace: string, manifests: string): void {
  execFileSync('kubectl', ['apply', '--namespace', namespace, '-f', '-'], { input: manifests });
}

/** Waits for the namespace to go too, so that its removal does not slow the next round. */
export async function inNamespace<T>(host: Client, use: (namespace: string) => Promise<T>): Promise<T> {
  const name = `bench-${randomBytes(3).toString('hex')}`;
  const namespace = await host.create(NAMESPACES, { metadata: { name } });
  try {
    await until('the default ServiceAccount', () => host.get(SERVICE_ACCOUNTS, { namespace: name, name: 'default' }));
    return await use(name);
  } finally {
    await host.delete(NAMESPACES, namespace);
    await until(`namespace ${name} to go`, async () => !(await host.get(NAMESPACES, { name })), 1000);
  }
}

/**
 * Waits for a path to answer. A new connection is tried every 100 ms without waiting for the one before,
 * since a Service with no endpoint may drop a packet in silence.
 */
export async function answered(endpoint: Endpoint, path: string): Promise<void> {
  const trying = new Set<Client>();
  const done = new AbortController();
  const attempt = async (): Promise<void> => {
    const client = new Client(new Http2Transport(endpoint, { timeoutMilliseconds: 2000 }), 'bench');
    trying.add(client);
    await client.text(path).then(
      () => done.abort(),
      () => undefined,
    );
    trying.delete(client);
    client.close();
  };
  const elapsed = stopwatch();
  for (; !done.signal.aborted && elapsed() < PATIENCE_SECONDS; await sleep(100, done.signal)) void attempt();
  for (const client of trying) client.close();
  if (!done.signal.aborted) throw new Error(`waited ${PATIENCE_SECONDS} s for ${endpoint.server}${path}`);
}
