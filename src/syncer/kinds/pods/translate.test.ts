import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ORIGIN_ANNOTATION, ORIGIN_UID_ANNOTATION, TENANT_LABEL } from '../../../api/labels.js';
import type { Container, PodSpec, Volume } from '../../../kube/resources.js';
import { hostKey, NAMESPACE_LABEL } from '../../naming.js';
import { HOST_SCOPE, hostPod, pod, podInputs, SEEDED, there, wire } from '../../syncer.fixture.js';
import { referencesOf } from './references.js';
import { GATE, SYNCED_ANNOTATION } from './synced.js';
import { placementDigest } from './translate.js';

const name = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'kube-root-ca.crt');
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 3 });
const oneOf = <T>(...makers: ((name: string) => T)[]) =>
  fc.tuple(fc.constantFrom(...makers), name).map(([make, one]) => make(one));
const container: fc.Arbitrary<Container> = fc.record({
  name,
  env: few(
    oneOf<NonNullable<Container['env']>[number]>(
      (one) => ({ name: 'A', valueFrom: { configMapKeyRef: { name: one, key: 'k' } } }),
      (one) => ({ name: 'B', valueFrom: { secretKeyRef: { name: one, key: 'k' } } }),
    ),
  ),
  envFrom: few(
    oneOf<object>(
      (one) => ({ configMapRef: { name: one } }),
      (one) => ({ secretRef: { name: one } }),
    ),
  ),
});
const volume = oneOf<Volume>(
  (one) => ({ name: 'v', configMap: { name: one } }),
  (one) => ({ name: 'v', secret: { secretName: one } }),
  (one) => ({ name: 'v', persistentVolumeClaim: { claimName: one } }),
  (one) => ({ name: one, ephemeral: {} }),
  (one) => ({ name: 'v', projected: { sources: [{ configMap: { name: one } }, { secret: { name: `${one}2` } }] } }),
);
const spec = fc.record({
  containers: few(container),
  initContainers: few(container),
  volumes: few(volume),
  imagePullSecrets: few(fc.record({ name: fc.oneof(name, fc.constant('')) })),
  enableServiceLinks: fc.boolean(),
  serviceAccountName: name,
  serviceAccount: name,
  automountServiceAccountToken: fc.boolean(),
});

/** Found by walking the JSON, so that it shares no blind spot with referencesOf. */
function namesUnder(fields: RegExp, object: unknown): Set<string> {
  const names = new Set<string>();
  JSON.stringify(object, (key, value) => {
    for (const one of fields.test(key) ? [value].flat() : []) names.add(one.name ?? one.secretName ?? one.claimName);
    return value;
  });
  return names;
}

test('a host pod names exactly the copies of what referencesOf lists', () => {
  fc.assert(
    fc.property(spec, (given) => {
      const host = hostPod(pod(given));
      const { configMaps, secrets, claims } = referencesOf(pod(given));
      const expected = given.containers.length + given.initContainers.length > 0 ? configMaps : configMaps.slice(1);
      expect(namesUnder(/^configMap(Ref|KeyRef)?$/, host)).toEqual(new Set(expected.map(there)));
      expect(namesUnder(/^(secret(Ref|KeyRef)?|imagePullSecrets)$/, host)).toEqual(new Set(secrets.map(there)));
      expect(namesUnder(/^persistentVolumeClaim$/, host)).toEqual(new Set(claims.map(there)));
    }),
    SEEDED,
  );
});

test('its ServiceAccount is always ours, and never mounted', () => {
  fc.assert(
    fc.property(spec, (given) => {
      const host = hostPod(pod(given)).spec;
      expect(host).toMatchObject({
        serviceAccountName: 'capn-workload',
        automountServiceAccountToken: false,
        enableServiceLinks: false,
      });
      expect(host).not.toHaveProperty('serviceAccount');
    }),
    SEEDED,
  );
});

test("no key of the tenant's reaches the host, or replaces one of ours", () => {
  const ours = [TENANT_LABEL, NAMESPACE_LABEL, ORIGIN_ANNOTATION, SYNCED_ANNOTATION, hostKey('app')];
  const key = fc.oneof(fc.constantFrom(...ours, 'k8s.v1.cni.cncf.io/networks'), fc.stringMatching(/^[a-z]{1,9}$/));
  const metadata = fc.dictionary(key, fc.constant('forged'));
  fc.assert(
    fc.property(metadata, metadata, (labels, annotations) => {
      const { metadata } = hostPod(pod({}, { labels, annotations }));
      expect(metadata.labels).toEqual({
        ...Object.fromEntries(Object.keys(labels).map((one) => [hostKey(one), 'forged'])),
        [TENANT_LABEL]: HOST_SCOPE.id,
        [NAMESPACE_LABEL]: 'shop',
      });
      expect(metadata.annotations).toEqual({
        [ORIGIN_ANNOTATION]: 'shop/web',
        [ORIGIN_UID_ANNOTATION]: 'uid-1',
        [SYNCED_ANNOTATION]: expect.not.stringContaining('forged'),
      });
    }),
    SEEDED,
  );
});

const app = (fields: object) => ({ containers: [{ name: 'app', ...fields }] });
const term = (fields: object) => ({ requiredDuringSchedulingIgnoredDuringExecution: [fields] });

test.each<[string, (unknown: object) => object]>([
  ['spec', (unknown) => unknown],
  ['spec.securityContext', (securityContext) => ({ securityContext })],
  ['spec.containers[app]', app],
  ['spec.initContainers[app]', (unknown) => ({ initContainers: app(unknown).containers })],
  ['spec.containers[app].resources', (resources) => app({ resources })],
  ['spec.containers[app].ports', (port) => app({ ports: [port] })],
  ['spec.containers[app].securityContext', (securityContext) => app({ securityContext })],
  ['spec.containers[app].envFrom', (source) => app({ envFrom: [source] })],
  ['spec.containers[app].env[A].valueFrom', (valueFrom) => app({ env: [{ name: 'A', valueFrom }] })],
  ['spec.volumes[v]', (unknown) => ({ volumes: [{ name: 'v', ...unknown }] })],
  ['spec.volumes[v].projected', (source) => ({ volumes: [{ name: 'v', projected: { sources: [source] } }] })],
  ['spec.affinity', (unknown) => ({ affinity: { podAffinity: term(unknown) } })],
  ['spec.topologySpreadConstraints', (unknown) => ({ topologySpreadConstraints: [unknown] })],
])('an unknown field in %s is refused by name', (path, place) => {
  const value = fc.constantFrom<unknown>(true, 1, 'a', ['a'], {});
  fc.assert(
    fc.property(fc.stringMatching(/^new[A-Z][a-z]{0,6}$/), value, (field, set) => {
      expect(() => hostPod(pod(place({ [field]: set })))).toThrow(`${path}.${field} is refused`);
    }),
    { ...SEEDED, numRuns: 10 },
  );
});

test.each<Partial<PodSpec>>([
  { hostNetwork: true },
  { hostPID: true },
  { hostIPC: true },
  { resourceClaims: [{ name: 'gpu' }] },
])('%j is refused', (given) => {
  expect(() => hostPod(pod(given))).toThrow(`spec.${Object.keys(given).join()} is refused`);
});

test('what is unset, or has its effect in the tenant, changes nothing', () => {
  const given = { hostNetwork: false, priority: 9, priorityClassName: 'system-node-critical', schedulerName: 'a' };
  expect(hostPod(pod(given))).toEqual(hostPod(pod()));
});

test("one gate of ours stands for all of the tenant's", () => {
  const schedulingGates = [{ name: 'kueue.x-k8s.io/admission' }, { name: 'b' }];
  expect(hostPod(pod({ schedulingGates })).spec?.schedulingGates).toEqual([{ name: GATE }]);
});

test('the placement digest follows selectors and cordons, but not labels', () => {
  const usual = placementDigest(pod(), podInputs());
  expect(placementDigest(wire(pod({}, { labels: { a: 'b' } })), podInputs())).toBe(usual);
  expect(placementDigest(pod({ nodeSelector: { a: 'b' } }), podInputs())).not.toBe(usual);
  expect(placementDigest(pod(), podInputs({ editedNodes: [{ name: 'a', isTaken: true }] }))).not.toBe(usual);
});
