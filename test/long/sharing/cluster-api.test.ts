import { expect, test } from '@jest/globals';
import { CLUSTERS } from '../../../src/api/cluster-api.js';
import type { KubeObject } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { read } from '../../support/host.js';
import { clusterctl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import { createTenant } from '../../support/tenant.js';

const newNamespace = useLab('core');
const OLD_CLUSTERS = core.resource<KubeObject & { spec: object }>('cluster.x-k8s.io/v1beta1', 'Cluster', 'clusters');

test('Cluster API core runs unmodified in an isolated tenant, with its webhooks and its conversion', async () => {
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo' });
  // As for the lab's own core, this stands in for cert-manager.
  const name = { namespace: 'capi-system', name: 'capi-webhook-service-cert' };
  const { type, data } = await read(core.SECRETS, name);
  await tenant.client.create(core.NAMESPACES, { metadata: { name: name.namespace } });
  await tenant.client.create(core.SECRETS, { metadata: name, type, data });
  await tenant.kubectl(['apply', '-f', 'hack/lab.d/manifests/cert-manager-kinds.yaml']);
  await eventually(() => tenant.kubectl(['get', 'issuers,certificates']));
  await clusterctl([
    'init',
    `--kubeconfig=${tenant.kubeconfig}`,
    '--bootstrap=-',
    '--control-plane=-',
    '--wait-providers',
  ]);

  const metadata = { namespace: 'default', name: 'inner' };
  const topology = { class: 'other', version: 'v1.34.3' };
  await eventually(() => tenant.client.apply(OLD_CLUSTERS, { metadata, spec: { paused: true, topology } }));
  expect(await read(CLUSTERS, metadata, tenant.client)).toMatchObject({
    spec: { topology: { classRef: { name: 'other' } } },
  });

  const plain = { namespace: 'default', name: 'plain' };
  const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'OtherCluster', name: 'plain' };
  await tenant.client.create(CLUSTERS, { metadata: plain, spec: { infrastructureRef } });
  await eventually(async () =>
    expect(await read(CLUSTERS, plain, tenant.client)).toMatchObject({
      metadata: { finalizers: ['cluster.cluster.x-k8s.io'] },
      status: { conditions: expect.arrayContaining([expect.objectContaining({ type: 'Paused', status: 'False' })]) },
    }),
  );
  const invalid = { spec: { clusterNetwork: { pods: { cidrBlocks: ['nonsense'] } } } };
  await expect(tenant.client.patch(CLUSTERS, metadata, invalid)).rejects.toThrow(
    /admission webhook "validation\.cluster/,
  );
});
