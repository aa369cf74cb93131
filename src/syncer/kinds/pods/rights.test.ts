import { expect, test } from '@jest/globals';
import type { TenantSettings } from '../../../protocol/handover.js';
import type { PodSpec } from '../../../kube/resources.js';
import { hostPod, pod, settings } from '../../syncer.fixture.js';
import { withheldFrom } from './rights.js';

const rightsWith = (pods: Partial<TenantSettings['pods']>) => settings({ pods: { ...settings().pods, ...pods } });
const app = (more: object) => ({ containers: [{ name: 'app', ...more }] });

test.each<Partial<PodSpec>>([
  { hostNetwork: true },
  { hostPID: true },
  { hostIPC: true },
  { volumes: [{ name: 'root', hostPath: { path: '/' } }] },
  app({ securityContext: { privileged: true } }),
  app({ ports: [{ containerPort: 80, hostPort: 80 }] }),
  app({ livenessProbe: { tcpSocket: { host: '192.0.2.1', port: 80 } } }),
])('%j takes allowPrivileged', (spec) => {
  expect(() => hostPod(pod(spec))).toThrow("the NestedCluster's spec.pods.allowPrivileged");
  expect(hostPod(pod(spec), { rights: rightsWith({ allowPrivileged: true }) }).spec).toMatchObject(spec);
});

test('a RuntimeClass must be listed, and the host adds its overhead itself', () => {
  const given = pod({ runtimeClassName: 'kata', overhead: { cpu: '1' } });
  expect(() => hostPod(given)).toThrow(/RuntimeClass kata.*spec\.pods\.allowedRuntimeClasses/);
  const { spec } = hostPod(given, { rights: rightsWith({ allowedRuntimeClasses: ['kata'] }) });
  expect([spec?.runtimeClassName, spec?.overhead]).toEqual(['kata', undefined]);
});

test.each([
  ['high', 'tenant-high'],
  ['system-node-critical', undefined],
  ['constructor', undefined],
])('the priority %s is %s on the host', (priorityClassName, onHost) => {
  const [given, rights] = [
    pod({ priorityClassName, priority: 5 }),
    rightsWith({ priorityClasses: { high: 'tenant-high' } }),
  ];
  expect(hostPod(given, { rights }).spec?.priorityClassName).toBe(onHost ?? 'capn-system-tenant-pods');
  expect(withheldFrom(given, rights, [], () => [])).toHaveLength(onHost ? 0 : 1);
});

test("only the mapped ServiceAccount of the mapped namespace runs as the host's", () => {
  const rights = rightsWith({
    serviceAccounts: [{ namespace: 'shop', name: 'api', hostName: 'cloud', podLabels: { use: 'true' } }],
  });
  const runsAs = (namespace: string, serviceAccountName: string) => {
    const { metadata, spec } = hostPod(pod({ serviceAccountName }, { namespace }), { rights });
    return [spec?.serviceAccountName, metadata.labels?.use, spec?.automountServiceAccountToken];
  };
  expect(runsAs('shop', 'api')).toEqual(['cloud', 'true', false]);
  for (const other of [runsAs('blog', 'api'), runsAs('shop', 'cloud')])
    expect(other).toEqual(['capn-workload', undefined, false]);
});

test('a toleration of everything covers only the allowed taints, and a forbidden one that a node has is reported', () => {
  const tolerations = [{ operator: 'Exists' }, { key: 'control-plane', operator: 'Exists' }];
  const rights = rightsWith({ allowedTaints: ['gpu'] });
  const keys = hostPod(pod({ tolerations }), { rights }).spec?.tolerations?.map(({ key }) => key);
  expect(keys?.filter((key) => !key?.startsWith('node.kubernetes.io/'))).toEqual(['gpu']);
  const node = {
    metadata: { name: 'a' },
    spec: { taints: ['gpu', 'control-plane'].map((key) => ({ key, effect: 'NoSchedule' })) },
  };
  expect(withheldFrom(pod(), rights, tolerations, () => [node]).map(({ message }) => message)).toEqual([
    expect.stringMatching(/of control-plane is left out.*spec\.pods\.allowedTaints/),
  ]);
  expect(hostPod(pod({ tolerations }), { rights: rightsWith({ allowedTaints: ['*'] }) }).spec?.tolerations).toEqual(
    tolerations,
  );
});
