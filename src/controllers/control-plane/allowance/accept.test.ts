import { describe, expect, test } from '@jest/globals';
import type { Exposure } from '../../../api/exposure.js';
import type { AllowanceSpec } from '../../../api/nested-allowance.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import {
  acceptExposure,
  acceptWorkloads,
  beyondBounds,
  boundedPart,
  exemptionOf,
  withoutPriorities,
} from './accept.js';
import { type Bounds, describeNeeds } from './bounds.js';
import { exposureNeeds } from './needs.js';
import { recordText } from './record.js';

type Settings = Partial<NestedControlPlaneSpec>;
const spec = (settings: Settings = {}): NestedControlPlaneSpec => ({ version: 'v1.34.3', ...settings });
const within = (...specs: AllowanceSpec[]): Bounds => ({
  namespace: 'team',
  allowances: specs.map((one) => ({ metadata: { name: 'a' }, spec: { namespaces: ['team'], ...one } })),
});
const mount = (source: object): Settings => ({ etcd: { extraVolumes: [{ name: 'a', mountPath: '/a', ...source }] } });
const apartFrom = (term: object): Settings => ({
  placement: {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'a', ...term }] } },
  },
});
const memory = (amount: string) => ({ resources: { requests: { memory: amount } } });

test.each<[Settings, AllowanceSpec['controlPlane'], string]>([
  [{ replicas: 5 }, { replicas: 5 }, 'spec.replicas needs controlPlane.replicas: 5, and has 3'],
  [{ apiServer: memory('64Gi') }, { resources: { memory: '64Gi' } }, 'resources.memory: 64Gi, and has 8Gi'],
  [{ scheduler: { resources: { limits: { 'a.test/gpu': 1 } } } }, { resources: { 'a.test/gpu': 1 } }, 'and has 0'],
  [{ etcd: { storage: { size: '1Ti' } } }, { etcdStorage: '1Ti' }, 'spec.etcd.storage.size needs'],
  [{ etcd: { quota: '1Ti', storage: { type: 'Ephemeral' } } }, { etcdStorage: '1Ti' }, 'spec.etcd.quota needs'],
  [{ imageRegistry: 'a.test/k8s/' }, { images: ['a.test/*'] }, 'a.test/k8s/* in controlPlane.images'],
  [{ etcd: { image: 'registry.k8s.io.a.test/etcd' } }, { images: ['registry.k8s.io.a.test/etcd'] }, 'spec.etcd.image'],
  [{ placement: { priorityClassName: 'system-cluster-critical' } }, { priorityClasses: ['system-*'] }, 'system-cl'],
  [{ placement: { tolerations: [{ operator: 'Exists' }] } }, { taints: ['*'] }, '* in controlPlane.taints'],
  [{ scheduler: { placement: { tolerations: [{ key: 'gpu' }] } } }, { taints: ['gpu'] }, 'spec.scheduler.placement'],
  [apartFrom({ namespaceSelector: {} }), { antiAffinityNamespaces: ['*'] }, '* in controlPlane.antiAffinity'],
  [apartFrom({ namespaces: ['team', 'other'] }), { antiAffinityNamespaces: ['other'] }, 'needs other in'],
  [{ podMetadata: { labels: { a: 'b' } } }, { labels: ['a'] }, 'a in controlPlane.labels'],
  [{ podMetadata: { annotations: { a: 'b' } } }, { annotations: ['a'] }, 'a in controlPlane.annotations'],
  [mount({ secret: { secretName: 'b-ca' } }), { secrets: ['b-ca'] }, 'b-ca in controlPlane.secrets'],
  [mount({ projected: { sources: [{ secret: { name: 'b-ca' } }] } }), { secrets: ['b-*'] }, 'b-ca in'],
  [mount({ projected: { sources: [{ serviceAccountToken: {} }] } }), { serviceAccountTokens: true }, 'Tokens: true'],
  [mount({ projected: { sources: [null, { podCertificate: {} }] } }), { serviceAccountTokens: true }, 'Tokens: true'],
  [mount({ persistentVolumeClaim: { claimName: 'b' } }), { claims: ['b'] }, 'b in controlPlane.claims'],
  [
    mount({ csi: { driver: 'a.test', nodePublishSecretRef: { name: 'b' } } }),
    { csiDrivers: ['a.test'], secrets: ['b'] },
    'b in controlPlane.secrets; spec.etcd.extraVolumes needs a.test in controlPlane.csiDrivers',
  ],
  [mount({ configMap: { name: 'a', items: [{ key: 'a', mode: 0o555 }] } }), { images: ['*'] }, 'executable files'],
])('%j does not start without the allowance %j', (settings, controlPlane, message) => {
  const asked = spec(settings);
  const refused = acceptWorkloads(within({ namespaces: ['other'], controlPlane }), asked, undefined);
  expect(refused.spec).toBeUndefined();
  expect(describeNeeds(within(), refused.lacking)).toContain(message);
  expect(acceptWorkloads(within({ controlPlane }), asked, undefined)).toEqual({ spec: asked, lacking: [] });
});

test.each<Settings>([
  { replicas: 3, etcd: { members: 5, quota: '8Gi', storage: { size: '20Gi', className: 'any' } } },
  { imageRegistry: 'mirror.test/k8s', etcd: { image: 'registry.k8s.io/etcd:other' } },
  { placement: { nodeSelector: { a: 'b' }, tolerations: [{ key: 'node.kubernetes.io/unreachable' }] } },
  mount({ configMap: { name: 'a', defaultMode: 0o644 } }),
  mount({ projected: { sources: 'nonsense' } }),
])('%j needs no allowance', (settings) => {
  expect(acceptWorkloads({ ...within(), imageRegistry: 'mirror.test' }, spec(settings), undefined).lacking).toEqual([]);
});

test('an allowance can give less than the default, and the largest counts', () => {
  const lacks = (...specs: AllowanceSpec[]) =>
    acceptWorkloads(within(...specs), spec({ replicas: 2, etcd: { storage: { className: 'a' } } }), undefined).lacking;
  const strict = { controlPlane: { replicas: 1 }, storageClasses: ['b'] };
  expect(lacks(strict).map(({ path }) => path)).toEqual(['replicas', 'etcd.storage.className']);
  expect(lacks(strict, { controlPlane: { replicas: 2 }, storageClasses: ['a'] })).toEqual([]);
});

describe('a control plane that is past its bounds', () => {
  const had = spec({ replicas: 2, apiServer: memory('64Gi'), podMetadata: { annotations: { role: 'a' } } });
  const runsWith = (change: Settings) => acceptWorkloads(within(), { ...had, ...change }, boundedPart(had)).spec;

  test.each<Settings>([
    {},
    { version: 'v1.35.0' },
    { replicas: 1, apiServer: memory('32Gi') },
    { etcd: { members: 3 } },
  ])('may change %j', (change) => expect(runsWith(change)).toEqual({ ...had, ...change }));

  test.each<Settings>([
    { replicas: 3 },
    { apiServer: memory('65Gi') },
    { etcd: memory('64Gi') },
    { podMetadata: { annotations: { role: 'b' } } },
    { version: 'v1.35.0', scheduler: { image: 'a.test/b', extraArgs: [{ name: 'v', value: '1' }] } },
  ])('stays as it is when it asks for %j', (change) => expect(runsWith(change)).toEqual(had));

  test('still sleeps, rotates and restarts while a change is refused', () => {
    const after = '2030-01-01T00:00:00Z';
    const requests = { sleep: { after }, rollout: { after }, certificates: { rotation: { after } } };
    const apiServer = { ...had.apiServer, encryption: { rotateAfter: after } };
    expect(runsWith({ ...requests, apiServer, imageRegistry: 'a.test' })).toEqual({ ...had, ...requests, apiServer });
  });
});

describe('a control plane whose allowance was taken back', () => {
  const extraArgs = [{ name: 'v', value: '2' }];
  const kms = { apiServer: mount({ secret: { secretName: 'kms' } }).etcd };
  const high = { placement: { priorityClassName: 'high' } };
  const slow = { etcd: { storage: { size: '1Ti' } } };
  const runsWith = (had: Settings, asked: Settings) =>
    acceptWorkloads(within(), spec(asked), spec(had), beyondBounds(within(), spec(had))).spec;

  test.each<[Settings, Settings]>([
    [kms, { replicas: 3 }],
    [kms, { version: 'v1.35.0' }],
    [kms, { apiServer: { ...kms.apiServer, extraArgs } }],
    [high, { replicas: 2, etcd: { members: 3 } }],
    [slow, { etcd: { ...slow.etcd, members: 3 } }],
  ])('keeps %j, and does not get %j with it', (had, change) => {
    expect(runsWith(had, { ...had, ...change })).toEqual(spec(had));
  });

  test.each<[Settings, Settings]>([
    [kms, { replicas: 3, apiServer: { extraArgs } }],
    [kms, { ...kms, etcd: { members: 3 } }],
    [{ ...high, replicas: 3 }, high],
    [slow, { ...slow, version: 'v1.35.0' }],
  ])('may go from %j to %j', (had, asked) => expect(runsWith(had, asked)).toEqual(spec(asked)));

  test('can do without a priority class, and nothing else', () => {
    const had = spec({ ...kms, ...high, scheduler: high });
    expect(withoutPriorities(had, beyondBounds(within(), had))).toEqual(spec(kms));
  });
});

describe('settings that are too long to record', () => {
  const long = spec({ scheduler: { extraArgs: Array(40).fill({ name: 'v', value: 'a'.repeat(8192) }) } });

  test('are refused, unless the control plane has them already', () => {
    const { spec: accepted, lacking } = acceptWorkloads(within(), long, spec());
    expect(accepted).toEqual(spec());
    expect(describeNeeds(within(), lacking)).toBe('Shorten the settings of the pods to 180000 bytes of JSON');
    expect(acceptWorkloads(within(), long, long).spec).toEqual(long);
  });

  test('leave the exposure in the record', () => {
    const rest = { exposure: { type: 'LoadBalancer' }, exempt: ['a'] } as const;
    expect(JSON.parse(recordText({ pods: long, ...rest }))).toEqual(rest);
  });

  test('are refused in an exposure too, even where they have no effect', () => {
    const exposure: Exposure = { type: 'LoadBalancer', ingress: { annotations: { a: 'a'.repeat(50_000) } } };
    expect(acceptExposure(within(), exposure, { exposure: undefined, exempt: [] }).exposure).toBeUndefined();
  });
});

describe('an exposure', () => {
  const none = { exposure: undefined, exempt: [] };
  const routed: Exposure = { type: 'TLSRoute', host: 'API.a.test.' };
  const internal: Exposure = { type: 'LoadBalancer', service: { annotations: { internal: 'true' } } };

  test.each<[string[], string[], boolean, string]>([
    [[], [], false, 'accepted'],
    [[], [], true, 'unchanged'],
    [[], ['*.a.test'], false, 'unchanged'],
    [['*.test'], ['*.a.test'], false, 'unchanged'],
    [['*.a.test'], ['*.a.test'], false, 'accepted'],
    [['*.a.test'], [], true, 'unchanged'],
    [['api.a.test'], ['api.a.test'], true, 'accepted'],
  ])('with the hostnames %j, %j for others, and an earlier route: %s, is %s', (own, others, isTaken, outcome) => {
    const bounds = within({ hostnames: own }, { namespaces: ['other'], hostnames: others });
    const takenHostnames = isTaken ? ['api.a.test'] : [];
    expect(acceptExposure({ ...bounds, takenHostnames }, routed, none).outcome).toBe(outcome);
  });

  test.each<Exposure>([
    internal,
    { type: 'NodePort', service: { nodePort: 30000 } },
    { service: { labels: { a: 'b' } } },
    { ...routed, type: 'Ingress', ingress: { annotations: { snippet: 'a' } } },
  ])('such as %j is left out whole', (exposure) => {
    expect(acceptExposure(within(), exposure, none)).toMatchObject({ exposure: undefined, outcome: 'unchanged' });
  });

  test("by load balancer needs its ports where they become the nodes' own", () => {
    const hostNodes = [{ metadata: { name: 'a' }, spec: { providerID: 'k3s://a' } }];
    const lacking = (bounds: Bounds, port?: number) =>
      acceptExposure(bounds, { type: 'LoadBalancer', service: { port } }, none).lacking.map(({ name }) => name);
    const hasBothPorts = true;
    expect(lacking({ ...within(), hasBothPorts })).toEqual([]);
    expect(lacking({ ...within(), hostNodes, hasBothPorts })).toEqual(['6443', '443']);
    expect(lacking({ ...within(), isAtNodes: true, hasBothPorts })).toEqual(['6443', '443']);
    expect(lacking({ ...within({ loadBalancerPorts: ['443', '6000-7000'] }), hostNodes, hasBothPorts })).toEqual([]);
    // A new one gets a port that the provider picks.
    expect(lacking({ ...within(), hostNodes })).toEqual([]);
    expect([22, 6443, 8443].flatMap((port) => lacking(within(), port))).toEqual(['22']);
    expect([6443, 8443].flatMap((port) => lacking({ ...within(), hostNodes }, port))).toEqual(['6443', '8443']);
    expect(lacking({ ...within({ loadBalancerPorts: ['8443'] }), hostNodes }, 8443)).toEqual([]);
  });

  test.each([
    ['nginx.ingress.kubernetes.io/server-alias', 'b.team.test, api.a.test', 'accepted'],
    ['nginx.ingress.kubernetes.io/server-alias', 'b.team.test,free.test', 'unchanged'],
    ['nginx.ingress.kubernetes.io/server-alias', 'b.other.team.test', 'unchanged'],
    ['nginx.ingress.kubernetes.io/server-alias', '~.*|b.team.test', 'unchanged'],
    ['nginx.ingress.kubernetes.io/from-to-www-redirect', 'true', 'unchanged'],
    ['haproxy-ingress.github.io/server-alias-regex', 'b.team.test', 'unchanged'],
    ['external-dns.alpha.kubernetes.io/hostname', 'b.team.test.', 'accepted'],
    ['external-dns.alpha.kubernetes.io/hostname', 'bank.test', 'unchanged'],
  ])('with the allowed annotation %s: %s is %s', (key, value, outcome) => {
    const own = { hostnames: ['*.team.test'], controlPlane: { annotations: ['*'] } };
    const bounds = within(own, { namespaces: ['other'], hostnames: ['*.other.team.test'] });
    for (const on of ['ingress', 'service']) {
      const exposure: Exposure = { ...routed, type: 'Ingress', [on]: { annotations: { [key]: value } } };
      expect(acceptExposure(bounds, exposure, none).outcome).toBe(outcome);
    }
  });

  test("by Ingress cannot use the workloads' annotations, which are allowed because they are translated", () => {
    const annotations = { 'nginx.ingress.kubernetes.io/auth-secret': 'other/users' };
    const exposure: Exposure = { ...routed, type: 'Ingress', ingress: { annotations } };
    expect(acceptExposure(within({ annotations: ['*'] }), exposure, none).outcome).toBe('unchanged');
  });

  test('is withdrawn with its allowance, unless it is from before there was one', () => {
    const exempt = exposureNeeds(internal).map(exemptionOf);
    expect(acceptExposure(within(), internal, { exposure: internal, exempt }).exposure).toEqual(internal);
    const granted = acceptExposure(within({ annotations: ['internal'] }), internal, { exposure: internal, exempt });
    expect(acceptExposure(within(), internal, granted)).toMatchObject({ exposure: undefined, outcome: 'withdrawn' });
  });

  test('takes narrower source ranges while the rest of a change is refused', () => {
    const service = { loadBalancerSourceRanges: ['10.0.0.0/8'] };
    const asked = { ...internal, service: { ...internal.service, ...service } };
    const { exposure } = acceptExposure(within(), asked, { exposure: { type: 'LoadBalancer' }, exempt: [] });
    expect(exposure).toEqual({ type: 'LoadBalancer', service });
  });
});
