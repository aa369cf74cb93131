import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Client } from '../../../src/kube/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { PERSISTENT_VOLUMES, PODS, type Pod } from '../../../src/kube/resources.js';

// A storage system copies a volume as it was at one moment. `cp` does that only while nothing writes.

/** Runs `work` while the pods that use a PersistentVolume stand still. */
export type Freezer = (volume: string, work: () => Promise<void>) => Promise<void>;

const PATIENCE_MILLISECONDS = 30_000;

const CGROUPS = existsSync('/sys/fs/cgroup/cgroup.controllers')
  ? { root: '/sys/fs/cgroup', control: 'cgroup.freeze', on: '1', off: '0', report: 'cgroup.events', done: 'frozen 1' }
  : {
      root: '/sys/fs/cgroup/freezer',
      control: 'freezer.state',
      on: 'FROZEN',
      off: 'THAWED',
      report: 'freezer.state',
      done: 'FROZEN',
    };

/** A pod may end at any time, and its cgroup goes with it. */
function unlessGone<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (['ENOENT', 'ENODEV'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

const groupsIn = (parent: string, name: RegExp): string[] =>
  (unlessGone(() => readdirSync(parent)) ?? []).filter((one) => name.test(one)).map((one) => join(parent, one));

/** The lab has a cgroup namespace, so these are only its own. */
const podGroups = (): string[] =>
  groupsIn(CGROUPS.root, /^node-\d+$/).flatMap((node) =>
    ['', 'burstable', 'besteffort'].flatMap((qos) => groupsIn(join(node, 'kubepods', qos), /^pod[-0-9a-f]+$/)),
  );

const set = (group: string, state: string): void =>
  unlessGone(() => writeFileSync(join(group, CGROUPS.control), state, { flag: 'r+' }));

async function freeze(group: string): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MILLISECONDS; performance.now() < deadline; await sleep(5)) {
    // Under v1, a process that was busy is only caught by asking again.
    set(group, CGROUPS.on);
    const report = unlessGone(() => readFileSync(join(group, CGROUPS.report), 'utf8'));
    if (report === undefined || report.includes(CGROUPS.done)) return;
  }
  throw new Error(`the cgroup ${group} did not freeze`);
}

const claimsOf = ({ metadata, spec }: Pod): (string | undefined)[] =>
  (spec?.volumes ?? []).map((one) =>
    one.ephemeral ? `${metadata.name}-${one.name}` : one.persistentVolumeClaim?.claimName,
  );

async function groupsUsing(client: Client, volume: string): Promise<string[]> {
  const claim = (await client.get(PERSISTENT_VOLUMES, { name: volume }))?.spec?.claimRef;
  if (!claim?.name) return [];
  const pods = await client.list(PODS, { namespace: claim.namespace });
  const names = pods.filter((pod) => claimsOf(pod).includes(claim.name)).map(({ metadata }) => `pod${metadata.uid}`);
  return podGroups().filter((group) => names.includes(basename(group)));
}

async function whileFrozen(client: Client, volume: string, work: () => Promise<void>): Promise<void> {
  const groups = await groupsUsing(client, volume);
  try {
    for (const group of groups) await freeze(group);
    await work();
  } finally {
    for (const group of groups) set(group, CGROUPS.off);
  }
  if ((await groupsUsing(client, volume)).some((group) => !groups.includes(group)))
    throw new Error(`a pod started on volume ${volume} during its copy, which has to be made again`);
}

/** First thaws what an earlier process left frozen when it ended. */
export function startFreezer(client: Client): Freezer {
  for (const group of podGroups()) set(group, CGROUPS.off);
  // One at a time, or the copy of a pod's first volume would thaw it during that of its second.
  let last = Promise.resolve();
  return (volume, work) => {
    const turn = last.then(() => whileFrozen(client, volume, work));
    last = turn.catch(() => undefined);
    return turn;
  };
}
