import { selectsNode } from '../../../kube/node-affinity.js';
import { amountsOf, isExtendedResource, requestsOf, sumOf } from '../../../kube/requests.js';
import type { Container, Node, Pod } from '../../../kube/resources.js';
import { taintId, untolerated } from '../../../kube/taints.js';
import { evictingTaints } from '../nodes/taint-eviction.js';

// What a kubelet checks before it takes a pod. A pod that names its Node has been past no scheduler.

/** The reasons are the kubelet's. */
export interface Rejection {
  readonly reason: string;
  readonly message: string;
}

type Port = NonNullable<Container['ports']>[number];

function wrongSystem({ metadata, spec }: Pod, node: Node): Rejection | undefined {
  const system = node.metadata.labels?.['kubernetes.io/os'] ?? 'linux';
  const message = `It is for another operating system than the Node's, which is ${system}`;
  if ((metadata.labels?.['kubernetes.io/os'] ?? system) !== system)
    return { reason: 'PodOSSelectorNodeLabelDoesNotMatch', message };
  return (spec?.os?.name ?? system) === system ? undefined : { reason: 'PodOSNotSupported', message };
}

function lackOfRoom(pod: Pod, node: Node, others: readonly Pod[]): Rejection | undefined {
  const allocatable = amountsOf(node.status?.allocatable);
  const taken = sumOf(others.map(requestsOf));
  for (const [name, requested] of requestsOf(pod)) {
    const [used, capacity] = [taken.get(name) ?? 0, allocatable.get(name) ?? 0];
    if (requested === 0 || used + requested <= capacity || (isExtendedResource(name) && !allocatable.has(name)))
      continue;
    const message = `Node didn't have enough resource: ${name}, requested: ${requested}, used: ${used}, capacity: ${capacity}`;
    return { reason: `OutOf${name}`, message };
  }
  return undefined;
}

function hostPortsOf({ spec }: Pod): Port[] {
  const sidecars = spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...sidecars, ...(spec?.containers ?? [])].flatMap(({ ports = [] }) => ports.filter((port) => port.hostPort));
}

const EVERYWHERE = '0.0.0.0';

/** In time that grows with the number of ports and not with its square, since a pod can list thousands. */
function takenPort(pod: Pod, others: readonly Pod[]): Port | undefined {
  const wanted = hostPortsOf(pod);
  const idOf = ({ protocol = 'TCP', hostPort }: Port): string => `${protocol}/${hostPort}`;
  const held = wanted.length > 0 ? others.flatMap(hostPortsOf) : [];
  const anywhere = new Set(held.map(idOf));
  const exactly = new Set(held.map((port) => `${idOf(port)} ${port.hostIP || EVERYWHERE}`));
  return wanted.find((port) => {
    const address = port.hostIP || EVERYWHERE;
    if (address === EVERYWHERE) return anywhere.has(idOf(port));
    return exactly.has(`${idOf(port)} ${address}`) || exactly.has(`${idOf(port)} ${EVERYWHERE}`);
  });
}

/** @param others The unfinished pods that the Node has already taken. */
export function rejectionOf(pod: Pod, node: Node, others: readonly Pod[]): Rejection | undefined {
  const unfit = wrongSystem(pod, node);
  if (unfit) return unfit;
  if (!selectsNode(pod.spec ?? {}, node.metadata))
    return { reason: 'NodeAffinity', message: "The Node does not match the pod's node selector or node affinity" };
  const port = takenPort(pod, others);
  if (port) return { reason: 'NodePorts', message: `Another pod on the Node has the host port ${port.hostPort}` };
  const [taint] = untolerated(evictingTaints(node), pod.spec?.tolerations);
  if (taint) return { reason: 'TaintToleration', message: `It does not tolerate the Node's taint ${taintId(taint)}` };
  return lackOfRoom(pod, node, others);
}
