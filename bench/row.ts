import type { Client } from '../src/kube/client.js';

export interface Bench {
  readonly host: Client;
  /** How often a timing is repeated. */
  readonly rounds: number;
}

export interface Figure {
  readonly what: string;
  readonly unit: 's' | 'ms' | 'MiB' | 'KB' | '';
  readonly samples: readonly number[];
  /** What it is compared with, from the same run. */
  readonly baseline?: readonly number[];
  /** Default: 50. */
  readonly percentile?: number;
  /** The most that it should be: in its unit, or as a multiple of the baseline. */
  readonly goal?: { readonly amount: number } | { readonly ratio: number };
}

/** What each file in `rows/` exports as `measure`. It leaves the lab as it found it. */
export type Row = (bench: Bench) => Promise<Figure[]>;
