import { printable, type Terminal } from '../output.js';

export interface Phase {
  readonly name: string;
  readonly done: boolean;
  /** What it is waiting for. */
  readonly detail?: string;
  /** For work of any length, such as the bytes copied. The timeout starts again whenever it changes. */
  readonly progress?: number;
}

const ERASE_LINE = '\r\u001b[2K';
// In a log, a wait is worth a line only once it has lasted.
const LOGGED_AFTER_SECONDS = 20;

/** A lasting line for each phase as it ends. On a terminal, one more is redrawn for the phase that is under way. */
export class PhaseDisplay {
  readonly #terminal: Terminal;
  readonly #ended = new Set<string>();
  readonly #logged = new Set<string>();
  #lastLogged = 0;
  #lastEnd = 0;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  /** @param seconds Since the start. */
  show(phases: readonly Phase[], seconds: number): void {
    const { write, paint, interactive, columns } = this.#terminal;
    const time = `${seconds.toFixed(1).padStart(6)}s`;
    this.clear();
    for (const { name } of phases.filter((phase) => phase.done && !this.#ended.has(phase.name))) {
      this.#ended.add(name);
      this.#lastEnd = seconds;
      write(`${time}  ${paint('green', 'done')}     ${name}\n`);
    }
    const current = phases.find(({ done }) => !done);
    if (!current) return;
    const text = printable(current.detail ? `${current.name}: ${current.detail}` : current.name);
    if (interactive) {
      // A line that wraps cannot be erased.
      write(paint('dim', `${time}  waiting  ${text}`.slice(0, columns - 1)));
    } else if (seconds - this.#lastEnd >= LOGGED_AFTER_SECONDS && !this.#logged.has(text)) {
      // The text of a copy's progress is new every time.
      if (current.progress !== undefined && seconds - this.#lastLogged < LOGGED_AFTER_SECONDS) return;
      this.#lastLogged = seconds;
      this.#logged.add(text);
      write(`${time}  waiting  ${text}\n`);
    }
  }

  clear(): void {
    if (this.#terminal.interactive) this.#terminal.write(ERASE_LINE);
  }
}
