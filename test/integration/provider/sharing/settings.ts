import { beforeAll, describe, expect, test } from '@jest/globals';
import { NESTED_ALLOWANCES } from '../../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import * as core from '../../../../src/kube/resources.js';
import { spaceIn } from '../../../support/workloads/tenant-space.js';
import { container, IDLE, serviceSpec } from '../../../support/workloads/manifests.js';
import type { Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import { allow, createNamespace, host, read } from '../../../support/host.js';
import { onHost, patchCluster, untilOnHost, workloadNamespace } from '../../../support/syncer.js';
import { type Tenant, untilCondition } from '../../../support/tenant.js';

const HOSTNAME = 'external-dns.alpha.kubernetes.io/hostname';

const ASKS: [string, Partial<core.PodSpec>, string, RegExp][] = [
  [
    'host-path',
    { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] },
    'NotAllowed',
    /spec\.volumes\[logs\]\.hostPath/,
  ],
  ['host-network', { hostNetwork: true, containers: [container(IDLE)] }, 'NotAllowed', /spec\.hostNetwork/],
  [
    'privileged',
    {
      schedulingGates: [{ name: 'example.test/never' }],
      containers: [container(IDLE, { securityContext: { privileged: true } })],
    },
    'NotAllowed',
    /privileged/,
  ],
  [
    'capability',
    {
      schedulingGates: [{ name: 'example.test/never' }],
      containers: [container(IDLE, { securityContext: { capabilities: { add: ['SYS_ADMIN'] } } })],
    },
    'RefusedByHost',
    /PodSecurity "baseline/,
  ],
];

export function settings(given: () => Tenant): void {
  describe("a NestedCluster's settings", () => {
    let tenant: Tenant;
    let space: Space;

    beforeAll(async () => {
      tenant = given();
      space = await spaceIn(tenant);
      // A tenant's own Pod Security is the tenant's to turn off.
      const labels = { 'pod-security.kubernetes.io/enforce': null };
      await tenant.client.patch(core.NAMESPACES, { name: space.name }, { metadata: { labels } });
    });

    const level = async () =>
      (await read(core.NAMESPACES, { name: await workloadNamespace(tenant) })).metadata.labels?.[
        'pod-security.kubernetes.io/enforce'
      ];

    test("a node agent is refused with the setting's name, until the host's administrator allows it", async () => {
      const pods = [];
      for (const [name, spec, reason, message] of ASKS) {
        const pod = await space.createPod(name, spec);
        await space.untilEvent(pod, reason, new RegExp(`${message.source}.*spec\\.pods\\.allowPrivileged`));
        await space.until(core.PODS, name, {
          status: { phase: 'Pending', reason, message: expect.stringMatching(message) },
        });
        pods.push(pod);
      }
      await patchCluster(tenant, { pods: { allowPrivileged: true } });
      await untilCondition(NESTED_CLUSTERS, tenant, 'SettingsAllowed', {
        status: 'False',
        message: /allowPrivileged needs privileged: true/,
      });
      await allow(await createNamespace('other'), { privileged: true });
      await space.runPod('next');
      for (const pod of pods) expect(await onHost(tenant, core.PODS, pod)).toBeUndefined();

      const allowance = await allow(tenant.namespace, { privileged: true });
      for (const pod of pods) await untilOnHost(tenant, core.PODS, pod);
      const agent = await space.untilReady('host-path');
      await space.untilReady('host-network');
      expect(await level()).toBe('privileged');

      await host.delete(NESTED_ALLOWANCES, allowance);
      await eventually(async () => expect(await level()).toBe('baseline'));
      await eventually(async () => {
        const name = `again-${Date.now()}`;
        await space.createPod(name, { hostPID: true, schedulingGates: [{ name: 'example.test/never' }] });
        await space.until(core.PODS, name, { status: { reason: expect.stringMatching(/NotAllowed|RefusedByHost/) } });
      });
      expect((await space.untilReady('host-path')).metadata.uid).toBe(agent.metadata.uid);
      await untilCondition(NESTED_CLUSTERS, tenant, 'PodsAllowed', {
        reason: 'RightWithdrawn',
        message: /\/host-network\)/,
      });
      await patchCluster(tenant, { pods: null });
    });

    test('the quota, with its default resources, is one field', async () => {
      await patchCluster(tenant, {
        quota: { hard: { 'requests.memory': '200Mi' }, defaultRequests: { memory: '20Mi' } },
      });
      await eventually(async () =>
        expect(
          (await read(core.QUOTAS, { namespace: await workloadNamespace(tenant), name: 'capn-quota' })).status?.used,
        ).toHaveProperty(['requests.memory']),
      );
      const modest = await space.runPod('modest');
      expect((await untilOnHost(tenant, core.PODS, modest)).spec?.containers[0]?.resources).toEqual({
        requests: { memory: '20Mi' },
      });
      const greedy = await space.createPod('greedy', {
        containers: [container(IDLE, { resources: { requests: { memory: '1Gi' } } })],
      });
      await space.untilEvent(greedy, 'RefusedByHost', /exceeded quota.*spec\.quota/);

      await patchCluster(tenant, { quota: { hard: { nonsense: 1 } } });
      await untilCondition(NESTED_CLUSTERS, tenant, 'SettingsAllowed', {
        reason: 'InvalidSetting',
        message: /nonsense/,
      });
      await untilCondition(NESTED_CLUSTERS, tenant, 'Ready');
      await patchCluster(tenant, { quota: null });
    });

    test("the host's tools find no tracking label, tracking annotation or foreign hostname on what is synced, even with every annotation allowed", async () => {
      await allow(tenant.namespace, { annotations: ['*'] });
      await patchCluster(tenant, { allowedAnnotations: ['*'] });
      const metadata = {
        labels: {
          'app.kubernetes.io/instance': 'shop',
          'argocd.argoproj.io/instance': 'shop',
          'kustomize.toolkit.fluxcd.io/name': 'shop',
        },
        annotations: {
          'argocd.argoproj.io/tracking-id': 'shop',
          'kustomize.toolkit.fluxcd.io/prune': 'enabled',
          'example.test/note': 'passed',
          [HOSTNAME]: 'bank.example.test',
        },
      };
      const config = await space.create(core.CONFIG_MAPS, 'tracked', { metadata, data: { a: 'b' } });
      const service = await space.create(core.SERVICES, 'tracked', { metadata, spec: serviceSpec('tracked') });
      const pod = await space.runPod(
        'tracked',
        { volumes: [{ name: 'config', configMap: { name: 'tracked' } }] },
        metadata,
      );
      await eventually(async () => {
        const copies = [
          await untilOnHost(tenant, core.PODS, pod),
          await untilOnHost(tenant, core.SERVICES, service),
          await untilOnHost(tenant, core.CONFIG_MAPS, config),
        ];
        const foreign = copies.map((copy) =>
          Object.keys({ ...copy.metadata.labels, ...copy.metadata.annotations }).filter(
            (key) => !key.includes('nested.cluster.x-k8s.io/'),
          ),
        );
        expect(foreign).toEqual([['example.test/note'], ['example.test/note'], []]);
      });
      await space.untilEvent(pod, 'NotAllowed', /hostname bank\.example\.test.*allowedHostnames/);
      await space.patch(core.PODS, 'tracked', { metadata: { annotations: { [HOSTNAME]: 'later.example.test' } } });
      await space.untilEvent(pod, 'NotAllowed', /hostname later\.example\.test/);
    });
  });
}
