import { etcdName } from '../api/names.js';
import type { NestedControlPlane, NestedControlPlaneSpec } from '../api/nested-control-plane.js';
import { covers } from '../kube/covers.js';
import { type Namespace, NAMESPACES } from '../kube/resources.js';
import { labelledCluster } from './caches.js';
import type { Context } from './context.js';
import { securityContext } from './control-plane/components/pod.js';

// OpenShift gives each namespace ranges of IDs, and refuses a pod that asks for others. Our pods name the IDs that it
// would pick and do not leave them out, because it fills in none in namespaces such as `default`.

const USERS_ANNOTATION = 'openshift.io/sa.scc.uid-range';
const GROUPS_ANNOTATION = 'openshift.io/sa.scc.supplemental-groups';

type Settings = Pick<NestedControlPlaneSpec, 'runAs'>;

/** A range is `first/size` or `first-last`. */
function firstId(ranges = ''): number | undefined {
  return Number(/^\d{1,10}(?=[-/])/.exec(ranges)?.[0]) || undefined;
}

/** Undefined on a host that assigns none. */
export function assignedIds(namespace: Namespace | undefined): { user: number; fsGroup: number } | undefined {
  const { annotations = {} } = namespace?.metadata ?? {};
  const user = firstId(annotations[USERS_ANNOTATION]);
  return user ? { user, fsGroup: firstId(annotations[GROUPS_ANNOTATION]) ?? user } : undefined;
}

/** An etcd that has run with the default IDs keeps them: they own its files, and a change would restart it. */
function keepsDefaults({ caches }: Context, controlPlane: NestedControlPlane, { runAs }: Settings): boolean {
  const cluster = controlPlane.status?.initialization?.controlPlaneInitialized && labelledCluster(controlPlane);
  const etcd = cluster && caches.statefulSets.get({ ...cluster, name: etcdName(cluster.name) });
  return !!etcd && covers(etcd.spec?.template.spec?.securityContext, securityContext(runAs));
}

/** The settings for a control plane's pods and Jobs, with the namespace's IDs in place of the defaults. */
export async function withAssignedIds<Spec extends Settings>(
  context: Context,
  namespace: string,
  controlPlane: NestedControlPlane | undefined,
  spec: Spec,
): Promise<Spec> {
  if (spec.runAs?.hostAssigned !== undefined || (controlPlane && keepsDefaults(context, controlPlane, spec)))
    return spec;
  const ids = assignedIds(await context.host.get(NAMESPACES, { name: namespace }));
  return ids ? { ...spec, runAs: { hostAssigned: true, ...ids, ...spec.runAs } } : spec;
}
