import { MANAGED_BY_ANNOTATION, PAUSED_ANNOTATION } from '../../api/cluster-api.js';
import { jsonOrNone } from '../../kube/lenient-json.js';
import { SETTINGS_KEY, SPEC_KEY, type TenantSettings } from '../../protocol/handover.js';
import { tenantId } from '../../api/names.js';
import { NESTED_CLUSTERS, type NestedCluster, type NestedClusterSpec } from '../../api/nested-cluster.js';
import { type ObjectName, secretText } from '../../kube/objects.js';
import type { Secret } from '../../kube/resources.js';
import { ofCluster, referredTo } from '../caches.js';
import { type Context, handoverName } from '../context.js';
import { type Grant, grantFor } from './grant.js';

/** What is known of one tenant's rights, from the caches alone. Any of its objects may be missing. */
export interface RightsScope {
  readonly id: string;
  readonly cluster: Required<ObjectName>;
  readonly infrastructure: NestedCluster | undefined;
  /** Nothing may be given: the NestedCluster is paused, is someone else's to manage, or is gone. */
  readonly isFrozen: boolean;
  /** The settings that the syncer last got, and the spec that it was made from. */
  readonly handover: { settings: TenantSettings; spec: NestedClusterSpec | undefined } | undefined;
  readonly spec: NestedClusterSpec | undefined;
  readonly grant: Grant;
  readonly workloadNamespace: string;
}

const jsonIn = <Value>(secret: Secret | undefined, key: string): Value | undefined =>
  jsonOrNone(secretText(secret, key)) as Value | undefined;

export const settingsIn = (secret: Secret | undefined): TenantSettings | undefined => jsonIn(secret, SETTINGS_KEY);

export function rightsScope(context: Context, { namespace = '', name }: ObjectName): RightsScope {
  const { caches } = context;
  const id = tenantId(namespace, name);
  const cluster = caches.clusters.get({ namespace, name });
  const [referred] = cluster ? referredTo(cluster, cluster.spec?.infrastructureRef, NESTED_CLUSTERS) : [];
  const infrastructure = referred
    ? caches.nestedClusters.get(referred)
    : ofCluster(caches.nestedClusters, { namespace, name })[0];
  const annotations = infrastructure?.metadata.annotations ?? {};
  const secret = caches.handovers.get(handoverName(context, id));
  const settings = settingsIn(secret);
  const handover = settings && { settings, spec: jsonIn<NestedClusterSpec>(secret, SPEC_KEY) };
  const spec = infrastructure ? infrastructure.spec : handover?.spec;
  return {
    id,
    cluster: { namespace, name },
    infrastructure,
    isFrozen:
      !referred ||
      !infrastructure ||
      !!cluster?.spec?.paused ||
      PAUSED_ANNOTATION in annotations ||
      MANAGED_BY_ANNOTATION in annotations,
    handover,
    spec,
    grant: grantFor(namespace, { spec, status: infrastructure?.status }, caches.allowances.list()),
    workloadNamespace: settings?.workloadNamespace ?? infrastructure?.status?.workloadNamespace ?? id,
  };
}
