import { containerFailure } from '../../controllers/diagnosis.js';
import type { Client } from '../../kube/client.js';
import { findCondition } from '../../kube/conditions.js';
import { latestWarning } from '../../kube/events.js';
import { isDeleting, keyOf, type KubeObject } from '../../kube/objects.js';
import { type Claim, CLAIMS, type Pod, PODS, STORAGE_CLASSES } from '../../kube/resources.js';
import { DNS_LABELS, DNS_SERVICE } from '../../syncer/addons/dns.js';
import { hostName, originUid } from '../../syncer/naming.js';
import { type Check, failed, ok, waiting } from '../checks/check.js';
import { manualPage } from '../local-files.js';
import { SYNCER_ADVICE } from './nodes.js';

export interface TenantAndHost {
  readonly tenant: Client;
  readonly host: Client;
  readonly workloadNamespace: string;
}

const MAX_EXPLAINED = 20;
// How long the syncer may take before that counts as a failure.
const SYNC_GRACE_MILLISECONDS = 10_000;

const nameOf = ({ kind, metadata }: KubeObject): string => `${kind} ${keyOf(metadata)}`;

function unsynced(object: KubeObject, detail: string): Check {
  const isNew = Date.now() - Date.parse(object.metadata.creationTimestamp ?? '') < SYNC_GRACE_MILLISECONDS;
  return isNew ? waiting(nameOf(object), detail) : failed(nameOf(object), detail, SYNCER_ADVICE);
}

function refusalAdvice(cause: string): string {
  if (/exceeded quota|failed quota/.test(cause))
    return "Raise the quota in the host's workload namespace, or ask for less";
  if (/StorageClass/.test(cause)) return "Use the name of one of the host's classes, or add that class to the host";
  return `Change what the message names. What a tenant may ask for is in ${manualPage('concepts/workloads')}`;
}

async function notOnHost({ tenant }: TenantAndHost, object: KubeObject, stated: string | undefined): Promise<Check> {
  const cause = stated || (await latestWarning(tenant, object));
  if (!cause) return unsynced(object, 'the syncer has not created it on the host');
  const isUnplaced = /nodes are available|no nodes available/.test(cause);
  const fix = isUnplaced ? "Add Machines, or change the pod's requests or selectors" : refusalAdvice(cause);
  return failed(nameOf(object), `it is not on the host: ${cause}`, fix);
}

async function explainPod(clients: TenantAndHost, pod: Pod): Promise<Check> {
  const name = nameOf(pod);
  const gates = pod.spec?.schedulingGates?.map((gate) => gate.name).join(', ');
  if (gates) return waiting(name, `it is held by its scheduling gates: ${gates}`);
  const host = await clients.host.get(PODS, { namespace: clients.workloadNamespace, name: hostName(pod.metadata) });
  if (!host || originUid(host) !== pod.metadata.uid) {
    return notOnHost(clients, pod, pod.status?.message || findCondition(pod, 'PodScheduled')?.message);
  }
  const there = `the host's ${nameOf(host)}`;
  if (host.status?.phase !== 'Pending')
    return unsynced(pod, `${there} is ${host.status?.phase}, but the syncer has not copied that status to the tenant`);
  const scheduling = findCondition(host, 'PodScheduled');
  if (scheduling?.status === 'False') {
    const fix = "Add room to the host, fix its claims, or change the pod's requests, selectors or tolerations";
    return failed(name, `${there} cannot be scheduled: ${scheduling.message}`, fix, 'Unschedulable');
  }
  const failure = containerFailure(host);
  const cause =
    failure?.message.replace(`Pod ${host.metadata.name}`, 'the pod') ?? (await latestWarning(clients.host, host));
  // The scheduler's last warning stays after the pod has been scheduled.
  if (!cause || /nodes are available/.test(cause)) return waiting(name, `${there} is starting`);
  const fix =
    failure?.reason === 'ImagePullFailed'
      ? "Correct the image's name, or give the pod imagePullSecrets"
      : `kubectl -n ${clients.workloadNamespace} describe pod ${host.metadata.name}`;
  return failed(name, `${there} does not start: ${cause}`, fix, failure?.reason);
}

async function explainClaim(clients: TenantAndHost, claim: Claim, hostClaims: readonly Claim[]): Promise<Check> {
  const name = nameOf(claim);
  if (claim.status?.phase === 'Lost') {
    return failed(name, 'its claim on the host is gone', 'Delete the claim, and restore its data into a new one');
  }
  const host = hostClaims.find((one) => originUid(one) === claim.metadata.uid);
  if (!host) return notOnHost(clients, claim, undefined);
  const there = `the host's ${nameOf(host)}`;
  if (host.status?.phase === 'Bound')
    return unsynced(claim, `${there} is Bound, but the syncer has not copied that status to the tenant`);
  const className = host.spec?.storageClassName;
  const fix = `Fix the provisioner of the host's StorageClass ${className}, or use another class`;
  const cause = await latestWarning(clients.host, host);
  if (cause) return failed(name, `${there} is Pending: ${cause}`, fix);
  const storageClass = className ? await clients.host.get(STORAGE_CLASSES, { name: className }) : undefined;
  const isPlaced = host.metadata.annotations?.['volume.kubernetes.io/selected-node'] !== undefined;
  if (storageClass?.volumeBindingMode === 'WaitForFirstConsumer' && !isPlaced) {
    return waiting(name, `${there} gets its volume when a pod that uses it is scheduled`);
  }
  return {
    ...waiting(name, `${there} waits for the provisioner ${storageClass?.provisioner}`),
    fix: `If this lasts: ${fix}`,
  };
}

export async function pendingDnsChecks(clients: TenantAndHost): Promise<Check[]> {
  const pods = await clients.tenant.list(PODS, {
    namespace: DNS_SERVICE.namespace,
    labelSelector: DNS_LABELS,
    fieldSelector: 'status.phase=Pending',
  });
  return Promise.all(pods.filter((pod) => !isDeleting(pod)).map((pod) => explainPod(clients, pod)));
}

/** For each pod or claim that is Pending in the tenant, the host's object and the host's reason. */
export async function pendingChecks(clients: TenantAndHost): Promise<Check[]> {
  const [pods, claims, hostClaims] = await Promise.all([
    clients.tenant.list(PODS, { fieldSelector: 'status.phase=Pending' }),
    clients.tenant.list(CLAIMS),
    clients.host.list(CLAIMS, { namespace: clients.workloadNamespace }),
  ]);
  const unbound = claims.filter((claim) => claim.status?.phase !== 'Bound' && !isDeleting(claim));
  const explanations = [
    ...unbound.map((claim) => () => explainClaim(clients, claim, hostClaims)),
    ...pods.filter((pod) => !isDeleting(pod)).map((pod) => () => explainPod(clients, pod)),
  ];
  if (explanations.length === 0) return [ok('Pods and claims', 'none is Pending')];
  const checks = await Promise.all(explanations.slice(0, MAX_EXPLAINED).map((explain) => explain()));
  const more = explanations.length - checks.length;
  return more > 0 ? [...checks, waiting('Pods and claims', `${more} more are Pending`)] : checks;
}
