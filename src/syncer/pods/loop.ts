import { DONE, type Result, retryAfter } from '../../kube/controller.js';
import { isDeleting, keyOf, namesOf, type ObjectName } from '../../kube/objects.js';
import { isFinished } from '../../kube/pods.js';
import { PODS, type Pod } from '../../kube/resources.js';
import { DNS_SERVICE } from '../addons/dns.js';
import type { Copies } from '../copies/loop.js';
import { counterpart, reconcilerOf } from '../engine.js';
import { hostName, originOf, originUid } from '../naming.js';
import { FENCE_POLICY } from '../network/fence.js';
import { statusWriter } from '../status-writer.js';
import type { Loop, Tenant } from '../tenant.js';
import { bind, decisionFor, isStranded, launch, placementFor } from './launch.js';
import { hasStarted } from './phase.js';
import { pushChanges } from './push.js';
import { resumes } from './sleep.js';
import { endedStatus, refusedStatus, statusFromHost } from './status.js';
import { syncedOn } from './synced.js';
import { holdsTokens } from './token-secret.js';
import { dropTokens, ensureTokens } from './tokens.js';
import { placementDigest } from './translate.js';
import { podWords } from './words.js';

// What a kubelet gives a pod that was deleted by force. Zero would remove the host pod while it still runs.
const SHORTEST_GRACE_SECONDS = 2;

export function podLoop(tenant: Tenant, copies: Copies): Loop {
  const { api, caches, hostApi, hostCaches } = tenant;
  const writeStatus = statusWriter(api, caches.pods);
  /** Host pods as they were when they went. That last state may be the only one that tells how a pod ended. */
  const departed = new Map<string, Pod>();
  const until = (due: Date | undefined): Result => (due ? retryAfter(due.getTime() - tenant.now().getTime()) : DONE);

  async function pullStatus(pod: Pod, host: Pod): Promise<Pod> {
    if (isFinished(pod) && !isFinished(host)) return pod;
    return writeStatus(pod, statusFromHost(pod, host, podWords(tenant, pod)));
  }

  async function stopOnHost(host: Pod, seconds = 0): Promise<void> {
    const gracePeriodSeconds = Math.max(seconds, SHORTEST_GRACE_SECONDS);
    if (gracePeriodSeconds >= (host.metadata.deletionGracePeriodSeconds ?? Number.POSITIVE_INFINITY)) return;
    await hostApi.delete(PODS, host, { gracePeriodSeconds });
  }

  /** Ends a pod whose host pod is gone. It is never made again: it may have run. */
  async function retire(cached: Pod, last: Pod | undefined): Promise<Result> {
    const live = await hostApi.get(PODS, { namespace: tenant.home.namespace, name: hostName(cached.metadata) });
    if (live && originUid(live) === cached.metadata.uid) return retryAfter(1000);
    let pod = last && cached.spec?.nodeName ? await pullStatus(cached, last) : cached;
    if (!isFinished(pod)) pod = await writeStatus(pod, endedStatus(pod, !isDeleting(pod), tenant.now()));
    if (pod.metadata.deletionGracePeriodSeconds !== 0) await api.delete(PODS, pod, { gracePeriodSeconds: 0 });
    return DONE;
  }

  async function tenantOnly(pod: Pod): Promise<Result> {
    const gone = departed.get(keyOf(pod.metadata));
    const last = gone && originUid(gone) === pod.metadata.uid && hasStarted(gone) ? gone : undefined;
    const hasRun = !isFinished(pod) && (hasStarted(pod) || last) && !resumes(pod, tenant.settings, last);
    if (isDeleting(pod) || hasRun) return retire(pod, last);
    if (isFinished(pod)) return DONE;
    const decision = decisionFor(tenant, pod);
    if (decision.on === 'bind') await bind(tenant, pod, decision.node);
    if (decision.on === 'bind' || decision.on === 'hold') return DONE;
    return until(await launch(tenant, copies, pod, decision));
  }

  function isMisplaced(pod: Pod, host: Pod): boolean {
    if (host.spec?.nodeName) return false;
    const decision = decisionFor(tenant, pod);
    if (decision.on === 'hold' || decision.on === 'bind') return true;
    return (
      placementDigest(pod, placementFor(tenant, decision)) !== syncedOn(host)?.placement ||
      isStranded(tenant, pod, host, decision)
    );
  }

  async function both(cached: Pod, host: Pod): Promise<Result | void> {
    // A namesake from before, as in a StatefulSet. It must be gone before its successor starts.
    if (originUid(host) !== cached.metadata.uid) return stopOnHost(host);
    if (isDeleting(cached) || (isFinished(cached) && !isFinished(host))) {
      await stopOnHost(host, cached.metadata.deletionGracePeriodSeconds);
      if (cached.spec?.nodeName) await pullStatus(cached, host);
      // A long shutdown can outlast a token.
      return isFinished(cached) || isFinished(host) ? DONE : until(await ensureTokens(tenant, cached));
    }
    if (isDeleting(host) && resumes(cached, tenant.settings, host)) return;
    if (isMisplaced(cached, host)) return hostApi.delete(PODS, host, { ifUnchanged: true });

    const node = host.spec?.nodeName;
    if (node && !cached.spec?.nodeName) {
      // The tenant collects a pod whose Node does not exist. The Node's arrival brings us back here.
      if (caches.nodes.get({ name: node })) await bind(tenant, cached, node);
      return;
    }
    const pod = await pullStatus(cached, host);
    if (isFinished(cached)) return;
    if (isDeleting(host) && hasStarted(host)) {
      return api.delete(PODS, pod, { gracePeriodSeconds: host.metadata.deletionGracePeriodSeconds || 1 });
    }
    if (isDeleting(host) || isFinished(host)) return;
    // Either may be refused, and must not keep the other back.
    const [tokens, changes] = await Promise.allSettled([
      ensureTokens(tenant, pod),
      pushChanges(tenant, copies, pod, host),
    ]);
    if (tokens.status === 'rejected') throw tokens.reason;
    if (changes.status === 'rejected') throw changes.reason;
    return until(tokens.value);
  }

  const reconcile = reconcilerOf<Pod>(tenant, {
    inTenant: (name) => caches.pods.get(name),
    onHost: (name) => counterpart(tenant, hostCaches.pods, name),
    tenantOnly,
    both,
    hostOnly: (host) => stopOnHost(host),
    refused: async (pod, refusal) => {
      if (!counterpart(tenant, hostCaches.pods, pod.metadata))
        await writeStatus(pod, refusedStatus(pod, refusal, tenant.now()));
    },
  });

  const pending = (): ObjectName[] => namesOf(caches.pods.lookUp('state', 'pending'));
  return {
    name: 'pods',
    workers: 16,
    onSettings: () => namesOf(caches.pods.list()),
    reconcile: async (name) => {
      const last = departed.get(keyOf(name));
      const result = await reconcile(name);
      if (departed.get(keyOf(name)) === last) departed.delete(keyOf(name));
      const pod = caches.pods.get(name);
      await dropTokens(tenant, name, pod && !isFinished(pod) ? pod.metadata.uid : undefined);
      return result;
    },
    watch: (controller) => {
      hostCaches.pods.onChange((host) => {
        if (!hostCaches.pods.get(host.metadata)) for (const origin of originOf(host)) departed.set(keyOf(origin), host);
      });
      caches.nodes.onChange((node, before) => {
        if (!before || before.spec?.unschedulable !== node.spec?.unschedulable || !caches.nodes.get(node.metadata)) {
          for (const name of pending()) controller.enqueue(name);
        }
      });
      const users = (claims: readonly ObjectName[]): ObjectName[] =>
        claims.flatMap((claim) => namesOf(caches.pods.lookUp('claims', keyOf(claim))));
      controller
        .watch(caches.pods)
        .watch(hostCaches.pods, originOf)
        .watch(hostCaches.secrets, (secret) => (holdsTokens(secret) ? originOf(secret) : []))
        .watchGroups(
          caches.policies,
          (namespace) => namesOf(caches.pods.lookUp('namespace', namespace)),
          ({ metadata }) => metadata.namespace ?? '',
        )
        .watch(hostCaches.policies, ({ metadata }) => (metadata.name === FENCE_POLICY ? pending() : []))
        .watch(hostCaches.claims, (claim) => users(originOf(claim)))
        .watch(hostCaches.services, ({ metadata }) => (metadata.name === hostName(DNS_SERVICE) ? pending() : []));
    },
  };
}
