import { ConditionType } from '../../../api/conditions.js';
import { MACHINE_LABEL } from '../../../api/labels.js';
import { yamlOf } from './config-files.js';
import { defaultImage } from './images.js';
import { credentialFile } from './pod.js';
import { apiClient, withStandby } from './api-client.js';

const PORT = 10259;

export const SCHEDULER = apiClient({
  name: 'scheduler',
  program: 'kube-scheduler',
  condition: ConditionType.SchedulerReady,
  field: 'scheduler',
  image: (spec) => defaultImage('scheduler', spec),
  user: 'system:kube-scheduler',
  files: () => ({ 'config.yaml': schedulerConfig() }),
  // Only a tenant with Machines places its own pods. While a deleted NestedCluster is being replaced, there is no mode.
  isWanted: ({ nodeMode }) => nodeMode && nodeMode === 'Machines',
  replicas: withStandby,
  hasBudget: false,
  hasLease: true,
  pod: () => ({
    flags: {
      config: credentialFile('config.yaml'),
      'authentication-kubeconfig': credentialFile('kubeconfig'),
      'authorization-kubeconfig': credentialFile('kubeconfig'),
      'secure-port': String(PORT),
    },
    requests: { cpu: '10m', memory: '32Mi' },
    ports: { https: PORT },
    probes: { port: 'https', https: true, live: '/livez', ready: '/readyz' },
  }),
});

/** It places pods on Machines only, and leaves volumes to the host. */
function schedulerConfig(): string {
  const onMachines = { nodeSelectorTerms: [{ matchExpressions: [{ key: MACHINE_LABEL, operator: 'Exists' }] }] };
  const volumePlugins = ['VolumeBinding', 'VolumeZone', 'NodeVolumeLimits'];
  return yamlOf({
    apiVersion: 'kubescheduler.config.k8s.io/v1',
    kind: 'KubeSchedulerConfiguration',
    clientConnection: { kubeconfig: credentialFile('kubeconfig') },
    leaderElection: { leaseDuration: '60s', renewDeadline: '45s' },
    enableProfiling: false,
    profiles: [
      {
        schedulerName: 'default-scheduler',
        plugins: { multiPoint: { disabled: volumePlugins.map((name) => ({ name })) } },
        pluginConfig: [
          {
            name: 'NodeAffinity',
            args: { addedAffinity: { requiredDuringSchedulingIgnoredDuringExecution: onMachines } },
          },
        ],
      },
    ],
  });
}
