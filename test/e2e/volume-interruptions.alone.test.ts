import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { COPY_LABEL, REPLACED_LABEL } from '../../src/api/labels.js';
import { NESTED_BACKUPS } from '../../src/api/nested-backup.js';
import { sleep } from '../../src/kube/clock.js';
import { CLAIMS, NODES, PODS, type Pod } from '../../src/kube/resources.js';
import { eventually } from '../support/eventually.js';
import { host, managerPods, read, scaleManager } from '../support/host.js';
import { site } from '../support/site.js';
import { onHost, workloadNamespace } from '../support/syncer.js';
import * as files from './volume-backups/files.js';
import { backupStatus, restorePhases, untilNoRunIsLeft } from './volume-backups/support.js';

// These run alone, because they cordon a node and kill the manager.

const { backUp, inPod, listing } = files;
const setting = files.useSetting('volume-interruptions');

const podsOfRuns = (namespace: string) => host.list(PODS, { namespace, labelSelector: COPY_LABEL });

/** Kills the run's Job, its server and the manager as soon as the copying has begun. The work has to succeed even so. */
async function interrupted(work: Promise<string>): Promise<void> {
  const { tenant } = setting;
  const namespace = await workloadNamespace(tenant);
  const hasEnded = work.then(
    () => true,
    () => true,
  );
  while (!(await podsOfRuns(namespace)).some(({ status }) => status?.phase === 'Running'))
    if (await Promise.race([hasEnded, sleep(50)])) throw new Error(`it ended before it was killed: ${await work}`);
  const victims: Pod[] = [
    ...(await podsOfRuns(tenant.namespace)),
    ...(await podsOfRuns(namespace)),
    ...(await managerPods()),
  ];
  for (const pod of victims) await host.delete(PODS, pod, { gracePeriodSeconds: 1 });
  await work;
  await untilNoRunIsLeft(tenant);
}

test('a backup on a cordoned node and a restore go on after their Job, their server and the manager are killed', async () => {
  await inPod(setting, 'files', 'head -c 150000000 /dev/urandom > /data/large');
  const original = await listing(setting);
  const pod = await onHost(setting.tenant, PODS, { metadata: files.inDefault('files') });
  const cordon = (unschedulable: boolean) =>
    host.patch(NODES, { name: pod?.spec?.nodeName ?? '' }, { spec: { unschedulable } });
  await cordon(true);
  await interrupted(backUp(setting, 'large')).finally(() => cordon(false));
  await inPod(setting, 'files', 'rm /data/large');
  await interrupted(files.restoreFiles(setting, 'large'));
  expect(await listing(setting)).toBe(original);
});

test('a restore in place loses neither volume if the manager goes between them, and leaves a skipped claim alone', async () => {
  const { tenant } = setting;
  await files.addClaim(setting, 'slow', { script: files.SLOW_TO_STOP });
  await backUp(setting, 'both');
  for (const name of ['slow', 'files']) await inPod(setting, name, 'echo later > /data/mark');
  const replaced = await files.volumeOf(setting, 'slow');
  await files.here(setting, 'restore', 'demo', '--backup=both', '--skip=default/files', '--no-wait');
  const takenAway = { namespace: await workloadNamespace(tenant), labelSelector: REPLACED_LABEL };
  await eventually(async () => expect(await host.list(CLAIMS, takenAway)).toHaveLength(1), 180);
  await scaleManager(0);
  try {
    files.letStop(replaced);
    expect(await restorePhases(tenant)).toContain('Swapping');
  } finally {
    await scaleManager(1);
  }
  await eventually(async () => expect(await restorePhases(tenant)).toEqual(['Completed', 'Completed']), 180);
  expect([await files.markOf(setting, 'slow'), await files.markOf(setting, 'files')]).toEqual(['slow', 'later']);
  expect(readFileSync(join(site.volumes, replaced, 'mark'), 'utf8')).toBe('later\n');
  files.letStop(await files.volumeOf(setting, 'slow'));
});

test('stopped pods start again by themselves if the manager stays away', async () => {
  const { tenant } = setting;
  await files.addClaim(setting, 'busy', { script: files.BUSY });
  const pod = await files.hostPodUid(setting, 'busy');
  const { storage } = (await read(NESTED_BACKUPS, { namespace: tenant.namespace, name: 'large' })).spec;
  const exclude = { matchExpressions: [{ key: 'name', operator: 'NotIn' as const, values: ['busy'] }] };
  const volumes = { exclude, allowStop: true, quiesceTimeoutSeconds: 15 };
  const metadata = { namespace: tenant.namespace, name: 'abandoned' };
  await host.create(NESTED_BACKUPS, { metadata, spec: { clusterName: 'demo', storage, volumes } });
  // Closely, since the pod is back a few seconds later.
  while ((await files.hostPodUid(setting, 'busy')) === pod) await sleep(100);
  await scaleManager(0);
  try {
    expect((await backupStatus(tenant, 'abandoned')).quiesce).toBeDefined();
    await eventually(() => inPod(setting, 'busy', 'true'), 120);
  } finally {
    await scaleManager(1);
  }
  await eventually(async () => expect((await backupStatus(tenant, 'abandoned')).phase).not.toBe('Running'), 120);
});
