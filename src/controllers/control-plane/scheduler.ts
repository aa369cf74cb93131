import { componentLabels } from '../../api/labels.js';
import { schedulerName, secretName } from '../../api/names.js';
import type { Deployment } from '../../kube/resources.js';
import type { Surroundings } from './api-server.js';
import type { Blueprint } from './blueprint.js';
import { deploymentOf, withStandby } from './deployment.js';
import { buildPod, credentialFile } from './pod.js';
import type { PlannedWorkload } from './rollout.js';

const PORT = 10259;

export function schedulerWorkload(
  blueprint: Blueprint,
  { authorities, dataGeneration }: Surroundings,
): PlannedWorkload<Deployment> {
  const { cluster, spec } = blueprint;
  const pod = buildPod(blueprint, {
    component: 'scheduler',
    settings: spec.scheduler,
    program: 'kube-scheduler',
    flags: {
      config: credentialFile('config.yaml'),
      'authentication-kubeconfig': credentialFile('kubeconfig'),
      'authorization-kubeconfig': credentialFile('kubeconfig'),
      'secure-port': String(PORT),
    },
    requests: { cpu: '10m', memory: '32Mi' },
    ports: { https: PORT },
    probes: { port: 'https', https: true, live: '/livez', ready: '/readyz' },
    secrets: [{ name: secretName(cluster, 'scheduler-certs') }],
    readAtStart: [authorities.ca.cert, dataGeneration],
    inputs: { version: spec.version },
  });
  return deploymentOf(schedulerName(cluster), componentLabels(cluster, 'scheduler'), withStandby(spec), pod);
}
