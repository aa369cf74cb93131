import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ORIGIN_ANNOTATION, TENANT_LABEL } from '../../api/labels.js';
import { backendAnnotations, hostnameRefusals, passedAnnotations, revokedAnnotations, withheldKeys } from './passed.js';
import { translateCustom } from '../kinds/custom/translate.js';
import { HOST_SCOPE, hostPod, pod, SEEDED, settings } from '../syncer.fixture.js';

const TRACKING = [
  'argocd.argoproj.io/tracking-id',
  'argocd.argoproj.io/instance',
  'kustomize.toolkit.fluxcd.io/name',
  'helm.toolkit.fluxcd.io/namespace',
  'meta.helm.sh/release-name',
  'kubectl.kubernetes.io/last-applied-configuration',
];
const allowing = (allowedAnnotations: string[], ...allowedHostnames: string[]) =>
  settings({ allowedAnnotations, ingress: { allowedHostnames, allowedGateways: [] } });
const annotated = (keys: string[]) => pod({}, { annotations: Object.fromEntries(keys.map((key) => [key, 'x'])) });

test('not even * passes a tracking annotation or one of ours', () => {
  expect(
    passedAnnotations(annotated([...TRACKING, ORIGIN_ANNOTATION, 'tenant.nested.cluster.x-k8s.io/a']), allowing(['*'])),
  ).toEqual({});
});

test('only what is meant for the host is reported', () => {
  const object = annotated(['checksum/config', 'k8s.v1.cni.cncf.io/networks', 'nginx.ingress.kubernetes.io/auth-url']);
  expect(withheldKeys(object, ['nginx.*'])).toEqual(['k8s.v1.cni.cncf.io/networks']);
});

test("an Ingress depends on its backend's annotations for an ingress controller", () => {
  const ingress = pod({}, { annotations: backendAnnotations([annotated(['konghq.com/plugins', 'checksum/config'])]) });
  expect([revokedAnnotations(ingress, allowing(['konghq.com/*'])), revokedAnnotations(ingress, allowing([]))]).toEqual([
    [],
    ['konghq.com/plugins'],
  ]);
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

const HOSTNAME = 'external-dns.alpha.kubernetes.io/hostname';

test('an annotation is revoked with a hostname that it lists', () => {
  const annotations = passedAnnotations(
    pod({}, { annotations: { [HOSTNAME]: 'a.team.test' } }),
    allowing(['*'], '*.team.test'),
  );
  const revoked = (hostname: string) => revokedAnnotations(pod({}, { annotations }), allowing(['*'], hostname));
  expect([revoked('*.team.test'), revoked('b.team.test')]).toEqual([[], [HOSTNAME]]);
});

test.each([
  ['a.team.test, b.team.test.', undefined],
  ['a.team.test,', undefined],
  ['a.team.test,bank.test', 'bank.test'],
  ['bank.test a.team.test', 'bank.test a.team.test'],
])('a pod or a custom resource publishes "%s" only if each name is allowed', (value, foreign) => {
  const rights = allowing(['*'], '*.team.test');
  const object = pod({}, { annotations: { [HOSTNAME]: value } });
  for (const { metadata } of [hostPod(object, { rights }), translateCustom(HOST_SCOPE, object, [], rights).host])
    expect(metadata.annotations?.[HOSTNAME]).toBe(foreign ? undefined : value);
  expect(hostnameRefusals(object, rights)?.message).toBe(
    foreign &&
      `The hostname ${foreign} in the annotation ${HOSTNAME} is refused: the NestedCluster's spec.ingress.allowedHostnames does not allow it`,
  );
});
