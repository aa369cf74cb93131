import { findCondition } from '../../../kube/conditions.js';
import { DONE, type Result, retryAfter } from '../../../kube/controller.js';
import { isDeleting, keyOf, namesOf } from '../../../kube/objects.js';
import { type Pod, PODS, SECRETS } from '../../../kube/resources.js';
import { isFinished } from '../../../kube/workloads.js';
import { hasRunOnceFinalizer, isPastGrace, lastStateOf, withoutRunOnce } from '../../../protocol/run-once.js';
import { counterpart, reconcilerOf } from '../../engine.js';
import { causeOf } from '../../failures/retries.js';
import { hostName, originOf, originUid } from '../../naming.js';
import { Refusal, unsupported } from '../../refusal.js';
import { statusWriter } from '../../tenant-writes.js';
import type { Loop, Tenant } from '../../tenant.js';
import type { Copies } from '../copies/loop.js';
import { isOurNode } from '../nodes/edits.js';
import type { Rejection } from './admission.js';
import { awaitedNeighbour, bind, isMisplaced, launch, schedulingOf, tenantResources } from './launch.js';
import * as lifecycle from './lifecycle.js';
import { createOccupancy } from './occupancy.js';
import { createPreemptor, hostCandidates, nominationOf } from './preemption.js';
import { pushChanges } from './push.js';
import { withPendingResize } from './resize.js';
import { historyOf, keepsResult, phaseFor, type RunHistory, runsOnce } from './run-once.js';
import { lastStopOf } from './sleep.js';
import { requiredTopologyKeys } from './spreading.js';
import { endedStatus, podMessageTranslator, refusedStatus, statusFromHost } from './status.js';
import { dropTokens, ensureTokens, tokenSecretOf } from './tokens.js';
import { ensureTopology } from './topology-labels.js';
import { watchForPods } from './watches.js';

// What a kubelet gives a pod that was deleted by force. Zero would remove the host pod while it still runs.
const SHORTEST_GRACE_SECONDS = 2;
// How long a pod waits in silence for its Node to be mirrored, or for other pods' labels. Both take far less.
const SILENT_MILLISECONDS = 10_000;
const LABEL_MILLISECONDS = 200;
// How often a pod looks whether its victims have gone.
const PREEMPTION_MILLISECONDS = 1000;

/** What carries out each step that `lifecycle.ts` can decide on. */
type Actions<Step extends string, Given extends unknown[]> = Readonly<
  Record<Step, (...given: Given) => Result | Promise<Result | void>>
>;

export function podLoop(tenant: Tenant, copies: Copies): Loop {
  const { api, caches, hostApi, hostCaches } = tenant;
  const writeStatus = statusWriter(api, caches.pods);
  /** The last state of each deleted host pod, which may be the only record of how it ended. */
  const deletedOnHost = new Map<string, { readonly uid: string | undefined; readonly last: Pod }>();
  const occupancy = createOccupancy(tenant);
  const preemptor = createPreemptor(tenant);
  const lookups: lifecycle.PodLookups = {
    settings: () => tenant.settings,
    lastStop: (pod) => lastStopOf(tenant, pod),
    hasTokenSecret: (pod) => !!tokenSecretOf(tenant, pod),
    isMisplaced: (pod, host) => isMisplaced(tenant, pod, host),
    hostHasNode: (name) => !!tenant.shared.nodes.get({ name }),
    tenantHasNode: (name) => !!caches.nodes.get({ name }),
    isOurNode: (name) => isOurNode(caches.nodes.get({ name }) ?? { metadata: { name } }),
  };
  const until = (due: Date | undefined): Result => (due ? retryAfter(due.getTime() - tenant.now().getTime()) : DONE);

  async function pullStatus(pod: Pod, host: Pod): Promise<Pod> {
    if (isFinished(pod) && !isFinished(host)) return pod;
    const status = statusFromHost(pod, host, podMessageTranslator(tenant, pod));
    return writeStatus(pod, {
      ...withPendingResize(status, { pod, host }, occupancy.pendingResize(pod, host), tenant.now()),
      phase: phaseFor(pod, host),
      nominatedNodeName: nominationOf(pod),
    });
  }

  /** Returns false if it is already being deleted with a grace period that is no longer. */
  async function stopOnHost(host: Pod, seconds = 0): Promise<boolean> {
    const gracePeriodSeconds = Math.max(seconds, SHORTEST_GRACE_SECONDS);
    if (gracePeriodSeconds >= (host.metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY)) return false;
    await hostApi.delete(PODS, host, { gracePeriodSeconds });
    return true;
  }

  async function removeFinalizer(host: Pod): Promise<void> {
    if (!hasRunOnceFinalizer(host)) return;
    const patched = await hostApi.patch(PODS, host.metadata, withoutRunOnce(host));
    if (!isPastGrace(host)) hostCaches.pods.remember(patched);
  }

  /** Copies the host pod's status. If only our finalizer keeps that pod and it has no final phase, the pod has failed. */
  async function pullStatusOrEnd(cached: Pod, host: Pod): Promise<Pod> {
    const pod = cached.spec?.nodeName || isFinished(host) ? await pullStatus(cached, host) : cached;
    if (isFinished(pod) || !isPastGrace(host) || !hasRunOnceFinalizer(host)) return pod;
    return writeStatus(pod, endedStatus(pod, !isDeleting(pod), tenant.now()));
  }

  /** Ends a pod whose host pod is gone. It is never made again: it may have run. */
  async function retire(cached: Pod, last: Pod | undefined): Promise<Result | void> {
    const live = await hostApi.get(PODS, { namespace: tenant.hostScope.namespace, name: hostName(cached.metadata) });
    if (live && originUid(live) === cached.metadata.uid) return retryAfter(1000);
    let pod = last && (cached.spec?.nodeName || isFinished(last)) ? await pullStatus(cached, last) : cached;
    if (!isDeleting(pod) && last && keepsResult(pod, last)) return;
    if (!isFinished(pod)) pod = await writeStatus(pod, endedStatus(pod, !isDeleting(pod), tenant.now()));
    if (!isPastGrace(pod)) await api.delete(PODS, pod, { gracePeriodSeconds: 0 });
  }

  async function historyFor(pod: Pod): Promise<RunHistory> {
    const gone = deletedOnHost.get(keyOf(pod.metadata));
    const last = gone?.uid === pod.metadata.uid ? gone?.last : undefined;
    const cached = tokenSecretOf(tenant, pod);
    // The cache may lack what the manager has just saved, or show a Secret that we have just deleted.
    const mayLag = cached && !isFinished(pod) && (runsOnce(pod) || !last);
    return historyOf(pod, last, mayLag ? await hostApi.get(SECRETS, cached.metadata) : cached);
  }

  async function reject(pod: Pod, { reason, message }: Rejection): Promise<void> {
    await writeStatus(pod, { ...pod.status, phase: 'Failed', reason, message: `Pod was rejected: ${message}` });
    await tenant.record(pod, { type: 'Warning', reason, message });
  }

  /** The host's scheduler cannot count the tenant's own resources, so the Node is ours to choose. */
  async function place(pod: Pod, resources: readonly string[]): Promise<Result | void> {
    if (pod.spec?.schedulingGates?.length) return;
    if (requiredTopologyKeys(pod).length > 0) {
      const why = `only the host's scheduler keeps such rules, and it cannot count ${resources.join(', ')}. Use Machines`;
      throw unsupported('A required pod affinity or topology spread', why);
    }
    const candidates = occupancy.candidates(pod, resources);
    const node = occupancy.choose(pod, candidates);
    if (node) return bind(tenant, pod, node);
    if (await preemptor.makeRoom(pod, () => candidates)) return retryAfter(PREEMPTION_MILLISECONDS);
    throw new Refusal('Waiting', `No Node that this pod may use has room for it: Insufficient ${resources.join(', ')}`);
  }

  /** A preference is given up after a while. */
  function awaitLabels(pod: Pod): Result | undefined {
    const neighbour = awaitedNeighbour(tenant, pod);
    if (!neighbour) return undefined;
    const age = tenant.now().getTime() - Date.parse(pod.metadata.creationTimestamp ?? '');
    if (age < SILENT_MILLISECONDS) return retryAfter(LABEL_MILLISECONDS);
    if (requiredTopologyKeys(pod).length === 0) return undefined;
    const message = `The host does not have all the labels of pod ${keyOf(neighbour.metadata)} yet, which this pod's affinity or spread tests. If this continues, see that pod's events`;
    throw new Refusal('Waiting', message);
  }

  async function start(pod: Pod): Promise<Result | void> {
    const decision = schedulingOf(tenant, pod);
    if (decision.on === 'hold') return;
    if (decision.on === 'bind') return bind(tenant, pod, decision.node);
    if (decision.node) {
      const rejection = await occupancy.admit(pod, decision.node);
      if (rejection) return reject(pod, rejection);
    } else {
      const resources = tenantResources(tenant, pod, decision);
      if (resources.length > 0) return place(pod, resources);
      const later = awaitLabels(pod);
      if (later) return later;
    }
    return until(await launch(tenant, copies, pod, decision));
  }

  async function hostOnly(host: Pod): Promise<void> {
    await removeFinalizer(host);
    await stopOnHost(host);
  }

  async function stop(cached: Pod, host: Pod): Promise<Result | void> {
    const isChanged = await stopOnHost(host, cached.metadata.deletionGracePeriodSeconds);
    const pod = await pullStatusOrEnd(cached, host);
    // A long shutdown can outlast a token.
    if (!isFinished(pod) && !isFinished(host)) return until(await ensureTokens(tenant, pod, host));
    // A deletion of ours queues the pod again, with the version to patch.
    if (!isChanged) await removeFinalizer(host);
  }

  /** The Node's arrival also queues the pod. */
  function awaitNode(host: Pod): Result {
    const node = host.spec?.nodeName;
    const since = findCondition(host, 'PodScheduled')?.lastTransitionTime ?? host.metadata.creationTimestamp ?? '';
    const left = Date.parse(since) + SILENT_MILLISECONDS - tenant.now().getTime();
    if (left > 0) return retryAfter(left);
    const hint = 'If this continues, see the SyncFailed events in Namespace default';
    throw new Refusal('Waiting', `The pod is on host node ${node}, which has no Node in this cluster yet. ${hint}`);
  }

  async function update(pod: Pod, host: Pod): Promise<Result> {
    // Any may be refused, and must not keep the others back.
    const [tokens, ...others] = await Promise.allSettled([
      ensureTokens(tenant, pod, host),
      pushChanges(tenant, copies, pod, host, !occupancy.pendingResize(pod, host)),
      ensureTopology(tenant, pod, host),
    ]);
    if (tokens.status === 'rejected') throw tokens.reason;
    for (const other of others) if (other.status === 'rejected') throw other.reason;
    const isPreempting =
      !pod.spec?.nodeName && (await preemptor.makeRoom(pod, () => hostCandidates(tenant, pod, host)));
    return isPreempting ? retryAfter(PREEMPTION_MILLISECONDS) : until(tokens.value);
  }

  const evict = (pod: Pod, host: Pod): Promise<void> =>
    api.delete(PODS, pod, { gracePeriodSeconds: host.metadata.deletionGracePeriodSeconds || 1 });

  const withoutHostPod: Actions<lifecycle.StepWithoutHostPod, [pod: Pod, last: Pod | undefined]> = {
    none: () => DONE,
    retire,
    'drop-stale-tokens': (pod) => dropTokens(tenant, pod.metadata).then(() => retryAfter(1000)),
    start,
  };

  const withHostPod: Actions<lifecycle.StepWithHostPod, [pod: Pod, host: Pod]> = {
    'remove-earlier': (_pod, host) => hostOnly(host),
    stop,
    'await-restart': () => DONE,
    // In these two the tokens go first, or a restart in between would take the pod for one that may have run.
    'release-unstarted': (pod, host) => dropTokens(tenant, pod.metadata).then(() => removeFinalizer(host)),
    reschedule: (pod, host) =>
      dropTokens(tenant, pod.metadata).then(() => hostApi.delete(PODS, host, { ifUnchanged: true })),
    bind: (pod, host) => bind(tenant, pod, host.spec?.nodeName ?? ''),
    'await-node': (_pod, host) => awaitNode(host),
    'copy-last-status': async (pod, host) => afterStatus(pod, await pullStatusOrEnd(pod, host), host),
    'copy-status': async (pod, host) => afterStatus(pod, await pullStatus(pod, host), host),
  };

  const withStatusCopied: Actions<lifecycle.StepAfterStatus, [pod: Pod, host: Pod]> = {
    evict,
    'evict-and-release': (pod, host) => evict(pod, host).then(() => removeFinalizer(host)),
    release: (_pod, host) => removeFinalizer(host),
    none: () => DONE,
    update,
  };

  const afterStatus = (before: Pod, pod: Pod, host: Pod): Result | Promise<Result | void> =>
    withStatusCopied[lifecycle.stepAfterStatus(before, pod, host)](pod, host);

  const reconcile = reconcilerOf<Pod>({
    inTenant: (name) => caches.pods.get(name),
    onHost: (name) => counterpart(tenant, hostCaches.pods, name),
    tenantOnly: async (pod) => {
      const history = await historyFor(pod);
      return withoutHostPod[lifecycle.stepWithoutHostPod(pod, history, lookups)](pod, history.last);
    },
    both: async (pod, host) => withHostPod[lifecycle.stepWithHostPod(pod, host, lookups)](pod, host),
    hostOnly,
    refused: async (pod, refusal) => {
      // Each write queues the pod again, so a message that differs at every try would undo the backoff.
      const { reason, message = '' } = pod.status ?? {};
      const isShown = reason === 'RefusedByHost' && causeOf(message) === causeOf(refusal.message);
      if (!isShown && !counterpart(tenant, hostCaches.pods, pod.metadata))
        await writeStatus(pod, refusedStatus(pod, refusal, tenant.now()));
    },
  });

  return {
    name: 'pods',
    workers: 16,
    onSettings: () => namesOf(caches.pods.list()),
    subject: (name) => caches.pods.get(name),
    reconcile: async (name) => {
      const last = deletedOnHost.get(keyOf(name));
      try {
        const result = await reconcile(name);
        if (deletedOnHost.get(keyOf(name)) === last) deletedOnHost.delete(keyOf(name));
        return result;
      } finally {
        occupancy.tidy(name);
        preemptor.tidy(name);
        const pod = caches.pods.get(name);
        await dropTokens(tenant, name, pod && !isFinished(pod) ? pod.metadata.uid : undefined);
      }
    },
    watch: (controller) => {
      hostCaches.pods.onChange((host) => {
        if (hostCaches.pods.get(host.metadata)) return;
        const uid = originUid(host);
        // Only for a pod that the tenant still has, so that its limits bound this map too.
        for (const origin of originOf(host))
          if (caches.pods.get(origin)?.metadata.uid === uid)
            deletedOnHost.set(keyOf(origin), { uid, last: lastStateOf(host) });
      });
      watchForPods(tenant, controller);
    },
  };
}
