import { expect } from '@jest/globals';
import { bootstrapSecretName } from '../../src/api/names.js';
import { aborted } from '../../src/kube/clock.js';
import type { KubeObject } from '../../src/kube/objects.js';
import { NODES, type Secret } from '../../src/kube/resources.js';
import type { Request } from '../../src/kube/transport.js';
import { expectNothingLeft, expectWorking, objectsIn } from './checks.js';
import { type Intercept, runLocalManager, whileManaged } from './manager.js';
import { createTenant, deleteCluster, untilMachines, untilSettled } from './tenant.js';

export const isWrite = ({ method }: Request): boolean => method !== 'GET';

/** The path of the object that a write is about, even if it creates it. */
export function targetOf({ method, path, body }: Request): string {
  const [bare = ''] = path.split('?');
  return method === 'POST' ? `${bare}/${(JSON.parse(body ?? '') as KubeObject).metadata.name}` : bare;
}

/** The file of the encryption keys is named by its contents, which are random. */
export const withoutKeyDigest = (text: string): string => text.replaceAll(/config-[0-9a-f]{10}\.yaml/g, 'config.yaml');

/** Looks after a namespace until the signal. It sends through `record` each request that it lets through. */
export type Regime = (namespace: string, record: Intercept, signal: AbortSignal) => Promise<void>;

export const undisturbed: Regime = (namespace, record, signal) => runLocalManager({ namespace }, signal, record);

/** Cuts the manager off after each chosen write, counted from 1, before it sees the answer. Then starts another. */
export function dyingAfter(isFatal: (write: number) => boolean): Regime {
  return async (namespace, record, signal) => {
    const runs: Promise<void>[] = [];
    let writes = 0;
    while (!signal.aborted) {
      const death = new AbortController();
      const life = AbortSignal.any([signal, death.signal]);
      let cutOff = false;
      const run = runLocalManager({ namespace }, life, async (request, send) => {
        if (cutOff) throw new Error('the manager is dead');
        if (!isWrite(request) || !isFatal(++writes)) return record(request, send);
        cutOff = true;
        await record(request, send).finally(() => death.abort());
        throw new Error('the manager died before the answer');
      });
      runs.push(run);
      await Promise.race([run, aborted(life)]);
    }
    await Promise.all(runs);
  };
}

export interface Life {
  /** A line for each object of the Available cluster, without what is random. */
  readonly inventory: readonly string[];
  /** The target of each write that the host or the tenant accepted. */
  readonly writes: readonly string[];
}

function inventoryLine(object: KubeObject, machines: readonly string[]): string {
  const { name, labels, finalizers = [], ownerReferences = [] } = object.metadata;
  const random = object.kind === 'Pod' || object.kind === 'PersistentVolume';
  return JSON.stringify({
    kind: object.kind,
    name: random ? '' : machines.reduce((text, machine) => text.replace(machine, 'MACHINE'), name),
    labels: Object.keys(labels ?? {}).sort(),
    finalizers: finalizers.toSorted(),
    owners: ownerReferences.map(({ kind }) => kind).sort(),
    keys: Object.keys((object as Secret).data ?? {})
      .map(withoutKeyDigest)
      .sort(),
  });
}

/** Makes a Cluster with two workers under the regime, and deletes it again. */
export async function liveThrough(namespace: string, regime: Regime): Promise<Life> {
  const writes: string[] = [];
  const record: Intercept = async (request, send) => {
    const response = await send();
    if (isWrite(request) && response.status < 300) writes.push(targetOf(request));
    return response;
  };
  return whileManaged(
    (signal) => regime(namespace, record, signal),
    async () => {
      const tenant = await createTenant({ namespace, name: 'demo', workers: 2 });
      await untilSettled(tenant);
      await expectWorking(tenant);
      const machines = (await untilMachines(tenant, 2)).map(({ metadata }) => metadata.name);
      expect((await tenant.client.list(NODES)).map(({ metadata }) => metadata.name)).toEqual(machines);

      const writtenOnce = [
        'demo-ca',
        'demo-etcd',
        'demo-proxy',
        'demo-sa',
        'demo-gateway',
        ...machines.map(bootstrapSecretName),
      ];
      const secrets = writes.flatMap((target) => /\/secrets\/(.*)/.exec(target)?.[1] ?? []);
      expect(secrets.filter((name) => writtenOnce.includes(name)).sort()).toEqual(writtenOnce.sort());

      const inventory = (await objectsIn(namespace)).map((object) => inventoryLine(object, machines)).sort();
      await deleteCluster(tenant);
      await expectNothingLeft(namespace);
      return { inventory, writes };
    },
  );
}
