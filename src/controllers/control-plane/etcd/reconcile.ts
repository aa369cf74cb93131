import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import { etcdClaimName, etcdName } from '../../../api/names.js';
import { STATEFUL_SETS } from '../../../kube/resources.js';
import type { Workload } from '../../../kube/workloads.js';
import { NotReadyError } from '../../conditions.js';
import { ensureOwned, findOwned } from '../../owned.js';
import { ETCD, etcdWorkload } from '../components/etcd.js';
import { planRollout } from '../components/rollout.js';
import { cachedWorkload, ensureBudget, ensureWorkload } from '../components/workloads.js';
import type { Authorities } from '../pki/authorities.js';
import type { Scope } from '../scope.js';
import { claimOrdinals, ensureClaim, growClaims, RECOVERY_ADVICE } from './claim.js';
import { disarmFormerMembers, reclaimSpace, whyCorrupt } from './maintenance.js';
import { changeMembership, memberPod } from './membership.js';
import { type Quorum, readQuorum } from './quorum.js';
import { etcdServices, foundingSettings, foundNoData, isEphemeral, joiningSettings } from './settings.js';

const { EtcdReady, EtcdMembersReady, EtcdSpaceAvailable } = ConditionType;

export interface EtcdResult {
  /** A newer pod template is being held back. */
  readonly isHeldBack: boolean;
  /** Undefined without a quorum. */
  readonly voters?: number;
}

const votersOf = ({ members }: Quorum): number => members.filter(({ isLearner }) => !isLearner).length;

const spanOf = (ordinals: readonly number[]): number => Math.max(0, ...ordinals) + 1;

export async function reconcileEtcd(scope: Scope, authorities: Authorities): Promise<EtcdResult> {
  const { context, desired, conditions, maintenance } = scope;
  const { services, statefulSets } = context.caches;
  const before = maintenance.running(desired.reference.uid)?.quorum;
  if (before) return waitForMaintenance(scope, authorities, before);

  const isAlone = (desired.spec.etcd?.members ?? 1) === 1 && spanOf(claimOrdinals(context, desired)) === 1;
  for (const service of etcdServices(desired, isAlone)) await ensureOwned(context, desired, services, service);

  // Its claim templates cannot be edited. The schema allows this change only before there is any data.
  const live = await findOwned(context, desired, statefulSets, etcdName(desired.cluster));
  if (live && !desired.initialized && isEphemeral(desired) !== !live.spec?.volumeClaimTemplates?.length) {
    await context.host.delete(STATEFUL_SETS, live, { propagationPolicy: 'Foreground' });
    throw new NotReadyError(Progress.WaitingForDeletion, `StatefulSet ${live.metadata.name} is being replaced`);
  }

  const claimed = isEphemeral(desired) ? [] : claimOrdinals(context, desired);
  const isFounding = !desired.initialized && spanOf(claimed) === 1;
  const found = isFounding ? 'the API has not answered yet' : await readQuorum(scope, authorities.etcd);
  const quorum = typeof found === 'string' ? undefined : found;
  if (typeof found === 'string') {
    const waiting = { reason: Progress.WaitingForEtcd, message: `Waiting for etcd: ${found}` };
    for (const condition of [EtcdMembersReady, EtcdSpaceAvailable]) conditions.set(condition, waiting);
  }
  const pods = quorum
    ? spanOf(quorum.members.map(({ ordinal }) => ordinal))
    : (desired.initialized && live?.spec?.replicas) || spanOf(claimed);

  if (isEphemeral(desired) || isFounding) {
    await ensureOwned(context, desired, context.caches.secrets, foundingSettings(desired));
    if (!isEphemeral(desired)) await ensureClaim(context, desired, 0);
  } else {
    await reconcileMembers(scope, quorum, pods);
  }
  const isHeldBack = await ensureWorkload(scope, ETCD, etcdWorkload(desired, authorities, pods));
  await ensureBudget(scope, ETCD, pods);
  if (quorum) {
    conditions.set(EtcdReady, whyCorrupt(desired, quorum));
    await conditions.phase(EtcdSpaceAvailable, async () => {
      await disarmFormerMembers(quorum);
      await reclaimSpace(scope, authorities.etcd, quorum);
    });
  }
  await growClaims(context, desired);
  return { isHeldBack, voters: quorum && votersOf(quorum) };
}

/**
 * A member that is being defragmented answers nothing, and restarting or removing another could cost the quorum. So
 * etcd is neither asked nor changed until that ends, and its conditions are those from before.
 */
async function waitForMaintenance(scope: Scope, authorities: Authorities, before: Quorum): Promise<EtcdResult> {
  const { context, desired, conditions, maintenance } = scope;
  const { membersNotReady } = maintenance.running(desired.reference.uid) ?? {};
  const voters = votersOf(before);
  const isResized = voters !== (desired.spec.etcd?.members ?? 1);
  const waiting = { reason: Progress.ChangingMembers, message: "Waiting for etcd's maintenance to end" };
  conditions.set(EtcdReady, whyCorrupt(desired, before));
  await conditions.phase(EtcdSpaceAvailable, () => reclaimSpace(scope, authorities.etcd, before));
  conditions.set(EtcdMembersReady, membersNotReady ?? (isResized ? waiting : undefined));
  const live = cachedWorkload(context, desired, ETCD);
  const planned = etcdWorkload(desired, authorities, voters);
  return {
    isHeldBack: planRollout<Workload>(planned, live, desired.spec.rollout?.after, context.now()).isHeldBack,
    voters,
  };
}

/** With a quorum, members are added, replaced and removed. Without one, a loss can only be reported. */
async function reconcileMembers(scope: Scope, quorum: Quorum | undefined, pods: number): Promise<void> {
  const { context, desired, conditions } = scope;
  if (quorum) {
    const wanted = desired.initialized ? (desired.spec.etcd?.members ?? 1) : pods;
    const change = await conditions.phase(EtcdMembersReady, () => changeMembership(scope, quorum, wanted));
    conditions.set(EtcdMembersReady, change);
    if (pods > 1) return;
  } else {
    await ensureOwned(context, desired, context.caches.secrets, joiningSettings(desired, []));
  }
  // Before the API has answered, these are an earlier Cluster's claims, and no pod may start until all are adopted.
  const ordinals = desired.initialized ? [...Array(pods).keys()] : claimOrdinals(context, desired);
  for (const ordinal of ordinals) {
    const check = async (): Promise<void> => {
      await ensureClaim(context, desired, ordinal);
      if (!foundNoData(memberPod(context, desired, ordinal))) return;
      const message = `The volume of PersistentVolumeClaim ${etcdClaimName(desired.cluster, ordinal)} has lost etcd's data. etcd will not start empty. ${RECOVERY_ADVICE}`;
      throw new NotReadyError(Fault.EtcdDataLost, message);
    };
    // The other members may yet make a quorum, and replace this one.
    await (pods > 1 && desired.initialized ? conditions.phase(EtcdReady, check) : check());
  }
}
