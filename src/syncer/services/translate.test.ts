import { expect, test } from '@jest/globals';
import type { ServiceSpec } from '../../kube/resources.js';
import { matches } from '../../kube/selectors.js';
import { frozen, HOME, hostPod, pod } from '../syncer.fixture.js';
import { needsHost, translateService, withheldFrom } from './translate.js';

const service = (spec: ServiceSpec, metadata = {}) =>
  frozen({ metadata: { namespace: 'shop', name: 'web', ...metadata }, spec });

test("a selector finds pods of its own namespace, and no other's", () => {
  const labels = { app: 'web' };
  const matchLabels = translateService(HOME, service({ selector: labels })).spec?.selector;
  const finds = (namespace: string) =>
    matches({ matchLabels }, hostPod(pod({}, { namespace, labels })).metadata.labels);
  expect([finds('shop'), finds('blog')]).toEqual([true, false]);
});

test.each([undefined, {}])('the selector %j stays none', (selector) => {
  expect(translateService(HOME, service({ selector })).spec).toEqual({});
});

test.each([{ externalIPs: ['192.0.2.1'] }, { loadBalancerIP: '192.0.2.1' }])('%j is withheld, aloud', (spec) => {
  expect(translateService(HOME, service(spec)).spec).toEqual({});
  expect(withheldFrom(service(spec))?.message).toContain(`spec.${Object.keys(spec).join()} is refused`);
});

test('labels and annotations stay in the tenant, and an unknown field is refused', () => {
  const marks = { labels: { a: 'b' }, annotations: { 'metallb.io/loadBalancerIPs': '192.0.2.1' } };
  expect(translateService(HOME, service({}, marks))).toEqual(translateService(HOME, service({})));
  expect(() => translateService(HOME, service({ novel: 1 } as ServiceSpec))).toThrow('spec.novel is refused');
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
