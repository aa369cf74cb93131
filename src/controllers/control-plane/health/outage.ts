import { ConditionType, Fault, type NotReady, Progress } from '../../../api/conditions.js';
import type { Conditions } from '../../conditions.js';
import type { ComponentDefinition } from '../components/definition.js';

/** The components that have stopped working, whatever the host says of their pods. */
export interface Outage {
  readonly api?: NotReady;
  /** Only with `api`. */
  readonly etcd?: NotReady;
  /** By the name of each API client whose Lease is not being renewed. */
  readonly leases?: Readonly<Record<string, NotReady>>;
}

const { Available, APIServerReady, EtcdReady, EtcdMembersReady } = ConditionType;

export const WAITING_FOR_API_SERVER: NotReady = {
  reason: Progress.WaitingForAPIServer,
  message: 'Waiting for the API server',
};

/** Sets the conditions that an outage turns False. One that is False already keeps its reason, which says more. */
export function setOutageConditions(
  conditions: Conditions,
  { api, etcd, leases = {} }: Outage,
  clients: readonly ComponentDefinition[],
): void {
  const setIfDown = (type: string, problem: NotReady | undefined): void => problem && conditions.set(type, problem);
  // The tenant's own admission must not stop what waits for availability, such as a restore or a sleep.
  const stopped = Object.values(leases).find(({ reason }) => reason !== Fault.LeaseRefused);
  setIfDown(Available, etcd ?? api ?? stopped);
  setIfDown(APIServerReady, api);
  setIfDown(EtcdReady, etcd);
  setIfDown(EtcdMembersReady, etcd);
  for (const { name, condition } of clients) setIfDown(condition, api ? WAITING_FOR_API_SERVER : leases[name]);
}

/** An etcd that hangs still has a ready pod, while its API server stops answering and then fails its probe. */
export function rootCause(
  apparent: NotReady | undefined,
  outage: Outage | undefined,
  isEtcdPodReady: boolean,
): NotReady | undefined {
  const isSymptom = apparent?.reason === Fault.APIUnreachable || apparent?.reason === Progress.Starting;
  return (isSymptom && isEtcdPodReady && outage?.etcd) || apparent;
}
