import { digest } from '../../kube/digest.js';

/** A replica of the syncer that is alive. */
export interface Member {
  readonly name: string;
  readonly isLeaving: boolean;
}

/** What a tenant's Lease says. */
export interface TenantLease {
  readonly holder?: string;
  /** The replica that is ready to take over. */
  readonly successor?: string;
}

/** What one replica has to do about one tenant. */
export type ReplicaAction =
  /** Sync it. */
  | 'hold'
  /** Nobody alive holds it: take it, and sync it. */
  | 'take'
  /** Fill the caches, and then ask its holder for it. */
  | 'prepare'
  /** Stop, and give it to the successor. */
  | 'yield'
  | 'none';

/** Rendezvous hashing: all replicas agree without communicating, and one that comes or goes moves only its own share. */
export function preferredFor(id: string, members: readonly Member[]): string | undefined {
  const ranked = members.flatMap(({ name, isLeaving }) => (isLeaving ? [] : { name, rank: digest([id, name]) }));
  return ranked.sort((a, b) => (a.rank < b.rank ? -1 : 1))[0]?.name;
}

export function actionOf(
  self: string,
  id: string,
  members: readonly Member[],
  { holder, successor }: TenantLease,
): ReplicaAction {
  const preferred = preferredFor(id, members);
  if (holder === self) return successor && successor !== self && successor === preferred ? 'yield' : 'hold';
  if (preferred !== self) return 'none';
  return members.some(({ name }) => name === holder) ? 'prepare' : 'take';
}
