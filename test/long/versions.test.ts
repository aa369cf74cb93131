import { expect, test } from '@jest/globals';
import { NESTED_CLUSTERS } from '../../src/api/nested-cluster.js';
import { NODES } from '../../src/kube/resources.js';
import { expectWorking } from '../support/checks.js';
import { eventually } from '../support/eventually.js';
import { host } from '../support/host.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { syncerErrors } from '../support/syncer.js';
import { createTenant, deleteCluster } from '../support/tenant.js';
import { BUILD_MILLISECONDS, expectRunsPod } from '../support/versions.js';

const newNamespace = useLab('versions');

const VERSIONS = ['v1.31.4', 'v1.32.3', 'v1.33.4', 'v1.35.12', 'v1.36.8', 'v1.37.3'];

// One at a time, since each is a whole control plane.
test.each(VERSIONS)(
  '%s runs pods on a Machine, and on a mirrored Node',
  async (version) => {
    await lab(['load', version]);
    const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', version, workers: 1 });
    expect(JSON.parse(await tenant.client.text('/version')).gitVersion).toBe(version);
    expect(await tenant.client.list(NODES)).toMatchObject([{ status: { nodeInfo: { kubeletVersion: version } } }]);
    await expectWorking(tenant);
    await expectRunsPod(tenant, 'web');
    await host.patch(NESTED_CLUSTERS, tenant, { spec: { nodes: { mode: 'All' } } });
    await eventually(async () => expect(await tenant.client.list(NODES)).toHaveLength(4));
    await expectRunsPod(tenant, 'mirrored');
    expect(await syncerErrors(tenant)).toEqual([]);
    await deleteCluster(tenant);
  },
  BUILD_MILLISECONDS,
);
