import { expect, test } from '@jest/globals';
import { expectWorking } from '../support/checks.js';
import { crowd, expectNoServiceLinks, runBesideEach } from '../support/crowd.js';
import { type Admit, withPodWebhook } from '../support/pod-webhook.js';
import { useLab } from '../support/suite.js';
import { createTenant, type Tenant } from '../support/tenant.js';

const newNamespace = useLab('hosts');
const ASSIGNED = { runAsUser: 1000660000, runAsGroup: 0, fsGroup: 1000660001 };

/** Plays a host that gives pods their IDs, and refuses those that bring their own. */
const assignIds: Admit = ({ spec }) => {
  const chosen = Object.keys(ASSIGNED).filter((field) => field in (spec?.securityContext ?? {}));
  if (chosen.length > 0) return `the host assigns ${chosen.join(', ')}`;
  return Object.entries(ASSIGNED).map(([field, value]) => ({
    op: 'add',
    path: `/spec/securityContext/${field}`,
    value,
  }));
};

async function expectWorkingAs(tenant: Tenant, ids: string): Promise<void> {
  await expectWorking(tenant);
  for (const output of await runBesideEach(tenant, 'ids', 'echo $(id -u) $(id -G)'))
    expect(output).toBe(`${ids}\nEND\n`);
}

test.concurrent('a control plane runs among 3,000 Services with no service links, under IDs that the user chose', async () => {
  const namespace = await newNamespace();
  await crowd(namespace, 100);
  const runAs = { user: 1234, group: 2345, fsGroup: 3456 };
  const tenant = await createTenant({ namespace, name: 'demo', controlPlane: { runAs } });
  await Promise.all([expectNoServiceLinks(tenant), expectWorkingAs(tenant, '1234 2345 3456')]);
});

test.concurrent('a control plane runs under IDs that the host assigns', async () => {
  const namespace = await newNamespace();
  await withPodWebhook(namespace, assignIds, async () => {
    const tenant = await createTenant({ namespace, name: 'demo', controlPlane: { runAs: { hostAssigned: true } } });
    await expectWorkingAs(tenant, Object.values(ASSIGNED).join(' '));
  });
});
