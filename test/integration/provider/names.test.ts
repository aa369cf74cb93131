import { expect, test } from '@jest/globals';
import { NODES } from '../../../src/kube/resources.js';
import { expectNoErrorLogged, expectNothingLeft, expectWorking, hasMark, leaveMark } from '../../support/checks.js';
import { createNamespace } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { createTenant, deleteCluster, untilMachines } from '../../support/tenant.js';

useProvider();
const newNamespace = () => createNamespace('names');

test.concurrent('two names of 63 characters that differ only at the end are two clusters', async () => {
  const namespace = await newNamespace();
  const create = (end: string) => createTenant({ namespace, name: end.padStart(63, 'long-name-'), workers: 1 });
  const [first, second] = await Promise.all([create('a'), create('b')]);
  await leaveMark(first);
  expect([await hasMark(first), await hasMark(second)]).toEqual([true, false]);

  await deleteCluster(first);
  await expectWorking(second);
  expect(await second.client.list(NODES)).toHaveLength(1);
  await deleteCluster(second);
  await expectNothingLeft(namespace, second.name);
  await expectNoErrorLogged(namespace);
});

test.concurrent.each(['team.example', '1st'])('a Cluster may be named %s', async (name) => {
  const namespace = await newNamespace();
  const tenant = await createTenant({ namespace, name, workers: 1 });
  await expectWorking(tenant);
  const [machine] = await untilMachines(tenant, 1);
  expect(await tenant.client.list(NODES)).toMatchObject([{ metadata: { name: machine?.status?.nodeRef?.name } }]);
  await deleteCluster(tenant);
  await expectNothingLeft(namespace, name);
  await expectNoErrorLogged(namespace);
});
