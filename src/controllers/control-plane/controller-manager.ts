import { componentLabels } from '../../api/labels.js';
import { CONTROLLER_MANAGER_PORT, controllerManagerName, secretName } from '../../api/names.js';
import type { Deployment } from '../../kube/resources.js';
import type { Surroundings } from './api-server.js';
import type { Blueprint } from './blueprint.js';
import { deploymentOf, withStandby } from './deployment.js';
import { buildPod, credentialFile } from './pod.js';
import type { PlannedWorkload } from './rollout.js';

// The host looks after real nodes and volumes. A second actor would fight it.
const LEFT_TO_THE_HOST = [
  'node-lifecycle-controller',
  'node-ipam-controller',
  'taint-eviction-controller',
  'ttl-controller',
  'persistentvolume-binder-controller',
  'persistentvolume-attach-detach-controller',
  'persistentvolume-expander-controller',
];

export function controllerManagerWorkload(
  blueprint: Blueprint,
  { authorities, dataGeneration }: Surroundings,
): PlannedWorkload<Deployment> {
  const { cluster, spec } = blueprint;
  const labels = componentLabels(cluster, 'controller-manager');
  const kubeconfig = credentialFile('kubeconfig');
  const pod = buildPod(blueprint, {
    component: 'controller-manager',
    settings: spec.controllerManager,
    program: 'kube-controller-manager',
    flags: {
      kubeconfig,
      'authentication-kubeconfig': kubeconfig,
      'authorization-kubeconfig': kubeconfig,
      'secure-port': String(CONTROLLER_MANAGER_PORT),
      'cluster-name': cluster,
      controllers: [
        '*',
        'bootstrap-signer-controller',
        'token-cleaner-controller',
        ...LEFT_TO_THE_HOST.map((name) => `-${name}`),
      ],
      'use-service-account-credentials': 'true',
      'service-account-private-key-file': credentialFile('sa.key'),
      'root-ca-file': credentialFile('ca.crt'),
      'cluster-signing-cert-file': credentialFile('signer.crt'),
      'cluster-signing-key-file': credentialFile('signer.key'),
      // At the default of 20 a second, starting its controllers takes 4 s, and a large Deployment a minute.
      'kube-api-qps': '200',
      'kube-api-burst': '400',
      // It exits when it cannot renew, so the default 10 s would restart it at each restart of etcd.
      'leader-elect-lease-duration': '60s',
      'leader-elect-renew-deadline': '45s',
      profiling: 'false',
    },
    requests: { cpu: '25m', memory: '64Mi' },
    ports: { https: CONTROLLER_MANAGER_PORT },
    probes: { port: 'https', https: true, live: '/healthz', ready: '/healthz' },
    secrets: [
      { name: secretName(cluster, 'controller-manager-certs') },
      { name: secretName(cluster, 'ca'), files: { 'tls.key': 'signer.key' } },
      { name: secretName(cluster, 'sa'), files: { 'tls.key': 'sa.key' } },
    ],
    readAtStart: [authorities.ca.cert, authorities.sa.cert, dataGeneration],
    inputs: { version: spec.version },
  });
  return deploymentOf(controllerManagerName(cluster), labels, withStandby(spec), pod);
}
