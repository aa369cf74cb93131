import { DOMAIN } from './labels.js';

// What the syncer reports to the manager about its work, in the hand-over namespace.

/** Each syncer process renews a Lease whose name starts with this. */
export const SYNCER_LEASE_PREFIX = 'syncer-';
/** On that Lease, once the process has begun to shut down. */
export const LEAVING_ANNOTATION = `${DOMAIN}/leaving`;

/**
 * `sync`: it cannot read what it syncs. `failures`: one lasts, and no event in the tenant can show it.
 * `claims`: some have lost their volumes. `pods`: some still use a withdrawn right.
 */
export type ReportTopic = 'sync' | 'failures' | 'claims' | 'pods';

/** A ConfigMap with a reason and a message, which exists while something is wrong. */
export const reportName = (id: string, topic: ReportTopic): string => `${id}-${topic}`;
