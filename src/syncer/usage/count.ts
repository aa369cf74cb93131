import type { Usage } from '../../api/nested-cluster.js';
import { findCondition } from '../../kube/conditions.js';
import { claimBytes, parseQuantity } from '../../kube/quantity.js';
import { requestsOf, sumOf } from '../../kube/requests.js';
import type { Claim, Container, Pod } from '../../kube/resources.js';
import { isFinished } from '../../kube/workloads.js';

// These are the rules of the host's ResourceQuota, so that an owner can compare the two.

/** A pod that is stuck on a lost node stops counting, one more grace period after its deletion was due. */
function isCounted(pod: Pod, now: Date): boolean {
  const { deletionTimestamp = '', deletionGracePeriodSeconds = 0 } = pod.metadata;
  return !isFinished(pod) && !(now.getTime() > Date.parse(deletionTimestamp) + 1000 * deletionGracePeriodSeconds);
}

/** During a resize, a container counts with the most that it asks for or has, unless its node can never give that. */
function atLargest(pod: Pod): Pod {
  const { metadata, spec, status } = pod;
  const statuses = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const isInfeasible = findCondition(pod, 'PodResizePending')?.reason === 'Infeasible';
  const largest = (container: Container): Container => {
    const { resources, allocatedResources } = statuses.find(({ name }) => name === container.name) ?? {};
    if (!resources) return container;
    const lists = [isInfeasible ? {} : container.resources?.requests, resources.requests, allocatedResources];
    const amounts = lists.flatMap((list = {}) => Object.entries(list));
    const ascending = amounts.sort(([, a], [, b]) => parseQuantity(a) - parseQuantity(b));
    return { ...container, resources: { requests: Object.fromEntries(ascending) } };
  };
  const containers = spec?.containers.map(largest) ?? [];
  return { metadata, spec: { ...spec, containers, initContainers: spec?.initContainers?.map(largest) } };
}

const storageOf = (claim: Claim): number =>
  Math.ceil(Math.max(claimBytes(claim), parseQuantity(claim.status?.allocatedResources?.storage ?? 0)));

type Units = Readonly<Record<string, number>>;

const CPU_UNITS: Units = { '': 1000, m: 1 };
const BYTE_UNITS: Units = { Ti: 2 ** 40, T: 1e12, Gi: 2 ** 30, G: 1e9, Mi: 2 ** 20, M: 1e6, Ki: 2 ** 10, k: 1e3 };

/** In the largest unit that leaves a whole number. A pod may ask for more than a number can hold exactly. */
function asQuantity(amount: number, units: Units): string {
  const bounded = Math.min(amount, 9e15);
  const [suffix = '', size = 1] = Object.entries(units).find(([, one]) => bounded > 0 && bounded % one === 0) ?? [];
  return `${bounded / size}${suffix}`;
}

function totalRequests(pods: readonly Pod[]): Pick<Usage, 'cpu' | 'memory'> {
  const sum = sumOf(pods.map((pod) => requestsOf(atLargest(pod))));
  return { cpu: asQuantity(sum.get('cpu') ?? 0, CPU_UNITS), memory: asQuantity(sum.get('memory') ?? 0, BYTE_UNITS) };
}

/** What these objects on the host come to. */
export function countUsage(pods: readonly Pod[], claims: readonly Claim[], now: Date): Usage {
  const counted = pods.filter((pod) => isCounted(pod, now));
  const storage = claims.reduce((sum, claim) => sum + storageOf(claim), 0);
  return { pods: counted.length, ...totalRequests(counted), storage: asQuantity(storage, BYTE_UNITS) };
}

/** Only what `countUsage` reads. */
export function leanPod(pod: Pod): Pod {
  const { namespace, name, resourceVersion, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
  return {
    metadata: { namespace, name, resourceVersion, deletionTimestamp, deletionGracePeriodSeconds },
    spec: { containers: [{ name, resources: { requests: totalRequests([pod]) } }] },
    status: { phase: pod.status?.phase },
  };
}
