import { counted, printable, type Terminal } from '../output.js';
import { type Diagnostic, shorten } from './problems.js';
import { bytesOf, decode, filesOf } from './sources.js';
import { type ValidationResult, unreadable, validator } from './validate.js';

/** What `-o` prints. */
export interface ValidationReport {
  readonly valid: boolean;
  readonly checked: number;
  /** How many objects there were of each kind that is not ours. */
  readonly skipped: Readonly<Record<string, number>>;
  readonly findings: readonly (Diagnostic & { readonly file: string })[];
}

/** Each line starts with `file:line:column`, which editors and CI logs link. */
export function reportText({ valid, checked, skipped, findings }: ValidationReport, paint: Terminal['paint']): string {
  const lines = findings.map(({ file, line, column, object, field, message }) => {
    const what = [object, field, message].filter(Boolean).join(': ');
    return `${paint('red', `${printable(file)}:${line}:${column}:`)} ${printable(what)}`;
  });
  const verdict = valid ? paint('green', 'no problems') : paint('red', counted(findings.length, 'problem'));
  const advice = 'Give objects of this provider, or a Cluster together with its ClusterClass.';
  lines.push(
    checked + findings.length > 0
      ? `Checked ${counted(checked, 'object')}: ${verdict}.`
      : `${paint('red', 'Nothing was checked.')} ${advice}`,
  );
  const others = Object.values(skipped).reduce((sum, count) => sum + count, 0);
  const kinds = printable(Object.keys(skipped).map(shorten).join(', '));
  if (others > 0) lines.push(`Skipped ${counted(others, 'object')} not of this provider: ${kinds}.`);
  if (checked > 0) lines.push(paint('dim', 'Only the host checks whether an existing object may change this way.'));
  return `${lines.join('\n')}\n`;
}

export async function validateFiles(paths: readonly string[], recursive: boolean): Promise<ValidationReport> {
  const files = new Set((await Promise.all(paths.map((path) => filesOf(path, recursive)))).flat());
  const texts = new Map<string, string | ValidationResult>();
  for (const file of files) texts.set(file, await bytesOf(file).then(decode).catch(unreadable));
  const validate = validator([...texts.values()].filter((text) => typeof text === 'string'));
  const results = [...texts].map(([file, text]) => ({
    ...(typeof text === 'string' ? validate(text) : text),
    file: file === '-' ? 'STDIN' : file,
  }));
  const findings = results.flatMap(({ file, diagnostics }) =>
    diagnostics.map((diagnostic) => ({ file, ...diagnostic })),
  );
  const checked = results.reduce((sum, result) => sum + result.checked, 0);
  const skipped = new Map<string, number>();
  for (const kind of results.flatMap((result) => result.skipped)) skipped.set(kind, (skipped.get(kind) ?? 0) + 1);
  // Or a command that failed at the head of a pipe would pass for a good manifest.
  if (findings.length + checked + skipped.size === 0) throw new Error('no objects passed to validate');
  return { valid: findings.length === 0 && checked > 0, checked, skipped: Object.fromEntries(skipped), findings };
}
