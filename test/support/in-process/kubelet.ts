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
import {
  isRunnable,
  mountVolumes,
  passesReadinessProbe,
  type Runtime,
  startContainer,
  writeHosts,
} from './container.js';
import type { Network } from './network.js';

const now = () => new Date().toISOString();

const BACK_OFF_MILLISECONDS = 2000;

/** The first container, if it has exited, counts as restarted. */
function runningStatus({ spec, status }: Pod, podIP: string, ready: boolean): PodStatus {
  const { state, lastState, restartCount = 0 } = status?.containerStatuses?.[0] ?? {};
  const history = state?.terminated
    ? { lastState: state, restartCount: restartCount + 1 }
    : { lastState, restartCount };
  const conditions = Object.entries({ PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready });
  return {
    phase: 'Running',
    startTime: status?.startTime ?? now(),
    podIP,
    podIPs: [{ ip: podIP }],
    conditions: conditions.map(([type, holds]) => ({
      type,
      status: holds ? 'True' : 'False',
      lastTransitionTime: now(),
    })),
    containerStatuses: spec?.containers.map(({ name, image = '', resources }) => ({
      name,
      // An API server allows a resize only where the kubelet reports this.
      resources: resources?.requests && resources,
      image,
      imageID: image,
      ready,
      started: true,
      ...history,
      state: { running: { startedAt: state?.running?.startedAt ?? now() } },
    })),
  };
}

/** The end of the log is the message, as the pods' `terminationMessagePolicy` asks. */
function crashedStatus(pod: Pod, podIP: string, { lastWords }: Program): PodStatus {
  const status = runningStatus(pod, podIP, false);
  const state = { terminated: { exitCode: 1, reason: 'Error', message: lastWords, finishedAt: now() } };
  return { ...status, containerStatuses: status.containerStatuses?.map((one) => ({ ...one, started: false, state })) };
}

/**
 * Plays every node's kubelet. A control plane's pods run as real processes, and a backup's in this one. Any other pod is only reported as running,
 * until a test ends it.
 */
export class Kubelet {
  /** Pods for which this holds are left as they are, as on a node that is slow or lost. */
  ignores: (pod: Pod) => boolean = () => false;
  /** Whether a deleted pod's process gets SIGTERM and its grace period. An API server then takes seconds to end. */
  stopsGracefully = false;
  readonly #client: Client;
  readonly #pods: Informer<Pod>;
  readonly #runtime: Runtime;
  readonly #network: Network;
  readonly #programs = new Map<string, Program>();
  readonly #stopping = new WeakSet<Program>();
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
    writeHosts(this.#runtime, this.#network.hosts());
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
    const program = this.programOf(pod);
    if (this.stopsGracefully && program?.running && Date.now() < Date.parse(pod.metadata.deletionTimestamp ?? '')) {
      // A second signal would end it at once.
      if (!this.#stopping.has(program)) program.signal('SIGTERM');
      this.#stopping.add(program);
      return retryAfter(250);
    }
    await program?.end();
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
    if (program && !program.running) return this.#restart(pod, address, program);
    if (isMounted && !program) this.#start(pod);
    const ready = await passesReadinessProbe(pod);
    // A test may have frozen the pod during the probe.
    if (this.ignores(pod)) return retryAfter(500);
    if (ready !== isConditionTrue(pod, 'Ready')) await this.#report(pod, runningStatus(pod, address, ready));
    return retryAfter(ready ? 2000 : 250);
  }

  #start(pod: Pod): void {
    this.#programs.set(pod.metadata.uid ?? '', startContainer(this.#runtime, pod));
  }

  /** Reports the exit, and starts the program again after a pause that grows with each restart. */
  async #restart(pod: Pod, address: string, ended: Program): Promise<Result> {
    const { state, restartCount = 0 } = pod.status?.containerStatuses?.[0] ?? {};
    if (!state?.terminated) {
      await this.#report(pod, crashedStatus(pod, address, ended));
    } else if (
      Date.now() >=
      Date.parse(state.terminated.finishedAt ?? '') + Math.min(restartCount, 3) * BACK_OFF_MILLISECONDS
    ) {
      await this.#report(pod, runningStatus(pod, address, false));
      this.#start(pod);
    }
    return retryAfter(250);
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
