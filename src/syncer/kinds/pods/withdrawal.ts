import { Fault, type NotReady } from '../../../api/conditions.js';
import { hasCode } from '../../../kube/errors.js';
import { keyOf } from '../../../kube/objects.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import type { TenantSettings } from '../../../protocol/handover.js';
import { listNames } from '../../health.js';
import { originOf } from '../../naming.js';
import { forEachOnHost, type WithdrawalScope } from '../../withdrawal/scope.js';
import { containerPrivileges, podPrivileges, volumePrivileges } from './privileges.js';
import { containersOf } from './references.js';
import { isStillGranted, mayRunAs } from './rights.js';
import { syncedOn } from './synced.js';

// What Pod Security `baseline` lets a container add.
const BASELINE_CAPABILITIES = [
  'AUDIT_WRITE',
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'MKNOD',
  'NET_BIND_SERVICE',
  'SETFCAP',
  'SETGID',
  'SETPCAP',
  'SETUID',
  'SYS_CHROOT',
];

/** Containers that the host's admission has added, and what only they mount, are not the tenant's doing. */
function isPrivileged(pod: Pod): boolean {
  const names = syncedOn(pod)?.containers.map(([name]) => name) ?? [];
  const own = containersOf(pod).filter(({ name }) => names.includes(name));
  const mounted = own.flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name));
  const privileges = [
    ...podPrivileges(pod),
    ...own.flatMap((container) => containerPrivileges(container.name, container)),
    ...(pod.spec?.volumes ?? []).filter(({ name }) => mounted.includes(name)).flatMap(volumePrivileges),
  ];
  return privileges.length > 0;
}

/** The syncer leaves these to Pod Security. */
function mayBreakBaseline(pod: Pod): boolean {
  const contexts = containersOf(pod).flatMap(({ securityContext }) => securityContext ?? []);
  return (
    contexts.some(
      ({ capabilities, procMount }) =>
        procMount === 'Unmasked' || capabilities?.add?.some((one) => !BASELINE_CAPABILITIES.includes(one)),
    ) ||
    [pod.spec?.securityContext ?? {}, ...contexts].some(
      ({ seccompProfile, appArmorProfile, seLinuxOptions }) =>
        seccompProfile?.type === 'Unconfined' || appArmorProfile?.type === 'Unconfined' || seLinuxOptions?.type,
    )
  );
}

/** Only the host can say, since its administrator may have set a Pod Security level of their own. */
async function breaksPodSecurity({ host, settings }: WithdrawalScope, pod: Pod): Promise<boolean> {
  if (settings.pods.allowPrivileged || !pod.spec || !mayBreakBaseline(pod)) return false;
  const { namespace, name } = pod.metadata;
  const spec = { ...pod.spec, ephemeralContainers: undefined };
  return host.create(PODS, { metadata: { namespace, name }, spec }, { dryRun: true }).then(
    () => false,
    (error: unknown) => {
      if (!hasCode(error, 400, 403, 409, 422)) throw error;
      return error.message.includes('violates PodSecurity');
    },
  );
}

/** Whether a host pod has privileges or a host identity that a new one would not be given. */
export function usesWithdrawnRight(pod: Pod, settings: TenantSettings): boolean {
  return !mayRunAs(pod.spec?.serviceAccountName, settings) || (!settings.pods.allowPrivileged && isPrivileged(pod));
}

/** Whether a host pod that has no node would get one by a priority, a toleration or a RuntimeClass that was taken away. */
export function awaitsNodeByWithdrawnRight(pod: Pod, settings: TenantSettings): boolean {
  const granted = syncedOn(pod)?.granted;
  return !pod.spec?.nodeName && !!granted && !isStillGranted(granted, settings);
}

/**
 * Removes such pods that have no node yet. One that runs is named and not stopped: an allowance can be deleted by
 * mistake, and a pod's unsaved work cannot be brought back.
 */
export async function withdrawFromPods(scope: WithdrawalScope): Promise<NotReady | undefined> {
  const running: string[] = [];
  await forEachOnHost(scope, PODS, async (pod) => {
    const [origin] = originOf(pod);
    if (!origin || isFinished(pod)) return;
    const isFound = usesWithdrawnRight(pod, scope.settings) || awaitsNodeByWithdrawnRight(pod, scope.settings);
    if (!isFound && !(await breaksPodSecurity(scope, pod))) return;
    if (pod.spec?.nodeName) running.push(`${pod.metadata.name} (${keyOf(origin)})`);
    else await scope.host.delete(PODS, pod, { ifUnchanged: true });
  });
  if (running.length === 0) return undefined;
  return {
    reason: Fault.RightWithdrawn,
    message: `These pods in namespace ${scope.hostScope.namespace} still run with privileges or a host ServiceAccount that the tenant no longer has: ${listNames(running)}. Delete them to take that access away`,
  };
}
