import { expect, test } from '@jest/globals';
import { CLAIMS, NODES, PODS, SERVICES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { IN_LAB } from '../../support/site.js';
import { claimSpec, keepingData, serviceSpec } from '../../support/workloads/manifests.js';
import { behavesLikeACluster } from './behaviours.js';
import { useTenant } from './tenant-target.js';

const target = useTenant('machines', { workers: 3, domain: 'cluster.local' });

behavesLikeACluster(target);

// Alone, because it changes every Local Service of the tenant. The lab's volumes hold a pod to one host node.
(IN_LAB ? test : test.skip)('a Local Service answers a pod of its Machine that runs on another host node', async () => {
  // A volume may hold an earlier test's pod apart from its Node too, and the events would then be about that pod.
  await target().cleanUp();
  await eventually(async () => {
    const held = (await target().client.list(PODS)).filter(({ spec }) =>
      spec?.volumes?.some((one) => one.persistentVolumeClaim ?? one.ephemeral),
    );
    expect(held.map(({ metadata }) => metadata.name)).toEqual([]);
  }, 120);
  const space = await target().namespace();
  const [here, there] = (await target().client.list(NODES)).map(({ metadata }) => ({ nodeName: metadata.name }));
  const service = await space.create(SERVICES, 'agent', {
    spec: serviceSpec('agent', { internalTrafficPolicy: 'Local' }),
  });
  await space.create(CLAIMS, 'data', { spec: claimSpec() });
  const [agent] = await Promise.all([
    space.runPod('agent', here),
    space.runPod('stranger', { ...keepingData('data'), ...there }),
  ]);
  const client = await space.runPod('client', { ...keepingData('data'), ...here });
  expect(client.status?.hostIP).not.toBe(agent.status?.hostIP);

  const ask = 'timeout 3 wget -qO- http://agent/ || echo dropped';
  await space.untilPrints('client', ask, /^agent$/m);
  await space.untilEvent(service, 'NotLocalOnHost', /client runs on the host node at/);
  const theirs = await space.create(SERVICES, 'stranger', {
    spec: serviceSpec('stranger', { internalTrafficPolicy: 'Local' }),
  });
  await space.untilEvent(theirs, 'NotLocalOnHost', /client runs on the host node at .* endpoints there/);
  await space.remove(PODS, client);
  await space.untilPrints('stranger', ask, /^dropped$/m);
});
