import type { Container, Pod } from '../../../kube/resources.js';
import { unsupported } from '../../refusal.js';
import { hasFullName } from './hostname.js';
import { containersOf } from './references.js';

// An API server drops, in silence, a field that it does not know or whose feature gate is off. A tenant can be newer
// than its host, and then the pod would run as something other than what was asked for.

interface Feature {
  readonly field: string;
  readonly gate: string;
  /** True of a tenant's pod that needs the feature, and of its host pod if the host has it. */
  readonly isIn: (pod: Pod) => boolean;
}

const inAnyContainer =
  (isIn: (container: Container) => unknown) =>
  (pod: Pod): boolean =>
    containersOf(pod).some(isIn);

/** Whether one of these keys has a number, at any depth. */
function hasNumber(value: unknown, ...keys: string[]): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, one]) =>
    typeof one === 'number' ? keys.includes(key) : hasNumber(one, ...keys),
  );
}

// With fields that are newer than the client's types.
type Handler = { httpGet?: { port: unknown; protocol?: string }; grpc?: { port: unknown; mode?: string } } | undefined;
type Mount = { name: string; bindMountOptions?: string[] };

const handlersOf = ({ livenessProbe, readinessProbe, startupProbe, lifecycle }: Container): Handler[] => [
  livenessProbe,
  readinessProbe,
  startupProbe,
  lifecycle?.postStart,
  lifecycle?.preStop,
];

const FEATURES: readonly Feature[] = [
  {
    field: 'spec.setHostnameAsFQDN or spec.hostnameOverride',
    gate: 'HostnameOverride',
    isIn: (pod) => !!pod.spec?.hostnameOverride || (!!pod.spec?.setHostnameAsFQDN && hasFullName(pod)),
  },
  { field: 'spec.hostUsers', gate: 'UserNamespacesSupport', isIn: ({ spec }) => spec?.hostUsers === false },
  {
    field: 'spec.resources',
    gate: 'PodLevelResources',
    isIn: ({ spec }) => !!(spec?.resources?.requests ?? spec?.resources?.limits),
  },
  {
    field: "A container's restartPolicy",
    gate: 'ContainerRestartRules',
    isIn: (pod) =>
      !!pod.spec?.containers.some(({ restartPolicy }) => restartPolicy) ||
      inAnyContainer(({ restartPolicyRules }) => restartPolicyRules?.length)(pod),
  },
  {
    field: "A container's lifecycle.stopSignal",
    gate: 'ContainerStopSignals',
    isIn: inAnyContainer(({ lifecycle }) => lifecycle?.stopSignal),
  },
  {
    field: 'spec.securityContext.supplementalGroupsPolicy',
    gate: 'SupplementalGroupsPolicy',
    isIn: ({ spec }) => spec?.securityContext?.supplementalGroupsPolicy === 'Strict',
  },
  {
    field: 'spec.securityContext.seLinuxChangePolicy',
    gate: 'SELinuxChangePolicy',
    isIn: ({ spec }) => spec?.securityContext?.seLinuxChangePolicy === 'MountOption',
  },
  {
    field: "A container's securityContext.procMount",
    gate: 'ProcMountType',
    isIn: inAnyContainer(({ securityContext }) => securityContext?.procMount === 'Unmasked'),
  },
  {
    field: "A mount's bindMountOptions",
    gate: 'VolumeBindMountOptions',
    isIn: inAnyContainer(({ volumeMounts }) => volumeMounts?.some((mount: Mount) => mount.bindMountOptions?.length)),
  },
  {
    field: 'httpGet.protocol',
    gate: 'H2CContainerProbe',
    isIn: inAnyContainer((container) => handlersOf(container).some((one) => one?.httpGet?.protocol === 'HTTP2')),
  },
  {
    field: 'grpc.mode',
    gate: 'GRPCContainerProbeTLS',
    isIn: inAnyContainer((container) => handlersOf(container).some((one) => one?.grpc?.mode === 'TLS')),
  },
  {
    field: 'emptyDir.mode',
    gate: 'EmptyDirVolumeMode',
    isIn: ({ spec }) => !!spec?.volumes?.some(({ emptyDir }) => hasNumber(emptyDir, 'mode')),
  },
  {
    field: "A volume's defaultUser, or a file's user",
    gate: 'AtomicWriteVolumeUserFields',
    isIn: ({ spec }) => hasNumber(spec?.volumes, 'defaultUser', 'user'),
  },
  { field: 'An image volume', gate: 'ImageVolume', isIn: ({ spec }) => !!spec?.volumes?.some(({ image }) => image) },
];

export const needsHostFeature = (pod: Pod): boolean => FEATURES.some(({ isIn }) => isIn(pod));

/** @param admitted The host's answer to a dry run. */
export function refuseIfDropped(pod: Pod, admitted: Pod): void {
  const lost = FEATURES.find(({ isIn }) => isIn(pod) && !isIn(admitted));
  if (lost) throw unsupported(lost.field, `it needs the feature gate ${lost.gate}, which the host does not have on`);
}
