import { ConditionType, Fault, Progress } from '../../../api/conditions.js';
import { etcdClaimName, etcdName } from '../../../api/names.js';
import { STATEFUL_SETS } from '../../../kube/resources.js';
import type { Context } from '../../context.js';
import { Blocked } from '../../obstacle.js';
import { ensureOwned, findOwned } from '../../owned.js';
import type { Phases } from '../../phases.js';
import type { Authorities } from '../authorities.js';
import type { Blueprint } from '../blueprint.js';
import { ensureBudget } from '../budget.js';
import { ensureWorkload } from '../workloads.js';
import { claimOrdinals, ensureClaim, growClaims, RECOVERY_ADVICE } from './claim.js';
import { changeMembership, memberPod } from './membership.js';
import { foundingSettings, foundNoData, joiningSettings } from './start-settings.js';
import { type Quorum, surveyEtcd } from './survey.js';
import { corruption, disarmFormerMembers, keepUp } from './upkeep.js';
import { etcdServices, etcdWorkload, isEphemeral } from './workload.js';

const { EtcdReady, EtcdMembersReady, EtcdSpaceAvailable } = ConditionType;

export interface EtcdReport {
  /** A newer pod template is being held back. */
  readonly held: boolean;
  /** Undefined without a quorum. */
  readonly voters?: number;
}

const spanOf = (ordinals: readonly number[]): number => Math.max(0, ...ordinals) + 1;

export async function ensureEtcd(
  context: Context,
  blueprint: Blueprint,
  phases: Phases,
  authorities: Authorities,
): Promise<EtcdReport> {
  const { services, statefulSets } = context.caches;
  const isAlone = (blueprint.spec.etcd?.members ?? 1) === 1 && spanOf(claimOrdinals(context, blueprint)) === 1;
  for (const service of etcdServices(blueprint, isAlone)) await ensureOwned(context, blueprint, services, service);

  // Its claim templates cannot be edited. The schema allows this change only before there is any data.
  const live = await findOwned(context, blueprint, statefulSets, etcdName(blueprint.cluster));
  if (live && !blueprint.initialized && isEphemeral(blueprint) !== !live.spec?.volumeClaimTemplates?.length) {
    await context.host.delete(STATEFUL_SETS, live, { propagationPolicy: 'Foreground' });
    throw new Blocked(Progress.WaitingForDeletion, `StatefulSet ${live.metadata.name} is being replaced`);
  }

  const claimed = isEphemeral(blueprint) ? [] : claimOrdinals(context, blueprint);
  const isFounding = !blueprint.initialized && spanOf(claimed) === 1;
  const found = isFounding ? 'the API has not answered yet' : await surveyEtcd(context, blueprint, authorities.etcd);
  const quorum = typeof found === 'string' ? undefined : found;
  if (typeof found === 'string') {
    const waiting = { reason: Progress.WaitingForEtcd, message: `Waiting for etcd: ${found}` };
    for (const condition of [EtcdMembersReady, EtcdSpaceAvailable]) phases.note(condition, waiting);
  }
  const pods = quorum
    ? spanOf(quorum.members.map(({ ordinal }) => ordinal))
    : (blueprint.initialized && live?.spec?.replicas) || spanOf(claimed);

  if (isEphemeral(blueprint) || isFounding) {
    await ensureOwned(context, blueprint, context.caches.secrets, foundingSettings(blueprint));
    if (!isEphemeral(blueprint)) await ensureClaim(context, blueprint, 0);
  } else {
    await keepMembers(context, blueprint, phases, quorum, pods);
  }
  const held = await ensureWorkload(context, blueprint, statefulSets, etcdWorkload(blueprint, authorities, pods));
  await ensureBudget(context, blueprint, 'etcd', etcdName(blueprint.cluster), pods);
  if (quorum) {
    phases.note(EtcdReady, corruption(blueprint, quorum));
    await phases.run(EtcdSpaceAvailable, async () => {
      await disarmFormerMembers(quorum);
      phases.note(EtcdSpaceAvailable, await keepUp(context, blueprint, quorum));
    });
  }
  await growClaims(context, blueprint);
  return { held, voters: quorum?.members.filter(({ isLearner }) => !isLearner).length };
}

/** With a quorum, members are added, replaced and removed. Without one, a loss can only be told. */
async function keepMembers(
  context: Context,
  blueprint: Blueprint,
  phases: Phases,
  quorum: Quorum | undefined,
  pods: number,
): Promise<void> {
  if (quorum) {
    const wanted = blueprint.initialized ? (blueprint.spec.etcd?.members ?? 1) : pods;
    const obstacle = await phases.run(EtcdMembersReady, () => changeMembership(context, blueprint, quorum, wanted));
    phases.note(EtcdMembersReady, obstacle);
    if (pods > 1) return;
  } else {
    await ensureOwned(context, blueprint, context.caches.secrets, joiningSettings(blueprint, []));
  }
  // Before the API has answered, these are an earlier Cluster's claims, and no pod may start until all are adopted.
  const ordinals = blueprint.initialized ? [...Array(pods).keys()] : claimOrdinals(context, blueprint);
  for (const ordinal of ordinals) {
    const check = async (): Promise<void> => {
      await ensureClaim(context, blueprint, ordinal);
      if (!foundNoData(memberPod(context, blueprint, ordinal))) return;
      const message = `The volume of PersistentVolumeClaim ${etcdClaimName(blueprint.cluster, ordinal)} has lost etcd's data. etcd will not start empty. ${RECOVERY_ADVICE}`;
      throw new Blocked(Fault.EtcdDataLost, message);
    };
    // The other members may yet make a quorum, and replace this one.
    await (pods > 1 && blueprint.initialized ? phases.run(EtcdReady, check) : check());
  }
}
