import { beforeAll, expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import { DELETION_PROTECTION_LABEL } from '../../../src/api/labels.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { secretText } from '../../../src/kube/objects.js';
import { SERVICES } from '../../../src/kube/resources.js';
import { expectNamespaceGoes, expectNoErrorLogged, hasMark, leaveMark } from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host, read } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { ODD_SETTINGS } from '../../support/quiet.js';
import { kubectl } from '../../support/shell.js';
import {
  applyCluster,
  type ClusterName,
  connectTenant,
  createTenant,
  deleteCluster,
  secretOf,
  type Tenant,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../../support/tenant.js';
import { clusterApi } from './contract/cluster-api.js';
import { earlyReadiness } from './contract/early-readiness.js';
import { restarts } from './contract/restarts.js';
import { customiseWorkers, expectWorkers, workers } from './contract/workers.js';
import { workloads } from './contract/workloads.js';

// One Cluster from its creation to the deletion of its namespace. Each case goes on from the one before.

// The test of a settled cluster needs the writes of the manager's Lease.
const provider = useProvider({ leaderElect: true });
let cluster: ClusterName;
let tenant: Tenant;

beforeAll(async () => {
  cluster = { namespace: await createNamespace('contract'), name: 'demo' };
});

test("someone else's Service of the same name is not taken over", async () => {
  const metadata = { namespace: cluster.namespace, name: 'demo-apiserver' };
  const foreign = await host.create(SERVICES, { metadata, spec: { ports: [{ port: 80 }] } });
  await applyCluster({ ...cluster, version: '1.34.3', workers: 3, controlPlane: ODD_SETTINGS, edit: customiseWorkers });
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', {
    reason: 'NameTaken',
    message: /Service demo-apiserver/,
  });
  expect(await read(SERVICES, metadata)).toEqual(foreign);
  await host.delete(SERVICES, foreign);
  await untilAvailable(cluster);
  await untilMachines(cluster, 3);
  tenant = await connectTenant(cluster);
});

clusterApi(() => tenant);
workers(() => tenant);
restarts(() => tenant);

test('a Cluster is soon Available again after an outage that was too short for Cluster API to disconnect', async () => {
  await untilAvailable(tenant);
  await provider.host.network.whileStalled(() => untilCondition(CLUSTERS, tenant, 'Available', { status: 'False' }));
  await untilAvailable(tenant, 90);
});

test('a Cluster goes without waiting for its API server, and one made again under its name has a new CA and no data', async () => {
  await leaveMark(tenant);
  const before = secretText(await secretOf(tenant, 'ca'), 'tls.crt');
  const deletions: string[] = [];
  provider.manager.intercept = (request, send) => {
    const [, target] = /^DELETE .*\/((deployments|pods)\/demo-[a-z]+)/.exec(`${request.method} ${request.path}`) ?? [];
    if (target) deletions.push(`${target} ${JSON.parse(request.body ?? '').gracePeriodSeconds ?? 'default'}`);
    return send();
  };
  await deleteCluster(tenant).finally(() => (provider.manager.intercept = undefined));
  expect(deletions.join()).toContain('deployments/demo-apiserver default,pods/demo-apiserver 1');
  tenant = await createTenant({ ...cluster, version: '1.34.3', workers: 3 });
  expect(secretText(await secretOf(tenant, 'ca'), 'tls.crt')).not.toBe(before);
  expect(await hasMark(tenant)).toBe(false);
  await expectWorkers(tenant, 3);
});

earlyReadiness(provider, () => tenant);

workloads(provider, () => tenant);

test('the namespace of a healthy cluster can be deleted, once that is not protected', async () => {
  const label = (change: string) => kubectl(['label', 'cluster/demo', '-n', tenant.namespace, change]);
  const tryDeleting = () => kubectl(['delete', 'namespace', tenant.namespace, '--dry-run=server']);
  await label(`${DELETION_PROTECTION_LABEL}=true`);
  await eventually(() => expect(tryDeleting()).rejects.toThrow('is protected from deletion')).finally(() =>
    label(`${DELETION_PROTECTION_LABEL}-`),
  );
  await eventually(tryDeleting);
  await expectNamespaceGoes(tenant.namespace);
});

test('the manager logs no error in all this', () => expectNoErrorLogged(cluster.namespace));
