import { expect } from '@jest/globals';
import type { KubeObject, Metadata, Resource } from '../../../src/kube/objects.js';
import { EVENTS, PODS, type Pod, type PodSpec } from '../../../src/kube/resources.js';
import { eventually } from '../eventually.js';
import { isReady, read } from '../host.js';
import type { Command } from '../shell.js';
import { podSpec } from './manifests.js';
import { WAIT_SECONDS } from './network.js';
import type { Target } from './target.js';

type Body<T> = Omit<T, 'metadata'> & { metadata?: Partial<Metadata> };

export const conditionOf = (pod: Pod, type: string) => pod.status?.conditions?.find((one) => one.type === type);

/** One namespace of a target. */
export class Space {
  readonly target: Target;
  readonly name: string;

  constructor(target: Target, name: string) {
    this.target = target;
    this.name = name;
  }

  readonly kubectl: Command = (args, options) => this.target.kubectl([`--namespace=${this.name}`, ...args], options);

  at(name: string): { namespace: string; name: string } {
    return { namespace: this.name, name };
  }

  /** The full DNS name of a Service. */
  dnsName(service: string): string {
    return `${service}.${this.name}.svc.${this.target.domain}`;
  }

  create<T extends KubeObject>(resource: Resource<T>, name: string, body: Body<NoInfer<T>>): Promise<T> {
    return this.target.client.create(resource, this.#object<T>(name, body));
  }

  apply<T extends KubeObject>(resource: Resource<T>, name: string, body: Body<NoInfer<T>>): Promise<T> {
    return this.target.client.apply(resource, this.#object<T>(name, body));
  }

  read<T extends KubeObject>(resource: Resource<T>, name: string): Promise<T> {
    return read(resource, this.at(name), this.target.client);
  }

  list<T extends KubeObject>(resource: Resource<T>, labelSelector?: string): Promise<T[]> {
    return this.target.client.list(resource, { namespace: this.name, labelSelector });
  }

  patch<T extends KubeObject>(resource: Resource<T>, name: string, patch: object, subresource?: string): Promise<T> {
    return this.target.client.patch(resource, this.at(name), patch, { subresource });
  }

  /** Waits until the object has all the given fields, or until the given check stops throwing. */
  until<T extends KubeObject>(
    resource: Resource<T>,
    name: string,
    wanted: Record<string, unknown> | ((object: T) => void),
  ): Promise<T> {
    return eventually(async () => {
      const object = await this.read(resource, name);
      if (typeof wanted === 'function') wanted(object);
      else expect(object).toMatchObject(wanted);
      return object;
    }, WAIT_SECONDS);
  }

  /** Waits until this very object is gone. A later one may have its name. */
  untilGone(resource: Resource, { metadata }: KubeObject): Promise<void> {
    return eventually(async () => {
      expect((await this.target.client.get(resource, metadata))?.metadata.uid).not.toBe(metadata.uid);
    }, WAIT_SECONDS);
  }

  async remove(resource: Resource, object: KubeObject): Promise<void> {
    await this.target.client.delete(resource, object);
    await this.untilGone(resource, object);
  }

  untilEvent({ metadata }: KubeObject, reason: string, message: RegExp): Promise<void> {
    const options = { namespace: this.name, fieldSelector: `involvedObject.uid=${metadata.uid}` };
    return eventually(async () => {
      const events = await this.target.client.list(EVENTS, options);
      expect(events.map((event) => ({ reason: event.reason, message: event.message }))).toContainEqual({
        reason,
        message: expect.stringMatching(message),
      });
    }, WAIT_SECONDS);
  }

  /** The pod has the label `app` with its name, unless the metadata gives labels. */
  createPod(name: string, spec?: Partial<PodSpec>, metadata?: Partial<Metadata>): Promise<Pod> {
    return this.create(PODS, name, { metadata: { labels: { app: name }, ...metadata }, spec: podSpec(spec) });
  }

  async runPod(name: string, spec?: Partial<PodSpec>, metadata?: Partial<Metadata>): Promise<Pod> {
    await this.createPod(name, spec, metadata);
    return this.untilReady(name);
  }

  untilReady(name: string): Promise<Pod> {
    return this.until(PODS, name, (pod) => {
      if (!isReady(pod)) throw new Error(`pod ${this.name}/${name} is not ready: ${JSON.stringify(pod.status)}`);
    });
  }

  /** Waits until the app has exactly that many pods, all ready. */
  untilPods(app: string, count: number): Promise<Pod[]> {
    return eventually(async () => {
      const pods = await this.list(PODS, `app=${app}`);
      expect(pods.map((pod) => isReady(pod) || pod.status)).toEqual(Array.from({ length: count }, () => true));
      return pods;
    }, WAIT_SECONDS);
  }

  /** Runs a script in a pod until it succeeds and prints a match. */
  untilPrints(pod: string, script: string, wanted: string | RegExp): Promise<void> {
    return eventually(async () => {
      expect(await this.kubectl(['exec', pod, '--', 'timeout', '5', 'sh', '-c', script])).toMatch(wanted);
    }, WAIT_SECONDS);
  }

  #object<T extends KubeObject>(name: string, body: Body<T>): T {
    return { ...body, metadata: { ...body.metadata, ...this.at(name) } } as unknown as T;
  }
}
