import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { host, untilGone } from '../../support/host.js';
import { BUCKET } from '../../support/s3.js';
import { TEST_ADDRESS } from '../../support/site.js';
import * as files from './files.js';
import { backupStatus, filesIn, s3Flags } from './support.js';

const { backUp, here, inPod, only } = files;

export function testRemovals(setting: files.Setting): void {
  const inFolder = () => `${setting.s3.env.BUCKET_URL}/own/folder`;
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

  test('a later backup stores only the changes, and a deleted one frees only what is its own', async () => {
    const MB = 1_000_000;
    await inPod(setting, 'files', `cd /data; for name in stays goes; do head -c ${20 * MB} /dev/urandom > $name; done`);
    await backUp(setting, 'older', only('files'), `--s3=${inFolder()}`);
    const afterOlder = await storedBytes();
    await inPod(setting, 'files', 'rm /data/goes; echo later > /data/mark');
    const original = await files.listing(setting);
    await backUp(setting, 'newer', only('files'), `--s3=${inFolder()}`);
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
    await deleteWithFiles('newer');
    await inPod(setting, 'files', 'rm /data/stays');
    expect(await storedBytes()).toBeLessThan(MB / 10);
  });

  test('a key that may not list the bucket still makes and deletes backups of objects', async () => {
    const front = createServer((incoming, response) => {
      const { method, url: path = '', headers } = incoming;
      if (/[?&](list-type|prefix|location)\b/.test(path))
        return response.writeHead(403).end('<Error><Code>AccessDenied</Code><Message>Denied</Message></Error>');
      return incoming.pipe(
        request({ host: TEST_ADDRESS, port: setting.s3.port, method, path, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
        ),
      );
    });
    await once(front.listen(0, TEST_ADDRESS), 'listening');
    try {
      const flags = s3Flags(`http://${TEST_ADDRESS}:${(front.address() as AddressInfo).port}/${BUCKET}/few-rights`);
      await expect(here(setting, 'backup', 'demo', '--name=few', ...flags)).rejects.toThrow(
        /default\/files.*was not copied.*s3:ListBucket/,
      );
      const before = await files.volumeOf(setting, 'files');
      expect(await here(setting, 'restore', 'demo', '--backup=few')).toMatch(/default\/files +Skipped .*no copy of it/);
      expect(await files.volumeOf(setting, 'files')).toBe(before);
      await deleteWithFiles('few');
      expect(await filesIn(setting.s3, 'few-rights/')).toEqual([]);
    } finally {
      front.close().closeAllConnections();
    }
  });
}
