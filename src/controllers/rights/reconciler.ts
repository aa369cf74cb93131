import { ConditionType, Fault } from '../../api/conditions.js';
import type { ProviderObject } from '../../api/kind.js';
import { TENANT_LABEL } from '../../api/labels.js';
import { apiServerName, etcdName, QUOTA_NAME } from '../../api/names.js';
import { type ConditionUpdate, findCondition, mergeConditions } from '../../kube/conditions.js';
import { type Controller, DONE, type Result, retryAfter } from '../../kube/controller.js';
import { covers } from '../../kube/covers.js';
import { sameJson } from '../../kube/digest.js';
import { ifFound } from '../../kube/errors.js';
import type { Informer } from '../../kube/informer.js';
import { isDeleting, type KubeObject, type ObjectName, parseKey } from '../../kube/objects.js';
import { asText } from '../../kube/quantity.js';
import { type Namespace, NAMESPACES, QUOTAS, type Secret } from '../../kube/resources.js';
import { type Caches, handedOverCluster, labelledCluster, ofCluster } from '../caches.js';
import { amendHandover, removeHandover } from '../cluster/handover.js';
import { unstageOthers } from '../cluster/imports.js';
import { ensureQuota } from '../cluster/quota.js';
import { readSyncerReport } from '../cluster/sync-status.js';
import { podSecurityMetadata } from '../cluster/workload-namespace.js';
import { Conditions, isUnexpected } from '../conditions.js';
import type { Context } from '../context.js';
import { rivalsFor } from '../control-plane/allowance/hostnames.js';
import { routedHostname } from '../control-plane/allowance/needs.js';
import { readAccepted } from '../control-plane/allowance/record.js';
import { makerOf, withdrawExposure } from '../control-plane/allowance/review.js';
import { beyondAllowance, grantFor } from './grant.js';
import { isolateControlPlane } from './isolation.js';
import { narrowSettings } from './narrowing.js';
import { type RightsScope, rightsScope, settingsIn } from './scope.js';

// Takes away what the allowances no longer give. It heeds no pause, annotation or watch filter, since a Cluster's
// owner sets those, and it never talks to a tenant.

// A workload namespace is not watched, and a reconcile that began before a pause may still have written to it.
const FROZEN_RESYNC_MILLISECONDS = 30_000;

/** Runs every step, whichever of them fail. */
async function each(steps: readonly Promise<unknown>[]): Promise<void> {
  for (const step of await Promise.allSettled(steps))
    if (step.status === 'rejected' && isUnexpected(step.reason)) throw step.reason;
}

async function narrowHandover(context: Context, { id, handover, grant }: RightsScope): Promise<void> {
  if (!handover) return;
  const imported = handover.spec ? (handover.spec.imports ?? []) : grant.imports;
  const settings = narrowSettings(handover.settings, grant, imported);
  await amendHandover(context, id, { ...settings, ...context.hostRanges.forTenant(settings) });
}

async function narrowPodSecurity({ host }: Context, { grant }: RightsScope, namespace: Namespace): Promise<void> {
  const { name, resourceVersion } = namespace.metadata;
  const security = podSecurityMetadata(namespace, 'baseline');
  if (grant.settings.pods.allowPrivileged || covers(namespace.metadata, security)) return;
  await host.patch(NAMESPACES, { name }, { metadata: { resourceVersion, ...security } });
}

async function narrowQuota(context: Context, scope: RightsScope): Promise<void> {
  const { cluster, infrastructure, spec, workloadNamespace } = scope;
  const live = await context.host.get(QUOTAS, { namespace: workloadNamespace, name: QUOTA_NAME });
  if (!live) return;
  const asItIs = { spec: { quota: { hard: live.spec?.hard } }, status: infrastructure?.status };
  const bounded = grantFor(cluster.namespace, asItIs, context.caches.allowances.list());
  if (!covers(live.spec, { hard: asText(bounded.quota) }))
    await ensureQuota(context, workloadNamespace, bounded, spec?.quota);
}

async function narrowWorkloadNamespace(context: Context, scope: RightsScope): Promise<void> {
  const { id, workloadNamespace: name, grant } = scope;
  const namespace = await context.host.get(NAMESPACES, { name });
  if (namespace?.metadata.labels?.[TENANT_LABEL] !== id || isDeleting(namespace)) {
    // A Cluster that has moved away leaves its hand-over here for as long as its workload namespace.
    if (!scope.infrastructure && !context.caches.clusters.get(scope.cluster)) await removeHandover(context, id);
    return;
  }
  await each([
    narrowPodSecurity(context, scope, namespace),
    narrowQuota(context, scope),
    unstageOthers(context, grant.imports, name, id),
  ]);
}

/** The route or the load balancer of a Cluster's API server. */
async function narrowExposure(context: Context, { namespace, name }: ObjectName): Promise<void> {
  const { caches } = context;
  const part =
    caches.statefulSets.get({ namespace, name: etcdName(name) }) ??
    caches.services.get({ namespace, name: apiServerName(name) });
  if (!part) return;
  const conditions = new Conditions();
  await withdrawExposure(context, part, conditions);
  const controlPlane = makerOf(caches, part);
  if (controlPlane) await correctConditions(context, caches.controlPlanes, controlPlane, conditions);
}

/** @param name A Cluster's, which need not exist. */
export async function reconcileRights(context: Context, name: ObjectName): Promise<Result> {
  const { caches, settings } = context;
  if (settings.namespace && name.namespace !== settings.namespace) return DONE;
  const scope = rightsScope(context, name);
  const hasWorkloads = !!scope.handover || !!scope.infrastructure?.status?.workloadNamespace;
  const hasControlPlane = ofCluster(caches.deployments, name).length > 0 || ofCluster(caches.policies, name).length > 0;
  await each([
    narrowHandover(context, scope),
    ...(hasWorkloads ? [narrowWorkloadNamespace(context, scope)] : []),
    ...(hasControlPlane ? [isolateControlPlane(context, scope)] : []),
    narrowExposure(context, name),
    updateRightsConditions(context, scope),
  ]);
  return scope.isFrozen && hasWorkloads ? retryAfter(FROZEN_RESYNC_MILLISECONDS) : DONE;
}

const some = (cluster: ObjectName | undefined): ObjectName[] => (cluster ? [cluster] : []);
const byLabel = (object: KubeObject): ObjectName[] => some(labelledCluster(object));

export function watchForRights({ caches, hostRanges }: Context, controller: Controller): void {
  const bySettings = (secret: Secret): ObjectName[] => [settingsIn(secret)?.cluster ?? []].flat().map(parseKey);
  const all = (): ObjectName[] => [
    ...caches.handovers.list().flatMap(bySettings),
    ...[...caches.nestedClusters.list(), ...caches.policies.list(), ...caches.deployments.list()].flatMap(byLabel),
    ...[...caches.statefulSets.list(), ...caches.services.list()].flatMap(byLabel),
  ];
  hostRanges.on('change', () => {
    for (const name of all()) controller.enqueue(name);
  });
  watchExposures(caches, controller);
  const isolated = (object: KubeObject): boolean => ofCluster(caches.policies, labelledCluster(object)).length > 0;
  controller
    .watchGroups(caches.allowances, all)
    .watch(caches.handovers, bySettings)
    .watch(caches.nestedClusters, byLabel)
    .watch(caches.policies, byLabel)
    .watch(caches.deployments, (deployment) => (isolated(deployment) ? [] : byLabel(deployment)))
    .watch(caches.reports, (report) => (report.data?.reason ? some(handedOverCluster(caches, report)) : []));
}

/** Only what is exposed: these objects change often, and each reconcile reads from the host. */
function watchExposures(caches: Caches, controller: Controller): void {
  controller
    .watch(caches.statefulSets, (etcd) => (readAccepted(etcd)?.exposure ? byLabel(etcd) : []))
    .watch(caches.services, (service) => (service.spec?.type === 'ClusterIP' ? [] : byLabel(service)))
    .watch(caches.ingresses, byLabel)
    .watch(caches.controlPlanes, (controlPlane) => {
      const { metadata, spec } = controlPlane;
      if ((spec.exposure?.type ?? 'ClusterIP') === 'ClusterIP') return [];
      return [controlPlane, ...rivalsFor(caches, metadata.namespace, routedHostname(spec.exposure))].flatMap(byLabel);
    });
}

const { SettingsAllowed, PodsAllowed } = ConditionType;

/** Writes the conditions whose reason or message has changed, and leaves the rest of the status to the object's own reconciler. */
async function correctConditions<T extends ProviderObject>(
  context: Context,
  informer: Informer<T>,
  { metadata, status }: T,
  conditions: Conditions,
): Promise<void> {
  const before = status?.conditions ?? [];
  const merge = (some: ConditionUpdate[]): typeof before =>
    mergeConditions(before, some, metadata.generation, context.now());
  const texts = (list: typeof before): unknown =>
    Object.fromEntries(list.map(({ type, reason, message }) => [type, [reason, message]]));
  const changed = conditions.list().filter((one) => !sameJson(texts(merge([one])), texts(before)));
  if (changed.length === 0) return;
  const patch = { metadata: { resourceVersion: metadata.resourceVersion }, status: { conditions: merge(changed) } };
  const written = await ifFound(context.host.patch(informer.resource, metadata, patch, { subresource: 'status' }));
  if (!written) return;
  informer.remember(written);
  for (const { status, reason, message } of changed)
    if (status === 'False') await context.record(written, { type: 'Warning', reason, message });
}

/** Corrects the NestedCluster's conditions about rights. */
async function updateRightsConditions(
  context: Context,
  { id, cluster, infrastructure, grant }: RightsScope,
): Promise<void> {
  const settings = findCondition(infrastructure, SettingsAllowed);
  // Without the condition, the provider has never given this NestedCluster anything.
  if (!infrastructure || !settings) return;
  const refused = beyondAllowance(cluster.namespace, grant);
  const conditions = new Conditions();
  conditions.set(PodsAllowed, readSyncerReport(context, id, 'pods'));
  if (refused || settings.reason === Fault.BeyondAllowance) conditions.set(SettingsAllowed, refused);
  await correctConditions(context, context.caches.nestedClusters, infrastructure, conditions);
}
