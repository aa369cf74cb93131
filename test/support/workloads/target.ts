import type { Client } from '../../../src/kube/client.js';
import { SERVICE_ACCOUNTS, NAMESPACES, STORAGE_CLASSES, type StorageClass } from '../../../src/kube/resources.js';
import { eventually } from '../eventually.js';
import { host, read, uniqueName } from '../host.js';
import { type Command, helm, kubectl } from '../shell.js';
import { Space } from './space.js';

export interface Cluster {
  readonly name: string;
  readonly client: Client;
  /** A path. */
  readonly kubeconfig: string;
  /** The DNS domain, such as `cluster.local`. */
  readonly domain: string;
}

/** A cluster with room on three nodes. Behaviours know no more than this, so they cannot tell a tenant from the host. */
export interface Target extends Cluster {
  readonly kubectl: Command;
  readonly helm: Command;
  /** A fresh namespace that enforces Pod Security `baseline`. */
  namespace(name?: string): Promise<Space>;
  /** Has the host offer a class that binds at once, and returns its name when the target shows it. */
  immediateClass(): Promise<string>;
  /** Asks for all that the two above made to be deleted. */
  cleanUp(): Promise<void>;
}

export function createTarget(cluster: Cluster): Target {
  const { client, kubeconfig } = cluster;
  const namespaces: string[] = [];
  const classes: StorageClass[] = [];
  const target: Target = {
    ...cluster,
    kubectl: (args, options) => kubectl([`--kubeconfig=${kubeconfig}`, ...args], options),
    helm: (args, options) => helm([`--kubeconfig=${kubeconfig}`, ...args], options),
    namespace: async (name = uniqueName('workloads')) => {
      const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
      await client.create(NAMESPACES, { metadata: { name, labels } });
      namespaces.push(name);
      await eventually(() => read(SERVICE_ACCOUNTS, { namespace: name, name: 'default' }, client));
      return new Space(target, name);
    },
    immediateClass: async () => {
      const metadata = { name: uniqueName('immediate') };
      const wanted = { metadata, provisioner: 'lab.local/volumes', volumeBindingMode: 'Immediate' };
      classes.push(await host.create(STORAGE_CLASSES, wanted));
      await eventually(() => read(STORAGE_CLASSES, metadata, client));
      return metadata.name;
    },
    cleanUp: async () => {
      await Promise.all([
        ...classes.splice(0).map((storageClass) => host.delete(STORAGE_CLASSES, storageClass)),
        ...namespaces.splice(0).map((name) => client.delete(NAMESPACES, { metadata: { name } })),
      ]);
    },
  };
  return target;
}

/** Something that tests share. The first to ask makes it, so any test can also run alone. */
export function shared<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** The host itself, for pods that belong to no tenant. */
export const hostTarget = () =>
  createTarget({ name: 'host', client: host, kubeconfig: process.env.KUBECONFIG ?? '', domain: 'cluster.local' });
