import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { Container, PodSpec } from '../../../kube/resources.js';
import { hostPod, pod, SEEDED } from '../../syncer.fixture.js';
import { HOSTS_WRITER, translateHostname } from './hostname.js';

const FULL = 'web.peers.shop.svc.tenant.test';

test.each<[string, Partial<PodSpec>, string, string?]>([
  ['web', { hostname: 'mine' }, 'mine'],
  [`${'a'.repeat(62)}-b`, {}, 'a'.repeat(62)],
  ['web.1', {}, 'web-1', 'web.1'],
  ['web.1', { hostNetwork: true }, 'web-1'],
  ['web', { subdomain: 'peers' }, 'web'],
  ['web', { setHostnameAsFQDN: true }, 'web'],
  ['web', { subdomain: 'peers', setHostnameAsFQDN: true }, 'web', FULL],
  ['web', { hostname: 'mine', subdomain: 'peers', hostnameOverride: 'a.test' }, 'a-test', 'a.test'],
])('pod %s with %j', (...[name, spec, hostname, hostnameOverride]) => {
  expect(translateHostname(pod(spec, { name }), 'tenant.test')).toEqual({ hostname, hostnameOverride });
});

test("any pod's name gives a hostname that the host takes", () => {
  const label = fc.stringMatching(/^[a-z0-9]([-a-z0-9]{0,40}[a-z0-9])?$/);
  fc.assert(
    fc.property(fc.array(label, { minLength: 1, maxLength: 5 }), (labels) => {
      const { hostname, hostnameOverride = hostname } = translateHostname(
        pod({}, { name: labels.join('.') }),
        'a.test',
      );
      expect(hostname).toMatch(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
      expect(labels.join('.').startsWith(hostnameOverride ?? '-')).toBe(true);
    }),
    SEEDED,
  );
});

const withSubdomain = (...containers: Container[]) => hostPod(pod({ subdomain: 'peers', containers })).spec;

test.each<Partial<PodSpec>>([{}, { subdomain: 'peers', hostnameOverride: 'a.test' }])(
  '%j needs no hosts file',
  (spec) => {
    expect(hostPod(pod(spec)).spec?.initContainers).toEqual([]);
  },
);

test('a container that mounts its own hosts file keeps it', () => {
  const own = { name: 'own', mountPath: '/etc/hosts' };
  const spec = withSubdomain({ name: 'a', volumeMounts: [own] }, { name: 'b' });
  expect(spec?.containers.map(({ volumeMounts }) => volumeMounts?.map(({ name }) => name))).toEqual([
    ['own'],
    [HOSTS_WRITER],
  ]);
  expect(spec?.initContainers?.[0]?.command?.slice(-2)).toEqual([FULL, 'web']);
  expect(spec).not.toHaveProperty('subdomain');
});

test.each([
  [{}, { requests: {}, limits: {} }],
  [
    { requests: { cpu: '1', memory: '8Mi' }, limits: { cpu: '1', memory: '8Mi', 'example.com/gpu': '1' } },
    { requests: { cpu: '1', memory: '32Mi' }, limits: { cpu: '1', memory: '32Mi' } },
  ],
  [
    { requests: { memory: '4Mi' }, limits: { memory: '8Mi' } },
    { requests: { memory: '4Mi' }, limits: { memory: '32Mi' } },
  ],
])('the writer keeps the QoS class of %j, and has enough memory', (resources, expected) => {
  expect(withSubdomain({ name: 'a', resources })?.initContainers?.[0]?.resources).toEqual(expected);
});
