import { WORKLOAD_ACCOUNT } from '../../api/names.js';
import { digest } from '../../kube/digest.js';
import type { Container, Pod, PodSpec } from '../../kube/resources.js';
import { type Home, hostLabels, hostMetadata, hostName, withMarks } from '../naming.js';
import { allowOnly } from '../refusal.js';
import { SECURITY_FIELDS, translateContainer } from './containers.js';
import { hostnameOf, translateDns } from './dns.js';
import { downwardAnnotations } from './downward.js';
import { type PlacementInputs, translatePlacement } from './placement.js';
import { GATE, SYNCED_ANNOTATION, syncedNow } from './synced.js';
import { translateVolume } from './volumes.js';

export interface PodInputs extends PlacementInputs {
  readonly home: Home;
  readonly dnsDomain: string;
  readonly dnsServer: string | undefined;
  readonly hostClaim: (name: string) => string;
}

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
  'enableServiceLinks',
  'schedulingGates',
  'nodeName',
  'nodeSelector',
  'affinity',
  'tolerations',
  'topologySpreadConstraints',
];

// These have their effect inside the tenant.
const TENANT_ONLY = [
  'serviceAccount',
  'serviceAccountName',
  'automountServiceAccountToken',
  'subdomain',
  'schedulerName',
  'priority',
  'priorityClassName',
  'preemptionPolicy',
];

/** Changes when a pod that is not scheduled yet would be placed differently. */
export function placementDigest(
  { spec }: Pod,
  { target, allowedNodes, cordoned }: Pick<PlacementInputs, 'target' | 'allowedNodes' | 'cordoned'>,
): string {
  return digest([target, allowedNodes, target.node ? [] : cordoned, spec?.nodeSelector, spec?.affinity], 8);
}

/** The host's pod for a tenant's. Throws a refusal for any field that may not go there. */
export function translatePod(pod: Pod, inputs: PodInputs): Pod {
  const { metadata } = pod;
  const spec: PodSpec = pod.spec ?? { containers: [] };
  const machine = inputs.target.on === 'machine' ? inputs.target.node : undefined;
  const containers = (list: 'containers' | 'initContainers'): Container[] =>
    (spec[list] ?? []).map((container) => translateContainer(pod, list, container, machine));
  // Ephemeral containers go on record later, once it is known that the host has none of the same name.
  const atStart = { ...pod, spec: { ...spec, ephemeralContainers: undefined } };
  const synced = syncedNow(atStart, { machine, placement: placementDigest(pod, inputs) });
  return {
    metadata: withMarks(hostMetadata(inputs.home, metadata), {
      labels: hostLabels(metadata.namespace ?? '', metadata.labels),
      annotations: { ...downwardAnnotations(pod, machine), [SYNCED_ANNOTATION]: JSON.stringify(synced) },
    }),
    spec: {
      ...allowOnly('spec', spec, PASSED, [...TRANSLATED, ...TENANT_ONLY]),
      ...translateDns(pod, inputs.dnsDomain, inputs.dnsServer),
      ...translatePlacement(pod, inputs),
      containers: containers('containers'),
      initContainers: containers('initContainers'),
      volumes: spec.volumes?.map((volume) => translateVolume(pod, volume, inputs.hostClaim)),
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
      hostname: hostnameOf(pod),
      serviceAccountName: WORKLOAD_ACCOUNT,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
    },
  };
}
