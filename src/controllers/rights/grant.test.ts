import { expect, test } from '@jest/globals';
import type { AllowanceSpec } from '../../api/nested-allowance.js';
import type { NestedClusterSpec } from '../../api/nested-cluster.js';
import { grantFor } from './grant.js';

const grant = (spec: NestedClusterSpec, ...allowances: AllowanceSpec[]) =>
  grantFor(
    'team-a',
    { spec },
    allowances.map((one, index) => ({ metadata: { name: `a${index}` }, spec: { namespaces: ['team-*'], ...one } })),
  );

const gateway = { namespace: 'edge', name: 'web' };
const secret = { kind: 'Secret', namespace: 'shared', name: 'pull' } as const;

test.each<[string, NestedClusterSpec, AllowanceSpec]>([
  ['pods.allowPrivileged', { pods: { allowPrivileged: true } }, { privileged: true }],
  ['pods.allowedRuntimeClasses', { pods: { allowedRuntimeClasses: ['kata'] } }, { runtimeClasses: ['k*'] }],
  ['pods.allowedTaints', { pods: { allowedTaints: ['gpu'] } }, { taints: ['gpu'] }],
  ['pods.priorityClasses', { pods: { priorityClasses: { a: 'high' } } }, { priorityClasses: ['high'] }],
  [
    'pods.serviceAccounts',
    { pods: { serviceAccounts: [{ namespace: 'a', name: 'b', hostName: 'cloud' }] } },
    { serviceAccounts: [{ name: 'cloud' }] },
  ],
  ['allowedAnnotations', { allowedAnnotations: ['a.test/*'] }, { annotations: ['a.test/*'] }],
  [
    'services.allowedEndpointRanges',
    { services: { allowedEndpointRanges: ['10.1.0.0/16'] } },
    { endpointRanges: ['10.0.0.0/8'] },
  ],
  [
    'services.allowedExternalRanges',
    { services: { allowedExternalRanges: ['10.1.0.0/16'] } },
    { externalRanges: ['10.0.0.0/8'] },
  ],
  ['network.isolated', { network: { isolated: false } }, { openNetwork: true }],
  [
    'network.allowedEgressRanges',
    { network: { allowedEgressRanges: ['169.254.7.7/32'] } },
    { egressRanges: ['169.254.7.0/24'] },
  ],
  ['network.allowedEgressNamespaces', { network: { allowedEgressNamespaces: ['db'] } }, { egressNamespaces: ['db'] }],
  ['ingress.allowedHostnames', { ingress: { allowedHostnames: ['*.a.team.test'] } }, { hostnames: ['*.team.test'] }],
  ['ingress.allowedGateways', { ingress: { allowedGateways: [gateway] } }, { gateways: [gateway] }],
  ['imports', { imports: [secret] }, { imports: [{ ...secret, name: '*' }] }],
  ['customResources', { customResources: ['as.b.test'] }, { customResources: [{ name: 'as.b.test' }] }],
  ['quota.hard', { quota: { hard: { 'services.loadbalancers': 3 } } }, { quota: { 'services.loadbalancers': 3 } }],
  ['syncLimits', { syncLimits: { bytes: '1Gi' } }, { syncLimits: { bytes: '1Gi' } }],
])('spec.%s takes both the NestedCluster and an allowance for its namespace', (path, spec, allowance) => {
  const plain = grant({});
  const refused = { ...plain, refused: [expect.stringContaining(`spec.${path} needs`)] };
  expect(grant(spec)).toEqual(refused);
  expect(grant(spec, { ...allowance, namespaces: ['team-b'] })).toEqual(refused);
  expect(grant({}, allowance)).toEqual(plain);
  expect(grant(spec, {}, allowance).refused).toEqual([]);
  expect(grant(spec, {}, allowance)).not.toEqual(plain);
});

test('a wide range does not allow a link-local address', () => {
  const spec = { network: { allowedEgressRanges: ['169.254.7.7/32', '10.0.0.0/8'] } };
  expect(grant(spec, { egressRanges: ['0.0.0.0/0'] }).settings.network.allowedEgressRanges).toEqual(['10.0.0.0/8']);
});

test('storage classes are all open until an allowance lists some', () => {
  const classes = (...given: Parameters<typeof grant>) => grant(...given).settings.allowedClasses;
  const asked = { storage: { allowedClasses: ['fast', 'slow'] } };
  const listed = { storageClasses: ['slow'] };
  expect([
    classes({}),
    classes(asked),
    classes({}, listed),
    classes(asked, listed),
    classes({}, { storageClasses: [] }),
  ]).toEqual([undefined, ['fast', 'slow'], ['slow'], ['slow'], []]);
});

test("an allowance's quota applies where the NestedCluster sets none, and the highest of several counts", () => {
  const spec = { quota: { hard: { pods: 5, 'requests.memory': '8Gi' } } };
  const { quota } = grant(
    spec,
    { quota: { 'requests.cpu': '2', 'requests.memory': '1Gi', 'services.loadbalancers': 0 } },
    { quota: { 'requests.cpu': '500m' } },
  );
  expect(quota).toEqual({
    pods: 5,
    services: 500,
    'requests.cpu': '2',
    'requests.memory': '1Gi',
    'services.loadbalancers': 0,
    'services.nodeports': 10,
    'count/volumesnapshots.snapshot.storage.k8s.io': 100,
  });
});
