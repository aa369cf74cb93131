import { expect, test } from '@jest/globals';
import { expectWorking } from '../support/checks.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { connectTenant, deleteCluster, generateFlavor, untilAvailable, untilSettled } from '../support/tenant.js';

const newNamespace = useLab('flavors');

test('loadbalancer answers at its outside address', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  await kubectl(['apply', '-f', '-'], { input: await generateFlavor(cluster, 'loadbalancer') });
  await untilAvailable(cluster);
  await untilSettled(cluster);
  const tenant = await connectTenant(cluster, 'kubeconfig-external');
  expect(await tenant.kubectl(['config', 'view'])).toContain('server: https://10.98.');
  await expectWorking(tenant);
  await deleteCluster(tenant);
});
