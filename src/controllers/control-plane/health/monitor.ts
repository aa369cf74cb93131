import { ConditionType, Fault, isFault, type NotReady } from '../../../api/conditions.js';
import { apiServerUrl } from '../../../api/names.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { isAwake } from '../../../api/sleep.js';
import { aborted, sleep } from '../../../kube/clock.js';
import { isConditionTrue, findCondition } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { messageOf } from '../../../kube/errors.js';
import { keyOf, type ObjectName } from '../../../kube/objects.js';
import { type Lease, LEASES } from '../../../kube/resources.js';
import { labelledCluster } from '../../caches.js';
import { Conditions } from '../../conditions.js';
import type { Context } from '../../context.js';
import { passesFilter } from '../../lifecycle.js';
import { patchStatus } from '../../status-writer.js';
import type { ClusterKey } from '../desired-state.js';
import type { ApiClient } from '../components/api-client.js';
import { deployedClients } from '../components/reconcile.js';
import { API_CLIENTS } from '../components/table.js';
import { withEtcd } from '../etcd/access.js';
import { type Outage, setOutageConditions } from './outage.js';
import { Heartbeat } from './heartbeat.js';
import { leaseRenewalCheck } from './lease-renewal.js';
import { connectAsClusterApi } from './probe.js';

const { Available, APIServerReady, EtcdReady } = ConditionType;

// With the heartbeat's eight seconds, these have to stay under 15.
const PERIOD_MILLISECONDS = 3000;
const ETCD_MILLISECONDS = 2000;

export const isMeantToRun = (object: NestedControlPlane): boolean =>
  !!object.status?.initialization?.controlPlaneInitialized && isAwake(object) && !object.status.stoppedFor;

/** One that is only starting is not expected to answer yet. */
const hasStarted = (object: NestedControlPlane): boolean =>
  isConditionTrue(object, Available) || isFault(findCondition(object, Available)?.reason ?? '');

/** The outage that an earlier manager has recorded. */
function recordedOutage(object: NestedControlPlane): Outage | undefined {
  const recorded = (type: string, reason: NotReady['reason']): NotReady | undefined => {
    const condition = findCondition(object, type);
    return condition?.reason === reason ? { reason, message: condition.message } : undefined;
  };
  const api = recorded(APIServerReady, Fault.APIUnreachable);
  return api && { api, etcd: recorded(EtcdReady, Fault.EtcdUnreachable) };
}

async function outageOf(context: Context, key: ClusterKey, cause: string): Promise<Outage> {
  const etcdAnswers = await Promise.race([
    withEtcd(context, key, () => Promise.resolve(true)).catch(() => false),
    sleep(ETCD_MILLISECONDS),
  ]);
  const message = `${apiServerUrl(key.cluster, key.namespace)} does not answer: ${cause}`;
  const etcd = {
    reason: Fault.EtcdUnreachable,
    message: 'No member of etcd answers for a quorum: check its pods and their nodes',
  };
  return { api: { reason: Fault.APIUnreachable, message }, etcd: etcdAnswers ? undefined : etcd };
}

/** Not left to the reconciler, which may be in the middle of waiting for this very tenant. */
async function writeOutage(context: Context, name: ObjectName, key: ClusterKey, outage: Outage): Promise<void> {
  const informer = context.caches.controlPlanes;
  const object = informer.get(name);
  if (!object || !isConditionTrue(object, Available)) return;
  const down = new Conditions();
  setOutageConditions(down, outage, deployedClients(context, key));
  // One that is stored as False keeps its reason.
  const conditions = new Conditions();
  for (const { type } of down.list()) if (isConditionTrue(object, type)) conditions.set(type, down.whyFalse(type));
  const writer = { informer, summary: Available, ifUnchanged: true };
  await patchStatus(context, writer, object, conditions, outage.api && { availableReplicas: 0 }, false);
}

async function monitor(
  context: Context,
  object: NestedControlPlane,
  onChange: (name: ObjectName) => void,
  signal: AbortSignal,
): Promise<void> {
  const { outages, log } = context;
  const { namespace = '', uid = '' } = object.metadata;
  const name = { namespace, name: object.metadata.name };
  const key = { namespace, cluster: labelledCluster(object)?.name ?? '' };
  const leaders = API_CLIENTS.filter(({ hasLease }) => hasLease);
  // An API server reads these from etcd each time.
  const heartbeat = new Heartbeat(
    () => connectAsClusterApi(context, key),
    (client) => {
      const deployed = deployedClients(context, key);
      const read = async (leader: ApiClient): Promise<Lease | undefined> =>
        deployed.includes(leader) ? client.get(LEASES, { namespace: 'kube-system', name: leader.program }) : undefined;
      return Promise.all(leaders.map(read));
    },
  );
  const checks = leaders.map((leader) => ({ leader, check: leaseRenewalCheck(context, key, leader) }));
  const findOutage = async (): Promise<Outage | undefined> => {
    const { answer, silence } = await heartbeat.check(signal);
    const latest = context.caches.controlPlanes.get(name) ?? object;
    const problems = await Promise.all(
      checks.map(async ({ leader, check }, index) => {
        const problem = await check(latest, answer?.[index]);
        return problem ? [[leader.name, problem] as const] : [];
      }),
    );
    const leases = problems.flat();
    if (silence === undefined) return leases.length > 0 ? { leases: Object.fromEntries(leases) } : undefined;
    const { api, etcd } = await outageOf(context, key, silence);
    // The first cause stays, or each new wording of it would be a write.
    return { api: outages.get(uid)?.api ?? api, etcd };
  };
  const recorded = recordedOutage(object);
  if (recorded) outages.set(uid, recorded);
  while (!signal.aborted) {
    const outage = await findOutage();
    if (signal.aborted) break;
    const before = outages.get(uid);
    outages.set(uid, outage);
    if (outage) {
      // If it fails, either the object has just changed, and is being reconciled, or the host is down.
      await writeOutage(context, name, key, outage).catch((error: unknown) =>
        log.debug({ key: keyOf(name), cause: messageOf(error) }, 'cannot report an outage'),
      );
    }
    if (!sameJson(outage ?? {}, before ?? {})) onChange(name);
    if (!outage?.api) await sleep(PERIOD_MILLISECONDS, signal);
  }
  heartbeat.close();
}

/**
 * Keeps `context.outages` for every running tenant, until the signal. The host takes most of a minute to notice a lost
 * node. Each tenant is asked apart from the workers, so a dead one holds up no other.
 */
export async function monitorApis(
  context: Context,
  onChange: (name: ObjectName) => void,
  signal: AbortSignal,
): Promise<void> {
  const { controlPlanes } = context.caches;
  const running = new Map<string, AbortController>();
  const stop = (uid: string): void => {
    running.get(uid)?.abort();
    running.delete(uid);
    context.outages.delete(uid);
  };
  const update = ({ metadata }: NestedControlPlane, previous?: NestedControlPlane): void => {
    const { uid = '' } = metadata;
    if (previous && previous.metadata.uid !== uid) stop(previous.metadata.uid ?? '');
    const object = controlPlanes.get(metadata);
    if (object?.metadata.uid !== uid || !isMeantToRun(object) || !passesFilter(context, object)) return stop(uid);
    if (running.has(uid) || !hasStarted(object)) return;
    const end = new AbortController();
    running.set(uid, end);
    void monitor(context, object, onChange, end.signal);
  };
  for (const object of controlPlanes.list()) update(object);
  const unsubscribe = controlPlanes.onChange(update);
  await aborted(signal);
  unsubscribe();
  for (const uid of running.keys()) stop(uid);
}
