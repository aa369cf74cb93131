import { expect, test } from '@jest/globals';
import { NODES } from '../../src/kube/resources.js';
import { expectWorking } from '../support/checks.js';
import { lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { createTenant } from '../support/tenant.js';

const newNamespace = useLab('versions');

test.concurrent.each(['v1.31.4', 'v1.32.3', 'v1.33.4'])(
  '%s gives an Available cluster with a worker',
  async (version) => {
    await lab(['load', version]);
    const tenant = await createTenant({ namespace: await newNamespace(), name: 'demo', version, workers: 1 });
    expect(JSON.parse(await tenant.client.text('/version')).gitVersion).toBe(version);
    expect(await tenant.client.list(NODES)).toMatchObject([{ status: { nodeInfo: { kubeletVersion: version } } }]);
    await expectWorking(tenant);
  },
);
