import type { V1Status } from '@kubernetes/client-node';

/** The parts of a failure's `Status` object that we read. */
export type Status = Pick<V1Status, 'code' | 'reason' | 'message' | 'details'>;

/** The API server answered with an error. */
export class ApiError extends Error {
  readonly code: number;
  readonly reason: string;
  /** The object that the answer is about, if it names one. */
  readonly objectName: string | undefined;

  /** @param action What was asked, such as `create Secret default/demo-ca`. */
  constructor(action: string, status: Status) {
    super(`cannot ${action}: ${status.message ?? `HTTP ${status.code}`}`);
    this.name = 'ApiError';
    this.code = status.code ?? 500;
    this.reason = status.reason ?? '';
    this.objectName = status.details?.name;
  }
}

export function hasCode(error: unknown, ...codes: readonly number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

export const isNotFound = (error: unknown): boolean => hasCode(error, 404);

const unlessCode = <Value>(code: number, request: Promise<Value>): Promise<Value | undefined> =>
  request.catch((error: unknown) => {
    if (!hasCode(error, code)) throw error;
    return undefined;
  });

/** Undefined where there is no such object or path. */
export const ifFound = <Value>(request: Promise<Value>): Promise<Value | undefined> => unlessCode(404, request);

/** Undefined where the user has no right to make the request. */
export const ifAllowed = <Value>(request: Promise<Value>): Promise<Value | undefined> => unlessCode(403, request);

/** A 404 that names no object is about the path: a kind that is not served, or a proxy with no route. */
export function isAbsent(error: unknown): boolean {
  return hasCode(error, 404) && error.objectName !== undefined;
}

/** Someone else wrote first: a stale resourceVersion or precondition, or a name already taken. */
export const isConflict = (error: unknown): boolean => hasCode(error, 409);

export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  const { message, errors } = error as Partial<AggregateError>;
  // A dial that tried several addresses fails with an empty message and one error for each.
  return message || errors?.map(messageOf).join('; ') || 'unknown error';
}
