import { expect, test } from '@jest/globals';
import { MACHINE_LABEL } from '../../src/api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CLAIMS, NODES, PODS } from '../../src/kube/resources.js';
import { expectNothingLeft, expectWorking, hasMark, leaveMark } from '../support/checks.js';
import { claimOf } from '../support/etcd.js';
import { eventually } from '../support/eventually.js';
import { host, read } from '../support/host.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  connectTenant,
  createTenant,
  deleteCluster,
  listOf,
  patchControlPlane,
  podsOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilSettled,
} from '../support/tenant.js';
import { expectKept, underWrites } from '../support/writer.js';

const newNamespace = useLab('storage');

/** Resolves when the next pod exists, ready or not. */
async function replaceEtcdPod({ namespace, name }: Tenant): Promise<void> {
  const pod = await read(PODS, { namespace, name: `${name}-etcd-0` });
  await host.delete(PODS, pod);
  await eventually(async () => expect((await read(PODS, pod.metadata)).metadata.uid).not.toBe(pod.metadata.uid));
}

test.concurrent("etcd's data outlives its pod, its claim grows, and without the claim it does not start empty", async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  await leaveMark(tenant);
  await replaceEtcdPod(tenant);
  await expectWorking(tenant);
  expect(await hasMark(tenant)).toBe(true);

  await patchControlPlane(tenant, { etcd: { storage: { size: '6Gi' } } });
  await eventually(async () => {
    expect((await read(CLAIMS, claimOf(tenant))).status?.capacity).toEqual({ storage: '6Gi' });
    expect((await read(NESTED_CONTROL_PLANES, tenant)).status?.etcdVolumeSize).toBe('6Gi');
  });

  await host.delete(CLAIMS, { metadata: claimOf(tenant) });
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'EtcdReady', {
    reason: 'ClaimMissing',
    message: /being deleted/,
  });
  await replaceEtcdPod(tenant);
  const lost = { status: 'False', reason: 'ClaimMissing', message: /capn-data-demo-etcd-0 is gone/ } as const;
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Available', lost);
  const unscheduled = { status: { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False' }] } };
  await eventually(async () => expect(await podsOf(tenant, 'etcd')).toMatchObject([unscheduled]));
  expect((await listOf(CLAIMS, tenant)).filter(({ spec }) => spec?.volumeName)).toEqual([]);

  await deleteCluster(tenant);
  await expectNothingLeft(tenant.namespace);
});

test.concurrent('a retained claim stays, and a new Cluster of the name starts from it only when told to', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const first = await createTenant({
    ...cluster,
    workers: 1,
    controlPlane: { etcd: { storage: { deletionPolicy: 'Retain' } } },
  });
  const writes = await underWrites(first, () => leaveMark(first));
  await deleteCluster(cluster);
  expect((await read(CLAIMS, claimOf(first))).metadata.deletionTimestamp).toBeUndefined();

  await applyCluster(cluster);
  const refused = { reason: 'ClaimFromEarlierCluster', message: /capn-data-demo-etcd-0.*adoptExistingClaim/ };
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', refused);
  expect(await podsOf(cluster)).toEqual([]);

  await patchControlPlane(cluster, { etcd: { storage: { adoptExistingClaim: true } } });
  await untilAvailable(cluster);
  const second = await connectTenant(cluster);
  expect(await hasMark(second)).toBe(true);
  await expectKept(second, writes);
  expect(await second.client.list(NODES, { labelSelector: MACHINE_LABEL })).toEqual([]);
  await expectWorking(second);
  await deleteCluster(cluster);
  await expectNothingLeft(cluster.namespace);
});

test.concurrent('Ephemeral storage needs no claim, and a new etcd pod gives an empty tenant that works', async () => {
  const controlPlane = { etcd: { storage: { type: 'Ephemeral' } } } as const;
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', controlPlane });
  expect(await host.list(CLAIMS, { namespace: tenant.namespace })).toEqual([]);
  await leaveMark(tenant);
  await replaceEtcdPod(tenant);
  await untilCondition(NESTED_CONTROL_PLANES, tenant, 'RollingOut');
  await untilSettled(tenant);
  expect(await hasMark(tenant)).toBe(false);
  await expectWorking(tenant);
});
