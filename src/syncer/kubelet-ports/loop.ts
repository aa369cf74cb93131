import { INPUTS_ANNOTATION } from '../../api/labels.js';
import { eventLoopYielder, sleep } from '../../kube/clock.js';
import { type Controller, type Result, retryAfter } from '../../kube/controller.js';
import { sameJson } from '../../kube/digest.js';
import type { ObjectName } from '../../kube/objects.js';
import { CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES } from '../../kube/resources.js';
import type { KubeletPortRequest } from '../../protocol/kubelet-ports.js';
import { notAllowed } from '../refusal.js';
import type { Loop, Tenant } from '../tenant.js';
import { portRequest } from './assignment.js';
import { allowsScraping, includesServiceAccount } from './scrapers.js';

const ROLES = { name: 'roles' };
const REQUEST = { name: 'request' };
// Kubernetes' own bindings give its controllers wide rights.
const ADDED_BINDINGS = { labelSelector: 'kubernetes.io/bootstrapping!=rbac-defaults' };
// A change to a role, or the deletion of a binding, is noticed no later.
const RECHECK_MILLISECONDS = 60_000;
const PAUSE_MILLISECONDS = 2000;
const WATCH_SECONDS = 1800;

/** Asks the manager for kubelet ports while some ServiceAccount may scrape a kubelet. Node ports are too few for all. */
export function kubeletPortLoop(
  tenant: Tenant,
  report: (request: KubeletPortRequest | undefined) => Promise<void>,
): Loop {
  const { api, caches } = tenant;
  let controller: Controller | undefined;
  let isWanted: boolean | undefined;
  let reported: KubeletPortRequest | undefined;
  let [readAt, boundAt] = [Number.NEGATIVE_INFINITY, Number.NEGATIVE_INFINITY];

  async function readRoles(): Promise<Result> {
    const wait = readAt + PAUSE_MILLISECONDS - performance.now();
    if (wait > 0) return retryAfter(wait);
    const bound = new Set(
      await api.collect(
        CLUSTER_ROLE_BINDINGS,
        ({ metadata, subjects, roleRef }) =>
          includesServiceAccount(subjects) && !metadata.annotations?.[INPUTS_ANNOTATION] ? roleRef.name : undefined,
        ADDED_BINDINGS,
      ),
    );
    const scraping =
      bound.size > 0
        ? await api.collect(CLUSTER_ROLES, ({ metadata, rules }) => (allowsScraping(rules) ? metadata.name : undefined))
        : [];
    isWanted = scraping.some((name) => bound.has(name));
    readAt = performance.now();
    // A report that failed is not retried otherwise.
    reported = undefined;
    controller?.enqueue(REQUEST);
    // A role may be applied just after its binding.
    const mayBeEarly = !isWanted && bound.size > 0 && readAt - boundAt < PAUSE_MILLISECONDS * 2;
    return retryAfter(mayBeEarly ? PAUSE_MILLISECONDS * 2 : RECHECK_MILLISECONDS);
  }

  async function request(): Promise<void> {
    if (isWanted === undefined) return;
    const { settings } = tenant;
    const wanted = isWanted ? portRequest(caches.nodes.list(), settings) : undefined;
    if (!wanted || !sameJson(wanted, reported)) await report(wanted);
    reported = wanted;
    if (wanted && settings.kubeletPortLimit !== undefined) {
      throw notAllowed(
        `Scraping every Node's kubelet from a pod, which takes ${wanted.kubeletPorts} of the host's node ports (limit ${settings.kubeletPortLimit}),`,
        'quota.hard["services.nodeports"]',
      );
    }
  }

  /** The bindings are not worth a cache in every tenant. */
  async function feed(queue: Controller, signal: AbortSignal): Promise<void> {
    const takeTurns = eventLoopYielder();
    const options = { ...ADDED_BINDINGS, resourceVersion: '', seconds: WATCH_SECONDS, signal };
    for (; !signal.aborted; await sleep(PAUSE_MILLISECONDS * 2, signal)) {
      try {
        for await (const { type } of api.watch(CLUSTER_ROLE_BINDINGS, options)) {
          if (type !== 'ADDED' && type !== 'MODIFIED') continue;
          boundAt = performance.now();
          queue.enqueue(ROLES);
          await takeTurns();
        }
      } catch {
        // The recheck makes the same request, and reports why it fails.
      }
    }
  }

  return {
    name: 'kubelet-ports',
    workers: 1,
    reconcile: ({ name }: ObjectName) => (name === ROLES.name ? readRoles() : request()),
    onSettings: () => [isWanted === undefined ? ROLES : REQUEST],
    subject: () => caches.namespaces.get({ name: 'kube-system' }),
    watch: (given) => {
      controller = given.watch(caches.nodes, () => (isWanted ? [REQUEST] : []));
    },
    feed,
  };
}
