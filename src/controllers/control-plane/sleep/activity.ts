import { ConditionType, type NotReady, Progress } from '../../../api/conditions.js';
import { CLAIMED_AT_ANNOTATION, isPoolMember } from '../../../api/labels.js';
import { tenantId } from '../../../api/names.js';
import { isForClaims, isReplacing } from '../../../api/nested-restore.js';
import { webTrafficOf } from '../../../api/sleep.js';
import { findCondition, isConditionTrue } from '../../../kube/conditions.js';
import { secretText } from '../../../kube/objects.js';
import { HOLDS_WEB_KEY, lastUseName, type Requester, wakeRequestName } from '../../../protocol/activator.js';
import { ofCluster } from '../../caches.js';
import { type Context, handoverName } from '../../context.js';
import { API_SERVER } from '../components/api-server.js';
import { podsOf } from '../components/workloads.js';
import { isLeaving } from '../move/prepare.js';
import type { BaseScope, Scope } from '../scope.js';
import { findActivator, readyGateways } from './activator.js';
import type { Activity } from './plan.js';

const { Available, RollingOut, EtcdMembersReady, AuthoritySettled, EncryptionSettled } = ConditionType;

/** Only the syncer can start pods again, and it needs the API for that. */
function copyRequest({ context: { caches }, cluster }: BaseScope): string | undefined {
  const found =
    ofCluster(caches.backups, cluster.metadata).find(({ status }) => status?.quiesce?.stopped?.length) ??
    ofCluster(caches.restores, cluster.metadata).find((one) => isForClaims(one) && isReplacing(one));
  return found && `${found.kind} ${found.metadata.name}`;
}

const timeOf = (time: string | undefined): number => Date.parse(time ?? '') || 0;

export const lastUseOf = (context: Context, id: string, requester: Requester): number =>
  timeOf(context.caches.reports.get(handoverName(context, lastUseName(id, requester)))?.data?.time);

export function readActivity(scope: BaseScope): Activity {
  const { context, desired, object, cluster } = scope;
  const reported = (name: string): Record<string, string> | undefined =>
    context.caches.reports.get(handoverName(context, name))?.data;
  const gateways = readyGateways(context).map((pod) => timeOf(findCondition(pod, 'Ready')?.lastTransitionTime));
  const activator = findActivator(context, desired);
  const now = context.now();
  const lastUse = (requester: Requester): number =>
    lastUseOf(context, tenantId(desired.namespace, desired.cluster), requester);
  return {
    now,
    userRequest: activator && reported(wakeRequestName(activator))?.cause,
    workloadRequest: activator && reported(wakeRequestName(activator, 'workload'))?.cause,
    anonymousRequest: activator && reported(wakeRequestName(activator, 'anonymous'))?.cause,
    webRequest: activator && reported(wakeRequestName(activator, 'web'))?.cause,
    awaitsWebActivators: webTrafficOf(object.spec.sleep).wakes && !secretText(activator, HOLDS_WEB_KEY),
    copyRequest: copyRequest(scope),
    lastUse: lastUse('user'),
    lastWebUse: lastUse('web'),
    // Silence proves nothing for a time when use could not have been reported.
    quietSince: Math.max(
      lastUse('user'),
      lastUse('web'),
      object.spec.sleep?.stopWorkloads ? 0 : lastUse('workload'),
      timeOf(findCondition(object, Available)?.lastTransitionTime),
      ...podsOf(context, desired, API_SERVER).map(({ metadata }) => timeOf(metadata.creationTimestamp)),
      Math.min(now.getTime(), ...gateways),
      // A pool decides which of its members sleep, so their idle time begins when they are claimed.
      isPoolMember(cluster) ? now.getTime() : timeOf(cluster.metadata.annotations?.[CLAIMED_AT_ANNOTATION]),
    ),
  };
}

/** What has to end before it may fall asleep. A fault would be hidden by a sleep, and a change left half done. */
export function whyCannotSleep(scope: Scope): NotReady | undefined {
  const { context, desired, object, cluster, maintenance } = scope;
  const waiting = (what: string): NotReady => ({ reason: Progress.FallingAsleep, message: `Waiting for ${what}` });
  if (isLeaving(desired)) return waiting('spec.prepareMove to be removed');
  const copy = copyRequest(scope);
  if (copy) return waiting(copy);
  if (findCondition(object, Available)?.observedGeneration !== object.metadata.generation)
    return waiting('the spec to be applied');
  const unmet = [Available, EtcdMembersReady, AuthoritySettled, EncryptionSettled].find(
    (type) => !isConditionTrue(object, type),
  );
  if (unmet) return waiting(`condition ${unmet}`);
  if (isConditionTrue(object, RollingOut)) return waiting('a rollout to end');
  if (maintenance.running(desired.reference.uid)) return waiting("etcd's maintenance to end");
  // Only through that does the syncer learn of an idle time, and of a sleep.
  const [infrastructure] = ofCluster(context.caches.nestedClusters, cluster.metadata);
  const isSynced =
    isConditionTrue(infrastructure, ConditionType.Ready) && !isConditionTrue(infrastructure, ConditionType.Paused);
  return isSynced ? undefined : waiting("the Cluster's NestedCluster to be ready");
}
