import { buffer } from 'node:stream/consumers';
import { afterAll, expect, test } from '@jest/globals';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { SECRETS } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { host, untilGone } from '../../support/host.js';
import { BUCKET } from '../../support/s3.js';
import { type Front, RIGHTS, startFront } from '../../support/s3-front.js';
import { kubectl } from '../../support/shell.js';
import * as files from './files.js';
import { backupStatus, filesIn, restorePhases, s3Flags } from './support.js';

const { backUp, here, inPod } = files;

const MB = 1_000_000;

export function testRemovals(setting: files.Setting): void {
  let amazon: Front;
  afterAll(() => amazon?.close());
  const inFolder = () => `${amazon.endpoint}/${BUCKET}/own/folder`;
  const storedBytes = async () => (await filesIn(setting.s3, 'own/')).reduce((sum, { size }) => sum + size, 0);
  /** As a schedule does. */
  const deleteWithFiles = async (name: string) => {
    const metadata = { namespace: setting.tenant.namespace, name };
    await host.delete(
      NESTED_BACKUPS,
      await host.patch(NESTED_BACKUPS, metadata, { spec: { deletionPolicy: 'Delete' } }),
    );
    await untilGone(NESTED_BACKUPS, metadata, 180);
  };

  test("with the manual's rights and a private CA, a backup stores only changes, and its deletion frees only its own", async () => {
    amazon = await startFront(setting.s3, RIGHTS.all, 'https');
    const secret = { namespace: setting.tenant.namespace, name: 'backup-s3' };
    await host.patch(SECRETS, secret, { stringData: { 'ca.crt': amazon.ca } });
    await inPod(setting, 'files', `cd /data; for name in stays goes; do head -c ${20 * MB} /dev/urandom > $name; done`);
    await backUp(setting, 'older', `--s3=${inFolder()}`);
    const afterOlder = await storedBytes();
    await inPod(setting, 'files', 'rm /data/goes; echo later > /data/mark');
    const original = await files.listing(setting);
    await backUp(setting, 'newer', `--s3=${inFolder()}`);
    const { bytes = 0 } = await backupStatus(setting.tenant, 'newer');
    expect((await storedBytes()) - afterOlder - bytes).toBeLessThan(MB / 10);

    await inPod(setting, 'files', 'rm /data/stays');
    await Promise.all([
      deleteWithFiles('older'),
      here(setting, 'restore', 'demo', '--backup=newer', '--only=default/files'),
    ]);
    expect(await files.listing(setting)).toBe(original);
    expect(await storedBytes()).toBeLessThan(afterOlder - 18 * MB);
    expect(await here(setting, 'backups', '--verify=newer')).toContain('Nothing is damaged');
  });

  test('a backup that is deleted while a restore reads it goes only afterwards', async () => {
    const original = await files.listing(setting);
    await inPod(setting, 'files', 'rm /data/stays');
    await files.restoreFiles(setting, 'newer', '--no-wait');
    await deleteWithFiles('newer');
    await eventually(async () => expect(await restorePhases(setting.tenant)).toEqual(['Completed', 'Completed']), 120);
    expect(await files.listing(setting)).toBe(original);
    await inPod(setting, 'files', 'rm /data/stays');
    expect(await storedBytes()).toBeLessThan(MB / 10);
  });

  test('a backup with a damaged directory fails to verify, holds up no deletion, and frees the space when it goes', async () => {
    const backUpNewData = async (name: string) => {
      await inPod(setting, 'files', `head -c ${5 * MB} /dev/urandom > /data/changing`);
      await backUp(setting, name, `--s3=${inFolder()}`, '--repair');
    };
    await backUpNewData('damaged');
    const { repository } = await backupStatus(setting.tenant, 'damaged');
    const [{ name } = { name: '' }] = (await filesIn(setting.s3, `${repository}/data/`)).sort(
      (a, b) => a.size - b.size,
    );
    await backUpNewData('sound');
    await backUpNewData('sound-too');
    await inPod(setting, 'files', 'rm /data/changing');
    // The smallest pack holds the directories, and starts with one of the deepest.
    const bytes = await buffer(await setting.s3.client.getObject(BUCKET, name));
    await setting.s3.client.putObject(BUCKET, name, bytes.fill(0, 20, 40));
    await expect(here(setting, 'backups', '--verify=damaged')).rejects.toThrow(/cannot be read.*tree/);

    await deleteWithFiles('sound');
    await setting.s3.client.putObject(BUCKET, name, bytes.subarray(0, 100));
    await deleteWithFiles('sound-too');
    expect(await storedBytes()).toBeGreaterThan(15 * MB);
    await deleteWithFiles('damaged');
    expect(await storedBytes()).toBeLessThan(MB / 10);
    const events = ['get', 'events', '-n', setting.tenant.namespace, '--field-selector=reason=SpaceNotFreed'];
    expect(await kubectl([...events, '-o=jsonpath={.items[*].involvedObject.name}'])).toMatch(
      /^(sound sound-too|sound-too sound)$/,
    );
  });

  test('a key that may not list the bucket still makes and deletes backups of objects', async () => {
    const front = await startFront(setting.s3, RIGHTS.objects);
    try {
      const flags = s3Flags(`${front.endpoint}/${BUCKET}/few-rights`);
      await expect(here(setting, 'backup', 'demo', '--name=few', ...flags)).rejects.toThrow(
        /default\/files.*was not copied.*s3:ListBucket/,
      );
      const before = await files.volumeOf(setting, 'files');
      expect(await here(setting, 'restore', 'demo', '--backup=few')).toMatch(/default\/files +Skipped .*no copy of it/);
      expect(await files.volumeOf(setting, 'files')).toBe(before);
      await deleteWithFiles('few');
      expect(await filesIn(setting.s3, 'few-rights/')).toEqual([]);
    } finally {
      front.close();
    }
  });
}
