import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BACKUP_ANNOTATION, COPY_LABEL } from '../../../src/api/labels.js';
import { CLAIMS, CONFIG_MAPS, PERSISTENT_VOLUMES, PODS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import { runbook } from '../../support/runbook.js';
import { kubectl } from '../../support/shell.js';
import { site } from '../../support/site.js';
import { putToSleep, sleepState, wakes } from '../../support/sleep.js';
import { onHost, workloadNamespace } from '../../support/syncer.js';
import { podsOf } from '../../support/tenant.js';
import { claimSpec } from '../../support/workloads/manifests.js';
import * as files from './files.js';
import { outcomes, untilNoRunIsLeft } from './support.js';

const { here, inDefault, inPod, listing, volumeOf } = files;

const RETAIN = { spec: { persistentVolumeReclaimPolicy: 'Retain' } };

export function testRestores(setting: files.Setting): void {
  let original: string;
  const markOf = (pod: string) => files.markOf(setting, pod);

  test('a backup of a sleeping tenant takes claims in use, idle and retained', async () => {
    const { tenant } = setting;
    await Promise.all([
      files.addClaim(setting, 'idle'),
      files.addClaim(setting, 'retained'),
      files.addClaim(setting, 'cache', { annotations: { [BACKUP_ANNOTATION]: 'false' } }),
    ]);
    await tenant.client.patch(PERSISTENT_VOLUMES, { name: await volumeOf(setting, 'retained') }, RETAIN);
    await files.remove(setting, 'pod/idle', 'pod/retained', 'pvc/retained');
    original = await listing(setting);
    const pod = await files.hostPodUid(setting, 'files');
    await putToSleep(tenant);
    const before = await wakes(tenant);
    const printed = await files.backUp(setting, 'first');

    expect(printed).toMatch(/default\/files +Completed +\d+(\.\d)? MiB +Unchanged/);
    const expected = { files: 'Unchanged', idle: 'Unchanged', retained: 'Unchanged', cache: 'Skipped' };
    expect(await outcomes(tenant, 'first')).toEqual(expected);
    expect([await sleepState(tenant), await wakes(tenant)]).toEqual(['Asleep', before]);
    expect(await files.hostPodUid(setting, 'files')).toBe(pod);
    await untilNoRunIsLeft(tenant);
    await here(setting, 'wake', 'demo');
  });

  test('capn backups lists it, and reads it through', async () => {
    const output = await runbook('how-to/backups', 'List and verify', setting.tenant.namespace, setting.s3.env);
    expect(output).toMatch(/first +\S+\/demo +Completed +\w+ +[\d.]+ MiB +objects, 3 volumes \(1 left out\)/);
    expect(output).toMatch(/-first\.age +\S+\/demo +\w+ +[\d.]+ MiB +objects, 3 volumes/);
    expect(output).toContain('Nothing is damaged');
  });

  test('a restore in place brings every file back as it was, and keeps the data that it replaces', async () => {
    const { tenant } = setting;
    await here(setting, 'backup', 'demo', '--name=objects', '--objects-only', ...files.storage(setting));
    const [replaced, cache, cachePod] = [
      await volumeOf(setting, 'files'),
      await volumeOf(setting, 'cache'),
      await files.hostPodUid(setting, 'cache'),
    ];
    await inPod(setting, 'files', 'rm -r /data/private; echo newer > /data/newer');
    await tenant.client.patch(PERSISTENT_VOLUMES, { name: replaced }, RETAIN);

    expect(await here(setting, 'restore', 'demo', '--backup=first')).toMatch(new RegExp(`replaced data.*${replaced}`));

    expect(await listing(setting)).toBe(original);
    expect(Number(await inPod(setting, 'files', 'du -k /data/sparse | cut -f1'))).toBeLessThan(10_000);
    expect(readFileSync(join(site.volumes, replaced, 'newer'), 'utf8')).toBe('newer\n');
    expect((await read(PERSISTENT_VOLUMES, { name: replaced })).spec?.persistentVolumeReclaimPolicy).toBe('Retain');
    expect([await volumeOf(setting, 'cache'), await files.hostPodUid(setting, 'cache')]).toEqual([cache, cachePod]);
    await eventually(async () => {
      const shown = await tenant.client.list(PERSISTENT_VOLUMES);
      const states = shown.map(({ metadata, spec, status }) =>
        [
          spec?.claimRef?.name,
          status?.phase,
          spec?.persistentVolumeReclaimPolicy,
          existsSync(join(site.volumes, metadata.name)),
        ].join(' '),
      );
      expect(states.sort()).toEqual([
        'cache Bound Delete true',
        'files Bound Retain true',
        'idle Bound Delete true',
        'retained Released Retain true',
      ]);
    });
    const released = (await tenant.client.list(PERSISTENT_VOLUMES)).find(({ status }) => status?.phase === 'Released');
    await tenant.client.patch(PERSISTENT_VOLUMES, released?.metadata ?? inDefault(''), { spec: { claimRef: null } });
    const spec = claimSpec({ volumeName: released?.metadata.name });
    await tenant.client.create(CLAIMS, { metadata: inDefault('retained'), spec });
    await Promise.all(['idle', 'retained'].map((name) => files.startPod(setting, name)));
    expect([await markOf('idle'), await markOf('retained')]).toEqual(['idle', 'retained']);
    await untilNoRunIsLeft(tenant);
  });

  test('an older backup of objects alone finds the volumes that have been restored since', async () => {
    await inPod(setting, 'files', 'echo present > /data/mark');
    const [volume, pod] = [await volumeOf(setting, 'files'), await files.hostPodUid(setting, 'files')];
    expect(await here(setting, 'restore', 'demo', '--backup=objects')).not.toMatch(/volumes are gone/);
    expect([await volumeOf(setting, 'files'), await markOf('files')]).toEqual([volume, 'present']);
    expect(await files.hostPodUid(setting, 'files')).toBe(pod);
  });

  test('claims are restored alone, a deleted one too, while the API and the objects stay', async () => {
    const { tenant } = setting;
    await tenant.client.create(CONFIG_MAPS, { metadata: inDefault('newer') });
    await files.remove(setting, 'pvc/idle');
    const controlPlane = (await podsOf(tenant)).map(({ metadata }) => metadata.uid);
    await expect(here(setting, 'restore', 'demo', '--backup=first', '--only=default/cache')).rejects.toThrow(
      /default\/cache cannot be restored.*annotation/,
    );
    await runbook('how-to/volume-backups', 'Restore one claim', tenant.namespace, { CLAIM: 'default/files' });
    expect(await listing(setting)).toBe(original);
    await here(setting, 'restore', 'demo', '--backup=first', '--only=default/idle', '--storage-class=csi');
    await files.startPod(setting, 'idle');
    expect(await markOf('idle')).toBe('idle');
    await read(CONFIG_MAPS, inDefault('newer'), tenant.client);
    expect((await podsOf(tenant)).map(({ metadata }) => metadata.uid)).toEqual(controlPlane);
    await untilNoRunIsLeft(tenant);
  });

  test('a restore whose new claim is deleted at the last moment fails, and the present data stays', async () => {
    const { tenant } = setting;
    await files.addClaim(setting, 'slow', { script: files.SLOW_TO_STOP });
    await files.backUp(setting, 'slow', files.only('slow'));
    await inPod(setting, 'slow', 'echo present > /data/mark');
    const [volume, pod] = [await volumeOf(setting, 'slow'), await files.hostPodUid(setting, 'slow')];
    const restore = here(setting, 'restore', 'demo', '--backup=slow', '--only=default/slow');
    const deleteNewClaim = async () => {
      const onItsWay = () => onHost(tenant, PODS, { metadata: inDefault('slow') });
      await eventually(async () => expect((await onItsWay())?.metadata.deletionTimestamp).toBeDefined(), 120);
      const namespace = await workloadNamespace(tenant);
      await kubectl(['delete', 'pvc', '-n', namespace, `--selector=${COPY_LABEL}`, '--wait=false']);
    };
    await Promise.all([expect(restore).rejects.toThrow(/nothing was changed.*new claim.*deleted/), deleteNewClaim()]);

    files.letStop(volume);
    await eventually(async () => expect([undefined, pod]).not.toContain(await files.hostPodUid(setting, 'slow')), 120);
    expect([await volumeOf(setting, 'slow'), await markOf('slow')]).toEqual([volume, 'present']);
    await files.remove(setting, 'pod/slow', 'pvc/slow');
  });
}
