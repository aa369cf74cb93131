import { readFile, writeFile } from 'node:fs/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINE_DEPLOYMENTS, MACHINES } from '../../../../src/api/cluster-api.js';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import { NESTED_MACHINE_TEMPLATES } from '../../../../src/api/nested-machine.js';
import { sleep } from '../../../../src/kube/clock.js';
import type { KubeObject } from '../../../../src/kube/objects.js';
import { parseQuantity } from '../../../../src/kube/quantity.js';
import * as core from '../../../../src/kube/resources.js';
import { spaceIn, untilDnsRuns, untilNodes } from '../../../support/workloads/tenant-space.js';
import { BUDGETS, DAEMON_SETS, JOBS } from '../../../support/workloads/kinds.js';
import { claimSpec, container, IDLE, keepingData, podSpec, replicated } from '../../../support/workloads/manifests.js';
import { WAIT_SECONDS } from '../../../support/workloads/network.js';
import { conditionOf, type Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import { host, isReady, read, uniqueName } from '../../../support/host.js';
import { volumeFile } from '../../../support/in-process/volume-file.js';
import { untilOnHost } from '../../../support/syncer.js';
import { listOf, podsOf, type Tenant, untilMachines } from '../../../support/tenant.js';

const ZONE = 'topology.kubernetes.io/zone';
const HEALTH_CHECKS = core.resource<KubeObject & { spec: object }>(
  'cluster.x-k8s.io/v1beta2',
  'MachineHealthCheck',
  'machinehealthchecks',
);

/** Takes a tenant whose MachineDeployment has no replicas, 200m of CPU a Machine, and the failure domain `lab-a`. */
export function machines(given: () => Tenant): void {
  describe('a tenant that goes from no workers to three and back', () => {
    let tenant: Tenant;
    let space: Space;

    beforeAll(async () => {
      tenant = given();
      space = await spaceIn(tenant);
    });

    const patchWorkers = (spec: object) => host.patch(MACHINE_DEPLOYMENTS, tenant, { spec });
    const machineNames = async () => (await listOf(MACHINES, tenant)).map(({ metadata }) => metadata.name);
    const zoneOf = async (pod: core.Pod) =>
      (await read(core.NODES, { name: (await untilOnHost(tenant, core.PODS, pod)).spec?.nodeName ?? '' })).metadata
        .labels?.[ZONE];

    /** Fails if the app `web` ever has no ready pod while the change is made. */
    async function keepingBudget(change: () => Promise<unknown>): Promise<void> {
      const done = new AbortController();
      const counts: number[] = [];
      const watching = (async () => {
        for (; !done.signal.aborted; await sleep(200))
          counts.push((await space.list(core.PODS, 'app=web')).filter(isReady).length);
      })();
      await change().finally(() => done.abort());
      await watching;
      expect([counts.length > 0, counts.includes(0)]).toEqual([true, false]);
    }

    test("the host's zones are failure domains, and the template says what a Node will have", async () => {
      await eventually(async () =>
        expect(await read(CLUSTERS, tenant)).toMatchObject({
          status: { failureDomains: [{ name: 'lab-a' }, { name: 'lab-b' }] },
        }),
      );
      expect((await read(NESTED_MACHINE_TEMPLATES, tenant)).status).toMatchObject({
        capacity: { cpu: '200m', pods: '110' },
        nodeInfo: { operatingSystem: 'linux' },
      });
    });

    test("the template's defaults follow the size of the host's nodes", async () => {
      const status = { allocatable: { memory: '8Gi' } };
      for (const { metadata } of await host.list(core.NODES))
        await host.patch(core.NODES, metadata, { status }, { subresource: 'status' });
      // The host's own pod, which leaves less than 5Gi for the Machines that come next.
      const containers = [container(IDLE, { resources: { requests: { memory: '3Gi' } } })];
      const metadata = { namespace: 'default', name: 'ballast' };
      await host.create(core.PODS, { metadata, spec: { nodeName: 'node-1', containers } });
      await eventually(async () =>
        expect((await read(NESTED_MACHINE_TEMPLATES, tenant)).status?.capacity?.memory).toBe('6144Mi'),
      );
    });

    test('going from no workers to three restarts no pod, and the old Nodes leave with their last pod', async () => {
      const job = await space.create(JOBS, 'job', {
        spec: { template: { metadata: { labels: { app: 'job' } }, spec: podSpec({ restartPolicy: 'Never' }) } },
      });
      const set = await space.create(core.STATEFUL_SETS, 'set', { spec: { ...replicated('set'), serviceName: 'set' } });
      await space.create(DAEMON_SETS, 'agent', { spec: replicated('agent') });
      const bare = await space.runPod('bare');
      const before = [bare, ...(await space.untilPods('job', 1)), ...(await space.untilPods('set', 1))];
      expect(await podsOf(tenant, 'scheduler')).toEqual([]);

      await patchWorkers({ replicas: 3 });
      await untilMachines(tenant, 3);
      expect((await read(NESTED_CLUSTERS, tenant)).status?.nodeMode).toBe('Machines');
      await untilNodes(tenant, async () => [...(await machineNames()), ...before.map(({ spec }) => spec?.nodeName)]);
      for (const pod of before) {
        const now = await space.untilReady(pod.metadata.name);
        expect([now.metadata.uid, now.status?.containerStatuses]).toEqual([
          pod.metadata.uid,
          pod.status?.containerStatuses,
        ]);
        expect((await read(core.NODES, { name: pod.spec?.nodeName ?? '' }, tenant.client)).spec?.unschedulable).toBe(
          true,
        );
      }

      await Promise.all([
        space.remove(JOBS, job),
        space.remove(core.STATEFUL_SETS, set),
        space.remove(core.PODS, bare),
      ]);
      await untilNodes(tenant, machineNames);
      const agents = await space.untilPods('agent', 3);
      expect(agents.map(({ spec }) => spec?.nodeName ?? '').sort()).toEqual((await machineNames()).sort());
      expect(await Promise.all(agents.map(zoneOf))).toEqual(['lab-a', 'lab-a', 'lab-a']);
      await untilDnsRuns(tenant);
    });

    test("a Machine's capacity is honoured", async () => {
      const containers = [container(IDLE, { resources: { requests: { cpu: '120m' } } })];
      const deployment = await space.create(core.DEPLOYMENTS, 'large', {
        spec: { ...replicated('large', { containers }), replicas: 4 },
      });
      await eventually(async () => {
        const pods = await space.list(core.PODS, 'app=large');
        expect(new Set(pods.filter(isReady).map(({ spec }) => spec?.nodeName)).size).toBe(3);
        expect(pods.filter((pod) => !isReady(pod)).map((pod) => conditionOf(pod, 'PodScheduled')?.message)).toEqual([
          expect.stringContaining('3 Insufficient cpu'),
        ]);
      }, WAIT_SECONDS);
      await space.remove(core.DEPLOYMENTS, deployment);
      await space.untilPods('large', 0);
    });

    test("a resize waits for room on the pod's Machine", async () => {
      const [nodeName] = await machineNames();
      const sized = (cpu: string) => ({
        nodeName,
        containers: [container(IDLE, { resources: { requests: { cpu } } })],
      });
      const [pod, neighbour] = await Promise.all(
        ['growing', 'neighbour'].map((name) => space.runPod(name, sized('50m'))),
      );
      const untilResize = async (cpu: string | undefined, reason: string | undefined, onHost: string) => {
        const path = '/spec/containers/0/resources/requests/cpu';
        if (cpu) await space.patch(core.PODS, 'growing', [{ op: 'replace', path, value: cpu }], 'resize');
        await eventually(async () => {
          expect(conditionOf(await space.read(core.PODS, 'growing'), 'PodResizePending')?.reason).toBe(reason);
          expect((await untilOnHost(tenant, core.PODS, pod)).spec?.containers[0]?.resources?.requests?.cpu).toBe(
            onHost,
          );
        });
      };
      await untilResize('201m', 'Infeasible', '50m');
      await untilResize('151m', 'Deferred', '50m');
      await space.remove(core.PODS, neighbour);
      await untilResize(undefined, undefined, '151m');
      await space.remove(core.PODS, pod);
    });

    test("a pod that takes most of a Machine's default memory starts", async () => {
      const [name = ''] = await machineNames();
      const { status } = await read(core.NODES, { name }, tenant.client);
      const offered = parseQuantity(status?.allocatable?.memory ?? '') / 2 ** 20;
      expect(offered).toBeGreaterThan(4096);
      const containers = [container(IDLE, { resources: { requests: { memory: `${Math.floor(offered * 0.95)}Mi` } } })];
      await space.remove(core.PODS, await space.runPod('most', { containers }));
    });

    test('a resource that a user gives a Node is counted, preempted for, and checked when a pod names the Node', async () => {
      const [name = ''] = await machineNames();
      const limits = { 'example.test/dongle': '1' };
      const containers = [container(IDLE, { resources: { limits } })];
      await tenant.client.patch(core.NODES, { name }, { status: { capacity: limits } }, { subresource: 'status' });
      const low = await space.runPod('low', { containers });
      expect(low.spec?.nodeName).toBe(name);
      const named = await space.createPod('named', { containers, nodeName: name });
      await space.until(core.PODS, 'named', { status: { phase: 'Failed', reason: 'OutOfexample.test/dongle' } });
      const high = await space.runPod('high', { containers, priorityClassName: 'system-cluster-critical' });
      await Promise.all([
        space.untilGone(core.PODS, low),
        space.remove(core.PODS, named),
        space.remove(core.PODS, high),
      ]);
    });

    test('a NoExecute taint evicts each pod when its toleration ends, unless it is removed by then', async () => {
      const dns = await tenant.client.list(core.PODS, { namespace: 'kube-system' });
      const name = (await machineNames()).find((one) => !dns.some(({ spec }) => spec?.nodeName === one)) ?? '';
      const setTaints = (taints: object[]) => tenant.client.patch(core.NODES, { name }, { spec: { taints } });
      const tolerating = (pod: string, tolerationSeconds: number, finalizers?: string[]) =>
        space.runPod(
          pod,
          { nodeName: name, tolerations: [{ key: 'leave', effect: 'NoExecute', tolerationSeconds }] },
          { finalizers },
        );
      const [brief, patient] = await Promise.all([
        tolerating('brief', 2, ['example.test/keep']),
        tolerating('patient', 3600),
      ]);
      const tainted = Date.now();
      await setTaints([{ key: 'leave', effect: 'NoExecute' }]);
      await space.untilEvent(brief, 'TaintManagerEviction', /Deleting/);
      expect(Date.now() - tainted).toBeGreaterThanOrEqual(2000);
      const ended = await space.until(core.PODS, 'brief', { status: { phase: 'Failed' } });
      expect(conditionOf(ended, 'DisruptionTarget')?.reason).toBe('DeletionByTaintManager');
      await setTaints([]);
      await space.untilEvent(patient, 'TaintManagerEviction', /cancelled/);
      await space.untilReady('patient');
      await space.patch(core.PODS, 'brief', { metadata: { finalizers: null } });
      await space.remove(core.PODS, patient);
    });

    test('a health check replaces a Machine whose Node is deleted', async () => {
      const selector = { matchLabels: { 'cluster.x-k8s.io/cluster-name': tenant.name } };
      await host.create(HEALTH_CHECKS, {
        metadata: { namespace: tenant.namespace, name: 'nodes' },
        spec: { clusterName: tenant.name, selector },
      });
      const [lost = ''] = await machineNames();
      await tenant.client.delete(core.NODES, { metadata: { name: lost } });
      await eventually(async () => expect(await machineNames()).not.toContain(lost), WAIT_SECONDS);
      await untilMachines(tenant, 3);
      await untilNodes(tenant, machineNames);
    });

    test('a scale-down and a rolling update to another zone keep a budget, and do not strand a zonal volume', async () => {
      await space.create(core.DEPLOYMENTS, 'web', { spec: { ...replicated('web'), replicas: 2 } });
      await space.create(BUDGETS, 'web', { spec: { minAvailable: 1, selector: { matchLabels: { app: 'web' } } } });
      await space.create(core.CLAIMS, 'data', { spec: claimSpec() });
      await space.create(core.STATEFUL_SETS, 'keeper', {
        spec: { ...replicated('keeper', keepingData('data')), serviceName: 'keeper' },
      });
      const [first] = await Promise.all([space.untilReady('keeper-0'), space.untilPods('web', 2)]);
      await writeFile(await volumeFile(tenant, first, 'first'), first.metadata.uid ?? '');
      const old = await machineNames();

      await keepingBudget(async () => {
        await patchWorkers({ replicas: 1, template: { spec: { failureDomain: 'lab-b' } } });
        await eventually(
          async () => expect((await machineNames()).map((name) => old.includes(name))).toEqual([false]),
          2 * WAIT_SECONDS,
        );
      });
      await untilNodes(tenant, machineNames);
      expect(await Promise.all((await space.untilPods('web', 2)).map(zoneOf))).toEqual(['lab-b', 'lab-b']);
      const keeper = await space.untilReady('keeper-0');
      const data = await readFile(await volumeFile(tenant, keeper, 'first'), 'utf8');
      expect([await zoneOf(keeper), data]).toEqual(['lab-a', first.metadata.uid]);
    });

    test("a pod follows a volume that binds outside its Machine's zone after the pod was made", async () => {
      const name = uniqueName('slow');
      const allowedTopologies = [{ matchLabelExpressions: [{ key: ZONE, values: ['lab-a'] }] }];
      const withProvisioner = (provisioner: string, more = {}) =>
        host.create(core.STORAGE_CLASSES, { metadata: { name }, provisioner, ...more });
      await withProvisioner('example.test/nobody');
      const claim = await space.create(core.CLAIMS, 'late', { spec: claimSpec({ storageClassName: name }) });
      await space.createPod('late', keepingData('late'));
      await space.until(core.PODS, 'late', { status: { reason: 'UnschedulableOnHost' } });

      await host.delete(core.STORAGE_CLASSES, { metadata: { name } });
      await withProvisioner('lab.local/volumes', { allowedTopologies });
      // The host's provisioner looks again when the claim changes.
      const hostClaim = await untilOnHost(tenant, core.CLAIMS, claim);
      await host.patch(core.CLAIMS, hostClaim.metadata, { metadata: { labels: { look: 'again' } } });
      const pod = await space
        .untilReady('late')
        .finally(() => host.delete(core.STORAGE_CLASSES, { metadata: { name } }));
      expect(await zoneOf(pod)).toBe('lab-a');
      await space.remove(core.PODS, pod);
    });

    test('a pod that the host has no room for names no node, and does not keep a deleted claim', async () => {
      const storageClassName = uniqueName('never');
      const never = await host.create(core.STORAGE_CLASSES, {
        metadata: { name: storageClassName },
        provisioner: 'example.test/nobody',
      });
      const claim = await space.create(core.CLAIMS, 'stuck', { spec: claimSpec({ storageClassName }) });
      const pod = await space.createPod('stuck', keepingData('stuck'));
      const onHost = await eventually(async () => {
        const found = await untilOnHost(tenant, core.PODS, pod);
        expect(conditionOf(found, 'PodScheduled')?.reason).toBe('Unschedulable');
        expect(JSON.stringify(found.spec?.affinity ?? {})).not.toContain('matchFields');
        return found;
      });

      await space.remove(core.CLAIMS, claim);
      expect(await host.get(core.PODS, onHost.metadata)).toBeUndefined();
      await space.create(core.CLAIMS, 'stuck', { spec: claimSpec() });
      await space.remove(core.PODS, await space.untilReady('stuck'));
      await host.delete(core.STORAGE_CLASSES, never);
    });

    test('going back to no workers drains in good order', async () => {
      await keepingBudget(async () => {
        await patchWorkers({ replicas: 0 });
        await untilMachines(tenant, 0);
      });
      for (const pod of await space.untilPods('web', 2)) expect(pod.spec?.nodeName).toMatch(/^node-\d$/);
      await Promise.all([space.untilReady('keeper-0'), untilDnsRuns(tenant)]);
      await eventually(async () => expect(await podsOf(tenant, 'scheduler')).toEqual([]));
    });
  });
}
