import { ConditionType, Fault, isFault, type NotReady } from '../../../api/conditions.js';
import { apiServerUrl } from '../../../api/names.js';
import type { NestedControlPlane } from '../../../api/nested-control-plane.js';
import { isAwake } from '../../../api/sleep.js';
import type { Client } from '../../../kube/client.js';
import { aborted, sleep } from '../../../kube/clock.js';
import { findCondition, isConditionTrue } from '../../../kube/conditions.js';
import { sameJson } from '../../../kube/digest.js';
import { messageOf } from '../../../kube/errors.js';
import { keyOf, type ObjectName, secretText } from '../../../kube/objects.js';
import { type Lease, LEASES } from '../../../kube/resources.js';
import { isPodReady } from '../../../kube/workloads.js';
import { labelledCluster } from '../../caches.js';
import { Conditions } from '../../conditions.js';
import type { Context } from '../../context.js';
import { passesFilter } from '../../lifecycle.js';
import { patchStatus } from '../../status-writer.js';
import { pairIn, withTenant } from '../../tenant.js';
import type { ApiClient } from '../components/api-client.js';
import { certificatesName, settingsOf } from '../components/definition.js';
import { deployedClients } from '../components/reconcile.js';
import { API_CLIENTS } from '../components/table.js';
import { podsOf } from '../components/workloads.js';
import type { ClusterKey } from '../desired-state.js';
import { withEtcd } from '../etcd/access.js';
import { Heartbeat } from './heartbeat.js';
import { type Outage, setOutageConditions } from './outage.js';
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
    if (!signal.aborted) context.leases.set(uid, answer ?? []);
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
    context.leases.delete(uid);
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

// It renews every 2 s, and these are 3 s apart.
const MOST_UNCHANGED_READS = 3;
// What the tenant admits can change while the Lease does not.
const READS_A_DRY_RUN = 10;

/** Why the tenant's admission would not let the component create or renew its Lease, if it would not. */
function refusalOf(context: Context, key: ClusterKey, component: ApiClient): Promise<string | undefined> {
  const { namespace, cluster } = key;
  const secret = context.caches.secrets.get({ namespace, name: certificatesName(cluster, component) });
  const tenant = {
    server: apiServerUrl(cluster, namespace),
    authority: { cert: secretText(secret, 'ca.crt'), key: '' },
  };
  const metadata = { namespace: 'kube-system', name: component.program };
  const tryWrite = async (client: Client): Promise<string | undefined> => {
    const lease = await client.get(LEASES, metadata);
    const dryRun = { dryRun: true };
    const write = lease ? client.replace(LEASES, lease, dryRun) : client.create(LEASES, { metadata }, dryRun);
    return write.then(() => undefined, messageOf);
  };
  // An API that cannot even be read refuses nothing.
  return withTenant(context, tenant, tryWrite, pairIn(secret, 'client')).catch(() => undefined);
}

/**
 * Is given a component's Lease at each read, and reports when a pod that the host shows as ready has stopped renewing it,
 * or is refused it. One that cannot get the Lease passes its probes, as any standby does.
 */
function leaseRenewalCheck(
  context: Context,
  key: ClusterKey,
  component: ApiClient,
): (object: NestedControlPlane, lease: Lease | undefined) => Promise<NotReady | undefined> {
  let seen: { readonly version?: string; unchanged: number; refusal?: string } = { unchanged: 0 };
  return async (object, lease) => {
    const ready = podsOf(context, key, component).filter(isPodReady);
    const settings = settingsOf(component, object.spec);
    const hasOwnPace = settings?.extraArgs?.some(({ name }) => name.startsWith('leader-elect'));
    const holder = lease?.spec?.holderIdentity?.split('_')[0];
    const isHeld = ready.some(({ metadata }) => metadata.name === holder);
    const version = lease && `${lease.metadata.resourceVersion} ${isHeld}`;
    if (ready.length > 0 && !hasOwnPace && version === seen.version) seen.unchanged++;
    else seen = { version, unchanged: 0 };
    const current = seen;
    if (current.unchanged < MOST_UNCHANGED_READS) return undefined;
    if (current.unchanged % READS_A_DRY_RUN === MOST_UNCHANGED_READS) {
      const asking = refusalOf(context, key, component).then((refusal) => Object.assign(current, { refusal }));
      // No Lease may also mean that the API is silent, and reporting that must not wait.
      if (lease) await asking;
    }
    if (current.refusal) {
      const message = `${component.program} cannot work, because the tenant refuses its Lease: exempt the Lease from the tenant's webhooks and policies. ${current.refusal}`;
      return { reason: Fault.LeaseRefused, message };
    }
    const message = `Pod ${holder} has stopped renewing its Lease: check the pod and its node`;
    return isHeld ? { reason: Fault.LeaseNotRenewed, message } : undefined;
  };
}
