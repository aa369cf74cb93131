import { ConditionType, Progress } from '../../../api/conditions.js';
import { etcdClaimName } from '../../../api/names.js';
import type { Conditions } from '../../conditions.js';
import { hostServiceRanges, whyRangesIgnored } from '../../host-ranges.js';
import { FAULT_RETRY_MILLISECONDS, RESYNC_MILLISECONDS } from '../../lifecycle.js';
import { apiAnswers, type ControlPlaneState, reconcileComponents } from '../components/reconcile.js';
import { clearStaleLease } from '../components/stale-lease.js';
import { API_CLIENTS, COMPONENTS } from '../components/table.js';
import { staleCertificate } from '../health/probe.js';
import { NOT_PREPARED } from '../move/prepare.js';
import { rotateAuthority } from '../pki/authority-rotation.js';
import { rotateEncryptionKey } from '../pki/key-rotation.js';
import { type ControlPlaneOutcome, requeue, type Scope } from '../scope.js';
import type { SleepPlan } from '../sleep/plan.js';
import { advanceWake } from '../sleep/waking.js';
import { setAvailability, setComponentConditions, setRolloutConditions, statusOf } from '../status.js';

const { Asleep, APIServerReady, CertificatesReady, EndpointReady, EtcdMembersReady, EtcdSpaceAvailable } =
  ConditionType;
const { AuthoritySettled, EncryptionSettled, Movable, ServiceRangeAccepted } = ConditionType;

/** Starting up and running are one mode: each phase does what is missing, and nothing when all is in place. */
export async function reconcileRunning(scope: Scope, sleepPlan: SleepPlan): Promise<ControlPlaneOutcome> {
  const { context, desired, conditions } = scope;
  if (!scope.service) conditions.set(APIServerReady, conditions.whyFalse(EndpointReady));

  const serviceRanges = await readServiceRanges(scope);
  const state = await reconcileComponents(scope, serviceRanges);
  const isLoadingCertificate = await checkServedCertificate(scope, state);
  const wake = await advanceWake(scope, sleepPlan.status, isNewApiServerUp(state));
  await clearStaleLeases(scope, state);
  const rotationDueAt = await rotateClusterCa(scope, state);
  conditions.set(EncryptionSettled, await conditions.phase(EncryptionSettled, () => rotateEncryptionKey(scope, state)));

  setComponentConditions(conditions, state);
  setRolloutConditions(conditions, desired, state);
  setAvailability(conditions, state, context.outages.get(desired.reference.uid), wake.holding);
  conditions.set(Movable, NOT_PREPARED);
  const period = resyncPeriod(conditions, isLoadingCertificate || !!wake.holding);
  conditions.set(Asleep, wake.notAsleep);

  const requests = [desired.spec.rollout?.after, desired.spec.apiServer?.encryption?.rotateAfter];
  const due = [rotationDueAt, ...sleepPlan.dueAt, ...requests.map((time) => Date.parse(time ?? ''))];
  return {
    status: {
      ...statusOf(desired, state),
      etcdVolumeSize: etcdVolumeSize(scope),
      stoppedFor: undefined,
      sleep: wake.status,
    },
    result: requeue(scope, period, due),
  };
}

async function readServiceRanges({ context, cluster, conditions }: Scope): Promise<string[] | undefined> {
  const ranges = await conditions.phase(APIServerReady, () => hostServiceRanges(context));
  if (ranges) conditions.set(ServiceRangeAccepted, whyRangesIgnored(cluster, ranges));
  return ranges;
}

/** Returns whether an API server has yet to load its new certificate. */
async function checkServedCertificate(scope: Scope, { apiServer }: ControlPlaneState): Promise<boolean> {
  const { conditions, credentials } = scope;
  const loading = credentials && (await staleCertificate(scope, apiServer.pods));
  for (const type of [CertificatesReady, EndpointReady]) conditions.set(type, loading);
  return !!loading;
}

/** A pod that is about to stop for the sleep that has just ended must not be mistaken for the new one. */
function isNewApiServerUp(state: ControlPlaneState): boolean {
  const { metadata, status } = state.apiServer.workload ?? {};
  return apiAnswers(state) && status?.observedGeneration === metadata?.generation;
}

async function clearStaleLeases(scope: Scope, state: ControlPlaneState): Promise<void> {
  const { conditions, credentials } = scope;
  if (!credentials || !apiAnswers(state)) return;
  for (const client of API_CLIENTS) {
    if (client.hasLease && state.clients.some(({ component, workload }) => component === client && workload))
      await conditions.phase(client.condition, () => clearStaleLease(scope, credentials.authorities.ca, client));
  }
}

/** Returns when the rotation will next have something to do. */
async function rotateClusterCa(scope: Scope, state: ControlPlaneState): Promise<number | undefined> {
  const { conditions, credentials } = scope;
  const dueAt =
    credentials &&
    (await conditions.phase(AuthoritySettled, () => rotateAuthority(scope, credentials.authorities.ca, state)));
  conditions.set(AuthoritySettled);
  return dueAt;
}

function etcdVolumeSize({ context, desired: { namespace, cluster } }: Scope): string | undefined {
  const claim = context.caches.claims.get({ namespace, name: etcdClaimName(cluster) });
  return claim?.status?.phase === 'Bound' ? claim.spec?.resources?.requests?.storage : undefined;
}

/** While one of these is False, what would fix it may be something that we do not watch. */
const POLLED = [
  Asleep,
  CertificatesReady,
  EndpointReady,
  EtcdMembersReady,
  EtcdSpaceAvailable,
  EncryptionSettled,
  ...COMPONENTS.map(({ condition }) => condition),
];

/** Call it before Asleep is set to False for a tenant that is simply awake. */
function resyncPeriod(conditions: Conditions, isWaitingForPod: boolean): number {
  // Nothing that we watch changes when a pod has loaded a file, a tenant's pod is ready, or a learner has caught up.
  if (isWaitingForPod || conditions.whyFalse(EtcdMembersReady)?.reason === Progress.ChangingMembers) return 1000;
  return POLLED.some((type) => conditions.whyFalse(type)) ? FAULT_RETRY_MILLISECONDS : RESYNC_MILLISECONDS.awake;
}
