import { expect, test } from '@jest/globals';
import type { TenantSettings } from '../../protocol/handover.js';
import type { AllowanceSpec } from '../../api/nested-allowance.js';
import type { NestedClusterSpec } from '../../api/nested-cluster.js';
import { type Grant, grantFor } from './grant.js';
import { narrowSettings } from './narrowing.js';

import fc from 'fast-check';

const IMPORTS = [
  { kind: 'Secret', namespace: 'shared', name: 'registry', toNamespace: 'default' },
  { kind: 'Service', namespace: 'shared', name: 'cache' },
] as const;
const GATEWAY = { namespace: 'edge', name: 'web' };
const SPEC: NestedClusterSpec = {
  pods: {
    allowPrivileged: true,
    allowedRuntimeClasses: ['gvisor'],
    allowedTaints: ['gpu', 'spot*'],
    priorityClasses: { urgent: 'high' },
    serviceAccounts: [{ namespace: 'shop', name: 'api', hostName: 'cloud' }],
  },
  network: {
    isolated: false,
    allowedEgressRanges: ['10.1.0.0/16', '169.254.7.7/32'],
    allowedEgressNamespaces: ['edge'],
  },
  ingress: { allowedHostnames: ['*.a.test', 'b.test'], allowedGateways: [GATEWAY] },
  services: { allowedEndpointRanges: ['10.2.0.0/16'], allowedExternalRanges: ['192.0.2.0/24'] },
  allowedAnnotations: ['a.test/*'],
  syncLimits: { objects: 90_000 },
  imports: [...IMPORTS],
  customResources: ['databases.a.test'],
};
const ALLOWED: Omit<AllowanceSpec, 'namespaces'>[] = [
  { privileged: true },
  { runtimeClasses: ['*'] },
  { taints: ['gpu'] },
  { taints: ['*'] },
  { priorityClasses: ['high'] },
  { serviceAccounts: [{ name: 'cloud', podLabels: { identity: 'on' } }] },
  { openNetwork: true },
  { egressRanges: ['0.0.0.0/0'] },
  { egressRanges: ['169.254.0.0/16'] },
  { egressNamespaces: ['edge'] },
  { hostnames: ['*.a.test'] },
  { hostnames: ['b.test'], gateways: [GATEWAY] },
  { endpointRanges: ['10.0.0.0/8'], externalRanges: ['192.0.2.0/24'] },
  { annotations: ['*'] },
  { syncLimits: { objects: 100_000 } },
  { imports: [{ kind: 'Secret', namespace: 'shared', name: '*' }] },
  { imports: [{ kind: 'Service', namespace: 'shared', name: '*' }] },
  { customResources: [{ name: 'databases.a.test' }] },
];

const grant = (allowed: typeof ALLOWED, spec = SPEC) =>
  grantFor(
    'team',
    { spec },
    allowed.map((one, index) => ({ metadata: { name: `a${index}` }, spec: { namespaces: ['team'], ...one } })),
  );

/** As the NestedCluster's reconciler would hand them over. */
function settingsOf({ settings, imports, customResources }: Grant): TenantSettings {
  const kind = { apiVersion: 'a.test/v1', kind: 'A', plural: 'as', hasStatusPath: false, references: [] };
  const has = (wanted: string) => imports.some((one) => one.kind === wanted);
  const service = { target: { namespace: 'shared', name: 'cache' }, hostNamespace: 'shared', addresses: [], ports: [] };
  return {
    ...settings,
    routeKind: settings.ingress.allowedGateways.length > 0 ? { ...kind, definition: 'routes' } : undefined,
    customKinds: customResources.map(({ name }) => ({ ...kind, definition: name })),
    importedCopies: has('Secret') ? ['Secret/default/registry'] : [],
    importedServices: has('Service') ? [service] : [],
  } as Partial<TenantSettings> as TenantSettings;
}

test('fewer allowances leave exactly what they would give, and more give nothing', () => {
  const pair = fc.subarray(ALLOWED).chain((more) => fc.tuple(fc.constant(more), fc.subarray(more)));
  fc.assert(
    fc.property(pair, ([more, fewer]) => {
      const [wide, narrow] = [grant(more), grant(fewer)];
      expect(narrowSettings(settingsOf(wide), narrow, IMPORTS)).toEqual(settingsOf(narrow));
      expect(narrowSettings(settingsOf(narrow), wide, IMPORTS)).toEqual(settingsOf(narrow));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a range or a pattern that is replaced keeps what the old and the new one share', () => {
  const asking = (range: string, hostname: string) =>
    grant(ALLOWED, { network: { allowedEgressRanges: [range] }, ingress: { allowedHostnames: [hostname] } });
  const [wide, narrow] = [asking('10.0.0.0/8', '*.a.test'), asking('10.1.0.0/16', 'www.a.test')];
  expect(narrowSettings(settingsOf(wide), narrow, [])).toEqual(settingsOf(narrow));
  expect(narrowSettings(settingsOf(narrow), wide, [])).toEqual(settingsOf(narrow));
});

test('a first list of classes excludes the others', () => {
  const listed = grant([{ storageClasses: ['slow'], ingressClasses: ['nginx'] }], {});
  expect(narrowSettings(settingsOf(grant([], {})), listed, [])).toEqual(settingsOf(listed));
});

test('an import is not kept by naming another source for the same place', () => {
  const swapped = grant(ALLOWED, { imports: [{ ...IMPORTS[0], name: 'other', toName: 'registry' }] });
  expect(narrowSettings(settingsOf(grant(ALLOWED)), swapped, IMPORTS).importedCopies).toEqual([]);
});

test('the internet and publishing are given up with no allowance, and do not come back by narrowing', () => {
  const [open, shut] = [grant([], {}), grant([], { network: { allowInternet: false }, services: { publish: false } })];
  expect(shut).toMatchObject({ refused: [], settings: { network: { allowInternet: false }, publishServices: false } });
  expect(narrowSettings(settingsOf(open), shut, [])).toEqual(settingsOf(shut));
  expect(narrowSettings(settingsOf(shut), open, [])).toEqual(settingsOf(shut));
});

test('a tenant that keeps them has neither in its hand-over', () => {
  const kept = grant([], { network: { allowInternet: true }, services: { publish: true } });
  expect(JSON.stringify(narrowSettings(settingsOf(kept), kept, []))).not.toMatch(/allowInternet|publishServices/);
});
