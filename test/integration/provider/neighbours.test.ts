import { beforeAll, expect, test } from '@jest/globals';
import { MACHINE_DEPLOYMENTS } from '../../../src/api/cluster-api.js';
import { apiServerName } from '../../../src/api/names.js';
import { NODES, type Secret, SECRETS } from '../../../src/kube/resources.js';
import { expectNoErrorLogged, expectNothingLeft, expectWorking, hasMark, leaveMark } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  type ClusterName,
  createTenant,
  deleteCluster,
  secretOf,
  specOf,
  type Tenant,
  untilMachines,
} from '../../support/tenant.js';
import { addOns, offerAddOns, WANTS_ADD_ONS } from './neighbours/add-ons.js';
import { certificates, provideAuthorities } from './neighbours/certificates.js';

// Two tenants in one namespace. Their names have 63 characters, and differ only in the last.

const provider = useProvider();
let namespace: string;
let first: Tenant;
let second: Tenant;
let authorities: Secret[];

beforeAll(async () => {
  namespace = await createNamespace('neighbours');
  const named = (end: string) => ({ namespace, name: end.padStart(63, 'long-name-') });
  const create = (cluster: ClusterName, spec = {}) =>
    createTenant({
      ...cluster,
      edit: (objects) => {
        Object.assign(specOf(objects, 'Cluster'), spec);
        for (const { kind, metadata } of objects) if (kind === 'Cluster') metadata.labels = WANTS_ADD_ONS;
      },
    });
  const [plain, bare] = [named('a'), named('b')];
  authorities = await provideAuthorities(plain, bare);
  await offerAddOns(namespace);
  [first, second] = await Promise.all([
    create(plain),
    create(bare, { controlPlaneEndpoint: { host: apiServerName(bare.name) } }),
  ]);
});

addOns(provider, () => [first, second]);
certificates(
  () => [first, second],
  () => authorities,
);

test("each gets a worker, whose certificate the user's own CA signs", async () => {
  for (const tenant of [first, second]) await host.patch(MACHINE_DEPLOYMENTS, tenant, { spec: { replicas: 1 } });
  for (const tenant of [first, second]) await untilMachines(tenant, 1);
});

test('two names that differ only at the end are two clusters', async () => {
  await leaveMark(first);
  expect([await hasMark(first), await hasMark(second)]).toEqual([true, false]);

  await deleteCluster(first);
  await expectWorking(second);
  expect(await second.client.list(NODES)).toHaveLength(1);
});

test("the user's own CA is never written, and outlives the Cluster", async () => {
  await deleteCluster(second);
  await eventually(async () =>
    expect(await host.get(SECRETS, { namespace, name: `${second.name}-sa` })).toBeUndefined(),
  );
  expect([await secretOf(first, 'ca'), await secretOf(second, 'ca')]).toEqual(authorities);
});

test('nothing is left but the Secrets that the user made, and no error was logged', async () => {
  const [addOnSource, restored] = ['token', `${first.name}-etcd`];
  for (const name of [addOnSource, restored, `${first.name}-ca`, `${second.name}-ca`])
    await host.delete(SECRETS, { metadata: { namespace, name } });
  for (const { name } of [first, second]) await expectNothingLeft(namespace, name);
  await expectNoErrorLogged(namespace);
});
