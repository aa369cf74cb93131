import { expect, test } from '@jest/globals';
import { NESTED_CONTROL_PLANES } from '../../src/api/nested-control-plane.js';
import { CONFIG_MAPS } from '../../src/kube/resources.js';
import { expectFaultReported, expectNamespaceGoes, expectNoErrorLogged } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host } from '../support/host.js';
import { ODD_FLAGS, ODD_URL } from '../support/quiet.js';
import { clusterctl } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import {
  applyCluster,
  connectTenant,
  deleteCluster,
  patchControlPlane,
  untilAvailable,
  untilCondition,
  untilMachines,
} from '../support/tenant.js';

// What only a real kubelet reports or does. The Clusters are its own, and one API server runs for a short while.

const newNamespace = useLab('containers');

test.concurrent('clusterctl describe names the image of a version that does not exist', async () => {
  const cluster = { namespace: await newNamespace(), name: 'imageless' };
  await applyCluster({ ...cluster, version: 'v1.34.99' });
  await eventually(async () => {
    const description = await clusterctl(['describe', 'cluster', cluster.name, '-n', cluster.namespace]);
    expect(description).toContain('registry.k8s.io/kube-apiserver:v1.34.99');
  }, 180);
  await expectNoErrorLogged(cluster.namespace);
  await deleteCluster(cluster);
});

test.concurrent('a bad image and a bad flag are reported, good flags arrive as written, and the namespace can be deleted while etcd is down', async () => {
  const cluster = { namespace: await newNamespace(), name: 'demo' };
  const { namespace } = cluster;
  const etcd = { image: 'registry.k8s.io/etcd:absent' };
  const apiServer = { extraArgs: [{ name: 'no-such-flag', value: 'true' }] };
  await applyCluster({ ...cluster, workers: 1, controlPlane: { etcd, apiServer } });
  await expectFaultReported(cluster, 'ImagePullFailed', /demo-etcd-0.*registry\.k8s\.io\/etcd:absent/);
  await patchControlPlane(cluster, { etcd: { image: null } });
  await expectFaultReported(cluster, 'ContainerFailing', /demo-apiserver-.*unknown flag: --no-such-flag/);

  const policy = JSON.stringify({ apiVersion: 'audit.k8s.io/v1', kind: 'Policy', rules: [{ level: 'None' }] });
  await host.create(CONFIG_MAPS, { metadata: { namespace, name: 'audit' }, data: { policy } });
  await patchControlPlane(cluster, {
    apiServer: {
      // The API server does not start unless it finds this file.
      extraArgs: [
        ...ODD_FLAGS,
        { name: 'audit-policy-file', value: '/audit/policy' },
        { name: 'audit-log-path', value: '-' },
      ],
      extraVolumes: [{ name: 'audit', mountPath: '/audit', configMap: { name: 'audit' } }],
    },
  });
  await untilAvailable(cluster);
  await untilMachines(cluster, 1);
  const { client } = await connectTenant(cluster);
  expect(JSON.parse(await client.text('/.well-known/openid-configuration')).jwks_uri).toBe(ODD_URL);

  await patchControlPlane(cluster, { etcd });
  await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { status: 'False', reason: 'ImagePullFailed' });
  await expectNamespaceGoes(namespace);
  await expectNoErrorLogged(namespace);
});
