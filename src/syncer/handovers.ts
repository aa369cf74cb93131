import type { Logger } from 'pino';
import { type Handover, handoverReader, isSuspended, reportName, type ReportTopic } from '../protocol/handover.js';
import { TENANT_LABEL } from '../api/labels.js';
import type { Client } from '../kube/client.js';
import { sameJson } from '../kube/digest.js';
import { messageOf } from '../kube/errors.js';
import { Informer } from '../kube/informer.js';
import { controllerReference } from '../kube/objects.js';
import { CONFIG_MAPS, type Secret, SECRETS } from '../kube/resources.js';
import { usageReportName, usageTexts } from '../protocol/usage.js';
import type { ReportToManager } from './limits.js';
import type { SendUsage } from './usage/report.js';

/** The tenants that the manager has handed over, by ID. */
export class Handovers {
  readonly informer: Informer<Secret>;
  readonly #host: Client;
  readonly #namespace: string;
  readonly #log: Logger;
  readonly #read = handoverReader();
  readonly #parsed = new WeakMap<Secret, Handover | undefined>();

  constructor(host: Client, namespace: string, log: Logger) {
    this.informer = new Informer(host, SECRETS, { namespace, labelSelector: TENANT_LABEL, log });
    this.#host = host;
    this.#namespace = namespace;
    this.#log = log;
  }

  ids(): string[] {
    return this.informer.list().map(({ metadata }) => metadata.name);
  }

  secretOf(id: string): Secret | undefined {
    return this.informer.get({ namespace: this.#namespace, name: id });
  }

  /** A tenant that can be served. */
  get(id: string): Handover | undefined {
    const secret = this.secretOf(id);
    return secret && !isSuspended(secret) ? this.evenIfSuspended(id) : undefined;
  }

  /** The same object until its Secret changes. A Secret that cannot be read is logged once, and counts as none. */
  evenIfSuspended(id: string): Handover | undefined {
    const secret = this.secretOf(id);
    if (!secret || this.#parsed.has(secret)) return secret && this.#parsed.get(secret);
    try {
      this.#parsed.set(secret, this.#read(secret));
    } catch (error) {
      this.#parsed.set(secret, undefined);
      this.#log.error({ secret: id, cause: messageOf(error) }, 'cannot read a hand-over Secret');
    }
    return this.#parsed.get(secret);
  }

  /** Writes a ConfigMap for the manager, beside the tenant's Secret. It goes with that. */
  async publish(id: string, name: string, data: Record<string, string>): Promise<void> {
    const secret = this.secretOf(id);
    if (!secret) return;
    const metadata = {
      namespace: this.#namespace,
      name,
      labels: { [TENANT_LABEL]: id },
      ownerReferences: [controllerReference(SECRETS, secret)],
    };
    await this.#host.apply(CONFIG_MAPS, { metadata, data });
  }

  /** The manager makes a condition of a report. With no topic, it is about the tenant's limits. */
  reporter(id: string, topic?: ReportTopic): ReportToManager {
    const name = topic ? reportName(id, topic) : id;
    let isClear = false;
    return async (problem) => {
      if (isClear && !problem) return;
      isClear = false;
      isClear = (await this.#report(id, name, problem && { ...problem })) && !problem;
    };
  }

  usageReporter(id: string): SendUsage {
    return (usage) => this.#report(id, usageReportName(id), usageTexts(usage));
  }

  /** Reads first, so that a restart writes nothing. With no data it removes the report. Returns whether it succeeded. */
  async #report(id: string, name: string, data: Record<string, string> | undefined): Promise<boolean> {
    try {
      const live = await this.#host.get(CONFIG_MAPS, { namespace: this.#namespace, name });
      if (data && !sameJson(live?.data, data)) await this.publish(id, name, data);
      if (live && !data) await this.#host.delete(CONFIG_MAPS, live);
      return true;
    } catch (error) {
      this.#log.warn({ secret: id, cause: messageOf(error) }, 'cannot report on a tenant');
      return false;
    }
  }
}
