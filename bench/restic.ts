import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { S3 } from '../test/support/s3.js';
import { lab, run } from '../test/support/shell.js';
import { site } from '../test/support/site.js';
import { checkFiles, type Files } from './files.js';
import { stopwatch } from './lab.js';

/** In seconds. */
export interface Timing {
  readonly backup: number;
  readonly restore: number;
}

/** What restic takes by itself, straight to a new repository in the bucket and back. */
export async function timeRestic(s3: S3, folder: string, files: Files): Promise<Timing> {
  const program = join((await lab(['restic'])).trim(), 'bin/restic');
  // On the same disk as the volumes.
  const scratch = mkdtempSync(`${site.volumes}-by-hand-`);
  const target = join(scratch, 'restored');
  const env = { ...s3.env, RESTIC_REPOSITORY: `s3:${s3.env.BUCKET_URL}/by-hand`, RESTIC_PASSWORD: 'bench' };
  const restic = (cache: string, ...words: string[]): Promise<string> =>
    run(program, ['--quiet', `--cache-dir=${join(scratch, cache)}`, ...words], { env });
  try {
    const elapsed = stopwatch();
    await restic('backup-cache', 'init');
    await restic('backup-cache', 'backup', folder);
    const backup = elapsed();
    await restic('restore-cache', 'restore', `latest:${folder}`, `--target=${target}`);
    await run('sync', ['-f', target]);
    const restore = elapsed() - backup;
    checkFiles(target, files);
    return { backup, restore };
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
