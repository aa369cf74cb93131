import { expect, test } from '@jest/globals';
import { SCHEDULE_LABEL } from '../../../src/api/labels.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { eventually } from '../../support/eventually.js';
import { host, untilGone } from '../../support/host.js';
import * as files from './files.js';
import { filesIn, outcomes } from './support.js';

export function testSchedules(setting: files.Setting): void {
  test("a schedule passes its settings on, and the backup that it no longer keeps takes its volumes' copies along", async () => {
    const { tenant, s3 } = setting;
    const flags = ['--schedule=* * * * *', '--keep=1', files.only('files'), `--s3=${s3.env.BUCKET_URL}/scheduled`];
    await files.backUp(setting, 'often', ...flags);
    const completed = (count: number) =>
      eventually(async () => {
        const all = await host.list(NESTED_BACKUPS, { namespace: tenant.namespace, labelSelector: SCHEDULE_LABEL });
        const ended = all.filter(({ status }) => status?.phase === 'Completed');
        expect(ended).toHaveLength(count);
        return ended.map(({ metadata, status }) => ({ ...metadata, copy: status?.volumes?.[0]?.snapshotID }));
      }, 240);
    const [older = { name: '', copy: '' }, newer] = await completed(2);
    await host.patch(NESTED_BACKUP_SCHEDULES, { ...tenant, name: 'often' }, { spec: { suspend: true } });
    expect(await outcomes(tenant, newer?.name ?? '')).toMatchObject({ files: 'Unchanged', idle: 'Skipped' });
    await untilGone(NESTED_BACKUPS, older, 180);
    const left = (await filesIn(s3, 'scheduled/')).map(({ name }) => name.split('/').at(-1));
    expect([left.includes(older.copy), left.includes(newer?.copy)]).toEqual([false, true]);
  });
}
