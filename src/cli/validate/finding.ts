/** The keys and indexes that lead to a value. */
export type Path = readonly (string | number)[];

/** Both count from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** A fault in an object, before it is traced to a line. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
}

export interface Finding extends Position {
  /** Such as `NestedCluster/demo`. Absent for a fault in the YAML itself. */
  readonly object?: string;
  /** Such as `spec.etcd.extraArgs[0].name`. */
  readonly field?: string;
  readonly message: string;
}

/** Ends the reading of a text. */
export class Unreadable extends Error {
  readonly finding: Finding;

  constructor(message: string, { line, column }: Position = { line: 1, column: 1 }) {
    super(message);
    this.name = 'Unreadable';
    this.finding = { line, column, message };
  }
}

export const shorten = (text: string): string => (text.length > 80 ? `${text.slice(0, 77)}...` : text);

export function fieldName(path: Path): string {
  const written = (step: string | number): string =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${shorten(step)}` : `[${shorten(JSON.stringify(step))}]`;
  return path.map(written).join('').replace(/^\./, '');
}
