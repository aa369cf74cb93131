import type { Container, Pod, Volume } from '../../../kube/resources.js';
import { notAllowed } from '../../refusal.js';

// Which parts of a pod need `pods.allowPrivileged`, each named as a refusal names it. The translation refuses them
// in a tenant's pod, and the withdrawal looks for them in a host pod.

const HOST_NAMESPACES = ['hostNetwork', 'hostPID', 'hostIPC'] as const;

export const podPrivileges = ({ spec }: Pod): string[] =>
  HOST_NAMESPACES.filter((field) => spec?.[field]).map((field) => `spec.${field}`);

export const volumePrivileges = ({ name, hostPath }: Volume): string[] =>
  hostPath ? [`spec.volumes[${name}].hostPath`] : [];

export function containerPrivileges(path: string, container: Container): string[] {
  const { livenessProbe, readinessProbe, startupProbe, lifecycle, ports = [], securityContext } = container;
  // The kubelet makes these requests from the host node's own network.
  const handlers = {
    livenessProbe,
    readinessProbe,
    startupProbe,
    postStart: lifecycle?.postStart,
    preStop: lifecycle?.preStop,
  };
  return [
    ...Object.entries(handlers)
      .filter(([, handler]) => handler?.httpGet?.host || handler?.tcpSocket?.host)
      .map(([name]) => `The host of ${path}.${name}`),
    ...ports.flatMap((port) =>
      (['hostPort', 'hostIP'] as const).filter((field) => port[field]).map((field) => `${path}.ports.${field}`),
    ),
    ...(securityContext?.privileged ? [`${path}.securityContext.privileged`] : []),
  ];
}

export function refuseUnlessAllowed([first]: readonly string[], allowPrivileged: boolean): void {
  if (first && !allowPrivileged) throw notAllowed(first, 'pods.allowPrivileged');
}
