import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { sleep } from '../../../../src/kube/clock.js';
import * as core from '../../../../src/kube/resources.js';
import { CORDON_TAINT } from '../../../../src/kube/taints.js';
import { onNode, spaceIn, untilDnsRuns, untilNodes } from '../../../support/workloads/tenant-space.js';
import { DAEMON_SETS } from '../../../support/workloads/kinds.js';
import { claimSpec, container, IDLE, replicated } from '../../../support/workloads/manifests.js';
import { conditionOf, type Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import { onHost, patchCluster, syncerErrors, untilOnHost, workloadNamespace } from '../../../support/syncer.js';
import type { Tenant } from '../../../support/tenant.js';

const CRITICAL = 'system-cluster-critical';
const DONGLE = 'example.test/dongle';

/** Takes a tenant in mode Used that mirrors no StorageClass, and leaves it with the default settings. */
export function mirroredNodes(given: () => Tenant): void {
  describe('a tenant without Machines', () => {
    let tenant: Tenant;
    let space: Space;
    let hostNodes: string[];

    beforeAll(async () => {
      tenant = given();
      space = await spaceIn(tenant);
      hostNodes = (await host.list(core.NODES)).map(({ metadata }) => metadata.name);
    });

    afterAll(async () => {
      await space.target.cleanUp();
      await tenant.client.delete(core.STORAGE_CLASSES, { metadata: { name: 'standard' } });
      await patchCluster(tenant, { nodes: null, storage: null });
    });

    const nodesInUse = async () =>
      (await tenant.client.list(core.PODS))
        .filter(({ metadata }) => metadata.labels?.app !== 'agent')
        .map(({ spec }) => spec?.nodeName);

    test("a Node in use is shown, and follows the host's labels", async () => {
      const pod = await space.runPod('one', onNode('node-2'));
      expect((await onHost(tenant, core.PODS, pod))?.metadata.namespace).toBe(await workloadNamespace(tenant));
      await untilNodes(tenant, nodesInUse);

      const name = { name: 'node-2' };
      for (const value of ['here', null]) {
        await host.patch(core.NODES, name, { metadata: { labels: { 'example.test/mark': value } } });
        await eventually(async () =>
          expect((await read(core.NODES, name, tenant.client)).metadata.labels?.['example.test/mark']).toBe(
            value ?? undefined,
          ),
        );
      }
      await space.remove(core.PODS, pod);
    });

    test("what the tenant sets on a Node outlasts its pods and the host's changes, and has its effect", async () => {
      const dnsNodes = await nodesInUse();
      const name = hostNodes.find((one) => !dnsNodes.includes(one)) ?? '';
      const edit = (patch: object, subresource?: string) =>
        tenant.client.patch(core.NODES, { name }, patch, { subresource });
      const untilNode = (check: (node: core.Node) => void) =>
        eventually(async () => check(await read(core.NODES, { name }, tenant.client)));
      const untilKeptOff = (pod: string, why: RegExp) =>
        space.until(core.PODS, pod, (one) => expect(conditionOf(one, 'PodScheduled')?.message).toMatch(why));
      const [own, hosts] = [
        { key: 'own', effect: 'NoSchedule' },
        { key: 'hosts', effect: 'PreferNoSchedule' },
      ];
      const first = await space.runPod('first', onNode(name));
      const { metadata } = await edit({
        metadata: { labels: { disk: 'ssd' } },
        spec: { unschedulable: true, taints: [own] },
      });
      await edit({ status: { capacity: { [DONGLE]: '1' } } }, 'status');
      await space.remove(core.PODS, first);
      const lingered = sleep(11_000);

      await host.patch(core.NODES, { name }, { spec: { unschedulable: true, taints: [hosts] } });
      await untilNode(({ spec }) => expect(spec?.taints).toEqual([hosts, own, CORDON_TAINT]));
      await host.patch(core.NODES, { name }, { spec: { unschedulable: null, taints: null } });
      await untilNode(({ spec }) => expect(spec).toMatchObject({ unschedulable: true, taints: [own, CORDON_TAINT] }));
      const tolerations = [{ key: 'own' }];
      await space.createPod('tolerant', { nodeSelector: { disk: 'ssd' }, tolerations });
      await space.createPod('intolerant', { nodeSelector: { disk: 'ssd' } });
      await Promise.all([untilKeptOff('tolerant', /affinity/), lingered]);
      await untilNode((node) =>
        expect(node).toMatchObject({ metadata: { uid: metadata.uid }, status: { allocatable: { [DONGLE]: '1' } } }),
      );

      await edit({ spec: { unschedulable: false } });
      expect((await space.untilReady('tolerant')).spec?.nodeName).toBe(name);
      await untilKeptOff('intolerant', /affinity/);
      const withDongle = { tolerations, containers: [container(IDLE, { resources: { limits: { [DONGLE]: '1' } } })] };
      expect((await space.runPod('dongle', withDongle)).spec?.nodeName).toBe(name);
      await space.createPod('no-dongle', withDongle);
      await untilKeptOff('no-dongle', /Insufficient example.test\/dongle/);
      const apart = { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'kubernetes.io/hostname' }] };
      const loner = await space.createPod('loner', { ...withDongle, affinity: { podAntiAffinity: apart } });
      await space.untilEvent(loner, 'NotSupported', /cannot count example.test\/dongle/);
      await space.remove(core.PODS, loner);
      const urgent = await space.runPod('urgent', { ...withDongle, priorityClassName: CRITICAL });
      expect(await tenant.client.get(core.PODS, space.at('dongle'))).toBeUndefined();
      await space.runPod('named', { ...withDongle, nodeName: name, priorityClassName: 'system-node-critical' });
      await space.untilEvent(urgent, 'Preempting', /critical pod/);

      await edit({ spec: { taints: [{ ...own, key: 'leave', effect: 'NoExecute' }] } });
      await eventually(async () =>
        expect((await space.list(core.PODS)).map((pod) => pod.metadata.name)).toEqual(['intolerant', 'no-dongle']),
      );
      for (const pod of await space.list(core.PODS)) await space.remove(core.PODS, pod);
      await edit({ metadata: { labels: { disk: null } }, spec: { taints: null } });
      await edit({ status: { capacity: { [DONGLE]: null } } }, 'status');
      await untilNode(({ status }) => expect(status?.allocatable).not.toHaveProperty([DONGLE]));
    });

    test("a pod preempts the tenant's own on a full host, and their replacements do not take the room", async () => {
      const containers = [container(IDLE, { resources: { requests: { cpu: '10' } } })];
      const deployment = await space.create(core.DEPLOYMENTS, 'low', {
        spec: { ...replicated('low', { containers }), replicas: 2 },
      });
      const low = await space.untilPods('low', 2);
      const high = await space.runPod('high', { containers, priorityClassName: CRITICAL });
      const [victim, spared] = low[0]?.spec?.nodeName === high.spec?.nodeName ? low : low.toReversed();
      await space.untilEvent(victim ?? high, 'Preempted', /Preempted by pod/);
      await space.untilReady(spared?.metadata.name ?? '');
      await space.remove(core.PODS, high);
      await space.untilPods('low', 2);
      await space.remove(core.DEPLOYMENTS, deployment);
      await space.untilPods('low', 0);
    });

    test('a Node that a user has registered, and the pods on it, are left alone', async () => {
      const spec = { taints: [{ key: 'leave', effect: 'NoExecute' }] };
      const node = await tenant.client.create(core.NODES, { metadata: { name: 'simulated' }, spec });
      await space.createPod('simulated', { nodeName: 'simulated' });
      const status = { phase: 'Running', startTime: '2030-01-01T00:00:00Z' };
      const running = await space.patch(core.PODS, 'simulated', { status }, 'status');
      // A later pod runs, so this one has had its turn.
      const later = await space.runPod('later');
      expect(await space.read(core.PODS, 'simulated')).toEqual(running);
      await tenant.client.delete(core.PODS, running);
      await space.remove(core.PODS, later);
      expect((await space.read(core.PODS, 'simulated')).status).toEqual(running.status);
      expect(await read(core.NODES, node.metadata, tenant.client)).toEqual(node);
      await tenant.client.delete(core.PODS, running, { gracePeriodSeconds: 0 });
      await tenant.client.delete(core.NODES, node);
    });

    test('a pod reads the zone label that it has once it is bound', async () => {
      const zone = 'topology.kubernetes.io/zone';
      const env = [{ name: 'ZONE', valueFrom: { fieldRef: { fieldPath: `metadata.labels['${zone}']` } } }];
      const schedulingGates = [{ name: 'example.test/wait' }];
      const pod = await space.createPod('zonal', { containers: [container(IDLE, { env })], schedulingGates });
      const { metadata, spec } = await untilOnHost(tenant, core.PODS, pod);
      const { name = '', key = '' } = spec?.containers[0]?.env?.[0]?.valueFrom?.configMapKeyRef ?? {};
      const source = { namespace: metadata.namespace, name };
      expect(await host.get(core.CONFIG_MAPS, source)).toBeUndefined();
      await space.patch(core.PODS, 'zonal', {
        metadata: { labels: { [zone]: 'late' } },
        spec: { schedulingGates: null },
      });
      await eventually(async () => expect((await read(core.CONFIG_MAPS, source)).data?.[key]).toBe('late'));
      await space.remove(core.PODS, pod);
      await eventually(async () => expect(await host.get(core.CONFIG_MAPS, source)).toBeUndefined());
    });

    test('a DaemonSet keeps no Node alive', async () => {
      await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent') });
      const pods = await Promise.all(hostNodes.map((node) => space.runPod(node, onNode(node))));
      await space.untilPods('agent', hostNodes.length);
      await Promise.all(pods.map((pod) => space.remove(core.PODS, pod)));
      // CoreDNS is all that is left.
      await untilNodes(tenant, nodesInUse);
      const [agent] = await space.untilPods('agent', 1);
      expect([agent?.spec?.nodeName]).toEqual(await nodesInUse());
    });

    test('mode All shows every host node from the start, and a selector narrows both Nodes and pods', async () => {
      await patchCluster(tenant, { nodes: { mode: 'All' } });
      await untilNodes(tenant, () => hostNodes);
      await Promise.all([space.untilPods('agent', hostNodes.length), untilDnsRuns(tenant)]);

      await patchCluster(tenant, { nodes: { selector: { matchLabels: { 'topology.kubernetes.io/zone': 'lab-b' } } } });
      // It stays, cordoned, if CoreDNS runs there.
      await eventually(async () => {
        const left = await tenant.client.get(core.NODES, { name: 'node-1' });
        expect(!left || left.spec?.unschedulable).toBe(true);
      });
      await untilNodes(tenant, async () => ['node-2', ...(await nodesInUse())]);
      const outside = await space.createPod('outside', onNode('node-1'));
      await space.untilEvent(outside, 'FailedScheduling', /didn't match Pod's node affinity/);
      expect((await space.runPod('inside')).spec?.nodeName).toBe('node-2');
      await patchCluster(tenant, { nodes: { selector: null } });
      expect((await space.untilReady('outside')).spec?.nodeName).toBe('node-1');
    });

    test("a tenant's own default class maps to the host's of that name, with mirroring off and on", async () => {
      expect(await tenant.client.list(core.STORAGE_CLASSES)).toEqual([]);
      const own = await tenant.client.create(core.STORAGE_CLASSES, {
        metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
        provisioner: 'example.test/own',
        volumeBindingMode: 'WaitForFirstConsumer',
      });
      const install = async (release: string) => {
        const chart = fileURLToPath(new URL('../../../e2e/workloads/chart', import.meta.url));
        await space.target.helm(['install', release, chart, `--namespace=${space.name}`, '--wait', '--timeout=180s']);
        const claim = await space.read(core.CLAIMS, release);
        expect(claim.status?.phase).toBe('Bound');
        const volume = await read(core.PERSISTENT_VOLUMES, { name: claim.spec?.volumeName ?? '' }, tenant.client);
        expect(volume.spec?.claimRef?.uid).toBe(claim.metadata.uid);
      };
      await install('unmirrored');
      await patchCluster(tenant, { storage: { mirrorClasses: true } });
      const other = await space.target.immediateClass();
      await install('mirrored');
      expect(await read(core.STORAGE_CLASSES, own.metadata, tenant.client)).toEqual(own);

      await patchCluster(tenant, { storage: { allowedClasses: ['standard'] } });
      await eventually(async () =>
        expect(await tenant.client.get(core.STORAGE_CLASSES, { name: other })).toBeUndefined(),
      );
      const claim = await space.create(core.CLAIMS, 'other', { spec: claimSpec({ storageClassName: other }) });
      await space.untilEvent(claim, 'NotAllowed', /spec\.storage\.allowedClasses/);
      await host.delete(core.STORAGE_CLASSES, { metadata: { name: other } });
      expect(await syncerErrors(tenant)).toEqual([]);
    });
  });
}
