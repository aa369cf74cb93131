import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { backendAnnotations, passedAnnotations, revokedAnnotations, revokedKeys, withheldKeys } from './passed.js';
import { hostPod, pod, SEEDED, settings } from '../syncer.fixture.js';

const TRACKING = [
  'argocd.argoproj.io/tracking-id',
  'argocd.argoproj.io/instance',
  'kustomize.toolkit.fluxcd.io/name',
  'helm.toolkit.fluxcd.io/namespace',
  'meta.helm.sh/release-name',
  'kubectl.kubernetes.io/last-applied-configuration',
];
const annotated = (keys: string[]) => pod({}, { annotations: Object.fromEntries(keys.map((key) => [key, 'x'])) });

test('not even * passes a tracking annotation or one of ours', () => {
  expect(
    passedAnnotations(annotated([...TRACKING, ORIGIN_ANNOTATION, 'tenant.nested.cluster.x-k8s.io/a']), ['*']),
  ).toEqual({});
});

test('only what is meant for the host is reported', () => {
  const object = annotated(['checksum/config', 'k8s.v1.cni.cncf.io/networks', 'nginx.ingress.kubernetes.io/auth-url']);
  expect(withheldKeys(object, ['nginx.*'])).toEqual(['k8s.v1.cni.cncf.io/networks']);
});

test("an Ingress depends on its backend's annotations for an ingress controller", () => {
  const ingress = pod({}, { annotations: backendAnnotations([annotated(['konghq.com/plugins', 'checksum/config'])]) });
  expect([revokedKeys(ingress, ['konghq.com/*']), revokedKeys(ingress, [])]).toEqual([[], ['konghq.com/plugins']]);
});

test("whatever labels and annotations a tenant's pod has, ours on the host's stay as they are", () => {
  const rights = settings({ allowedAnnotations: ['*'] });
  const plain = hostPod(pod(), { rights, policyLabels: { 'nested.cluster.x-k8s.io/egress': 'default' } }).metadata;
  const keys = fc.constantFrom(
    ...Object.keys({ ...plain.labels, ...plain.annotations }),
    TENANT_LABEL,
    'app.kubernetes.io/instance',
    ...TRACKING,
  );
  fc.assert(
    fc.property(fc.dictionary(keys, fc.stringMatching(/^[a-z]{1,8}$/)), (entries) => {
      const { metadata } = hostPod(pod({}, { labels: entries, annotations: entries }), {
        rights,
        policyLabels: { 'nested.cluster.x-k8s.io/egress': 'default' },
      });
      expect(metadata).toMatchObject({ labels: plain.labels, annotations: { [ORIGIN_ANNOTATION]: 'shop/web' } });
      expect(Object.keys(metadata.labels ?? {}).filter((key) => !key.includes('nested.cluster.x-k8s.io/'))).toEqual([]);
    }),
    SEEDED,
  );
});

test('an annotation is revoked with a hostname that it lists', () => {
  const key = 'external-dns.alpha.kubernetes.io/hostname';
  const annotations = passedAnnotations({ metadata: { name: 'a', annotations: { [key]: 'a.team.test' } } }, ['*']);
  const revoked = (...allowedHostnames: string[]) =>
    revokedAnnotations(
      { metadata: { name: 'a', annotations } },
      { allowedAnnotations: ['*'], ingress: { allowedHostnames, allowedGateways: [] } },
    );
  expect([revoked('*.team.test'), revoked('b.team.test')]).toEqual([[], [key]]);
});
