import type { EtcdClient, WireAlarm, WireMember, WireStatus } from '../../../etcd/client.js';
import { messageOf } from '../../../kube/errors.js';
import type { KeyPair } from '../../../pki/certificate.js';
import type { BaseScope } from '../scope.js';
import { CancellableAgent, memberClients } from './access.js';

export interface Member {
  readonly id: string;
  /** The number of its pod and of its claim. */
  readonly ordinal: number;
  readonly peerUrl?: string;
  readonly isLearner: boolean;
  readonly hasStarted: boolean;
  readonly isLeader: boolean;
  /** Undefined for a member that did not answer, or that knows no leader. */
  readonly contact?: { readonly client: EtcdClient; readonly fileBytes: number; readonly usedBytes: number };
}

/** An etcd cluster that has a quorum. */
export interface Quorum {
  readonly leader: EtcdClient;
  readonly revision: string;
  readonly members: readonly Member[];
  readonly alarms: readonly WireAlarm[];
}

interface Answer {
  readonly client: EtcdClient;
  readonly status: WireStatus;
}

function memberOf({ ID, name, peerURLs, isLearner = false }: WireMember, answers: readonly Answer[]): Member {
  const ordinal = /^https:\/\/[^.]+-(\d+)\./.exec(peerURLs[0] ?? '')?.[1];
  if (ordinal === undefined) throw new Error(`member ${peerURLs.join(',')} is not one of this control plane's pods`);
  const answer = answers.find(({ status }) => status.header.member_id === ID && status.leader);
  return {
    id: ID,
    ordinal: Number(ordinal),
    peerUrl: peerURLs[0],
    isLearner,
    hasStarted: !!name,
    isLeader: answer?.status.leader === ID,
    contact: answer && {
      client: answer.client,
      fileBytes: Number(answer.status.dbSize ?? 0),
      usedBytes: Number(answer.status.dbSizeInUse ?? 0),
    },
  };
}

/** Asks every member for its status. Without a quorum, the result says why there is none. */
export async function readQuorum(scope: BaseScope, authority: KeyPair, signal?: AbortSignal): Promise<Quorum | string> {
  const { context, desired } = scope;
  // Its monitor asks meanwhile, and holds no worker while it waits.
  if (context.outages.get(desired.reference.uid)?.etcd) return 'no member answers for a quorum';
  const agent = new CancellableAgent(signal);
  return askMembers(memberClients(context, desired, authority, agent)).finally(() => agent.release());
}

async function askMembers(clients: readonly EtcdClient[]): Promise<Quorum | string> {
  const settled = await Promise.allSettled(clients.map(async (client) => ({ client, status: await client.status() })));
  const answers = settled.flatMap((result) => (result.status === 'fulfilled' ? result.value : []));
  const leader = answers.find(({ status }) => status.leader === status.header.member_id);
  if (!leader) return answers.length > 0 ? 'its members have no leader' : 'no member answers on port 2379';
  try {
    // One after the other, so that one connection serves them all.
    const [members, alarms] = [await leader.client.members(), await leader.client.alarms()];
    return {
      leader: leader.client,
      revision: leader.status.header.revision ?? '0',
      members: members.map((member) => memberOf(member, answers)).sort((a, b) => a.ordinal - b.ordinal),
      alarms,
    };
  } catch (error) {
    return messageOf(error);
  }
}
