import { pino } from 'pino';
import type { Client } from '../src/kube/client.js';
import { sleep } from '../src/kube/clock.js';
import { Informer, withInformers } from '../src/kube/informer.js';
import { type Pod, PODS } from '../src/kube/resources.js';
import { hostName } from '../src/syncer/naming.js';
import { inParallel, stopwatch, until } from './lab.js';

const CLIENTS = 4;
const PAUSE_MILLISECONDS = 50;

/** It never starts, so that no container competes with what is measured. */
export const gatedPod = (namespace: string, name: string): Pod => ({
  metadata: { namespace, name },
  spec: { containers: [{ name: 'main', image: 'busybox:1' }], schedulingGates: [{ name: 'example.com/bench' }] },
});

export const nameOnHost = (name: string): string => hostName({ namespace: 'default', name });

/** Watches the names, labels and status messages of a namespace's pods. */
export async function watchingPods<T>(
  client: Client,
  namespace: string,
  use: (pods: Informer<Pod>) => Promise<T>,
): Promise<T> {
  const trim = ({ metadata: { name, resourceVersion, labels }, status }: Pod): Pod => ({
    metadata: { namespace, name, resourceVersion, labels },
    status: { message: status?.message },
  });
  const pods = new Informer(client, PODS, { namespace, trim, log: pino({ level: 'error' }) });
  let result!: T;
  await withInformers([pods], new AbortController().signal, async () => {
    result = await use(pods);
  });
  return result;
}

/** Seconds from the first request until the watch has shown every pod, each under the name that `seenAs` gives. */
export async function timeBurst(
  client: Client,
  namespace: string,
  names: readonly string[],
  seenIn: Informer<Pod>,
  seenAs: (name: string) => string,
): Promise<number> {
  const missing = new Set(names.map(seenAs));
  const elapsed = stopwatch();
  let seconds = 0;
  const stop = seenIn.onChange(({ metadata }) => {
    if (missing.delete(metadata.name)) seconds = elapsed();
  });
  await inParallel(names, CLIENTS, (name) => client.create(PODS, gatedPod(namespace, name)));
  await until(`${names.length} pods`, () => missing.size === 0).finally(stop);
  return seconds;
}

/** Milliseconds until the watch shows a write's effect: from its request, and from its answer. */
export async function timeWrite(
  write: () => Promise<unknown>,
  seenIn: Informer<Pod>,
  isEffect: (pod: Pod) => boolean,
): Promise<{ fromRequest: number; fromAnswer: number }> {
  await sleep(PAUSE_MILLISECONDS);
  const elapsed = stopwatch();
  let seen: number | undefined;
  const stop = seenIn.onChange((pod) => {
    if (isEffect(pod)) seen ??= elapsed();
  });
  await write();
  const answered = elapsed();
  const seconds = await until('the effect of a write', () => seen, 20).finally(stop);
  return { fromRequest: 1000 * seconds, fromAnswer: 1000 * Math.max(0, seconds - answered) };
}

/** Makes one pod after another in a tenant until `during` ends. Gives the milliseconds from each request to its host pod. */
export async function trickle(
  api: Client,
  onHost: Informer<Pod>,
  prefix: string,
  during: Promise<unknown>,
): Promise<number[]> {
  const over = new AbortController();
  const ended = during.finally(() => over.abort());
  const samples: number[] = [];
  const write = async (): Promise<void> => {
    while (!over.signal.aborted) {
      const name = `${prefix}-${samples.length}`;
      const create = (): Promise<Pod> => api.create(PODS, gatedPod('default', name));
      samples.push((await timeWrite(create, onHost, ({ metadata }) => metadata.name === nameOnHost(name))).fromRequest);
    }
  };
  await Promise.all([ended, write()]);
  return samples;
}
