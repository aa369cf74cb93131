import { randomBytes } from 'node:crypto';
import { constants } from 'node:os';
import { CLUSTERS } from '../../api/cluster-api.js';
import { Fault } from '../../api/conditions.js';
import { RUNS_COMMAND_ANNOTATION } from '../../api/labels.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../api/nested-cluster-claim.js';
import { sleep } from '../../kube/clock.js';
import { findCondition } from '../../kube/conditions.js';
import { hasCode, ifAllowed, ifFound, isConflict, messageOf } from '../../kube/errors.js';
import { isDeleting } from '../../kube/objects.js';
import { catchingSignals } from '../child.js';
import { connect, type ConnectFlags } from '../connect/connect.js';
import { asFlags } from '../host/flags.js';
import type { Host } from '../host/host.js';
import { printable, printNotice } from '../output.js';
import { findPool } from '../pool/find.js';
import { ownUser } from '../tenant/claims.js';
import { TerminalError } from '../waiting/phases.js';
import { clusterEnd } from './cluster-end.js';
import { release, runsCommand } from './release.js';
import { renewExisting, whileRenewing } from './renewal.js';

export interface ClaimFlags extends Pick<ConnectFlags, 'via'> {
  readonly ttl?: number;
  readonly name?: string;
  readonly timeout: number;
}

const RENEWED_LIFETIME_SECONDS = 300;
/** Waiting does not end these. */
const FINAL_REASONS: readonly string[] = [Fault.PoolMissing, Fault.BeyondAllowance, Fault.ClusterLost, Fault.NameTaken];

async function createClaim(
  host: Host,
  poolName: string,
  { name, ttl }: ClaimFlags,
  runs: boolean,
): Promise<{ claim: NestedClusterClaim; isNew: boolean }> {
  const { client, namespace } = host;
  const [user, namesake] = await Promise.all([
    ownUser(host),
    name && ifFound(ifAllowed(client.get(CLUSTERS, { namespace, name }))),
    ifAllowed(findPool(host, poolName)),
  ]);
  if (namesake)
    throw new Error(`there is a Cluster "${name}", which the claim would be taken for: choose another --name`);
  const metadata = {
    namespace,
    name: name ?? `${poolName.slice(0, 48).replace(/\W+$/, '')}-claim-${randomBytes(4).toString('hex')}`,
    annotations: runs ? { [RUNS_COMMAND_ANNOTATION]: 'true' } : undefined,
  };
  try {
    const spec = { poolName, user, lifetime: ttl === undefined ? undefined : { seconds: ttl } };
    return { claim: await client.create(NESTED_CLUSTER_CLAIMS, { metadata, spec }), isNew: true };
  } catch (error) {
    const claim = isConflict(error) ? await client.get(NESTED_CLUSTER_CLAIMS, metadata) : undefined;
    if (!claim) throw error;
    const isSame = claim.spec.user === user && claim.spec.poolName === poolName;
    if (isSame && !runs && !runsCommand(claim) && !isDeleting(claim)) return { claim, isNew: false };
    const same = runsCommand(claim) ? 'is in use by a command' : 'already exists';
    const other = isSame ? same : 'is of another user or another pool';
    throw new Error(
      `claim "${metadata.name}" ${isDeleting(claim) ? 'is still being deleted' : other}: choose another --name`,
    );
  }
}

/** The claim, if it has its Cluster and the host lets us use that. Otherwise what it waits for. */
async function observe(host: Host, { metadata }: NestedClusterClaim): Promise<NestedClusterClaim | string | undefined> {
  const live = await host.client.get(NESTED_CLUSTER_CLAIMS, metadata);
  if (!live || live.metadata.uid !== metadata.uid || isDeleting(live))
    throw new TerminalError(`claim "${metadata.name}" was deleted`);
  const { status, reason = '', message } = findCondition(live, 'Ready') ?? {};
  if (FINAL_REASONS.includes(reason)) throw new TerminalError(printable(message ?? reason));
  if (!live.status?.boundAt || (live.status.observedGeneration ?? 0) < (metadata.generation ?? 0)) return message;
  const name = live.spec.clusterName ?? '';
  // The host's authorizer learns of the holder's Role a moment after it was written.
  if (!(await ifAllowed(host.client.get(CLUSTERS, { namespace: host.namespace, name })))) return message;
  return status === 'True' ? live : message;
}

async function awaitCluster(
  host: Host,
  claim: NestedClusterClaim,
  seconds: number,
  signal: AbortSignal,
): Promise<NestedClusterClaim> {
  const start = performance.now();
  let said: string | undefined;
  for (;;) {
    const found = await observe(host, claim).catch((error: unknown) => {
      if (error instanceof TerminalError || hasCode(error, 401, 403)) throw error;
      return messageOf(error);
    });
    signal.throwIfAborted();
    if (typeof found === 'object') return found;
    const waited = performance.now() - start;
    if (found && found !== said && waited > 500) printNotice(`Waiting. ${(said = found)}`);
    if (waited > 1000 * seconds)
      throw new Error(
        `no cluster after ${seconds} s: ${printable(found ?? 'the manager has not reported on the claim')}`,
      );
    await sleep(Math.min(Math.max(waited / 10, 25), 1000), signal);
  }
}

function announce(host: Host, { metadata: { name }, spec, status }: NestedClusterClaim, ownEnd?: string): void {
  const [end] = [status?.lifetime?.expiresAt ?? [], ownEnd ?? []].flat().sort();
  const target = `${name}${asFlags(host.flags)}`;
  process.stdout.write(`${name}\n`);
  printNotice(`Claim ${name} has Cluster ${spec.clusterName}${end ? ` until ${end}` : ''}.`);
  printNotice(`Use it with capn connect ${target}, and delete it with capn delete ${target}`);
}

/** Returns the exit status. */
export async function claim(host: Host, pool: string, command: string[], given: ClaimFlags): Promise<number> {
  const runs = command.length > 0;
  const flags = { ...given, ttl: given.ttl ?? (runs ? RENEWED_LIFETIME_SECONDS : undefined) };
  const interruption = new AbortController();
  const { signal } = interruption;
  const work = async (): Promise<number> => {
    const made = await createClaim(host, pool, flags, runs);
    const asked = made.isNew ? made.claim : await renewExisting(host, made.claim, flags.ttl);
    let isKept = false;
    try {
      const ready = await awaitCluster(host, asked, flags.timeout, signal);
      const cluster = ready.spec.clusterName ?? '';
      // A notice is not worth the cluster.
      const end = await clusterEnd(host, ready).catch(() => undefined);
      if (end) printNotice(`The Cluster has a lifetime of its own, so it is deleted at ${end} at the latest.`);
      if (runs)
        return await whileRenewing(host, ready, () => connect(host, cluster, command, { via: flags.via }, signal));
      announce(host, ready, end);
      isKept = true;
      return 0;
    } finally {
      if (!isKept) await release(host, asked);
    }
  };
  return catchingSignals(
    (name) => interruption.abort(name),
    () =>
      work().catch((error: unknown) => {
        if (!signal.aborted) throw error;
        return 128 + constants.signals[signal.reason as NodeJS.Signals];
      }),
  );
}
