import type { NotReady } from '../../api/conditions.js';
import { aborted } from '../../kube/clock.js';
import type { KubeObject, ObjectName } from '../../kube/objects.js';
import type { Quorum } from './etcd/quorum.js';

/** Work on a tenant's etcd that can take minutes. */
export interface MaintenanceTask {
  readonly kind: 'ReclaimSpace' | 'RewriteSecrets';
  /** Says what exactly it does. A result counts only for a task of the same kind and ID. */
  readonly id: string;
  /** How etcd stood before a task that keeps a member from answering. */
  readonly quorum?: Quorum;
  /** Why the condition EtcdMembersReady was False then. */
  readonly membersNotReady?: NotReady;
  /** It must end soon after the signal. */
  readonly run: (signal: AbortSignal) => Promise<void>;
}

interface RunningTask {
  readonly task: MaintenanceTask;
  readonly stop: AbortController;
  readonly ended: Promise<void>;
}

interface TaskResult {
  readonly id: string;
  readonly failure?: { readonly error: unknown; readonly retryAt: number };
}

export interface MaintenanceOptions {
  /** Asks for a reconcile of a control plane whose task has ended, or may now start. */
  readonly enqueue: (name: ObjectName) => void;
  /** How many tasks run at once. Default: 10. */
  readonly limit?: number;
  /** How long a failed task waits for its next try. */
  readonly retryMilliseconds: number;
}

/**
 * Runs slow tasks apart from the manager's workers, one at a time for each control plane.
 *
 * Only a reconcile starts a task, and a control plane has one reconcile at a time. So a reconcile that is about to
 * disturb etcd rules out a race by cancelling the task, or by waiting while it runs. For the same reason the queue holds
 * control planes and not tasks: when its turn comes, a control plane is reconciled, and decides again.
 */
export class MaintenanceQueue {
  readonly #options: MaintenanceOptions;
  // Each is by the UID of the control plane.
  readonly #running = new Map<string, RunningTask>();
  readonly #waiting = new Map<string, ObjectName>();
  readonly #results = new Map<string, Map<MaintenanceTask['kind'], TaskResult>>();
  #isClosed = false;

  constructor(options: MaintenanceOptions) {
    this.#options = options;
  }

  running(uid: string): MaintenanceTask | undefined {
    return this.#running.get(uid)?.task;
  }

  /**
   * Starts the task if it can, and never waits for it. Returns true once, after the task has succeeded. After a failure
   * it throws that error until a later try succeeds, so that the condition does not flap.
   */
  ensure({ metadata }: KubeObject, task: MaintenanceTask): boolean {
    const { uid = '' } = metadata;
    const results = this.#results.get(uid);
    const last = results?.get(task.kind);
    const failure = last?.id === task.id ? last.failure : undefined;
    if (!failure) results?.delete(task.kind);
    if (last?.id === task.id && !failure) return true;
    if (!this.#isClosed && !this.#running.has(uid) && performance.now() >= (failure?.retryAt ?? 0)) {
      if (this.#running.size < (this.#options.limit ?? 10)) this.#start(uid, metadata, task);
      else this.#waiting.set(uid, metadata);
    }
    if (failure) throw failure.error;
    return false;
  }

  /** Stops the control plane's task and forgets its results. With a kind, it leaves the other kinds alone. */
  async cancel(uid: string, kind?: MaintenanceTask['kind']): Promise<void> {
    if (kind) this.#results.get(uid)?.delete(kind);
    else this.#results.delete(uid);
    const running = this.#running.get(uid);
    if (!running || (kind && kind !== running.task.kind)) return;
    running.stop.abort();
    await running.ended;
  }

  /** Resolves after the signal, when every task has been stopped. */
  async run(signal: AbortSignal): Promise<void> {
    await aborted(signal);
    this.#isClosed = true;
    await Promise.all([...this.#running.keys()].map((uid) => this.cancel(uid)));
  }

  #start(uid: string, name: ObjectName, task: MaintenanceTask): void {
    const { enqueue, retryMilliseconds } = this.#options;
    const stop = new AbortController();
    const finish = (failure?: TaskResult['failure']): void => {
      this.#running.delete(uid);
      if (!stop.signal.aborted)
        this.#results.set(uid, new Map(this.#results.get(uid)).set(task.kind, { id: task.id, failure }));
      // All of them, since some may no longer have a task. The first to ask gets the place.
      for (const waiting of this.#waiting.values()) enqueue(waiting);
      this.#waiting.clear();
      enqueue(name);
    };
    const ended = task.run(stop.signal).then(
      () => finish(),
      (error: unknown) => finish({ error, retryAt: performance.now() + retryMilliseconds }),
    );
    this.#running.set(uid, { task, stop, ended });
  }
}
