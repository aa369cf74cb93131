import { expect, test } from '@jest/globals';
import type { Service, ServiceSpec } from '../../../kube/resources.js';
import { matches } from '../../../kube/selectors.js';
import { frozen, HOST_SCOPE, hostPod, pod, settings } from '../../syncer.fixture.js';
import { needsHost, translateService } from './translate.js';

const service = (spec: ServiceSpec, metadata = {}) =>
  frozen({ metadata: { namespace: 'shop', name: 'web', ...metadata }, spec });
const translate = (given: Service, rights = settings()) => translateService(HOST_SCOPE, given, rights).host;
const withheldFrom = (given: Service, rights = settings()) => translateService(HOST_SCOPE, given, rights).refusal;

test("a selector finds pods of its own namespace, and no other's", () => {
  const labels = { app: 'web' };
  const matchLabels = translate(service({ selector: labels })).spec?.selector;
  const finds = (namespace: string) =>
    matches({ matchLabels }, hostPod(pod({}, { namespace, labels })).metadata.labels);
  expect([finds('shop'), finds('blog')]).toEqual([true, false]);
});

test.each(['service-proxy-name', 'headless'])(
  "the label %s reaches the host's kube-proxy, with a value of ours",
  (name) => {
    const key = `service.kubernetes.io/${name}`;
    const [left, usual] = [{ [key]: 'cilium' }, {}].map((labels) => translate(service({}, { labels })).metadata);
    expect([left?.labels?.[key], usual?.labels?.[key]]).toEqual(['nested.cluster.x-k8s.io', undefined]);
    expect(left?.annotations).not.toEqual(usual?.annotations);
  },
);

test('source ranges go in the one spelling that every host takes', () => {
  const loadBalancerSourceRanges = ['10.0.0.5/24', ' 192.0.2.0/24 ', '2001:DB8::1/32'];
  expect(translate(service({ type: 'LoadBalancer', loadBalancerSourceRanges })).spec).toMatchObject({
    loadBalancerSourceRanges: ['10.0.0.0/24', '192.0.2.0/24', '2001:db8::/32'],
  });
});

test.each([undefined, {}])('the selector %j stays none', (selector) => {
  expect(translate(service({ selector })).spec).toEqual({});
});

test.each([{ externalIPs: ['192.0.2.1'] }, { loadBalancerIP: '192.0.2.1' }])(
  '%j is withheld, aloud, unless it is allowed',
  (spec) => {
    expect(translate(service(spec)).spec).toEqual({});
    expect(withheldFrom(service(spec), settings())?.message).toMatch(`spec.${Object.keys(spec).join()} is left out`);
    const rights = settings({ allowedExternalRanges: ['192.0.2.0/24'] });
    expect([translate(service(spec), rights).spec, withheldFrom(service(spec), rights)]).toEqual([spec, undefined]);
  },
);

test('labels and annotations stay in the tenant, and an unknown field is refused', () => {
  const entries = { labels: { a: 'b' }, annotations: { 'metallb.io/loadBalancerIPs': '192.0.2.1' } };
  expect(translate(service({}, entries))).toEqual(translate(service({})));
  expect(() => translate(service({ novel: 1 } as ServiceSpec))).toThrow('spec.novel is refused');
});

test.each([
  [service({}), true],
  [service({ clusterIP: 'None' }), false],
  [service({ type: 'ExternalName' }), false],
  [service({}, { namespace: 'default', name: 'kubernetes' }), false],
  [service({}, { name: 'kubernetes' }), true],
])('%j needs the host: %s', (given, expected) => {
  expect(needsHost(given)).toBe(expected);
});

test('a load balancer that was meant to be private admits nobody until its annotation is allowed', () => {
  const annotations = { 'service.beta.kubernetes.io/aws-load-balancer-internal': 'true' };
  const given = service({ type: 'LoadBalancer' }, { annotations });
  expect(translate(given).spec?.loadBalancerSourceRanges).toEqual(['192.0.2.0/32']);
  expect(withheldFrom(given, settings())?.message).toMatch(/admits nobody.*spec\.allowedAnnotations/);
  const allowed = translate(given, settings({ allowedAnnotations: ['service.beta.kubernetes.io/*'] }));
  expect([allowed.spec, allowed.metadata.annotations]).toEqual([
    { type: 'LoadBalancer' },
    expect.objectContaining(annotations),
  ]);
});
