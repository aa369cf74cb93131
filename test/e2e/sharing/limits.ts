import { expect, test } from '@jest/globals';
import { NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import * as core from '../../../src/kube/resources.js';
import { WEBHOOK_NAME } from '../../../src/protocol/webhooks.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read } from '../../support/host.js';
import { onHost, patchCluster, untilOnHost } from '../../support/syncer.js';
import { untilCondition } from '../../support/tenant.js';
import { MUTATING_WEBHOOKS } from '../../support/workloads/kinds.js';
import { serviceSpec } from '../../support/workloads/manifests.js';
import { LINK_LOCAL, type LinkLocalServer } from './link-local.js';
import type { Neighbours } from './neighbours.js';
import { addressOf, untilReaches } from './reach.js';

export function limits(given: () => Neighbours, mock: LinkLocalServer): void {
  test.concurrent('a tenant past its limit of objects is told so and stops alone, and goes on with working Services once it is below', async () => {
    const { ours, space, theirSpace } = given();
    const pods = await space.list(core.PODS, 'app=peer');
    const allowance = await allow(ours.namespace, { egressRanges: [`${LINK_LOCAL}/32`], hostnames: ['limits.test'] });
    const rights = {
      network: { allowedEgressRanges: [`${LINK_LOCAL}/32`] },
      ingress: { allowedHostnames: ['limits.test'] },
    };
    await patchCluster(ours, { ...rights, syncLimits: { objects: 100 } });
    const ingress = await space.create(core.INGRESSES, 'web', { spec: { rules: [{ host: 'limits.test' }] } });
    await untilOnHost(ours, core.INGRESSES, ingress);
    const probed = { linkLocal: mock.address, own: addressOf(await space.read(core.PODS, 'peer')) };
    await untilReaches(space, 'client', probed, ['linkLocal', 'own']);
    for (let index = 0; index < 100; index++)
      await space.create(core.CONFIG_MAPS, `many-${index}`, { metadata: { labels: { many: 'yes' } } });
    await untilCondition(NESTED_CLUSTERS, ours, 'WithinLimits', {
      reason: 'SyncStopped',
      message: /100 objects.*spec\.syncLimits\.objects/,
    });
    await eventually(async () =>
      expect(await ours.kubectl(['get', 'events', '--field-selector=reason=SyncStopped'])).toContain(
        'Syncing has stopped',
      ),
    );
    await untilCondition(NESTED_CLUSTERS, ours, 'Ready', { reason: 'SyncStopped' });
    await space.createPod('late');
    await theirSpace.runPod('unaffected');
    // A stopped sync is no way to keep what has been taken back.
    await host.delete(NESTED_ALLOWANCES, allowance);
    await untilReaches(space, 'client', probed, ['own']);
    await eventually(async () => expect(await onHost(ours, core.INGRESSES, ingress)).toBeUndefined());
    // As restored data would have it: a Service with an address that is another's by now.
    const taken = (await read(core.SERVICES, { namespace: 'kube-system', name: 'kube-dns' })).spec?.clusterIP;
    await ours.client.delete(MUTATING_WEBHOOKS, { metadata: { name: WEBHOOK_NAME } });
    const service = await eventually(() =>
      space.apply(core.SERVICES, 'stale', { spec: serviceSpec('peer', { clusterIP: taken }) }),
    );

    await space.kubectl(['delete', `--raw=/api/v1/namespaces/${space.name}/configmaps?labelSelector=many`]);
    await untilCondition(NESTED_CLUSTERS, ours, 'WithinLimits');
    await space.untilReady('late');
    expect(await space.list(core.PODS, 'app=peer')).toEqual(pods);
    const { clusterIP } = (await untilOnHost(ours, core.SERVICES, service)).spec ?? {};
    await space.until(core.SERVICES, 'stale', { spec: { clusterIP } });
    await space.untilPrints('client', `wget -qO- http://${clusterIP}/`, 'peer');
    await patchCluster(ours, { network: null, ingress: null, syncLimits: null });
  });
}
