import { messageOf } from '../../kube/errors.js';
import { decode } from './decode.js';
import { Unreadable } from './finding.js';
import type { Report } from './report.js';
import { bytesOf, filesOf } from './sources.js';
import { type Result, unreadable, validator } from './validate.js';

export async function validateFiles(paths: readonly string[], recursive: boolean): Promise<Report> {
  const validate = validator();
  const files = new Set((await Promise.all(paths.map((path) => filesOf(path, recursive)))).flat());
  const results: (Result & { file: string })[] = [];
  for (const file of files) {
    const result = await bytesOf(file)
      .then(decode)
      .then(validate, (error: unknown) =>
        unreadable(error instanceof Unreadable ? error : new Unreadable(`cannot be read: ${messageOf(error)}`)),
      );
    results.push({ ...result, file: file === '-' ? 'STDIN' : file });
  }
  const findings = results.flatMap(({ file, findings }) => findings.map((finding) => ({ file, ...finding })));
  const checked = results.reduce((sum, result) => sum + result.checked, 0);
  const skipped = new Map<string, number>();
  for (const kind of results.flatMap((result) => result.skipped)) skipped.set(kind, (skipped.get(kind) ?? 0) + 1);
  // Or a command that failed at the head of a pipe would pass for a good manifest.
  if (findings.length + checked + skipped.size === 0) throw new Error('no objects passed to validate');
  return { valid: findings.length === 0, checked, skipped: Object.fromEntries(skipped), findings };
}
