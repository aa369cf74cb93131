import type { Obstacle } from '../api/conditions.js';
import { isConflict } from '../kube/errors.js';
import { isFailure, obstacleOf } from './obstacle.js';

/** Runs phases so that one that fails is told in its own condition, and stops only those that need its result. */
export class Phases {
  readonly #obstacles = new Map<string, Obstacle>();
  /** The first error that was not an obstacle for the user. */
  failure: unknown;

  async run<Value>(condition: string, phase: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await phase();
    } catch (error) {
      // What we read is out of date, and so would be any status made from it.
      if (isConflict(error)) throw error;
      if (isFailure(error)) this.failure ??= error;
      this.note(condition, obstacleOf(error));
      return undefined;
    }
  }

  /** The first obstacle to a condition is the one that is told. */
  note(condition: string, obstacle: Obstacle | undefined): void {
    if (obstacle && !this.#obstacles.has(condition)) this.#obstacles.set(condition, obstacle);
  }

  obstacle(condition: string): Obstacle | undefined {
    return this.#obstacles.get(condition);
  }
}
