import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../src/api/cluster-api.js';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { STORAGE_CLASSES } from '../../src/kube/resources.js';
import { capn, untilDoctorFinds } from '../support/capn.js';
import { eventually } from '../support/eventually.js';
import { host } from '../support/host.js';
import { kubectl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  type ClusterName,
  patchControlPlane,
  untilAvailable,
  untilCondition,
} from '../support/tenant.js';

const newNamespace = useLab('diagnosis');

// These tests run together, and one of them takes the default away.
const variables = { CAPN_STORAGE_CLASS: 'standard' };

const FIXES = {
  ClaimNotBound: /className/,
  ImagePullFailed: /spec\.version.*image/,
  ContainerFailing: /extraArgs/,
  ReconcileFailed: /quota/,
  PodNotCreated: /quota/,
};

/** The cause must show on the control plane, on the Cluster, in an event, and with its fix in `capn doctor`. */
async function expectTold(cluster: ClusterName, reason: keyof typeof FIXES, message: RegExp): Promise<void> {
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { status: 'False', reason, message });
  await untilDoctorFinds(cluster, 'Control plane', message, FIXES[reason]);
  await untilCondition(CLUSTERS, cluster, 'Available', { status: 'False', message });
  const selector = `--field-selector=type=Warning,involvedObject.kind=NestedControlPlane,reason=${reason}`;
  await eventually(async () =>
    expect(await kubectl(['get', 'events', '-n', cluster.namespace, selector])).toMatch(message),
  );
}

test.concurrent('no default StorageClass', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const markDefault = (value: string) =>
    host.patch(
      STORAGE_CLASSES,
      { name: 'standard' },
      { metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': value } } },
    );
  await markDefault('false');
  try {
    await applyCluster(cluster);
    await expectTold(cluster, 'ClaimNotBound', /capn-data-demo-etcd-0.*no default StorageClass/);
    await untilDoctorFinds(undefined, 'Storage', /no default StorageClass/, /--storage-class.*: .*standard/);
    await expect(capn(['create', 'other', '-n', cluster.namespace])).rejects.toThrow(
      /no default StorageClass.*Nothing was created/s,
    );
  } finally {
    await markDefault('true');
  }
  await untilAvailable(cluster);
});

test.concurrent('a StorageClass that does not exist', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  await applyCluster({ ...cluster, variables: { CAPN_STORAGE_CLASS: 'absent' } });
  await expectTold(cluster, 'ClaimNotBound', /capn-data-demo-etcd-0.*"absent" not found/);
  await applyCluster({ ...cluster, variables });
  await untilAvailable(cluster);
});

test.concurrent('a bad image, and behind it a bad flag', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const controlPlane = {
    etcd: { image: 'registry.k8s.io/etcd:absent', storage: { className: 'standard' } },
    apiServer: { extraArgs: [{ name: 'no-such-flag', value: 'true' }] },
  };
  await applyCluster({ ...cluster, controlPlane });
  await expectTold(cluster, 'ImagePullFailed', /demo-etcd-0.*registry\.k8s\.io\/etcd:absent/);
  await patchControlPlane(cluster, { etcd: { image: null } });
  await expectTold(cluster, 'ContainerFailing', /demo-apiserver-.*unknown flag: --no-such-flag/);
  await patchControlPlane(cluster, { apiServer: null });
  await untilAvailable(cluster);
});

test.concurrent('a full quota, whichever object it stops', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const quota = (...args: string[]) => kubectl([...args, '-n', cluster.namespace]);
  const raise = (hard: object) => quota('patch', 'quota/tight', '-p', JSON.stringify({ spec: { hard } }));
  await quota('create', 'quota', 'tight', '--hard=persistentvolumeclaims=0,pods=0');
  await applyCluster({ ...cluster, variables });
  await expectTold(cluster, 'ReconcileFailed', /capn-data-demo-etcd-0.*exceeded quota: tight/);
  await raise({ persistentvolumeclaims: 1 });
  await expectTold(cluster, 'PodNotCreated', /StatefulSet demo-etcd.*exceeded quota: tight/);
  await raise({ pods: 1 });
  await expectTold(cluster, 'PodNotCreated', /Deployment demo-apiserver.*exceeded quota: tight/);
  await raise({ pods: 10 });
  await untilAvailable(cluster);
});
