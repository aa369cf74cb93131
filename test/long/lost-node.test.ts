import { expect, test } from '@jest/globals';
import { DEPLOYMENTS, NODES, PODS } from '../../src/kube/resources.js';
import { onNode, spaceIn } from '../support/workloads/tenant-space.js';
import { DAEMON_SETS } from '../support/workloads/kinds.js';
import { replicated } from '../support/workloads/manifests.js';
import { eventually } from '../support/eventually.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createTenant } from '../support/tenant.js';

const newNamespace = useLab('lost-node');

test('a host node that is removed leaves no ghost Node and no stuck pod', async () => {
  const tenant = await createTenant({
    namespace: await newNamespace(),
    name: 'demo',
    controlPlane: { placement: onNode('node-1') },
  });
  const space = await spaceIn(tenant);
  const preference = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: ['node-3'] }] };
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] } };
  await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent') });
  await space.create(DEPLOYMENTS, 'web', { spec: replicated('web', { affinity }) });
  const onLostNode = async () =>
    (await tenant.client.list(PODS))
      .filter(({ spec }) => spec?.nodeName === 'node-3')
      .map(({ metadata }) => metadata.labels?.app);
  await eventually(async () => expect(await onLostNode()).toEqual(expect.arrayContaining(['agent', 'web'])));

  try {
    await lab(['remove-node', 'node-3']);
    await eventually(
      async () =>
        expect([await onLostNode(), await tenant.client.get(NODES, { name: 'node-3' })]).toEqual([[], undefined]),
      300,
    );
    await space.untilPods('web', 1);
  } finally {
    await lab(['up']);
  }
});
