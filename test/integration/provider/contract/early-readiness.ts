import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../../src/api/cluster-api.js';
import { COMPONENT_LABEL } from '../../../../src/api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { DEPLOYMENTS, SERVICES } from '../../../../src/kube/resources.js';
import { isPodReady } from '../../../../src/kube/workloads.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { refusal } from '../../../support/manager.js';
import { putToSleep, sleepState } from '../../../support/sleep.js';
import { patchControlPlane, podsOf, type Tenant, untilAvailable, untilCondition } from '../../../support/tenant.js';

/** The tenant is `demo`, with one API server. */
export function earlyReadiness(provider: Provider, current: () => Tenant): void {
  test("a start goes on when the API server says that it is ready, no sooner, and without its kubelet's probe", async () => {
    const tenant = current();
    const { namespace } = tenant;
    const { kubelet } = provider.host;
    const progress = async () => ({
      isRouted: !!(await read(SERVICES, { namespace, name: 'demo-apiserver' })).spec?.publishNotReadyAddresses,
      controllers: (await read(DEPLOYMENTS, { namespace, name: 'demo-controller-manager' })).spec?.replicas,
    });
    await putToSleep(tenant);
    kubelet.ignores = (pod) => pod.metadata.labels?.[COMPONENT_LABEL] === 'apiserver' && !!kubelet.programOf(pod);
    const whileNotReady: unknown[] = [];
    provider.manager.intercept = async (request, send) => {
      if (request.path !== '/readyz' || whileNotReady.length === 3) return send();
      whileNotReady.push(await progress());
      return refusal(500);
    };
    try {
      await patchControlPlane(tenant, { sleep: { wakeAfter: new Date().toISOString() } });
      await eventually(async () => expect(await progress()).toEqual({ isRouted: true, controllers: 1 }));
      await eventually(async () => expect(await sleepState(tenant)).not.toBe('Waking'));
      expect((await podsOf(tenant, 'apiserver')).map(isPodReady)).toEqual([false]);
      expect(whileNotReady).toEqual(Array(3).fill({ isRouted: false, controllers: 0 }));

      // That ends when the server is no longer ready, even during a pause.
      await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused');
      expect((await progress()).isRouted).toBe(true);
      provider.manager.intercept = async (request, send) => (request.path === '/readyz' ? refusal(500) : send());
      await eventually(async () => expect((await progress()).isRouted).toBe(false), 10);
    } finally {
      kubelet.ignores = () => false;
      provider.manager.intercept = undefined;
      await host.patch(CLUSTERS, tenant, { spec: { paused: false } });
    }
    await eventually(async () => expect((await progress()).isRouted).toBe(false));
    await untilAvailable(tenant);
  });
}
