import { beforeAll, describe, expect, test } from '@jest/globals';
import { TENANT_LABEL } from '../../../../src/api/labels.js';
import { QUOTA_NAME, tenantId, WORKLOAD_ACCOUNT } from '../../../../src/api/names.js';
import { NESTED_CLUSTERS, type Usage } from '../../../../src/api/nested-cluster.js';
import { sleep } from '../../../../src/kube/clock.js';
import { CLAIMS, PODS, QUOTAS } from '../../../../src/kube/resources.js';
import type { Request } from '../../../../src/kube/transport.js';
import { usageReportName } from '../../../../src/protocol/usage.js';
import { capn } from '../../../support/capn.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { putToSleep } from '../../../support/sleep.js';
import { untilOnHost } from '../../../support/syncer.js';
import type { Tenant } from '../../../support/tenant.js';
import { claimSpec } from '../../../support/workloads/manifests.js';
import { setVariables } from './variables.js';

const named = (name: string) => ({ namespace: 'default', name });
const asking = (name: string, cpu: string, memory: string) => ({
  name,
  image: 'busybox:1',
  resources: { requests: { cpu, memory } },
});

/** The tenant is awake before and after. The tests run in order. */
export function usage(given: () => Tenant, provider: Provider): void {
  describe("a tenant's usage", () => {
    // With its DNS server, which asks for 10m and 32Mi.
    const ALL = { pods: 3, cpu: '760m', memory: '352Mi', storage: '1Gi' };
    let tenant: Tenant;
    let namespace: string;
    const until = (wanted: Usage) =>
      eventually(async () => expect((await read(NESTED_CLUSTERS, tenant)).status?.usage).toEqual(wanted), 40);

    beforeAll(() => {
      tenant = given();
      namespace = tenantId(tenant.namespace, tenant.name);
    });

    test("is counted with no quota, and then agrees with the host's quota", async () => {
      const { client } = tenant;
      const spec = { initContainers: [asking('first', '500m', '1Mi')], containers: [asking('main', '50m', '256Mi')] };
      await client.create(PODS, { metadata: named('web'), spec });
      for (const name of ['ended', 'job']) {
        const containers = [asking('main', '250m', '64Mi')];
        await client.create(PODS, { metadata: named(name), spec: { restartPolicy: 'Never', containers } });
      }
      await client.create(CLAIMS, { metadata: named('data'), spec: claimSpec() });
      await tenant.kubectl(['wait', 'pods', '--all', '--for=condition=Ready', '--timeout=90s']);
      await provider.host.kubelet.finish(await untilOnHost(tenant, PODS, { metadata: named('ended') }), 0);
      await until(ALL);

      const hard = { pods: 10, 'requests.cpu': 4, 'requests.memory': '4Gi', 'requests.storage': '10Gi' };
      await setVariables(tenant, { quota: { hard } });
      await eventually(async () =>
        expect((await read(QUOTAS, { namespace, name: QUOTA_NAME })).status?.used).toMatchObject({
          pods: String(ALL.pods),
          'requests.cpu': ALL.cpu,
          'requests.memory': ALL.memory,
          'requests.storage': ALL.storage,
        }),
      );
    });

    test('leaves out what others have in its workload namespace, and is not written again after a restart', async () => {
      for (const [name, labels] of Object.entries({ users: {}, neighbours: { [TENANT_LABEL]: 'other' } })) {
        const metadata = { namespace, name, labels };
        const containers = [asking('main', '10m', '1Mi')];
        await host.create(PODS, { metadata, spec: { serviceAccountName: WORKLOAD_ACCOUNT, containers } });
        await host.create(CLAIMS, { metadata, spec: claimSpec({ storageClassName: 'absent' }) });
      }
      const requests: Request[] = [];
      const processes = [provider.manager, provider.syncer];
      for (const process of processes) {
        await process.stop();
        process.intercept = (request, send) => (requests.push(request), send());
        await process.start();
      }
      const aboutUsage = () =>
        requests.filter(
          ({ path, body }) => path.includes(usageReportName(namespace)) || body?.startsWith('{"status":{"usage"'),
        );
      await eventually(() => expect(aboutUsage()).not.toEqual([]));
      await sleep(3000);
      for (const process of processes) process.intercept = undefined;
      expect(aboutUsage().map(({ method }) => method)).toEqual(['GET']);
      await until(ALL);
    });

    test('stays right while the tenant sleeps, whether or not its pods stop', async () => {
      await putToSleep(tenant);
      const bigger = { spec: { resources: { requests: { storage: '2Gi' } } } };
      const grown = { ...ALL, storage: '3Gi' };
      await provider.syncer.without(() =>
        host.create(CLAIMS, {
          metadata: { namespace, name: 'restored', labels: { [TENANT_LABEL]: namespace } },
          spec: claimSpec({ ...bigger.spec, storageClassName: 'absent' }),
        }),
      );
      await until(grown);

      await capn(['sleep', tenant.name, '-n', tenant.namespace, '--stop-workloads']);
      // A pod that runs to completion is left to finish, and keeps the DNS server.
      await until({ ...grown, pods: 2, cpu: '260m', memory: '96Mi' });
      await host.delete(CLAIMS, { metadata: { namespace, name: 'restored' } });
      await provider.host.kubelet.finish(await untilOnHost(tenant, PODS, { metadata: named('job') }), 0);
      await provider.syncer.without(async () => undefined);
      await until({ pods: 0, cpu: '0', memory: '0', storage: '1Gi' });

      await capn(['wake', tenant.name, '-n', tenant.namespace]);
      await until({ ...ALL, pods: 2, cpu: '510m', memory: '288Mi' });
    });
  });
}
