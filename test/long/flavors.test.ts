import { expect, test } from '@jest/globals';
import { expectWorking } from '../support/checks.js';
import { untilMembers } from '../support/etcd.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  type ClusterName,
  connectTenant,
  deleteCluster,
  generateFlavor,
  podsOf,
  untilAvailable,
  untilSettled,
} from '../support/tenant.js';

const newNamespace = useLab('flavors');

async function create(flavor: string): Promise<ClusterName> {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  await kubectl(['apply', '-f', '-'], { input: await generateFlavor(cluster, flavor) });
  await untilAvailable(cluster);
  await untilSettled(cluster);
  return cluster;
}

test('ha has two API servers and three etcd members', async () => {
  const cluster = await create('ha');
  await untilMembers(cluster, 3);
  expect(await podsOf(cluster, 'apiserver')).toHaveLength(2);
  await deleteCluster(cluster);
});

test('loadbalancer answers at its outside address', async () => {
  const tenant = await connectTenant(await create('loadbalancer'), 'kubeconfig-external');
  expect(await tenant.kubectl(['config', 'view'])).toContain('server: https://10.98.');
  await expectWorking(tenant);
  await deleteCluster(tenant);
});
