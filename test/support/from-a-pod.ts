import { expect } from '@jest/globals';
import { PODS, SECRETS } from '../../src/kube/resources.js';
import { eventually } from './eventually.js';
import { host, read, uniqueName } from './host.js';
import { kubectl } from './shell.js';
import { type ClusterName, secretOf } from './tenant.js';

export const RESTRICTED = {
  runAsNonRoot: true,
  runAsUser: 65532,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** Runs kubectl in a host pod of another namespace, with the Cluster's kubeconfig Secret as it is. */
export async function expectUsableFromPod(cluster: ClusterName, namespace: string): Promise<void> {
  const metadata = { namespace, name: uniqueName('deployer') };
  await host.create(SECRETS, { metadata, data: (await secretOf(cluster, 'kubeconfig')).data });
  const container = {
    name: 'kubectl',
    image: 'registry.k8s.io/kubectl:v1.34.3',
    args: ['--kubeconfig=/config/value', 'get', 'namespace', 'kube-system', '--output=name'],
    volumeMounts: [{ name: 'config', mountPath: '/config' }],
    securityContext: RESTRICTED,
  };
  const spec = {
    restartPolicy: 'Never',
    containers: [container],
    volumes: [{ name: 'config', secret: { secretName: metadata.name } }],
  };
  await eventually(() => host.create(PODS, { metadata, spec }));
  await eventually(async () => expect((await read(PODS, metadata)).status?.phase).toMatch(/Succeeded|Failed/), 180);
  expect(await kubectl(['logs', '-n', namespace, metadata.name])).toBe('namespace/kube-system\n');
}
