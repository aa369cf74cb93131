import { randomInt } from 'node:crypto';
import { isIPv6 } from 'node:net';
import { mayConnect, type Party, portNumber } from '../../../../isolation/evaluation.js';
import { keyOf, newestFirst } from '../../../../kube/objects.js';
import { fieldSelector } from '../../../../kube/paths.js';
import { addressFamily, canonicalAddress } from '../../../../kube/ranges.js';
import { NAMESPACES, NETWORK_POLICIES, type Pod, PODS, type Secret } from '../../../../kube/resources.js';
import { isFinished, isPodReady } from '../../../../kube/workloads.js';
import * as protocol from '../../../../protocol/web-activator.js';
import type { Context } from '../../../context.js';
import { readyGateways } from '../activator.js';
import { markUsed, setText } from './activators.js';
import type { WebBackend } from './backends.js';

/** What one syncer replica asks about the connections that it holds. */
export interface OpenQuestion {
  /** That of its ConfigMap. */
  readonly name: string;
  readonly id: string;
  /** The clients that have no verdict yet. */
  readonly waiting: readonly string[];
  /** It has not been seen before. So a request has come, or is still held. */
  readonly isNew: boolean;
}

export function openQuestions({ caches }: Context, activator: Secret): OpenQuestion[] {
  const answers = protocol.answersIn(activator);
  return caches.reports.lookUp('owner', activator.metadata.uid ?? '').flatMap(({ metadata: { name }, data }) => {
    const { id = '', clients = '' }: Partial<protocol.Question> = data ?? {};
    const isNew = answers[name]?.id !== id;
    const waiting = clients
      .split(' ', protocol.MOST_CLIENTS)
      .filter((client) => addressFamily(client) && (isNew || !answers[name]?.verdicts[client]));
    return waiting.length > 0 ? { name, id, waiting, isNew } : [];
  });
}

/** The pod that has an address. One on its node's network has none of its own. */
async function podAt(context: Context, address: string): Promise<Pod | undefined> {
  const isHolder = (pod: Pod): boolean =>
    !pod.spec?.hostNetwork &&
    !isFinished(pod) &&
    !!pod.status?.podIPs?.some(({ ip }) => canonicalAddress(ip) === address);
  // A selector sees only a pod's first address.
  const isFirstFamily = readyGateways(context).some(({ status }) => isIPv6(status?.podIP ?? '') === isIPv6(address));
  const options = isFirstFamily ? { fieldSelector: fieldSelector({ 'status.podIP': address }) } : {};
  const holders = await context.host.collect(PODS, (pod) => (isHolder(pod) ? pod : undefined), options);
  // One that is being deleted may still show an address that has been given to another.
  return newestFirst(holders)[0];
}

async function partyAt({ host }: Context, address: string, pod: Pod | undefined): Promise<Party> {
  if (!pod || pod.spec?.hostNetwork) return { address };
  const name = pod.metadata.namespace ?? '';
  const [namespace = { metadata: { name } }, policies] = await Promise.all([
    host.get(NAMESPACES, { name }),
    host.list(NETWORK_POLICIES, { namespace: name }),
  ]);
  return { address, workload: { pod, namespace, policies } };
}

/** One of the backend's ready pods, as the Service would pick it. */
async function pickDestination(
  context: Context,
  { service, port, selector }: WebBackend,
): Promise<{ destination: protocol.Destination; server: Party } | undefined> {
  const { namespace = '' } = service.metadata;
  const isSix = isIPv6(service.spec?.clusterIP ?? '');
  const candidate = (pod: Pod): { pod: Pod; address: string; port: number } | undefined => {
    const address = pod.status?.podIPs?.find(({ ip }) => isIPv6(ip) === isSix)?.ip;
    const number = portNumber(pod, port.targetPort ?? port.port);
    return isPodReady(pod) && address && number ? { pod, address, port: number } : undefined;
  };
  const ready = await context.host.collect(PODS, candidate, { namespace, labelSelector: selector });
  const picked = ready[randomInt(ready.length || 1)];
  if (!picked) return undefined;
  const destination = { ...picked, pod: { namespace, name: picked.pod.metadata.name } };
  return { destination, server: await partyAt(context, picked.address, picked.pod) };
}

/** Gives the verdict on a client's address, or none while it must wait. */
export type Judge = (client: string) => Promise<protocol.Verdict | undefined>;

export const WAIT: Judge = () => Promise.resolve(undefined);
export const REFUSE: Judge = () => Promise.resolve({ refusal: 'This site is not running.' });

/** Sends a client to a ready pod only if the host's NetworkPolicies would let it connect to that pod by itself. */
export async function judgeByPolicies(
  context: Context,
  backend: WebBackend,
  onRefusal: (client: string) => Promise<void>,
): Promise<Judge> {
  const picked = await pickDestination(context, backend);
  if (!picked) return WAIT;
  return async (address) => {
    const pod = await podAt(context, address);
    if (mayConnect(await partyAt(context, address, pod), picked.server, picked.destination.port))
      return picked.destination;
    await onRefusal(pod ? `the host's Pod ${keyOf(pod.metadata)}` : 'a client that is not a pod');
    return { refusal: 'A NetworkPolicy does not allow this connection.' };
  };
}

/** Returns whether a client is still waiting. */
export async function answer(
  context: Context,
  activator: Secret,
  questions: readonly OpenQuestion[],
  judge: Judge,
): Promise<boolean> {
  const answers = protocol.answersIn(activator);
  let [isWaiting, isUsed] = [false, false];
  for (const { name, id, waiting, isNew } of questions) {
    const verdicts = { ...(!isNew && answers[name]?.verdicts) };
    for (const client of waiting) {
      const verdict = await judge(client);
      if (verdict && 'pod' in verdict) isUsed = true;
      if (verdict) verdicts[client] = verdict;
      else isWaiting = true;
    }
    answers[name] = { id, verdicts };
  }
  if (isUsed) await markUsed(context, activator);
  await setText(context, activator, protocol.ANSWERS_KEY, JSON.stringify(answers));
  return isWaiting;
}
