import { expect, test } from '@jest/globals';
import { tenantId } from '../../api/names.js';
import { grantFor } from '../rights/grant.js';
import { type TenantFacts, tenantSettings } from './tenant-settings.js';

const metadata = { namespace: 'team', name: 'demo' };
const settingsWith = (facts: Partial<TenantFacts>) =>
  tenantSettings({
    cluster: { metadata, spec: {} },
    infrastructure: { metadata },
    controlPlane: { metadata, spec: { version: 'v1.34.3' } },
    machines: {},
    nodeMode: 'Used',
    workloadNamespace: 'workloads',
    apiAddress: '10.96.0.9',
    providerNamespace: 'capn-system',
    workloadNamespaceUid: 'uid',
    hostAccess: {
      ...grantFor('team', facts.infrastructure ?? {}, [
        { metadata, spec: { namespaces: ['*'], endpointRanges: ['0.0.0.0/0'] } },
      ]).settings,
      policiesIgnored: false,
      customKinds: [],
      importedServices: [],
      importedCopies: [],
      metrics: false,
    },
    ...facts,
  });

test('by default every class is allowed, and no foreign address', () => {
  expect(settingsWith({})).toMatchObject({
    cluster: 'team/demo',
    gatewayHost: `${tenantId('team', 'demo')}.capn-system-tenants.svc`,
    dnsDomain: 'cluster.local',
    mirrorClasses: true,
    allowedClasses: undefined,
    allowedEndpointRanges: [],
  });
});

test("the NestedCluster's limits are passed on, even an empty list", () => {
  const storage = { mirrorClasses: false, allowedClasses: [] };
  const services = { allowedEndpointRanges: ['192.0.2.0/24'] };
  const selector = { matchLabels: { pool: 'a' } };
  const spec = { storage, services, nodes: { selector }, dns: { image: 'mine' } };
  expect(settingsWith({ infrastructure: { metadata, spec } })).toMatchObject({
    ...storage,
    ...services,
    nodeSelector: selector,
    dnsImage: 'mine',
  });
});

test("pods with no internet do not search their node's domains", () => {
  const nodeSearchDomains = ['outside.test'];
  const infrastructure = { metadata, spec: { network: { allowInternet: false } } };
  expect(settingsWith({ nodeSearchDomains }).nodeSearchDomains).toEqual(nodeSearchDomains);
  expect(settingsWith({ nodeSearchDomains, infrastructure }).nodeSearchDomains).toBeUndefined();
});
