import type { Container, Pod } from '../../../kube/resources.js';
import { hostName } from '../../naming.js';
import { allowOnly } from '../../refusal.js';
import { redirect } from './downward.js';
import { containerPrivileges, refuseUnlessAllowed } from './privileges.js';
import { linksOf, renamed } from './references.js';

const PASSED = [
  'name',
  'image',
  'imagePullPolicy',
  'command',
  'args',
  'workingDir',
  'resources',
  'resizePolicy',
  'restartPolicy',
  'restartPolicyRules',
  'volumeMounts',
  'volumeDevices',
  'livenessProbe',
  'readinessProbe',
  'startupProbe',
  'lifecycle',
  'terminationMessagePath',
  'terminationMessagePolicy',
  'stdin',
  'stdinOnce',
  'tty',
  'targetContainerName',
] as const;

/** What a pod's and a container's security contexts share. The host's Pod Security checks their values. */
export const SECURITY_FIELDS = [
  'runAsUser',
  'runAsGroup',
  'runAsNonRoot',
  'seLinuxOptions',
  'seccompProfile',
  'appArmorProfile',
] as const;

const CONTAINER_SECURITY_FIELDS = [
  ...SECURITY_FIELDS,
  'allowPrivilegeEscalation',
  'capabilities',
  'procMount',
  'readOnlyRootFilesystem',
] as const;

type AnyContainer = Container & { targetContainerName?: string; restartPolicyRules?: unknown };

export function translateContainer(
  pod: Pod,
  list: string,
  container: AnyContainer,
  machine: string | undefined,
  privileged = false,
): Container {
  const path = `spec.${list}[${container.name}]`;
  const rename = (name: string): string => hostName({ namespace: pod.metadata.namespace, name });
  refuseUnlessAllowed(containerPrivileges(path, container), privileged);
  allowOnly(`${path}.resources`, container.resources ?? {}, ['requests', 'limits']);
  return {
    ...allowOnly(path, container, PASSED, ['env', 'envFrom', 'ports', 'securityContext']),
    ports: container.ports?.map((port) =>
      allowOnly(`${path}.ports`, port, ['name', 'containerPort', 'protocol', 'hostPort', 'hostIP']),
    ),
    securityContext: container.securityContext && {
      ...allowOnly(`${path}.securityContext`, container.securityContext, CONTAINER_SECURITY_FIELDS, ['privileged']),
      privileged: container.securityContext.privileged || undefined,
    },
    // As the first import, the Service variables rank below all of the user's, as they do on any cluster.
    envFrom: [
      { configMapRef: { name: rename(linksOf(pod)) } },
      ...(container.envFrom ?? []).map((source) => ({
        ...allowOnly(`${path}.envFrom`, source, ['prefix'], ['configMapRef', 'secretRef']),
        configMapRef: renamed(source.configMapRef, rename),
        secretRef: renamed(source.secretRef, rename),
      })),
    ],
    env: container.env?.map(({ name, value, valueFrom }) => ({
      name,
      value,
      valueFrom: valueFrom && {
        ...allowOnly(
          `${path}.env[${name}].valueFrom`,
          valueFrom,
          ['resourceFieldRef', 'fileKeyRef'],
          ['fieldRef', 'configMapKeyRef', 'secretKeyRef'],
        ),
        fieldRef: redirect(pod, valueFrom.fieldRef, machine),
        configMapKeyRef: renamed(valueFrom.configMapKeyRef, rename),
        secretKeyRef: renamed(valueFrom.secretKeyRef, rename),
      },
    })),
  };
}
