import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import * as core from '../../../../src/kube/resources.js';
import { onNode, spaceIn, untilDnsRuns, untilNodes } from '../../../support/workloads/tenant-space.js';
import { DAEMON_SETS } from '../../../support/workloads/kinds.js';
import { claimSpec, replicated } from '../../../support/workloads/manifests.js';
import type { Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import { host, read } from '../../../support/host.js';
import { onHost, patchCluster, syncerErrors, workloadNamespace } from '../../../support/syncer.js';
import type { Tenant } from '../../../support/tenant.js';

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
