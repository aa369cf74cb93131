import { expect, test } from '@jest/globals';
import { sleep } from '../../src/kube/clock.js';
import { DEPLOYMENTS, PODS } from '../../src/kube/resources.js';
import { spaceIn, untilDnsRuns } from '../support/workloads/tenant-space.js';
import { replicated } from '../support/workloads/manifests.js';
import { eventually } from '../support/eventually.js';
import { kubectl, lab } from '../support/shell.js';
import { useLab } from '../support/suite.js';
import { syncerErrors, syncerMetrics, workloadNamespace } from '../support/syncer.js';
import { asList, createTenant } from '../support/tenant.js';

const newNamespace = useLab('skew');

test('a tenant two minors behind the host, under a LimitRange, runs a Deployment and then falls quiet', async () => {
  await lab(['load', 'v1.32.3']);
  const tenant = await createTenant({ namespace: await newNamespace(), name: 'old', version: 'v1.32.3', workers: 1 });
  const limits = [{ type: 'Container', defaultRequest: { cpu: '1m' } }];
  const range = {
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata: { namespace: await workloadNamespace(tenant), name: 'defaults' },
    spec: { limits },
  };
  await kubectl(['create', '-f', '-'], { input: asList([range]) });
  const space = await spaceIn(tenant);
  await space.create(DEPLOYMENTS, 'web', { spec: { ...replicated('web'), replicas: 2 } });
  await Promise.all([space.until(DEPLOYMENTS, 'web', { status: { availableReplicas: 2 } }), untilDnsRuns(tenant)]);
  await space.untilPrints('deployment/web', 'nslookup kubernetes.default.svc.cluster.local', /Address.*\d/);

  // A status write that changes nothing leaves no trace on the pod, so the syncer's own counters are read.
  const activity = async () => ({
    pods: await space.list(PODS),
    counters: (await syncerMetrics())
      .split('\n')
      .filter((line) =>
        /^capn_reconciles_total\{controller="pods"|^capn_api_requests_total\{target="tenant",method="PUT"/.test(line),
      ),
  });
  await eventually(async () => {
    const before = await activity();
    await sleep(15_000);
    expect(before.counters).not.toEqual([]);
    expect(await activity()).toEqual(before);
  }, 120);
  expect(await syncerErrors(tenant)).toEqual([]);
});
