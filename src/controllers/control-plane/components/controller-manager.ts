import { ConditionType } from '../../../api/conditions.js';
import { CONTROLLER_MANAGER_PORT, secretName } from '../../../api/names.js';
import { signerCertificate } from '../../../pki/inspect.js';
import { defaultImage } from './images.js';
import { credentialFile } from './pod.js';
import { apiClient, withStandby } from './api-client.js';

// The host manages real nodes and volumes. A second actor would fight it.
const LEFT_TO_THE_HOST = [
  'node-lifecycle-controller',
  'node-ipam-controller',
  'taint-eviction-controller',
  'ttl-controller',
  'persistentvolume-binder-controller',
  'persistentvolume-attach-detach-controller',
  'persistentvolume-expander-controller',
];

export const CONTROLLER_MANAGER = apiClient({
  name: 'controller-manager',
  program: 'kube-controller-manager',
  condition: ConditionType.ControllerManagerReady,
  field: 'controllerManager',
  image: (spec) => defaultImage('controller-manager', spec),
  user: 'system:kube-controller-manager',
  files: ({ authorities }) => ({ 'signer.crt': signerCertificate(authorities.ca) }),
  replicas: withStandby,
  hasBudget: false,
  hasLease: true,
  pod: ({ cluster }, { authorities }) => ({
    flags: {
      kubeconfig: credentialFile('kubeconfig'),
      'authentication-kubeconfig': credentialFile('kubeconfig'),
      'authorization-kubeconfig': credentialFile('kubeconfig'),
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
      { name: secretName(cluster, 'ca'), files: { 'tls.key': 'signer.key' } },
      { name: secretName(cluster, 'sa'), files: { 'tls.key': 'sa.key' } },
    ],
    readAtStart: [authorities.sa.cert],
  }),
});
