import { counted, printable, type Terminal } from '../output.js';
import { type Finding, shorten } from './finding.js';

/** What `-o` prints. */
export interface Report {
  readonly valid: boolean;
  readonly checked: number;
  /** How many objects there were of each kind that is not ours. */
  readonly skipped: Readonly<Record<string, number>>;
  readonly findings: readonly (Finding & { readonly file: string })[];
}

/** A finding starts with `file:line:column`, which editors and CI logs link. */
export function reportText({ valid, checked, skipped, findings }: Report, paint: Terminal['paint']): string {
  const lines = findings.map(({ file, line, column, object, field, message }) => {
    const what = [object, field, message].filter(Boolean).join(': ');
    return `${paint('red', `${printable(file)}:${line}:${column}:`)} ${printable(what)}`;
  });
  const verdict = valid ? paint('green', 'no problems') : paint('red', counted(findings.length, 'problem'));
  lines.push(`Checked ${counted(checked, 'object')}: ${verdict}.`);
  const others = Object.values(skipped).reduce((sum, count) => sum + count, 0);
  const kinds = printable(Object.keys(skipped).map(shorten).join(', '));
  if (others > 0) lines.push(`Skipped ${counted(others, 'object')} not of this provider: ${kinds}.`);
  if (checked > 0) lines.push(paint('dim', 'Only the host checks whether an existing object may change this way.'));
  return `${lines.join('\n')}\n`;
}
