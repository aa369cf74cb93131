import { etcdMemberName } from '../../api/names.js';
import { minorOf } from '../../api/version.js';
import { DATA, FOLDERS, SNAPSHOT_FILE } from '../../backup/task.js';
import type { DesiredState } from '../control-plane/desired-state.js';
import { peerUrl } from '../control-plane/etcd/settings.js';
import { defaultImage } from '../control-plane/components/images.js';
import type { JobPlan } from './job.js';

/** Starting on restored data is an upgrade from the backup's version, and the same rules apply. */
export function versionMismatch(backup: string, wanted: string): string | undefined {
  const step = minorOf(wanted) - minorOf(backup);
  if (step === 0 || step === 1) return undefined;
  return `The backup is of Kubernetes ${backup}, so it needs a Cluster of that minor version or the next, not ${wanted}`;
}

/** A clone's CronJobs would do its original's work a second time. After a move, there is no original left to do it. */
export function suspendsCronJobs(
  { namespace, cluster, initialized, spec }: DesiredState,
  asked: boolean | undefined,
  origin = `${namespace}/${cluster}`,
): boolean {
  if (!initialized && spec.prepareMove) return false;
  return asked ?? (!initialized || origin !== `${namespace}/${cluster}`);
}

const REVISIONS_A_MILLISECOND = 20;

/**
 * The restored revision has to exceed every one that a client has seen, through any number of earlier restores.
 * So it follows the clock, faster than etcd can write.
 */
export function revisionBump(revision: number, now: Date): number {
  return Math.max(now.getTime() * REVISIONS_A_MILLISECOND - revision, 1_000_000_000);
}

/** Makes the data of a new one-member etcd in which all earlier revisions are compacted, so that watchers list again. */
export function unpackStep(desired: DesiredState, bump: number, token: string): JobPlan['steps'][number] {
  const member = etcdMemberName(desired.cluster, 0);
  const url = peerUrl(desired, member);
  return {
    name: 'etcdutl',
    image: desired.spec.etcd?.image ?? defaultImage('etcd', desired.spec),
    command: ['etcdutl'],
    args: [
      'snapshot',
      'restore',
      `${FOLDERS.scratch}/${SNAPSHOT_FILE}`,
      `--data-dir=${FOLDERS.data}/${DATA.staged}`,
      `--name=${member}`,
      `--initial-cluster=${member}=${url}`,
      `--initial-advertise-peer-urls=${url}`,
      // A new cluster ID, so that no member of the old cluster is taken for a peer.
      `--initial-cluster-token=${token}`,
      `--bump-revision=${bump}`,
      '--mark-compacted',
    ],
  };
}
