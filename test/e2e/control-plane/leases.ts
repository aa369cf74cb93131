import { expect, test } from '@jest/globals';
import { LEASES, PODS } from '../../../src/kube/resources.js';
import { expectWorking } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { host, read } from '../../support/host.js';
import { podsOf, type Tenant, untilSettled } from '../../support/tenant.js';

/** Needs a real kubelet, which gives a container its pod's name as its hostname. The controller manager is replaced twice. */
export function leases(current: () => Tenant): void {
  test.each([
    ['its predecessor', undefined],
    ["another pod that runs, as a clone's original does", 'etcd'],
  ] as const)('a new controller manager does not wait out the Lease of %s', async (_, other) => {
    const tenant = current();
    await expectWorking(tenant);
    const name = { namespace: 'kube-system', name: 'kube-controller-manager' };
    const before = await read(LEASES, name, tenant.client);
    for (const { metadata } of other ? await podsOf(tenant, other) : [])
      await tenant.client.patch(LEASES, name, { spec: { holderIdentity: `${metadata.name}_0` } });
    for (const pod of await podsOf(tenant, 'controller-manager')) await host.delete(PODS, pod);
    const after = await eventually(async () => {
      const [pod] = await podsOf(tenant, 'controller-manager');
      const lease = await read(LEASES, name, tenant.client);
      expect(lease.spec?.holderIdentity).toMatch(`${pod?.metadata.name}_`);
      return lease;
    }, 120);
    // A Lease that had lapsed would have been taken over, and so be the same object.
    expect(after.metadata.uid).not.toBe(before.metadata.uid);
    await untilSettled(tenant);
  });
}
