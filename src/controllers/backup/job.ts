import { type BackupStorage, PASSPHRASE_KEY } from '../../api/backup-storage.js';
import { COMPONENT_LABEL, MANAGED_LABELS } from '../../api/labels.js';
import { etcdClaimName, KEYRING_KEY, secretName } from '../../api/names.js';
import type { NestedControlPlaneSpec } from '../../api/nested-control-plane.js';
import { FOLDERS, type Task } from '../../backup/task.js';
import type { Container, Job, PodSpec, Volume } from '../../kube/resources.js';
import { engineImage } from '../control-plane/components/images.js';
import { literal, securityContext } from '../control-plane/components/pod.js';

/** Volumes, by the folder that each is mounted at. */
export type Mounts = Partial<Record<keyof typeof FOLDERS, Omit<Volume, 'name'>>>;

export interface JobPlan {
  readonly name: string;
  /** Run one after another. The first one's termination message is the result. */
  readonly steps: readonly Pick<Container, 'name' | 'image' | 'command' | 'args'>[];
  readonly mounts: Mounts;
  readonly near?: { readonly node: string; readonly isRequired: boolean };
  /** It is never given up. */
  readonly mustFinish?: boolean;
  /** Its last step serves a port until the Job is deleted. */
  readonly serves?: { readonly port: number; readonly labels: Readonly<Record<string, string>> };
}

type PodSettings = Pick<NestedControlPlaneSpec, 'imagePullSecrets' | 'placement' | 'runAs' | 'podMetadata' | 'etcd'>;

const DEADLINE_SECONDS = 3600;

const secret = (name: string, ...keys: string[]): Mounts['keys'] => ({
  secret: { secretName: name, items: keys.length > 0 ? keys.map((key) => ({ key, path: key })) : undefined },
});
const claim = (claimName: string): Mounts['claim'] => ({ persistentVolumeClaim: { claimName } });

export const storageMounts = ({ s3, claimName = '', passphraseSecretName }: BackupStorage): Mounts => ({
  scratch: { emptyDir: {} },
  // The storage's keys are written there.
  engine: { emptyDir: { medium: 'Memory' } },
  passphrase: secret(passphraseSecretName, PASSPHRASE_KEY),
  ...(s3 ? { s3: secret(s3.secretName) } : { claim: claim(claimName) }),
});

export const snapshotMounts = (cluster: string): Mounts => ({
  etcd: secret(secretName(cluster, 'apiserver-certs'), 'etcd-ca.crt', 'etcd-client.crt', 'etcd-client.key'),
  keys: secret(secretName(cluster, 'encryption'), KEYRING_KEY),
});

export const dataMounts = (cluster: string): Mounts => ({ data: claim(etcdClaimName(cluster)) });

export function taskStep(image: string, task: Task): JobPlan['steps'][number] {
  return { name: task.action, image, args: ['backup-task', literal(JSON.stringify(task))] };
}

export function engineStep(
  program: 'restic' | 'rclone',
  settings: Pick<NestedControlPlaneSpec, 'imageRegistry'>,
  script: string,
  ...args: string[]
): JobPlan['steps'][number] {
  const command = ['sh', '-c', script, program, ...args].map(literal);
  return { name: program, image: engineImage(program, settings), command };
}

/** etcd's placement, less the rules that keep its members apart: those would keep a Job from every member's node. */
function placementOf({ placement, etcd }: PodSettings, near: JobPlan['near']): Partial<PodSpec> {
  const { affinity, topologySpreadConstraints: _spread, ...rest } = { ...placement, ...etcd?.placement };
  const term = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [near?.node ?? ''] }] };
  const toNode = near?.isRequired
    ? { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [term] } }
    : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: term }] };
  return { ...rest, affinity: { nodeAffinity: { ...affinity?.nodeAffinity, ...(near && toNode) } } };
}

/** Its pod runs where and as etcd does, since it may need etcd's volume. */
export function buildJob(settings: PodSettings, plan: JobPlan): Job {
  const { name, steps, mounts, near, mustFinish, serves } = plan;
  const volumes = Object.entries(mounts).map(([folder, source]) => ({ name: folder, ...source }));
  const containers = steps.map((step) => ({
    ...step,
    env: [{ name: 'NODE_OPTIONS', value: '--no-deprecation' }],
    resources: {
      requests: { cpu: '25m', memory: '192Mi' },
      limits: settings.etcd?.resources?.limits && { cpu: '1', memory: '512Mi' },
    },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: FOLDERS[volume.name as keyof Mounts] })),
  }));
  const readinessProbe = serves && {
    tcpSocket: { port: serves.port },
    periodSeconds: 1,
    timeoutSeconds: 10,
    failureThreshold: 30,
  };
  return {
    metadata: { name },
    spec: {
      backoffLimit: mustFinish ? 2 ** 31 - 1 : serves ? 3 : 1,
      activeDeadlineSeconds: mustFinish || serves ? undefined : DEADLINE_SECONDS,
      // A server is started again if it is killed, but not if it cannot open the storage.
      podFailurePolicy: serves && {
        rules: [{ action: 'FailJob', onExitCodes: { containerName: steps[0]?.name, operator: 'In', values: [1] } }],
      },
      // Two pods must never work on one file or volume.
      podReplacementPolicy: 'Failed',
      template: {
        // Without the Cluster's label, or the Cluster's deletion would wait for a backup.
        metadata: {
          ...settings.podMetadata,
          labels: {
            ...settings.podMetadata?.labels,
            ...serves?.labels,
            ...MANAGED_LABELS,
            [COMPONENT_LABEL]: 'backup',
          },
        },
        spec: {
          ...placementOf(settings, near),
          restartPolicy: mustFinish ? 'OnFailure' : 'Never',
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          imagePullSecrets: settings.imagePullSecrets,
          securityContext: securityContext(settings.runAs),
          initContainers: containers.slice(0, -1),
          containers: containers.slice(-1).map((last) => ({ ...last, readinessProbe })),
          volumes,
        },
      },
    },
  };
}
