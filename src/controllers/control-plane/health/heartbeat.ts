import type { Client } from '../../../kube/client.js';
import { sleep } from '../../../kube/clock.js';
import { messageOf } from '../../../kube/errors.js';

const TRY_MILLISECONDS = 1000;
// Counted and not timed, so that a manager which is itself kept from the CPU blames no tenant.
const TRIES = 8;
// A connection that is open says nothing of whether a new one would get through.
const ANSWERS_A_CONNECTION = 20;

/** Asks one tenant's API, again and again, on one connection: a handshake costs many times what a request does. */
export class Heartbeat<Answer> {
  readonly #connect: () => Client | undefined;
  readonly #ask: (client: Client) => Promise<Answer>;
  #kept: Client | undefined;
  #answers = 0;

  /** @param connect Gives undefined while there are no credentials to ask with. */
  constructor(connect: () => Client | undefined, ask: (client: Client) => Promise<Answer>) {
    this.#connect = connect;
    this.#ask = ask;
  }

  /**
   * The first answer, or why there was none for eight seconds. Each further try is made beside the
   * earlier ones and on a new connection, so a slow API server and one dead among several are no outage.
   */
  async check(signal: AbortSignal): Promise<{ answer?: Answer; silence?: string }> {
    if (++this.#answers % ANSWERS_A_CONNECTION === 0) this.close();
    const tried: Client[] = [];
    const answered = new AbortController();
    let winner: Client | undefined;
    let answer: Answer | undefined;
    let cause = `no answer for ${(TRIES * TRY_MILLISECONDS) / 1000} s`;
    const ask = async (client: Client): Promise<void> => {
      try {
        answer = await this.#ask(client);
        winner ??= client;
        // With no reason, it would make an Error, and record its stack.
        answered.abort('answered');
      } catch (error) {
        cause = messageOf(error);
      }
    };
    while (tried.length < TRIES && !answered.signal.aborted && !signal.aborted) {
      const client = (tried.length === 0 && this.#kept) || this.#connect();
      if (!client) break;
      tried.push(client);
      void ask(client);
      await sleep(TRY_MILLISECONDS, answered.signal);
    }
    this.#kept = winner;
    for (const client of tried) if (client !== winner) client.close();
    return winner || tried.length < TRIES ? { answer } : { silence: cause };
  }

  close(): void {
    this.#kept?.close();
    this.#kept = undefined;
  }
}
