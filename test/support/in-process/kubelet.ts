import type { Client } from '../../../src/kube/client.js';
import { isConditionTrue } from '../../../src/kube/conditions.js';
import { DONE, type Result, retryAfter } from '../../../src/kube/controller.js';
import { messageOf } from '../../../src/kube/errors.js';
import type { Informer } from '../../../src/kube/informer.js';
import { isDeleting, type ObjectName } from '../../../src/kube/objects.js';
import { type Container, type Pod, PODS, type PodStatus } from '../../../src/kube/resources.js';
import { isFinished } from '../../../src/kube/workloads.js';
import type { Program } from '../api-server.js';
import { isBackupPod, runBackupPod } from './backup-pod.js';
import { isRunnable, mountVolumes, passesReadinessProbe, type Runtime, startContainer } from './container.js';
import type { Network } from './network.js';

const now = () => new Date().toISOString();

function runningStatus({ spec, status }: Pod, podIP: string, ready: boolean): PodStatus {
  const startedAt = status?.startTime ?? now();
  const conditions = Object.entries({ PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready });
  return {
    phase: 'Running',
    startTime: startedAt,
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: conditions.map(([type, holds]) => ({
      type,
      status: holds ? 'True' : 'False',
      lastTransitionTime: now(),
    })),
    containerStatuses: spec?.containers.map(({ name, image = '' }) => ({
      name,
      image,
      imageID: image,
      ready,
      started: true,
      restartCount: 0,
      state: { running: { startedAt } },
    })),
  };
}

/**
 * Plays every node's kubelet. A control plane's pods run as real processes, and a backup's in this one. Any other pod is only reported as running,
 * until a test ends it.
 */
export class Kubelet {
  /** Pods for which this holds are left as they are, as on a node that is slow or lost. */
  ignores: (pod: Pod) => boolean = () => false;
  readonly #client: Client;
  readonly #pods: Informer<Pod>;
  readonly #runtime: Runtime;
  readonly #network: Network;
  readonly #programs = new Map<string, Program>();
  #addresses = 0;

  constructor(client: Client, pods: Informer<Pod>, runtime: Runtime, network: Network) {
    this.#client = client;
    this.#pods = pods;
    this.#runtime = runtime;
    this.#network = network;
  }

  /** The process of a control plane's pod. It is started again if it ends. */
  programOf({ metadata }: Pod): Program | undefined {
    return this.#programs.get(metadata.uid ?? '');
  }

  /** Reports that the pod's containers have exited for good. */
  async finish(pod: Pod, exitCode: number, message?: string): Promise<void> {
    const { conditions } = runningStatus(pod, '', false);
    const terminated = {
      exitCode,
      message,
      reason: exitCode ? 'Error' : 'Completed',
      startedAt: now(),
      finishedAt: now(),
    };
    const ended = ({ name, image = '' }: Container) => ({
      name,
      image,
      imageID: image,
      ready: false,
      restartCount: 0,
      state: { terminated },
    });
    await this.#report(pod, {
      phase: exitCode ? 'Failed' : 'Succeeded',
      conditions,
      initContainerStatuses: pod.spec?.initContainers?.map(ended),
      containerStatuses: pod.spec?.containers.map(ended),
    });
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#programs.values()].map((program) => program.end()));
  }

  async reconcile(name: ObjectName): Promise<Result> {
    await this.#endOrphans();
    const pod = this.#pods.get(name);
    if (!pod?.spec?.nodeName) return DONE;
    if (this.ignores(pod)) return retryAfter(500);
    if (isDeleting(pod)) return this.#remove(pod);
    if (isFinished(pod)) return DONE;
    if (isRunnable(this.#runtime, pod)) return this.#run(pod);
    if (isBackupPod(pod)) return this.#runBackup(pod);
    if (!pod.status?.podIP) {
      const index = this.#addresses++;
      await this.#report(pod, runningStatus(pod, `10.244.${Math.floor(index / 250)}.${2 + (index % 250)}`, true));
    }
    return DONE;
  }

  async #endOrphans(): Promise<void> {
    for (const [uid, program] of this.#programs) {
      if (!this.#pods.list().some(({ metadata }) => metadata.uid === uid)) await program.end();
    }
  }

  async #remove(pod: Pod): Promise<Result> {
    await this.programOf(pod)?.end();
    if (!isFinished(pod)) await this.finish(pod, 143);
    if (pod.metadata.deletionGracePeriodSeconds) await this.#client.delete(PODS, pod, { gracePeriodSeconds: 0 });
    return DONE;
  }

  async #runBackup(pod: Pod): Promise<Result> {
    if (!mountVolumes(this.#runtime, pod)) return retryAfter(250);
    await runBackupPod(this.#runtime, pod).then(
      (result) => this.finish(pod, 0, result),
      (error: unknown) => this.finish(pod, 1, messageOf(error)),
    );
    return DONE;
  }

  async #run(pod: Pod): Promise<Result> {
    const address = pod.status?.podIP;
    if (!address) return this.#report(pod, runningStatus(pod, this.#network.newAddress(), false)).then(() => DONE);
    const isMounted = mountVolumes(this.#runtime, pod);
    const program = this.programOf(pod);
    if (isMounted && !program?.running) this.#programs.set(pod.metadata.uid ?? '', startContainer(this.#runtime, pod));
    const ready = await passesReadinessProbe(pod);
    // A test may have frozen the pod during the probe.
    if (this.ignores(pod)) return retryAfter(500);
    if (ready !== isConditionTrue(pod, 'Ready')) await this.#report(pod, runningStatus(pod, address, ready));
    return retryAfter(ready ? 2000 : 250);
  }

  async #report({ metadata, status: before }: Pod, status: PodStatus): Promise<void> {
    const others = (before?.conditions ?? []).filter(
      ({ type }) => !status.conditions?.some((one) => one.type === type),
    );
    const patch = {
      metadata: { uid: metadata.uid },
      status: { ...status, conditions: [...others, ...(status.conditions ?? [])] },
    };
    this.#pods.remember(await this.#client.patch(PODS, metadata, patch, { subresource: 'status' }));
  }
}
