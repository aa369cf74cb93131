import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { expect } from '@jest/globals';
import { serviceDomainOf, CLUSTERS } from '../../../src/api/cluster-api.js';
import { secretText } from '../../../src/kube/objects.js';
import { NETWORK_POLICIES, SERVICES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import { run } from '../../support/shell.js';
import { onHost } from '../../support/syncer.js';
import { secretOf, type Tenant } from '../../support/tenant.js';
import { serviceSpec } from '../../support/workloads/manifests.js';
import type { Space } from '../../support/workloads/space.js';
import { createTarget } from '../../support/workloads/target.js';
import { type Address, untilReaches } from '../sharing/reach.js';

/** On the lab's router. It is kept for documentation, and counts as public. */
const PUBLIC_ADDRESS = '203.0.113.81';
const OUTSIDE_LOOKUP = 'timeout 3 nslookup -type=a www.outside.test.';

/** A server of our own stands in for the internet. */
async function withInternet(use: (address: Address) => Promise<void>): Promise<void> {
  const server = createServer((socket) => socket.on('error', () => undefined).end());
  await run('ip', ['address', 'replace', `${PUBLIC_ADDRESS}/32`, 'dev', 'lo']);
  try {
    await once(server.listen(0, PUBLIC_ADDRESS), 'listening');
    await use([PUBLIC_ADDRESS, (server.address() as AddressInfo).port]);
  } finally {
    server.close();
    await run('ip', ['address', 'delete', `${PUBLIC_ADDRESS}/32`, 'dev', 'lo']);
  }
}

/** A new namespace with the pod `probe`. */
async function probeIn(tenant: Tenant): Promise<Space> {
  const domain = serviceDomainOf(await read(CLUSTERS, tenant));
  const space = await createTarget({ ...tenant, domain }).namespace();
  await space.runPod('probe');
  return space;
}

async function expectCutOff(copy: Space, internet: Address): Promise<void> {
  // By its full name, which a resolver tries only after every search domain.
  const api: Address = [`kubernetes.default.svc.${copy.target.domain}`, 443];
  await untilReaches(copy, 'probe', { api, internet }, ['api']);
  await copy.untilPrints('probe', `${OUTSIDE_LOOKUP} | grep -c 203.0.113.80 || true`, /^0$/m);
}

/** What only a real network shows of a quarantine. The source must have the default access to the internet. */
export async function expectQuarantined(source: Tenant, copy: Tenant): Promise<void> {
  const authorityOf = async (tenant: Tenant) => secretText(await secretOf(tenant, 'ca'), 'tls.crt');
  expect(await authorityOf(copy)).not.toBe(await authorityOf(source));

  const [inSource, inCopy] = await Promise.all([probeIn(source), probeIn(copy)]);
  await withInternet(async (internet) => {
    await untilReaches(inSource, 'probe', { internet }, ['internet']);
    await inSource.untilPrints('probe', OUTSIDE_LOOKUP, '203.0.113.80');
    await expectCutOff(inCopy, internet);

    const spec = { podSelector: {}, policyTypes: ['Egress'], egress: [{}] };
    const policy = await inCopy.create(NETWORK_POLICIES, 'all', { spec });
    await eventually(async () => expect(await onHost(copy, NETWORK_POLICIES, policy)).toBeDefined());
    await expectCutOff(inCopy, internet);
  });

  const balancer = await inCopy.create(SERVICES, 'shop', { spec: serviceSpec('probe', { type: 'LoadBalancer' }) });
  await inCopy.untilPrints('probe', 'wget -qO- http://shop/', /^probe$/m);
  expect((await onHost(copy, SERVICES, balancer))?.spec?.type).toBe('ClusterIP');
  await Promise.all([inSource.target.cleanUp(), inCopy.target.cleanUp()]);
}
