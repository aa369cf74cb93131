import { beforeAll, expect, test } from '@jest/globals';
import { GATEWAY_PORT, gatewayHost, tenantId } from '../../../src/api/names.js';
import { secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { expectUsableFromPod } from '../../support/from-a-pod.js';
import { host, read } from '../../support/host.js';
import { type Command, kubectl } from '../../support/shell.js';
import { untilOnHost, workloadNamespace } from '../../support/syncer.js';
import { deleteCluster, listOf, podsOf, type Tenant } from '../../support/tenant.js';
import { startExtension } from '../workloads/extensions.js';
import { MUTATING_WEBHOOKS } from '../../support/workloads/kinds.js';
import { claimSpec, container, IDLE, keepingData, replicated } from '../../support/workloads/manifests.js';
import { fileOf, WAIT_SECONDS } from '../../support/workloads/network.js';
import type { Space } from '../../support/workloads/space.js';
import type { Neighbours } from './neighbours.js';

/** The last test deletes the tenant. */
export function runningPods(given: () => Neighbours): void {
  let tenant: Tenant;
  let space: Space;
  let workloads: string;

  beforeAll(async () => {
    ({ ours: tenant, space } = given());
    workloads = await workloadNamespace(tenant);
  });

  test.concurrent('a retained volume goes to the claim that it is reserved for, with its data', async () => {
    const claim = await space.create(core.CLAIMS, 'old', { spec: claimSpec() });
    const writer = await space.runPod('writer', keepingData('old'));
    const volume = {
      name: (await space.until(core.CLAIMS, 'old', { status: { phase: 'Bound' } })).spec?.volumeName ?? '',
    };
    await fileOf(writer, '/data/first');
    await space.remove(core.PODS, writer);
    await tenant.client.patch(core.PERSISTENT_VOLUMES, volume, { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
    await space.remove(core.CLAIMS, claim);
    await tenant.client.patch(core.PERSISTENT_VOLUMES, volume, { spec: { claimRef: { name: 'new', uid: null } } });
    await eventually(async () =>
      expect((await read(core.PERSISTENT_VOLUMES, volume, tenant.client)).status?.phase).toBe('Available'),
    );
    await space.create(core.CLAIMS, 'new', { spec: claimSpec() });
    expect(await fileOf(await space.runPod('heir', keepingData('new')), '/data/first')).toBe(writer.metadata.uid);
  });

  test.concurrent('the host holds only the Secrets in use, and no token outside them', async () => {
    await Promise.all(
      ['used', 'unused'].map((name) => space.create(core.SECRETS, name, { data: { key: btoa(name) } })),
    );
    const pod = await space.runPod('reader', { volumes: [{ name: 'used', secret: { secretName: 'used' } }] });
    const token = (await fileOf(pod, '/var/run/secrets/kubernetes.io/serviceaccount/token')) ?? '';
    const hostPod = await untilOnHost(tenant, core.PODS, pod);
    expect([token.split('.').length, JSON.stringify(hostPod).includes(token)]).toEqual([3, false]);
    expect(JSON.stringify(hostPod.spec)).not.toContain('serviceAccountToken"');
    expect(hostPod.spec).toMatchObject({ serviceAccountName: 'capn-workload', automountServiceAccountToken: false });
    const copies = async () =>
      (await host.list(core.SECRETS, { namespace: workloads })).flatMap((secret) =>
        Object.keys(secret.data ?? {}).map((key) => secretText(secret, key)),
      );
    const held = await copies();
    expect(['used', 'unused', token].filter((text) => held.includes(text))).toEqual(['used', token]);
    await space.remove(core.PODS, pod);
    await eventually(async () =>
      expect((await copies()).filter((text) => text === 'used' || text === token)).toEqual([]),
    );
  });

  test.concurrent("the gateway serves nothing of the whole node, even to the tenant's own API server", async () => {
    const node = (await space.runPod('logger', { containers: [container(`echo hello; ${IDLE}`)] })).spec?.nodeName;
    const proxy = `/api/v1/nodes/${node}/proxy`;
    expect(await tenant.client.text(`${proxy}/containerLogs/${space.name}/logger/main`)).toBe('hello\n');
    for (const path of ['logs/', 'debug/pprof/'])
      await expect(tenant.client.text(`${proxy}/${path}`)).rejects.toThrow(/serve only their pods' logs/);
    const onHost = (await host.list(core.NAMESPACES)).map(({ metadata }) => metadata.name);
    const onlyOnHost = new Set(onHost.filter((name) => !/^(default$|kube-)/.test(name)));
    for (const path of ['pods', 'stats/summary', 'metrics/cadvisor']) {
      const text = await eventually(async () => {
        const answer = await tenant.client.text(`${proxy}/${path}`);
        expect(answer).toContain('"logger"');
        return answer;
      }, 120);
      const namespaces = [...text.matchAll(/\bnamespace(?:":|=)"([^"]+)"/g)].map(([, name]) => name);
      expect(namespaces.filter((name) => onlyOnHost.has(name))).toEqual([]);
      expect(namespaces).toContain(space.name);
    }
    const [manager] = await host.list(core.PODS, { namespace: 'capn-system' });
    await expect(
      tenant.client.text(`${proxy}/containerLogs/capn-system/${manager?.metadata.name}/manager`),
    ).rejects.toThrow(/pod capn-system\/\S+ is not on Node/);
    const gateway = `https://${gatewayHost(tenantId(tenant.namespace, tenant.name), 'capn-system')}:${GATEWAY_PORT}`;
    const direct = tenant.kubectl([
      `--server=${gateway}`,
      '--insecure-skip-tls-verify',
      'get',
      `--raw=/containerLogs/${space.name}/logger/main`,
    ]);
    await expect(direct).rejects.toThrow(/You must be logged in/);
  });

  test.concurrent("a Node in use is the host's in every column", async () => {
    const node = (await space.read(core.PODS, 'peer')).spec?.nodeName ?? '';
    const columns = async (command: Command) =>
      (await command(['get', 'node', node, '-o', 'wide', '--no-headers'])).trim().split(/\s+/).toSpliced(3, 1);
    expect(await columns(tenant.kubectl)).toEqual(await columns(kubectl));
    const name = { name: node };
    await eventually(async () => {
      const [ours, theirs] = await Promise.all([read(core.NODES, name, tenant.client), read(core.NODES, name)]);
      expect(ours.spec).toEqual(theirs.spec);
      expect(ours.metadata.labels).toMatchObject(theirs.metadata.labels ?? {});
      const { capacity, allocatable, conditions, images } = theirs.status ?? {};
      expect(ours.status).toMatchObject({ capacity, allocatable, conditions });
      expect([ours.status?.images, images?.length]).toEqual([undefined, expect.any(Number)]);
    });
  });

  test.concurrent("the host's tools can use the kubeconfig Secret from another namespace", () =>
    expectUsableFromPod(tenant, given().hostSpace.name));

  test('a control plane that restarts behind a fail-closed webhook in its own pod recovers', async () => {
    const extension = await startExtension(space.target);
    const webhook = {
      name: 'closed.example.test',
      clientConfig: extension.clientConfig('/mutate'),
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
      admissionReviewVersions: ['v1'],
      failurePolicy: 'Fail',
      sideEffects: 'None',
    };
    await tenant.client.create(MUTATING_WEBHOOKS, { metadata: { name: 'closed' }, webhooks: [webhook] });
    const isCalled = async () =>
      expect(
        (await tenant.client.create(core.CONFIG_MAPS, { metadata: space.at('try') }, { dryRun: true })).data,
      ).toEqual({ added: 'by the webhook' });
    await eventually(isCalled);

    const old = await podsOf(tenant);
    await Promise.all(old.map((pod) => host.delete(core.PODS, pod, { gracePeriodSeconds: 1 })));
    await eventually(async () => {
      const uids = (await listOf(core.PODS, tenant)).map(({ metadata }) => metadata.uid);
      expect(old.filter(({ metadata }) => uids.includes(metadata.uid))).toEqual([]);
    });
    await eventually(isCalled, WAIT_SECONDS);
    await space.create(core.DEPLOYMENTS, 'after', { spec: replicated('after') });
    await space.untilPods('after', 1);
  });

  test('deleting the Cluster removes its workload namespace, its hand-over and the volumes that it did not retain', async () => {
    const retained = (await tenant.client.list(core.PERSISTENT_VOLUMES))
      .filter(({ spec }) => spec?.persistentVolumeReclaimPolicy === 'Retain')
      .map(({ metadata }) => metadata.name);
    const volumes = async () =>
      (await host.list(core.PERSISTENT_VOLUMES)).filter(({ spec }) => spec?.claimRef?.namespace === workloads);
    const handover = { namespace: 'capn-system-tenants', name: tenantId(tenant.namespace, tenant.name) };
    const left = async () =>
      [
        await host.get(core.NAMESPACES, { name: workloads }),
        await host.get(core.SECRETS, handover),
        await host.get(core.SERVICES, handover),
        ...(await volumes()),
      ].flatMap((object) => object?.kind ?? []);
    await space.create(core.CLAIMS, 'plain', { spec: claimSpec() });
    await Promise.all([
      space.runPod('plain', keepingData('plain')),
      space.runPod('stubborn', { terminationGracePeriodSeconds: 3600, containers: [container('sleep 3600 & wait')] }),
    ]);
    expect(await left()).toEqual(expect.arrayContaining(['Namespace', 'Secret', 'Service', 'PersistentVolume']));
    await deleteCluster(tenant);
    await eventually(async () => expect((await volumes()).map(({ metadata }) => metadata.name)).toEqual(retained));
    for (const name of retained)
      await host.patch(core.PERSISTENT_VOLUMES, { name }, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
    await eventually(async () => expect(await left()).toEqual([]));
  });
}
