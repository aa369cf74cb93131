import { TokenBucket } from 'limiter';

const BURST_SECONDS = 10;

/** A tenant's rate of requests to the host. */
export class RequestBudget {
  readonly #bucket: TokenBucket;
  #waits = 0;

  constructor(perSecond: number) {
    this.#bucket = new TokenBucket({
      bucketSize: perSecond * BURST_SECONDS,
      tokensPerInterval: perSecond,
      interval: 'second',
    });
    this.#bucket.content = this.#bucket.bucketSize;
  }

  /** How many requests have had to wait so far. */
  get waits(): number {
    return this.#waits;
  }

  /** False if the request would have to wait. */
  tryAdmit(): boolean {
    return this.#bucket.tryRemoveTokens(1);
  }

  async admit(): Promise<void> {
    if (this.tryAdmit()) return;
    this.#waits++;
    await this.#bucket.removeTokens(1);
  }
}
