import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, PAUSED_ANNOTATION } from '../../../../src/api/cluster-api.js';
import { MANAGED_LABELS } from '../../../../src/api/labels.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../../../src/api/nested-bootstrap-config.js';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../../src/api/nested-machine.js';
import { sleep } from '../../../../src/kube/clock.js';
import { covers } from '../../../../src/kube/covers.js';
import { controllerOf, secretText } from '../../../../src/kube/objects.js';
import { EVENTS, SECRETS } from '../../../../src/kube/resources.js';
import { objectsIn } from '../../../support/checks.js';
import { eventually } from '../../../support/eventually.js';
import { host, managerLogs, managerMetrics } from '../../../support/host.js';
import { kubectl } from '../../../support/shell.js';
import { listOf, secretOf, type Tenant, untilCondition, untilMachines } from '../../../support/tenant.js';

/** The tenant is `demo`, has three workers, and once found the name of its Service taken. */
export function clusterApi(current: () => Tenant): void {
  describe('the contract with Cluster API', () => {
    let tenant: Tenant;
    let namespace: string;
    beforeAll(() => {
      tenant = current();
      namespace = tenant.namespace;
    });

    test('each object belongs to the one that it was made for', async () => {
      const objects = await objectsIn(namespace);
      const ownerOf = (kind: string) =>
        objects.find((object) => object.kind === kind)?.metadata.ownerReferences?.[0]?.kind;
      const kinds = ['NestedCluster', 'NestedControlPlane', 'NestedMachine', 'NestedBootstrapConfig'];
      expect(kinds.map(ownerOf)).toEqual(['Cluster', 'Cluster', 'Machine', 'Machine']);

      const parts = objects.filter(({ kind, metadata }) => kind !== 'Pod' && covers(metadata.labels, MANAGED_LABELS));
      expect(parts.length).toBeGreaterThan(10);
      for (const part of parts) {
        const { name } = part.metadata;
        const usual = name.endsWith('-bootstrap') ? 'NestedBootstrapConfig' : 'NestedControlPlane';
        // The garbage collector must never be the one to delete a tenant's data, or the keys to it.
        const expected = part.kind === 'PersistentVolumeClaim' || name === 'demo-encryption' ? undefined : usual;
        expect({ name, owner: controllerOf(part)?.kind }).toEqual({ name, owner: expected });
      }
    });

    async function expectNoRepairUntil(resume: () => Promise<unknown>): Promise<void> {
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused');
      const secret = await secretOf(tenant, 'etcd-certs');
      await host.delete(SECRETS, secret);
      await sleep(2000);
      expect(await host.get(SECRETS, secret.metadata)).toBeUndefined();
      await resume();
      await untilCondition(NESTED_CONTROL_PLANES, tenant, 'Paused', { status: 'False' });
      await eventually(() => secretOf(tenant, 'etcd-certs'));
    }

    test('a paused Cluster pauses all four kinds', async () => {
      await host.patch(CLUSTERS, tenant, { spec: { paused: true } });
      await untilCondition(NESTED_CLUSTERS, tenant, 'Paused');
      const machine = { namespace, name: (await untilMachines(tenant, 3))[0]?.metadata.name ?? '' };
      await untilCondition(NESTED_MACHINES, machine, 'Paused');
      await untilCondition(NESTED_BOOTSTRAP_CONFIGS, machine, 'Paused');
      await expectNoRepairUntil(() => host.patch(CLUSTERS, tenant, { spec: { paused: false } }));
    });

    test('the annotation pauses one object', async () => {
      const annotate = (value: string | null) =>
        host.patch(NESTED_CONTROL_PLANES, tenant, { metadata: { annotations: { [PAUSED_ANNOTATION]: value } } });
      await annotate('');
      await untilCondition(NESTED_CLUSTERS, tenant, 'Paused', { status: 'False' });
      await expectNoRepairUntil(() => annotate(null));
    });

    test('events report faults and success', async () => {
      const events = (await host.list(EVENTS, { namespace })).filter(
        ({ source }) => source?.component === 'capn-manager',
      );
      expect(events.map(({ involvedObject, type, reason }) => `${involvedObject.kind} ${type} ${reason}`)).toEqual(
        expect.arrayContaining([
          'NestedControlPlane Warning NameTaken',
          'NestedControlPlane Normal Available',
          'NestedCluster Normal Ready',
          'NestedMachine Normal Ready',
          'NestedBootstrapConfig Normal Ready',
        ]),
      );
    });

    test('metrics count reconciles and show conditions', async () => {
      const metrics = await managerMetrics();
      expect(metrics).toMatch(/^capn_leader 1$/m);
      expect(metrics).toMatch(/^capn_reconciles_total\{controller="NestedControlPlane".* [1-9]/m);
      const series = (condition: string) =>
        `capn_tenant_condition{namespace="${namespace}",cluster="demo",condition="${condition}"}`;
      await eventually(async () =>
        expect((await managerMetrics()).split('\n')).toEqual(
          expect.arrayContaining([`${series('Available')} 1`, `${series('Ready')} 1`, `${series('Paused')} 0`]),
        ),
      );
    });

    test('no key reaches the log, an event or a status', async () => {
      const log = await managerLogs();
      expect(log).toContain(`${namespace}/demo`);
      const published = log + (await kubectl(['get', 'events,cluster-api', '-n', namespace, '-o=json']));
      expect(published).not.toMatch(/PRIVATE KEY|client-key-data/);
      const keys = (await listOf(SECRETS, tenant)).flatMap((secret) =>
        Object.entries(secret.data ?? {})
          .filter(([name]) => name.endsWith('.key'))
          .flatMap(([name, encoded]) => [encoded, secretText(secret, name).split('\n')[1] ?? '']),
      );
      expect(keys).not.toEqual([]);
      expect(keys.filter((key) => published.includes(key))).toHaveLength(0);
    });
  });
}
