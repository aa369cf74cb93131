import { Fault, type NotReady, Progress, type Reason } from '../api/conditions.js';
import { hasCode, isConflict, messageOf } from '../kube/errors.js';

/** Ends a phase or a reconcile early, for a reason that goes into a condition. It is not logged as an error. */
export class NotReadyError extends Error implements NotReady {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** The host empties a namespace in no set order, so the parts of an object can go before the object does. */
function isNamespaceTerminating(error: unknown): boolean {
  return hasCode(error, 403) && error.message.endsWith('because it is being terminated');
}

/** Whether an error must be logged and retried with backoff, besides being shown in a condition. */
export const isUnexpected = (error: unknown): boolean =>
  !(error instanceof NotReadyError || isNamespaceTerminating(error));

function notReadyFor(error: unknown): NotReady {
  if (isNamespaceTerminating(error))
    return { reason: Progress.WaitingForDeletion, message: 'The namespace is being deleted' };
  return { reason: error instanceof NotReadyError ? error.reason : Fault.ReconcileFailed, message: messageOf(error) };
}

/** What a condition can be set to. A bare reason and message mean False. The reason of True defaults to the type. */
export type ConditionState =
  | (NotReady & { readonly status?: 'False' })
  | { readonly status: 'True'; readonly reason?: string; readonly message?: string };

type SetCondition = { readonly type: string; readonly message: string } & (
  | { readonly status: 'True'; readonly reason: string }
  | { readonly status: 'False'; readonly reason: Reason }
);

/** The conditions that one reconcile sets. They are written together when it ends, and the others keep their value. */
export class Conditions {
  readonly #byType = new Map<string, SetCondition>();
  #error: unknown;

  /**
   * Sets a condition: to True if no state is given. Once it is False it stays so for this reconcile, with its first
   * reason, since a later problem is often only a result of the first.
   */
  set(type: string, state: ConditionState = { status: 'True' }): void {
    if (this.whyFalse(type)) return;
    this.#byType.set(
      type,
      state.status === 'True'
        ? { type, status: 'True', reason: state.reason ?? type, message: state.message ?? '' }
        : { type, status: 'False', reason: state.reason, message: state.message },
    );
  }

  /**
   * Runs one phase of a reconcile. If it throws, the condition becomes False, the result is undefined, and the phases
   * that do not need the result can still run. A phase that returns sets nothing.
   */
  async phase<Value>(type: string, work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.setFromError(type, error);
      return undefined;
    }
  }

  /** The one place where an error becomes a condition. */
  setFromError(type: string, error: unknown): NotReady {
    // What we read is out of date, and so would be any status made from it.
    if (isConflict(error)) throw error;
    if (isUnexpected(error)) this.#error ??= error;
    const why = notReadyFor(error);
    this.set(type, why);
    return why;
  }

  /** The first unexpected error of a phase. It is thrown once the status has been written. */
  get error(): unknown {
    return this.#error;
  }

  isTrue(type: string): boolean {
    return this.#byType.get(type)?.status === 'True';
  }

  /** Undefined if the condition is True, or has not been set in this reconcile. */
  whyFalse(type: string): NotReady | undefined {
    const condition = this.#byType.get(type);
    return condition?.status === 'False' ? { reason: condition.reason, message: condition.message } : undefined;
  }

  list(): SetCondition[] {
    return [...this.#byType.values()];
  }
}
