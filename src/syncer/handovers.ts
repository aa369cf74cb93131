import type { Logger } from 'pino';
import { type Handover, handoverReader } from '../api/handover.js';
import { TENANT_LABEL } from '../api/labels.js';
import type { Client } from '../kube/client.js';
import { messageOf } from '../kube/errors.js';
import { Informer } from '../kube/informer.js';
import { SECRETS, type Secret } from '../kube/resources.js';

/** The tenants that the manager has handed over, by ID. */
export class Handovers {
  readonly informer: Informer<Secret>;
  readonly #namespace: string;
  readonly #log: Logger;
  readonly #read = handoverReader();
  readonly #parsed = new WeakMap<Secret, Handover | undefined>();

  constructor(host: Client, namespace: string, log: Logger) {
    this.informer = new Informer(host, SECRETS, { namespace, labelSelector: TENANT_LABEL, log });
    this.#namespace = namespace;
    this.#log = log;
  }

  /** The same object until its Secret changes. A Secret that cannot be read is logged once, and counts as none. */
  get(id: string): Handover | undefined {
    const secret = this.informer.get({ namespace: this.#namespace, name: id });
    if (!secret || this.#parsed.has(secret)) return secret && this.#parsed.get(secret);
    try {
      this.#parsed.set(secret, this.#read(secret));
    } catch (error) {
      this.#parsed.set(secret, undefined);
      this.#log.error({ secret: id, cause: messageOf(error) }, 'cannot read a hand-over Secret');
    }
    return this.#parsed.get(secret);
  }
}
