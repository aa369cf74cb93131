import { TENANT_PRIORITY_CLASS, WORKLOAD_ACCOUNT, serverUrl } from '../../../api/names.js';
import { FOLDERS } from '../../../backup/task.js';
import type { Container, Job, PodSpec } from '../../../kube/resources.js';
import { engineStep } from '../job.js';
import { LONGEST_COPY_SECONDS, type Run, runMetadata } from './run.js';
import { LASTING_EXIT_CODE, RUN_KEYS, SERVER_PORT, SERVER_USER, VOLUME_PATH } from './scripts.js';
import { clientName } from './server.js';

export type Placement = Pick<PodSpec, 'nodeName' | 'affinity' | 'tolerations'>;

export interface CopyPlan {
  readonly name: string;
  readonly script: string;
  readonly args: readonly string[];
  readonly claimName: string;
  readonly isBlock: boolean;
  /** `shared` is a claim of the tenant's. `read` is one that was made from it for this Job. */
  readonly access: 'shared' | 'read' | 'write';
  readonly placement: Placement;
}

const CAPABILITIES = {
  read: ['DAC_OVERRIDE'],
  // To give files their owners, modes and kinds. Pod Security `baseline` allows all of these.
  write: ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'MKNOD', 'SETFCAP'],
};

function environment(run: Run, address: string): Container['env'] {
  const values = {
    SERVER: address,
    RESTIC_REPOSITORY: `rest:${serverUrl(address, SERVER_PORT)}/`,
    RESTIC_REST_USERNAME: SERVER_USER,
    RESTIC_PASSWORD_FILE: `${FOLDERS.run}/${RUN_KEYS.password}`,
    RESTIC_CACERT: `${FOLDERS.run}/${RUN_KEYS.ca}`,
    RESTIC_CACHE_DIR: `${FOLDERS.scratch}/cache`,
    RESTIC_PROGRESS_FPS: '0.5',
    TMPDIR: FOLDERS.scratch,
  };
  return [
    ...Object.entries(values).map(([name, value]) => ({ name, value })),
    { name: 'RESTIC_REST_PASSWORD', valueFrom: { secretKeyRef: { name: clientName(run.owner), key: RUN_KEYS.token } } },
  ];
}

/** Runs restic on one volume, in the workload namespace. Its pod holds nothing but that volume and the run's credential. */
export function copyJob(run: Run, address: string, plan: CopyPlan): Job {
  const { name, script, args, claimName, isBlock, access, placement } = plan;
  const { assignedUser } = run;
  const metadata = runMetadata(run, name);
  const volumeMount = { name: 'data', mountPath: VOLUME_PATH, readOnly: access !== 'write' };
  const container: Container = {
    ...engineStep('restic', run.settings, script, ...args),
    env: environment(run, address),
    // With these it fits on the volume's node however full that is, and displaces no pod.
    resources: { requests: { cpu: '0', memory: '0' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'], add: assignedUser ? [] : CAPABILITIES[access === 'write' ? 'write' : 'read'] },
    },
    volumeMounts: [
      { name: 'run', mountPath: FOLDERS.run, readOnly: true },
      { name: 'scratch', mountPath: FOLDERS.scratch },
      ...(isBlock ? [] : [volumeMount]),
    ],
    volumeDevices: isBlock ? [{ name: 'data', devicePath: VOLUME_PATH }] : undefined,
  };
  return {
    metadata,
    spec: {
      backoffLimit: 2,
      activeDeadlineSeconds: access === 'write' ? undefined : LONGEST_COPY_SECONDS,
      podFailurePolicy: {
        rules: [
          { action: 'FailJob', onExitCodes: { containerName: 'restic', operator: 'In', values: [LASTING_EXIT_CODE] } },
        ],
      },
      podReplacementPolicy: 'Failed',
      template: {
        metadata: { labels: metadata.labels },
        spec: {
          ...placement,
          restartPolicy: 'Never',
          priorityClassName: TENANT_PRIORITY_CLASS,
          serviceAccountName: WORKLOAD_ACCOUNT,
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          terminationGracePeriodSeconds: 10,
          // No fsGroup, which would change the files.
          securityContext: { runAsUser: assignedUser ?? 0, seccompProfile: { type: 'RuntimeDefault' } },
          containers: [container],
          volumes: [
            { name: 'run', secret: { secretName: clientName(run.owner) } },
            { name: 'scratch', emptyDir: {} },
            // Otherwise a kubelet with SELinux would label the files anew, and lock the tenant's pod out.
            { name: 'data', persistentVolumeClaim: { claimName, readOnly: access === 'shared' } },
          ],
        },
      },
    },
  };
}
