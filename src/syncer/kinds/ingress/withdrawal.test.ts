import { expect, test } from '@jest/globals';
import { passedAnnotations } from '../../annotations/passed.js';
import { settings } from '../../syncer.fixture.js';
import { narrowedIngress, narrowedRoute } from './withdrawal.js';

const metadata = { name: 'web' };
const [WEB, OTHER] = [
  { namespace: 'edge', name: 'web' },
  { namespace: 'edge', name: 'other' },
];
const allowing = (allowedHostnames: string[], allowedClasses?: string[]) =>
  settings({ ingress: { allowedHostnames, allowedGateways: [WEB], allowedClasses } });

test('an Ingress keeps the hostnames that it may still serve, and goes with the last or with its class', () => {
  const tls = [{ hosts: ['a.test'] }, { hosts: ['b.test'] }];
  const ingress = { metadata, spec: { rules: [{ host: 'a.test' }, { host: 'b.test' }], tls } };
  expect(narrowedIngress(ingress, allowing(['a.test']))?.spec).toEqual({ rules: [{ host: 'a.test' }], tls: [tls[0]] });
  expect(narrowedIngress(ingress, allowing([]))).toBeUndefined();
  expect(narrowedIngress(ingress, allowing(['a.test'], ['nginx']))).toBeUndefined();
});

test('a route keeps its allowed hostnames and Gateways, and is never left with none', () => {
  const route = { metadata, spec: { hostnames: ['a.test', 'b.test'], parentRefs: [WEB, OTHER] } };
  expect(narrowedRoute(route, allowing(['a.test']))?.spec).toEqual({ hostnames: ['a.test'], parentRefs: [WEB] });
  expect(narrowedRoute(route, allowing([]))).toBeUndefined();
});

test('an Ingress with no class goes once classes are listed, as a new one would be refused', () => {
  expect(narrowedIngress({ metadata }, allowing([]))).toEqual({ metadata });
  expect(narrowedIngress({ metadata }, allowing([], ['nginx']))).toBeUndefined();
});

test('a route goes with an annotation that is no longer allowed', () => {
  const passed = passedAnnotations(
    { metadata: { ...metadata, annotations: { 'a.test/open': 'yes' } } },
    settings({ allowedAnnotations: ['a.test/*'] }),
  );
  const route = { metadata: { ...metadata, annotations: { ...passed, 'host.test/own': 'kept' } } };
  expect(narrowedRoute(route, settings({ allowedAnnotations: ['a.test/*'] }))).toBe(route);
  expect(narrowedRoute(route, settings())).toBeUndefined();
});
