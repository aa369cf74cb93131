import { expect, test } from '@jest/globals';
import { encodeSecretData } from '../kube/objects.js';
import { handoverReader, handoverTexts, type TenantSettings } from './handover.js';

const settings: TenantSettings = {
  format: 1,
  cluster: 'team/demo',
  server: 'https://demo.team.svc',
  apiAddress: '10.96.0.9',
  gatewayHost: 'demo.tenants.svc',
  workloadNamespace: 'workloads',
  dnsDomain: 'cluster.local',
  dnsImage: 'dns',
  nodeMode: 'Machines',
  nodeSelector: { matchExpressions: [{ key: 'pool', operator: 'Exists' }] },
  machines: { worker: { nodeSelector: { zone: 'a' }, tolerations: [{ key: 'a', tolerationSeconds: 5 }] } },
  mirrorClasses: true,
  allowedEndpointRanges: [],
  allowedExternalRanges: [],
  allowedAnnotations: ['example.test/*'],
  workloadNamespaceUid: 'uid',
  pods: {
    allowPrivileged: false,
    allowedRuntimeClasses: [],
    allowedTaints: [],
    priorityClasses: { high: 'tenant-high' },
    serviceAccounts: [{ namespace: 'a', name: 'b', hostName: 'c', podLabels: { d: 'e' } }],
  },
  network: { isolated: true, allowedEgressRanges: [], allowedEgressNamespaces: [], allowedIngressRanges: [] },
  policiesIgnored: false,
  ingress: { allowedHostnames: [], allowedGateways: [{ namespace: 'a', name: 'b' }] },
  customKinds: [
    {
      definition: 'as.b.test',
      apiVersion: 'b.test/v1',
      kind: 'A',
      plural: 'as',
      hasStatusPath: true,
      references: [{ path: 'spec.a[].b', kind: 'Secret' }],
    },
  ],
  importedServices: [
    {
      target: { namespace: 'a', name: 'b' },
      hostNamespace: 'c',
      addresses: ['10.96.0.1'],
      ports: [{ port: 80, targetPort: 'web' }],
    },
  ],
  importedCopies: [],
  metrics: true,
  limits: { objects: 100, bytes: 1000, requestsPerSecond: 1 },
};
const credential = (name: string) => ({ ca: `${name} ca`, cert: `${name} cert`, key: `${name} key` });
const handover = {
  id: 'demo',
  settings,
  client: credential('client'),
  gateway: credential('gateway'),
  proxyCa: 'proxy ca',
};
const reader = handoverReader();
const read = (texts: Record<string, string> = {}) =>
  reader({ metadata: { name: 'demo' }, data: encodeSecretData({ ...handoverTexts(handover), ...texts }) });
const withSettings = (fields: object) => ({ 'settings.json': JSON.stringify({ ...settings, ...fields }) });

test('what is written is read back, also from a newer manager', () => {
  expect(read()).toEqual(handover);
  expect(read({ ...withSettings({ novel: true }), novel: 'a' })).toMatchObject(handover);
});

test.each([
  ['it lacks gateway-ca.crt', { 'gateway-ca.crt': '' }],
  ['JSON', { 'settings.json': '{' }],
  ['settings.json/format', withSettings({ format: 2 })],
  ['settings.json/server', withSettings({ server: 'http://demo' })],
  ['settings.json/nodeMode', withSettings({ nodeMode: 'Auto' })],
  // An empty one would mean every namespace of the host.
  ['settings.json/workloadNamespace', withSettings({ workloadNamespace: '' })],
  // It goes into a Corefile.
  ['settings.json/dnsDomain', withSettings({ dnsDomain: 'a {\n}' })],
])('a bad one is refused with %j', (cause, texts) => {
  expect(() => read(texts)).toThrow(cause);
});
