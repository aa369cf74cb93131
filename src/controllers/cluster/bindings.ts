import { MANAGER_NAME, SYNCER_NAME } from '../../api/names.js';
import type { RoleBinding } from '../../kube/resources.js';
import type { Context } from '../context.js';

export function syncerBinding(
  { settings }: Context,
  namespace: string,
  role: 'workloads' | 'handovers' | 'custom',
): RoleBinding {
  return {
    metadata: { namespace, name: SYNCER_NAME },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: `capn-system-syncer-${role}` },
    subjects: [{ kind: 'ServiceAccount', namespace: settings.providerNamespace, name: SYNCER_NAME }],
  };
}

/** For custom resources. The manager has the same rights, to check them and to clear up. */
export function customBinding(context: Context, namespace: string): RoleBinding {
  const { roleRef, subjects = [] } = syncerBinding(context, namespace, 'custom');
  const manager = { kind: 'ServiceAccount', namespace: context.settings.providerNamespace, name: MANAGER_NAME };
  return { metadata: { namespace, name: `${SYNCER_NAME}-custom` }, roleRef, subjects: [...subjects, manager] };
}
