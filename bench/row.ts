import type { Client } from '../src/kube/client.js';

export interface Bench {
  readonly host: Client;
  /** How often a timing is repeated. */
  readonly rounds: number;
}

export interface Figure {
  readonly what: string;
  readonly unit: 's' | 'ms' | 'MiB';
  readonly samples: readonly number[];
  /** The same thing done with no provider, in the same run. */
  readonly floor?: readonly number[];
}

/** What each file in `rows/` exports as `measure`. It leaves the lab as it found it. */
export type Row = (bench: Bench) => Promise<Figure[]>;
