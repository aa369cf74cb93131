import { aborted, microTimestamp, onAbort, sleep } from '../../kube/clock.js';
import { messageOf } from '../../kube/errors.js';
import { Informer, withInformers } from '../../kube/informer.js';
import { LeaderElection } from '../../kube/leader-election.js';
import { type Lease, LEASES } from '../../kube/resources.js';
import { LEAVING_ANNOTATION, SYNCER_LEASE_PREFIX } from '../../protocol/handover.js';
import {
  MEMBER_INDEX,
  MEMBER_SECONDS,
  memberLeaseName,
  membersIn,
  removeSilentMembers,
  type ReplicaOptions,
} from './members.js';
import { leaseOwnership, type Ownership } from './ownership.js';

/** `stop` asks it to finish the work in progress. `cut` means that no further write may leave. */
export type ReplicaWork = (
  ownership: Ownership,
  signals: { readonly stop: AbortSignal; readonly cut: AbortSignal },
) => Promise<void>;

// The least lets a replacement start and the gateway leave its Service. The most fits in a pod's grace period.
const LEAVING_MILLISECONDS = { least: 5000, most: 20_000 };

/** Works as one of several replicas, for as long as it has its Lease, and again when it has that back. */
export async function runAsReplica(options: ReplicaOptions, signal: AbortSignal, work: ReplicaWork): Promise<void> {
  const { host: client, namespace, self, now, log, leaseSeconds = MEMBER_SECONDS } = options;
  const lease = { namespace, name: memberLeaseName(self) };
  while (!signal.aborted) {
    const cut = new AbortController();
    let working: Promise<void> | undefined;
    const election = new LeaderElection({ client, lease, identity: self, leaseSeconds, now, log });
    const outcome = await election.run(signal, () => (working = serve(options, signal, cut.signal, work)));
    cut.abort();
    if (outcome === 'lost') log.warn('lost its Lease, and syncs nothing until it has it back');
    await working;
  }
}

async function serve(
  options: ReplicaOptions,
  leaving: AbortSignal,
  cut: AbortSignal,
  work: ReplicaWork,
): Promise<void> {
  const { host, namespace, log } = options;
  const leases = new Informer(host, LEASES, { namespace, log, indexes: MEMBER_INDEX });
  const stop = new AbortController();
  onAbort(cut, () => stop.abort());
  await withInformers([leases], cut, async () => {
    const leave = async (): Promise<void> => {
      // An earlier process of this pod may have been leaving.
      while (!stop.signal.aborted && !(await setLeaving(options, null))) await sleep(1000, stop.signal);
      await Promise.race([aborted(leaving), aborted(stop.signal)]);
      if (!stop.signal.aborted) await awaitTakeovers(options, leases, stop.signal);
      stop.abort();
    };
    await Promise.all([
      work(leaseOwnership(options, leases), { stop: stop.signal, cut }),
      removeSilentMembers(options, leases, stop.signal),
      leave(),
    ]);
  });
}

async function setLeaving({ host, namespace, self, log }: ReplicaOptions, value: 'true' | null): Promise<boolean> {
  try {
    const metadata = { annotations: { [LEAVING_ANNOTATION]: value } };
    await host.patch(LEASES, { namespace, name: memberLeaseName(self) }, { metadata });
    return true;
  } catch (error) {
    log.warn({ cause: messageOf(error) }, 'cannot update the leaving annotation of its Lease');
    return false;
  }
}

/** Keeps its tenants until the others have asked for them all. */
async function awaitTakeovers(options: ReplicaOptions, leases: Informer<Lease>, signal: AbortSignal): Promise<void> {
  const deadline = performance.now() + LEAVING_MILLISECONDS.most;
  await setLeaving(options, 'true');
  await sleep(LEAVING_MILLISECONDS.least, signal);
  const hasTenants = (): boolean =>
    leases.list().some(({ metadata, spec }) => spec?.holderIdentity === options.self && metadata.ownerReferences);
  const hasSuccessors = (): boolean =>
    membersIn(leases).some(({ name, isLeaving }) => name !== options.self && !isLeaving);
  while (!signal.aborted && performance.now() < deadline && hasTenants() && hasSuccessors()) await sleep(100, signal);
}

const RENEW_MILLISECONDS = 2000;

/** A syncer that runs without leader election has no Lease to win, and renews one to show the manager that it runs. */
export async function renewSoleLease(
  { host, namespace, now, log }: Omit<ReplicaOptions, 'self'>,
  signal: AbortSignal,
): Promise<void> {
  const metadata = { namespace, name: `${SYNCER_LEASE_PREFIX}sole` };
  for (; !signal.aborted; await sleep(RENEW_MILLISECONDS, signal)) {
    await host
      .apply(LEASES, { metadata, spec: { renewTime: microTimestamp(now()) } })
      .catch((error: unknown) => log.warn({ cause: messageOf(error) }, 'cannot renew its Lease'));
  }
}
