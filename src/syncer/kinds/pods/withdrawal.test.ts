import { expect, test } from '@jest/globals';
import type { PodSpec } from '../../../kube/resources.js';
import { hostPod, pod, settings } from '../../syncer.fixture.js';
import { awaitsNodeByWithdrawnRight, usesWithdrawnRight } from './withdrawal.js';

const serviceAccounts = [{ namespace: 'shop', name: 'api', hostName: 'cloud' }];
const rights = settings({ pods: { ...settings().pods, allowPrivileged: true, serviceAccounts } });
const running = (more: object) => ({ containers: [{ name: 'app', image: 'app:1', ...more }] });

test.each<[string, Partial<PodSpec>]>([
  ['a host namespace', { hostPID: true }],
  ['privilege', running({ securityContext: { privileged: true } })],
  ['a host port', running({ ports: [{ containerPort: 80, hostPort: 80 }] })],
  ['a probe of another host', running({ livenessProbe: { tcpSocket: { host: '192.0.2.1', port: 80 } } })],
  [
    'a host path',
    {
      ...running({ volumeMounts: [{ name: 'a', mountPath: '/a' }] }),
      volumes: [{ name: 'a', hostPath: { path: '/' } }],
    },
  ],
  ['a host ServiceAccount', { serviceAccountName: 'api' }],
])('a pod with %s is found once the right is gone', (_name, spec) => {
  const host = hostPod(pod(spec), { rights });
  expect([usesWithdrawnRight(host, rights), usesWithdrawnRight(host, settings())]).toEqual([false, true]);
});

test("a privileged sidecar from the host's admission is not held against the tenant", () => {
  const host = hostPod(pod());
  host.spec?.containers.push({ name: 'mesh', securityContext: { privileged: true } });
  expect(usesWithdrawnRight(host, settings())).toBe(false);
});

const placing = settings({
  pods: {
    ...settings().pods,
    priorityClasses: { urgent: 'high' },
    allowedRuntimeClasses: ['gpu'],
    allowedTaints: ['a.test/gpu'],
  },
});

test.each<[string, Partial<PodSpec>]>([
  ['a priority', { priorityClassName: 'urgent' }],
  ['a RuntimeClass', { runtimeClassName: 'gpu' }],
  ['a toleration', { tolerations: [{ operator: 'Exists' }] }],
])('a pod with %s is found once the right is gone, unless it has a node or the host gave it that', (_name, spec) => {
  const host = hostPod(pod(spec), { rights: placing });
  const placed = { ...host, spec: { containers: [], ...host.spec, nodeName: 'node-1' } };
  const admitted = { ...hostPod(pod()), spec: host.spec };
  expect(awaitsNodeByWithdrawnRight(host, placing)).toBe(false);
  expect([host, placed, admitted].map((one) => awaitsNodeByWithdrawnRight(one, settings()))).toEqual([
    true,
    false,
    false,
  ]);
});
