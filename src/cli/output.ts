import { createInterface } from 'node:readline';
import { styleText } from 'node:util';
import { Option } from 'commander';
import { stringify } from 'yaml';

export type Format = 'json' | 'yaml';

export const formatOption = (): Option =>
  new Option('-o, --output <format>', 'print data instead of text').choices(['json', 'yaml']);

/** Quoted by the rules of YAML 1.1, which is how Kubernetes reads it. */
export const toYaml = (value: unknown): string =>
  stringify(value, { version: '1.1', directives: false, lineWidth: 0, aliasDuplicateObjects: false });

export function printData(format: Format, value: unknown): void {
  process.stdout.write(format === 'json' ? `${JSON.stringify(value, undefined, 2)}\n` : toYaml(value));
}

export function printManifests(format: Format | undefined, items: readonly object[]): void {
  if (format === 'json') printData('json', { apiVersion: 'v1', kind: 'List', items });
  else process.stdout.write(items.map(toYaml).join('---\n'));
}

/** Where text for a person goes. */
export interface Terminal {
  readonly write: (text: string) => void;
  /** Whether a line may be drawn again. */
  readonly interactive: boolean;
  readonly columns: number;
  readonly paint: (colour: 'green' | 'yellow' | 'red' | 'dim', text: string) => string;
}

export function terminalOf(
  stream: Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'>,
  environment: NodeJS.ProcessEnv = process.env,
): Terminal {
  const interactive = !!stream.isTTY && environment.TERM !== 'dumb';
  const coloured = interactive && !environment.NO_COLOR;
  return {
    write: (text) => void stream.write(text),
    interactive,
    columns: stream.columns || 80,
    paint: (colour, text) => (coloured ? styleText(colour, text, { validateStream: false }) : text),
  };
}

/** A tenant writes some of what we quote, and must not be able to send escape codes to the terminal of the host's admin. */
export const printable = (text: string): string => text.replace(/\s*\p{Cc}+\s*/gu, ' ').trim();

/** Columns as kubectl lays them out. */
export function table(rows: readonly (readonly string[])[]): string {
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = (rows[0] ?? []).map((_, column) => width(column) + 3);
  const line = (row: readonly string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('');
  return rows.map((row) => `${line(row).trimEnd()}\n`).join('');
}

/** A remark for a person. It goes to standard error, which keeps standard output fit for a pipe. */
export function printNotice(text: string): undefined {
  process.stderr.write(`${printable(text)}\n`);
}

/** For a line that the user will paste into a shell. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** In the largest unit of which there are at least two. */
export function ageOf(created: string | undefined, now: Date): string {
  const seconds = Math.max(0, (now.getTime() - Date.parse(created ?? '')) / 1000);
  const units = Object.entries({ d: 86_400, h: 3600, m: 60 });
  const [unit, size] = units.find(([, length]) => seconds >= 2 * length) ?? ['s', 1];
  return `${Math.floor(seconds / size)}${unit}`;
}

export function confirm(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    lines.on('close', () => resolve(false));
    lines.question(`${question} [y/N] `, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      lines.close();
    });
  });
}
