import dns from 'node:dns';
import { join } from 'node:path';
import { types } from 'node:util';
import { COMPONENT_LABEL } from '../../../src/api/labels.js';
import { ETCD_PORT } from '../../../src/api/names.js';
import { perform } from '../../../src/backup/perform.js';
import { FOLDERS, type Folders } from '../../../src/backup/task.js';
import type { Container, Pod } from '../../../src/kube/resources.js';
import { run } from '../shell.js';
import { relocate, type Runtime, volumeFolder } from './container.js';
import type { Network } from './network.js';

export const isBackupPod = ({ metadata }: Pod): boolean => metadata.labels?.[COMPONENT_LABEL] === 'backup';

/** A task dials etcd by its Service's name. Until the returned function is called, such names lead to their pods. */
export function resolveEtcdNames(network: Network): () => void {
  const { lookup } = dns;
  const local = (name: string) =>
    name.endsWith('.svc') ? (network.resolve(name, ETCD_PORT)?.host ?? '127.0.0.1') : name;
  dns.lookup = ((name: string, ...rest: unknown[]) =>
    Reflect.apply(lookup, dns, [local(name), ...rest])) as typeof lookup;
  return () => {
    dns.lookup = lookup;
  };
}

/** Jest gives a test file an `Error` of its own, and the S3 client needs those of `node:fs` to be instances of it. */
export function recognizeNodeErrors(): void {
  const isInstance = Function.prototype[Symbol.hasInstance];
  Object.defineProperty(Error, Symbol.hasInstance, {
    value(this: unknown, candidate: unknown): boolean {
      return isInstance.call(this, candidate) || (this === Error && types.isNativeError(candidate));
    },
  });
}

/** Runs the pod's containers in turn, and returns the first one's termination message. */
export async function runBackupPod(runtime: Runtime, pod: Pod): Promise<string | undefined> {
  const folders = Object.fromEntries(Object.keys(FOLDERS).map((name) => [name, volumeFolder(runtime, pod, name)]));
  const step = async ({ command: [program] = [], args = [] }: Container) => {
    if (!program)
      return JSON.stringify(await perform(JSON.parse(args[1]?.replaceAll('$$', '$') ?? ''), folders as Folders));
    return run(
      join(runtime.tools, program),
      args.map((flag) => relocate(runtime, pod, flag)),
    );
  };
  const messages: string[] = [];
  for (const container of [...(pod.spec?.initContainers ?? []), ...(pod.spec?.containers ?? [])])
    messages.push(await step(container));
  return messages[0];
}
