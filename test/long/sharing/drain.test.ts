import { expect, test } from '@jest/globals';
import { sleep } from '../../../src/kube/clock.js';
import * as core from '../../../src/kube/resources.js';
import { hostKey } from '../../../src/syncer/naming.js';
import { onNode, spaceIn } from '../../support/workloads/tenant-space.js';
import { DAEMON_SETS } from '../../support/workloads/kinds.js';
import { container, replicated, serve } from '../../support/workloads/manifests.js';
import { untilMembers } from '../../support/etcd.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, isReady } from '../../support/host.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { patchCluster, untilOnHost, workloadNamespace } from '../../support/syncer.js';
import { createTenant, podsOf } from '../../support/tenant.js';
import { expectKept, writeDuring } from '../../support/writer.js';

const newNamespace = useLab('drain');

test("draining a host node needs no force, and keeps a tenant's budget and etcd's quorum", async () => {
  const tenant = await createTenant({
    namespace: await newNamespace(),
    name: 'demo',
    controlPlane: { replicas: 2, etcd: { members: 3 } },
  });
  await untilMembers(tenant, 3);
  // Not the first node, through which this process reaches Services.
  const node = 'node-2';
  expect((await podsOf(tenant, 'etcd')).filter(({ spec }) => spec?.nodeName === node)).toHaveLength(1);

  const space = await spaceIn(tenant);
  const preference = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }] };
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] } };
  // Slow to be ready, so that evicting both at once would show.
  const slow = container(`sleep 10; ${serve()}`, { readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 } });
  const others = ['node-1', 'node-3'];
  await kubectl(['cordon', ...others]);
  await space.create(core.DEPLOYMENTS, 'web', {
    spec: { ...replicated('web', { affinity, containers: [slow] }), replicas: 2 },
  });
  const before = await space.untilPods('web', 2).finally(() => kubectl(['uncordon', ...others]));
  expect(before.map(({ spec }) => spec?.nodeName)).toEqual([node, node]);
  // It tolerates everything, and must not come straight back.
  await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent', { tolerations: [{ operator: 'Exists' }] }) });
  const budget = await space.create(core.DISRUPTION_BUDGETS, 'web', {
    spec: { maxUnavailable: 1, selector: { matchLabels: { app: 'web' } } },
  });
  await eventually(async () =>
    expect((await untilOnHost(tenant, core.DISRUPTION_BUDGETS, budget)).status).toMatchObject({
      desiredHealthy: 1,
      disruptionsAllowed: 1,
    }),
  );

  const selection = {
    namespace: await workloadNamespace(tenant),
    labelSelector: `${hostKey('app')}=web`,
  };
  const ready = new Set<number>();
  const writes = await writeDuring(
    () => tenant,
    async () => {
      const state = { draining: true };
      const drained = kubectl(['drain', node, '--delete-emptydir-data', '--timeout=300s']).finally(() => {
        state.draining = false;
      });
      drained.catch(() => undefined);
      for (; state.draining; await sleep(200))
        ready.add((await host.list(core.PODS, selection)).filter(isReady).length);
      await drained;
      expect((await space.untilPods('web', 2)).map(({ spec }) => spec?.nodeName)).not.toContain(node);
      expect(await host.list(core.PODS, { fieldSelector: `spec.nodeName=${node}` })).toEqual([]);
    },
  ).finally(() => kubectl(['uncordon', node]));
  expect(Math.min(...ready)).toBe(1);
  await expectKept(tenant, writes);
  await untilMembers(tenant, 3);
});

test("a host node's taint holds until the tenant may tolerate it", async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  const space = await spaceIn(tenant);
  await kubectl(['taint', 'node', 'node-3', 'reserved=yes:NoSchedule']);
  try {
    const pod = await space.createPod('keen', { ...onNode('node-3'), tolerations: [{ operator: 'Exists' }] });
    await space.untilEvent(pod, 'NotAllowed', /reserved.*spec\.pods\.allowedTaints/);
    await space.untilEvent(pod, 'FailedScheduling', /untolerated taint/);
    await allow(tenant.namespace, { taints: ['reserved'] });
    await patchCluster(tenant, { pods: { allowedTaints: ['reserved'] } });
    await space.untilPods('keen', 1);
  } finally {
    await kubectl(['taint', 'node', 'node-3', 'reserved-']);
  }
});
