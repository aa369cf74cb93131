import type { ProviderObject } from '../../api/kind.js';
import { type Condition, findCondition } from '../../kube/conditions.js';
import type { Resource } from '../../kube/objects.js';
import { conditionCheck } from '../checks/advice.js';
import { processChecks } from '../checks/processes.js';
import type { Host } from '../host/host.js';
import { terminalOf } from '../output.js';
import { awaitPhases, TerminalError } from './phases.js';

export interface ConditionWait<T extends ProviderObject> {
  readonly kind: Resource<T>;
  /** As it was just written. */
  readonly object: T;
  readonly condition: string;
  /** Whether there is no longer any point in waiting. */
  readonly isObsolete?: (object: T) => boolean;
  /** See `Phase.progress`. */
  readonly progress?: (object: T) => number;
  readonly title: string;
  readonly timeoutSeconds: number;
  readonly afterFailure: string;
}

/** Waits until a condition is true for the generation that was written, and returns the object as it then is. */
export async function awaitCondition<T extends ProviderObject>({ client }: Host, wait: ConditionWait<T>): Promise<T> {
  const { kind, title, timeoutSeconds, afterFailure } = wait;
  const { name, uid, generation = 0 } = wait.object.metadata;
  let latest = wait.object;
  const condition = (): Condition | undefined => {
    const found = findCondition(latest, wait.condition);
    return (found?.observedGeneration ?? -1) >= generation ? found : undefined;
  };
  await awaitPhases({
    observe: async () => {
      const live = await client.get(kind, latest.metadata);
      if (!live || live.metadata.uid !== uid) throw new TerminalError(`${kind.kind} ${name} was deleted`);
      latest = live;
      const { status, message } = condition() ?? {};
      if ((live.status as { phase?: string } | undefined)?.phase === 'Failed')
        throw new TerminalError(`${kind.kind} ${name} failed: ${message}`);
      const done = status === 'True' || !!wait.isObsolete?.(live);
      return [{ name: title, done, detail: message, progress: wait.progress?.(live) }];
    },
    diagnose: async () => [
      conditionCheck(title, condition(), ''),
      ...(await processChecks(client)).filter((one) => one.name !== 'Syncer'),
    ],
    terminal: terminalOf(process.stdout),
    timeoutSeconds,
    afterFailure,
  });
  return latest;
}

/** For an object that the manager finalizes. */
export async function awaitGone<T extends ProviderObject>(
  { client }: Host,
  kind: Resource<T>,
  { metadata }: T,
  timeoutSeconds: number,
): Promise<void> {
  let condition: Condition | undefined;
  await awaitPhases({
    observe: async () => {
      const live = await client.get(kind, metadata);
      condition = findCondition(live, 'Ready');
      return [{ name: 'Deleted', done: live?.metadata.uid !== metadata.uid, detail: condition?.message }];
    },
    diagnose: async () => [
      conditionCheck(kind.kind, condition, ''),
      ...(await processChecks(client)).filter((one) => one.name !== 'Syncer'),
    ],
    terminal: terminalOf(process.stdout),
    timeoutSeconds,
    afterFailure: 'The deletion continues by itself once this is fixed.',
  });
}
