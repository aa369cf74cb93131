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

/** A problem with its position in the file. */
export interface Diagnostic extends Position {
  /** Such as `NestedCluster/demo`. Absent for a fault in the YAML itself. */
  readonly object?: string;
  /** Such as `spec.etcd.extraArgs[0].name`. */
  readonly field?: string;
  readonly message: string;
}

/** Ends the reading of a text. */
export class UnreadableError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(message: string, { line, column }: Position = { line: 1, column: 1 }) {
    super(message);
    this.name = 'UnreadableError';
    this.diagnostic = { line, column, message };
  }
}

export const shorten = (text: string): string => (text.length > 80 ? `${text.slice(0, 77)}...` : text);

export function fieldName(path: Path): string {
  const written = (step: string | number): string =>
    typeof step === 'string' && /^[\w-]+$/.test(step) ? `.${shorten(step)}` : `[${shorten(JSON.stringify(step))}]`;
  return path.map(written).join('').replace(/^\./, '');
}

/** More than the 3 MiB that the host takes in one request. Also the most that aliases may add to a file. */
export const MAX_BYTES = 4 * 2 ** 20;
export const TOO_LARGE = `larger than ${MAX_BYTES / 2 ** 20} MiB: split it, or check that it is a manifest`;

/** The parser's time and memory go by tokens, and a small file can be made of little else. */
export const MAX_TOKENS = 1_000_000;
export const MAX_DEPTH = 200;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;
