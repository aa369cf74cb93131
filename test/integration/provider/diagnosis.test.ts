import { describe, expect, test } from '@jest/globals';
import { etcdClaimName } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NAMESPACES, NODES, STORAGE_CLASSES } from '../../../src/kube/resources.js';
import { capn, untilDoctorFinds } from '../../support/capn.js';
import {
  expectFaultReported,
  expectNamespaceGoes,
  expectNoErrorLogged,
  expectNothingLeft,
  expectWorking,
  objectsIn,
} from '../../support/checks.js';
import { eventually } from '../../support/eventually.js';
import { createNamespace, host } from '../../support/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import { kubectl } from '../../support/shell.js';
import { workloadNamespace } from '../../support/syncer.js';
import {
  applyCluster,
  asList,
  type ClusterName,
  connectTenant,
  deleteCluster,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../../support/tenant.js';
import { manual } from './diagnosis/manual.js';

// Each Cluster is stopped by a fault of the host, starts once that is fixed, and is then deleted in a way of its own.

useProvider();
const newCluster = async (name: string) => ({ namespace: await createNamespace('diagnosis'), name, workers: 1 });

// These tests run together, and one of them takes the default away.
const variables = { CAPN_STORAGE_CLASS: 'standard' };

async function expectRecovers(cluster: ClusterName): Promise<void> {
  await untilAvailable(cluster);
  const [machine] = await untilMachines(cluster, 1);
  const tenant = await connectTenant(cluster);
  await expectWorking(tenant);
  expect(await tenant.client.list(NODES)).toMatchObject([{ metadata: { name: machine?.status?.nodeRef?.name } }]);
  expect((await objectsIn(cluster.namespace)).map(({ kind }) => kind)).toContain('PersistentVolume');
}

describe('a fault is reported', () => {
  test.concurrent('no default StorageClass; then a Cluster with a dot in its name works, and deleting it leaves nothing', async () => {
    const cluster = await newCluster('team.example');
    const markDefault = (value: string) =>
      host.patch(
        STORAGE_CLASSES,
        { name: 'standard' },
        { metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': value } } },
      );
    await markDefault('false');
    try {
      await applyCluster(cluster);
      await expectFaultReported(
        cluster,
        'ClaimNotBound',
        new RegExp(`${etcdClaimName(cluster.name)}.*no default StorageClass`),
      );
      await untilDoctorFinds(undefined, 'Storage', /no default StorageClass/, /--storage-class.*: .*standard/);
      await expect(capn(['create', 'other', '-n', cluster.namespace])).rejects.toThrow(
        /no default StorageClass.*Nothing was created/s,
      );
    } finally {
      await markDefault('true');
    }
    await expectRecovers(cluster);

    const workloads = { name: await workloadNamespace(cluster) };
    await deleteCluster(cluster);
    expect(await host.get(NAMESPACES, workloads)).toBeUndefined();
    await expectNothingLeft(cluster.namespace, cluster.name);
    await expectNoErrorLogged(cluster.namespace);
  });

  test.concurrent('a StorageClass that does not exist; then a Cluster whose name starts with a digit works, and kubectl delete of the whole template leaves nothing', async () => {
    const cluster = await newCluster('1st');
    const { namespace, name } = cluster;
    await applyCluster({ ...cluster, variables: { CAPN_STORAGE_CLASS: 'absent' } });
    await expectFaultReported(cluster, 'ClaimNotBound', new RegExp(`${etcdClaimName(name)}.*"absent" not found`));
    const input = asList(await applyCluster({ ...cluster, variables }));
    await expectRecovers(cluster);

    // Core may remove an object before kubectl gets to it.
    await kubectl(['delete', '--timeout=120s', '--ignore-not-found', '-f', '-'], { input });
    await expectNothingLeft(namespace, name);
    await eventually(async () => expect(await kubectl(['get', 'cluster-api', '-n', namespace, '-o=name'])).toBe(''));
    await expectNoErrorLogged(namespace);
  });

  test.concurrent('a full quota, whichever object it stops; then the namespace can be deleted after its Secrets', async () => {
    const cluster = await newCluster('demo');
    const quota = (...args: string[]) => kubectl([...args, '-n', cluster.namespace]);
    const raise = (hard: object) => quota('patch', 'quota/tight', '-p', JSON.stringify({ spec: { hard } }));
    await quota('create', 'quota', 'tight', '--hard=persistentvolumeclaims=0,pods=0');
    await applyCluster({ ...cluster, variables });
    await expectFaultReported(cluster, 'ReconcileFailed', /capn-data-demo-etcd-0.*exceeded quota: tight/);
    await raise({ persistentvolumeclaims: 1 });
    await expectFaultReported(cluster, 'PodNotCreated', /StatefulSet demo-etcd.*exceeded quota: tight/);
    await raise({ pods: 1 });
    await expectFaultReported(cluster, 'PodNotCreated', /Deployment demo-apiserver.*exceeded quota: tight/);
    await raise({ pods: 10 });
    await expectRecovers(cluster);

    await kubectl(['delete', 'secrets', '--all', '-n', cluster.namespace]);
    await untilCondition(NESTED_CONTROL_PLANES, cluster, 'CertificatesReady', {
      reason: 'CertificateAuthorityMissing',
    });
    await expectNamespaceGoes(cluster.namespace);
    await expectNoErrorLogged(cluster.namespace, /exceeded quota: tight/);
  });
});

manual();
