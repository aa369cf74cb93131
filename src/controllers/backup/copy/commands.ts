import type { BackupVolumes } from '../../../api/backup-volumes.js';
import type { PodCommands } from '../../../api/nested-backup.js';
import { sleep } from '../../../kube/clock.js';
import { messageOf } from '../../../kube/errors.js';
import { CommandError } from '../../../kube/exec.js';
import { isDeleting, parseKey } from '../../../kube/objects.js';
import { type Pod, PODS } from '../../../kube/resources.js';
import { hostKey } from '../../../syncer/naming.js';
import type { Context } from '../../context.js';
import { tenantName } from './users.js';

// The user's commands run in the host's pods, so they need neither the tenant's API nor its consent.

const RETRY_MILLISECONDS = 2000;

type Commands = NonNullable<BackupVolumes['commands']>[number];

/** A host pod lacks the labels that differ for each pod, but they follow from its name. */
function labelOf(pod: Pod, key: string): string | undefined {
  const { name } = parseKey(tenantName(pod));
  if (key === 'statefulset.kubernetes.io/pod-name') return name;
  return key === 'apps.kubernetes.io/pod-index' ? name.split('-').at(-1) : pod.metadata.labels?.[hostKey(key)];
}

/** The first entry that selects a running pod. */
export function commandsFor(pod: Pod, entries: readonly Commands[] = []): Commands | undefined {
  if (pod.status?.phase !== 'Running' || isDeleting(pod)) return undefined;
  return entries.find(
    ({ namespace, podLabels = {} }) =>
      parseKey(tenantName(pod)).namespace === namespace &&
      Object.entries(podLabels).every(([key, value]) => labelOf(pod, key) === value),
  );
}

const containerIdOf = (pod: Pod | undefined, container: string): string =>
  [...(pod?.status?.containerStatuses ?? []), ...(pod?.status?.initContainerStatuses ?? [])].find(
    ({ name, state }) => name === container && state?.running,
  )?.containerID ?? '';

export function podCommands(pod: Pod, { container, before, after }: Commands, volumes: readonly string[]): PodCommands {
  const name = container ?? pod.spec?.containers[0]?.name ?? '';
  const containerID = containerIdOf(pod, name);
  const origin = tenantName(pod);
  const failure = containerID ? undefined : `Pod ${origin} runs no container ${name} for the commands`;
  return { pod: pod.metadata.name, origin, container: name, containerID, volumes, before, after, failure };
}

/** Runs one of a pod's two commands, unless it has run. In another container than the first one's, `after` would undo nothing. */
export async function runCommand(
  context: Context,
  namespace: string,
  commands: PodCommands,
  which: 'before' | 'after',
  milliseconds: number,
): Promise<PodCommands> {
  const { pod: name, origin, container, containerID, done, failure, [which]: command } = commands;
  if (done === which || !containerID) return commands;
  const pod = await context.host.get(PODS, { namespace, name });
  const ended = (cause?: string): PodCommands => ({ ...commands, done: which, failure: failure ?? cause });
  if (containerIdOf(pod, container) !== containerID)
    return ended(`Pod ${origin} restarted while its volumes were copied`);
  if (!command) return ended();
  const deadline = performance.now() + milliseconds;
  for (; ; await sleep(RETRY_MILLISECONDS)) {
    try {
      await context.exec({ pod: { namespace, name }, container, command, milliseconds });
      return ended();
    } catch (error) {
      // Until `after` has run, a database may be locked.
      if (which === 'before' || error instanceof CommandError || performance.now() > deadline)
        return ended(`The command "${which}" failed in Pod ${origin}: ${messageOf(error)}`);
    }
  }
}
