import { ConditionType, Progress } from '../../api/conditions.js';
import type { Component } from '../../api/labels.js';
import { apiServerName, controllerManagerName, etcdClaimName, etcdName, schedulerName } from '../../api/names.js';
import { DEPLOYMENTS, STATEFUL_SETS } from '../../kube/resources.js';
import type { Context } from '../context.js';
import { Blocked } from '../obstacle.js';
import { ensureOwned, findOwned, removeOwned } from '../owned.js';
import { apiServerWorkload } from './api-server.js';
import type { Authorities } from './authorities.js';
import type { Blueprint } from './blueprint.js';
import { controllerManagerWorkload } from './controller-manager.js';
import { etcdServices, etcdWorkload, isEphemeral } from './etcd.js';
import { ensureClaim, growClaim } from './etcd-claim.js';
import type { Phases } from '../phases.js';
import { schedulerWorkload } from './scheduler.js';
import { ensureWorkload, type Observed, observe } from './workloads.js';

export interface Components {
  readonly etcd: Observed;
  readonly apiServer: Observed;
  readonly controllerManager: Observed;
  /** Undefined for a tenant that needs none. */
  readonly scheduler?: Observed;
  /** The workloads whose newer template is held back. */
  readonly held: readonly string[];
}

const { EtcdReady, APIServerReady, ControllerManagerReady, SchedulerReady } = ConditionType;

/**
 * Starts and updates the components in order, each once the one below it can take it, so that none crashes
 * into a back-off. Without authorities or ranges it only looks.
 */
export async function ensureComponents(
  context: Context,
  blueprint: Blueprint,
  phases: Phases,
  authorities: Authorities | undefined,
  serviceRanges: readonly string[] | undefined,
): Promise<Components> {
  const { cluster, namespace } = blueprint;
  const { statefulSets, deployments, claims } = context.caches;
  const held: string[] = [];
  const roll = async (condition: string, name: string, ensure: () => Promise<boolean>): Promise<void> => {
    if (await phases.run(condition, ensure)) held.push(name);
  };

  const etcdTarget = { informer: statefulSets, name: etcdName(cluster), component: 'etcd' } as const;
  if (authorities) await roll(EtcdReady, etcdTarget.name, () => ensureEtcd(context, blueprint, authorities));
  const claim = isEphemeral(blueprint) ? undefined : claims.get({ namespace, name: etcdClaimName(cluster) });
  const etcd = await observe(context, blueprint, etcdTarget, claim);

  const dataGeneration = isEphemeral(blueprint) ? (etcd.pods[0]?.metadata.uid ?? '') : '';
  const surroundings = authorities && serviceRanges && etcd.serving && { authorities, serviceRanges, dataGeneration };
  const apiTarget = { informer: deployments, name: apiServerName(cluster), component: 'apiserver' } as const;
  if (surroundings && etcd.rolledOut) {
    const planned = apiServerWorkload(blueprint, surroundings);
    await roll(APIServerReady, apiTarget.name, () => ensureWorkload(context, blueprint, deployments, planned));
  }
  const apiServer = await observe(context, blueprint, apiTarget);

  // These may never be newer than an API server, so they also wait for its rollout.
  const mayFollow = surroundings && etcd.rolledOut && apiServer.rolledOut && !phases.obstacle(APIServerReady);
  const follow = async (
    condition: string,
    component: Component,
    name: string,
    plan: typeof schedulerWorkload,
  ): Promise<Observed> => {
    if (mayFollow)
      await roll(condition, name, () => ensureWorkload(context, blueprint, deployments, plan(blueprint, surroundings)));
    return observe(context, blueprint, { informer: deployments, name, component });
  };
  const controllerManager = await follow(
    ControllerManagerReady,
    'controller-manager',
    controllerManagerName(cluster),
    controllerManagerWorkload,
  );
  if (!blueprint.hasScheduler) {
    const unused = deployments.get({ namespace, name: schedulerName(cluster) });
    await phases.run(SchedulerReady, () => removeOwned(context, blueprint, DEPLOYMENTS, unused));
    return { etcd, apiServer, controllerManager, held };
  }
  const scheduler = await follow(SchedulerReady, 'scheduler', schedulerName(cluster), schedulerWorkload);
  return { etcd, apiServer, controllerManager, scheduler, held };
}

async function ensureEtcd(context: Context, blueprint: Blueprint, authorities: Authorities): Promise<boolean> {
  const { services, statefulSets } = context.caches;
  for (const service of etcdServices(blueprint)) await ensureOwned(context, blueprint, services, service);

  // Its claim templates cannot be edited. The schema allows this change only before there is any data.
  const live = await findOwned(context, blueprint, statefulSets, etcdName(blueprint.cluster));
  if (live && !blueprint.initialized && isEphemeral(blueprint) !== !live.spec?.volumeClaimTemplates?.length) {
    await context.host.delete(STATEFUL_SETS, live, { propagationPolicy: 'Foreground' });
    throw new Blocked(Progress.WaitingForDeletion, `StatefulSet ${live.metadata.name} is being replaced`);
  }
  const claim = isEphemeral(blueprint) ? undefined : await ensureClaim(context, blueprint);
  const held = await ensureWorkload(context, blueprint, statefulSets, etcdWorkload(blueprint, authorities));
  if (claim) await growClaim(context, blueprint, claim);
  return held;
}
