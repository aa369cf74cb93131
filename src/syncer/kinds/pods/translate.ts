import { digest } from '../../../kube/digest.js';
import type { Container, Pod, PodSpec } from '../../../kube/resources.js';
import { RUN_ONCE } from '../../../protocol/run-once.js';
import { passedAnnotations } from '../../annotations/passed.js';
import { hostLabels, hostMetadata, hostName, hostNamespaceKey, type HostScope, mergeMetadata } from '../../naming.js';
import { allowOnly } from '../../refusal.js';
import { autoscalerAnnotations } from './autoscaler.js';
import { SECURITY_FIELDS, translateContainer } from './containers.js';
import { type DnsInputs, translateDns } from './dns.js';
import { downwardAnnotations } from './downward.js';
import { translateHostname, withHostsFile } from './hostname.js';
import { type PlacementInputs, translatePlacement } from './placement.js';
import { accountOf, allowedTolerations, grantedFields, grantedIn, type PodRights } from './rights.js';
import { runsOnce } from './run-once.js';
import { selectedNamespaces } from './spreading.js';
import { GATE, type Synced, SYNCED_ANNOTATION, syncedNow } from './synced.js';
import { translateVolume } from './volumes.js';

/** What can change the host's pod while it runs, besides the tenant's pod itself. */
export interface RunningPodInputs {
  readonly rights: PodRights;
  /** What the host's NetworkPolicies select it by, such as whether the tenant's own decide its traffic. */
  readonly policyLabels: Readonly<Record<string, string>>;
  /** The keys of its labels that stay in the tenant. */
  readonly omittedLabels?: readonly string[];
  readonly namespaceLabels?: Readonly<Record<string, string>>;
}

export interface PodInputs extends DnsInputs, PlacementInputs, RunningPodInputs {
  readonly hostScope: HostScope;
  readonly namespaceUid: string;
  readonly providerImage: string | undefined;
  readonly hostClaim: (name: string) => string;
}

export type DigestInputs = Pick<PodInputs, 'target' | 'allowedNodes' | 'editedNodes' | 'namespaces' | 'rights'>;

const PASSED = [
  'activeDeadlineSeconds',
  'hostAliases',
  'hostUsers',
  'os',
  'readinessGates',
  'resources',
  'restartPolicy',
  'shareProcessNamespace',
  'terminationGracePeriodSeconds',
] as const;

const TRANSLATED = [
  'containers',
  'initContainers',
  'ephemeralContainers',
  'volumes',
  'imagePullSecrets',
  'securityContext',
  'dnsPolicy',
  'dnsConfig',
  'hostname',
  'hostnameOverride',
  'setHostnameAsFQDN',
  'subdomain',
  'enableServiceLinks',
  'schedulingGates',
  'nodeName',
  'nodeSelector',
  'affinity',
  'tolerations',
  'topologySpreadConstraints',
  'runtimeClassName',
  'hostNetwork',
  'hostPID',
  'hostIPC',
];

// These have their effect inside the tenant.
const TENANT_ONLY = [
  'serviceAccount',
  'serviceAccountName',
  'automountServiceAccountToken',
  'schedulerName',
  'priority',
  'priorityClassName',
  'preemptionPolicy',
  'overhead',
  'evictionResponders',
];

/** Changes when a pod that is not scheduled yet would be placed differently. */
export function placementDigest(
  pod: Pod,
  { target, allowedNodes, editedNodes, namespaces, rights }: DigestInputs,
): string {
  const { nodeSelector, affinity } = pod.spec ?? {};
  const selected = target.node ? [] : selectedNamespaces(pod, namespaces);
  const { allowedTaints, priorityClasses } = rights.pods;
  const allowed = [allowedNodes, allowedTaints, priorityClasses];
  return digest([target, allowed, target.node ? [] : editedNodes, nodeSelector, affinity, ...selected], 8);
}

// The labels and annotations of a host pod that follow the tenant's pod while it runs.

export const followedLabels = (
  pod: Pod,
  { policyLabels, omittedLabels, namespaceLabels = {} }: RunningPodInputs,
): Record<string, string> => ({
  ...Object.fromEntries(Object.entries(namespaceLabels).map(([key, value]) => [hostNamespaceKey(key), value])),
  ...hostLabels(pod.metadata.namespace ?? '', pod.metadata.labels, omittedLabels),
  ...policyLabels,
  ...(runsOnce(pod) && { [RUN_ONCE]: 'true' }),
});

export const followedAnnotations = (pod: Pod, rights: PodRights, synced: Synced): Record<string, string> => ({
  ...autoscalerAnnotations(pod, synced.machine),
  ...passedAnnotations(pod, rights),
  ...downwardAnnotations(pod, synced.machine),
  [SYNCED_ANNOTATION]: JSON.stringify(synced),
});

/** The host's pod for a tenant's. Throws a refusal for any field that may not go there. */
export function translatePod(pod: Pod, inputs: PodInputs): Pod {
  const { metadata } = pod;
  const spec: PodSpec = pod.spec ?? { containers: [] };
  const machine = inputs.target.on === 'machine' ? inputs.target.node : undefined;
  const { rights } = inputs;
  const { allowPrivileged, allowedTaints } = rights.pods;
  const containers = (list: 'containers' | 'initContainers'): Container[] =>
    (spec[list] ?? []).map((container) => translateContainer(pod, list, container, machine, allowPrivileged));
  // Ephemeral containers go on record later, once it is known that the host has none of the same name.
  const atStart = { ...pod, spec: { ...spec, ephemeralContainers: undefined } };
  const fields = grantedFields(pod, rights);
  const placement = translatePlacement(pod, inputs);
  const tolerations = allowedTolerations(placement.tolerations, allowedTaints);
  const granted = grantedIn({ ...fields, tolerations });
  const synced = syncedNow(atStart, { machine, placement: placementDigest(pod, inputs), granted });
  const hostMeta = mergeMetadata(hostMetadata(inputs.hostScope, metadata), {
    labels: { ...accountOf(pod, rights)?.podLabels, ...followedLabels(pod, inputs) },
    annotations: followedAnnotations(pod, rights, synced),
  });
  // A drain refuses a pod that has no controller. Any other owner would take the pod with it if it were deleted.
  const owner = {
    apiVersion: 'v1',
    kind: 'Namespace',
    name: inputs.hostScope.namespace,
    uid: inputs.namespaceUid,
    controller: true,
  };
  const hostSpec: PodSpec = {
    ...allowOnly('spec', spec, PASSED, [...TRANSLATED, ...TENANT_ONLY]),
    ...translateDns(pod, inputs),
    ...fields,
    ...placement,
    tolerations,
    containers: containers('containers'),
    initContainers: containers('initContainers'),
    volumes: spec.volumes?.map((volume) => translateVolume(pod, volume, inputs.hostClaim, allowPrivileged)),
    imagePullSecrets: spec.imagePullSecrets?.flatMap(({ name }) =>
      name ? { name: hostName({ ...metadata, name }) } : [],
    ),
    securityContext: allowOnly('spec.securityContext', spec.securityContext ?? {}, [
      ...SECURITY_FIELDS,
      'fsGroup',
      'fsGroupChangePolicy',
      'seLinuxChangePolicy',
      'supplementalGroups',
      'supplementalGroupsPolicy',
      'sysctls',
    ]),
    schedulingGates: spec.schedulingGates?.length ? [{ name: GATE }] : undefined,
    ...translateHostname(pod, inputs.dnsDomain),
    automountServiceAccountToken: false,
    enableServiceLinks: false,
  };
  return {
    metadata: { ...hostMeta, ownerReferences: [owner], finalizers: runsOnce(pod) ? [RUN_ONCE] : undefined },
    spec: withHostsFile(pod, hostSpec, inputs.dnsDomain, inputs.providerImage),
  };
}
