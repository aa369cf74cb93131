import { readFile } from 'node:fs/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { apiServerName, GATEWAY_PORT, gatewayHost, tenantId } from '../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { WEBHOOK_NAME } from '../../../src/protocol/service-webhook.js';
import type { Client } from '../../../src/kube/client.js';
import { sleep } from '../../../src/kube/clock.js';
import { type KubeObject, type Resource, secretText } from '../../../src/kube/objects.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { allow, host, read, untilGone } from '../../support/host.js';
import { withPodWebhook } from '../../support/pod-webhook.js';
import { kubectl } from '../../support/shell.js';
import { useLab } from '../../support/suite.js';
import {
  onHost,
  patchCluster,
  syncerMetrics,
  untilOnHost,
  withoutSyncer,
  workloadNamespace,
} from '../../support/syncer.js';
import {
  applyCluster,
  asList,
  createReachableTenant,
  deleteCluster,
  listOf,
  type Manifest,
  podsOf,
  type Tenant,
  untilCondition,
} from '../../support/tenant.js';
import { startExtension } from '../workloads/extensions.js';
import { JOBS, MUTATING_WEBHOOKS } from '../workloads/kinds.js';
import {
  claimSpec,
  container,
  IDLE,
  keepingData,
  podSpec,
  PORT,
  replicated,
  serviceSpec,
} from '../workloads/manifests.js';
import { fileOf, PATIENCE, untilAnswers } from '../workloads/network.js';
import { conditionOf, type Space } from '../workloads/space.js';
import { spaceIn, untilDnsRuns } from './tenant-space.js';

// What a tenant and its host do to each other. One tenant; the last test deletes it.

const newNamespace = useLab('shared');
let tenant: Tenant;
let space: Space;
let workloads: string;

const ADD_ONS = Array.from({ length: 20 }, (_, index) => `add-on-${index}`);

/** Services that arrive the moment the API answers. */
function addOns(namespace: string): Manifest[] {
  const services = ADD_ONS.map((name) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { namespace: 'default', name },
    spec: serviceSpec('add-on'),
  }));
  const metadata = { namespace, name: 'add-ons' };
  const spec = {
    clusterSelector: { matchLabels: { addOns: 'many' } },
    resources: [{ kind: 'ConfigMap', name: 'add-ons' }],
  };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { all: JSON.stringify(services) } } as Manifest,
    { apiVersion: 'addons.cluster.x-k8s.io/v1beta2', kind: 'ClusterResourceSet', metadata, spec },
  ];
}

beforeAll(async () => {
  const namespace = await newNamespace();
  tenant = await createReachableTenant({
    namespace,
    name: 'demo',
    edit: (objects) => {
      for (const { kind, metadata } of objects) if (kind === 'Cluster') metadata.labels = { addOns: 'many' };
      objects.unshift(...addOns(namespace));
    },
  });
  space = await spaceIn(tenant);
  workloads = await workloadNamespace(tenant);
});

async function whileOnHost(objects: readonly object[], work: () => Promise<void>): Promise<void> {
  const input = asList(objects);
  await kubectl(['create', `--namespace=${workloads}`, '-f', '-'], { input });
  await work().finally(() => kubectl(['delete', `--namespace=${workloads}`, '-f', '-'], { input }));
}

describe('the host is safe', () => {
  test.concurrent("add-on Services all get working addresses, and take neither the API's nor DNS's", async () => {
    await untilDnsRuns(tenant);
    await eventually(() =>
      tenant.client.apply(core.PODS, {
        metadata: { namespace: 'default', name: 'add-on', labels: { app: 'add-on' } },
        spec: podSpec(),
      }),
    );
    const addressOf = async (namespace: string, name: string, client: Client) =>
      (await read(core.SERVICES, { namespace, name }, client)).spec?.clusterIP;
    for (const name of ADD_ONS) {
      await eventually(async () => {
        const service = await read(core.SERVICES, { namespace: 'default', name }, tenant.client);
        expect(service.spec?.clusterIP).toBe((await untilOnHost(tenant, core.SERVICES, service)).spec?.clusterIP);
      });
      await untilAnswers(await addressOf('default', name, tenant.client), 80, 'add-on');
    }
    const api = await addressOf(tenant.namespace, apiServerName(tenant.name), host);
    expect(await addressOf('default', 'kubernetes', tenant.client)).toBe(api);
    for (const clusterIP of [
      api,
      await addressOf('kube-system', 'kube-dns', tenant.client),
      await addressOf('kube-system', 'kube-dns', host),
    ]) {
      await expect(space.create(core.SERVICES, 'thief', { spec: serviceSpec('thief', { clusterIP }) })).rejects.toThrow(
        /already allocated/,
      );
    }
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

  test.concurrent('a Service leads nowhere but to its own pods, unless the NestedCluster allows it', async () => {
    const service = await space.create(core.SERVICES, 'outside', {
      spec: serviceSpec(undefined, { externalIPs: ['192.0.2.1'] }),
    });
    await space.untilEvent(service, 'NotAllowed', /spec\.externalIPs.*allowedExternalRanges/);
    expect((await untilOnHost(tenant, core.SERVICES, service)).spec?.externalIPs).toBeUndefined();
    const slice = await space.create(core.ENDPOINT_SLICES, 'outside', {
      metadata: { labels: { 'kubernetes.io/service-name': 'outside' } },
      addressType: 'IPv4',
      ports: [{ name: 'http', port: PORT }],
      endpoints: [{ addresses: ['192.0.2.2'] }],
    });
    await space.untilEvent(slice, 'NotAllowed', /192\.0\.2\.2.*allowedEndpointRanges/);
    expect((await untilOnHost(tenant, core.ENDPOINT_SLICES, slice)).endpoints ?? []).toEqual([]);
    const ranges = ['192.0.2.0/24'];
    await allow(tenant.namespace, { endpointRanges: ranges, externalRanges: ranges });
    await patchCluster(tenant, { services: { allowedEndpointRanges: ranges, allowedExternalRanges: ranges } });
    await eventually(async () =>
      expect((await untilOnHost(tenant, core.SERVICES, service)).spec?.externalIPs).toEqual(['192.0.2.1']),
    );
    await eventually(async () =>
      expect((await untilOnHost(tenant, core.ENDPOINT_SLICES, slice)).endpoints).toMatchObject([
        { addresses: ['192.0.2.2'] },
      ]),
    );
    await space.remove(core.SERVICES, service);
  });

  test.concurrent("a tenant's own volume never reaches the host, and odd volumes on either side disturb nothing", async () => {
    const spec = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'] };
    const odd = await host.create(core.PERSISTENT_VOLUMES, {
      metadata: { name: space.name },
      spec: { ...spec, csi: { driver: 'unknown.test', volumeHandle: 'x' } },
    });
    const own = await tenant.client.create(core.PERSISTENT_VOLUMES, {
      metadata: { name: 'root' },
      spec: { ...spec, hostPath: { path: '/' } },
    });
    for (const [volumeName, why] of [
      [own.metadata.name, /never reaches the host/],
      [odd.metadata.name, /there is no PersistentVolume/],
    ] as const) {
      const claim = await space.create(core.CLAIMS, volumeName, {
        spec: claimSpec({ volumeName, storageClassName: '' }),
      });
      await space.untilEvent(claim, 'NotSupported', why);
      expect(await onHost(tenant, core.CLAIMS, claim)).toBeUndefined();
      await space.remove(core.CLAIMS, claim);
    }
    await space.create(core.CLAIMS, 'plain', { spec: claimSpec() });
    await space.runPod('plain', keepingData('plain'));
    await host.delete(core.PERSISTENT_VOLUMES, odd);
    await tenant.client.delete(core.PERSISTENT_VOLUMES, own);
  });

  test.concurrent("the gateway serves nothing of the whole node, even to the tenant's own API server", async () => {
    const node = (await space.runPod('logger', { containers: [container(`echo hello; ${IDLE}`)] })).spec?.nodeName;
    const proxy = `/api/v1/nodes/${node}/proxy`;
    expect(await tenant.client.text(`${proxy}/containerLogs/${space.name}/logger/main`)).toBe('hello\n');
    for (const path of ['pods', 'metrics', 'logs/', 'stats/summary'])
      await expect(tenant.client.text(`${proxy}/${path}`)).rejects.toThrow(/serve only logs/);
    const [manager] = await host.list(core.PODS, { namespace: 'capn-system' });
    await expect(
      tenant.client.text(`${proxy}/containerLogs/capn-system/${manager?.metadata.name}/manager`),
    ).rejects.toThrow(/not running on the host/);
    const gateway = `https://${gatewayHost(tenantId(tenant.namespace, tenant.name), 'capn-system')}:${GATEWAY_PORT}`;
    const direct = tenant.kubectl([
      `--server=${gateway}`,
      '--insecure-skip-tls-verify',
      'get',
      `--raw=/containerLogs/${space.name}/logger/main`,
    ]);
    await expect(direct).rejects.toThrow(/You must be logged in/);
  });
});

describe("the tenant's own tools cause no fights", () => {
  test.concurrent('a load balancer controller in the tenant keeps the address that it wrote', async () => {
    await space.create(core.SERVICES, 'own', { spec: serviceSpec('own', { type: 'LoadBalancer' }) });
    await space.until(core.SERVICES, 'own', { status: { loadBalancer: { ingress: [{ ip: expect.any(String) }] } } });
    const status = { loadBalancer: { ingress: [{ hostname: 'own.example.test' }] } };
    await space.patch(core.SERVICES, 'own', { status }, 'status');
    const service = await space.patch(core.SERVICES, 'own', { spec: { sessionAffinity: 'ClientIP' } });
    await eventually(async () =>
      expect((await untilOnHost(tenant, core.SERVICES, service)).spec?.sessionAffinity).toBe('ClientIP'),
    );
    await sleep(1000);
    expect((await space.read(core.SERVICES, 'own')).status).toEqual(status);
  });

  test.concurrent('kube-dns comes back with the address that running pods know', async () => {
    const name = { namespace: 'kube-system', name: 'kube-dns' };
    const before = await read(core.SERVICES, name, tenant.client);
    await tenant.client.delete(core.SERVICES, before);
    await eventually(async () =>
      expect((await read(core.SERVICES, name, tenant.client)).spec?.clusterIP).toBe(before.spec?.clusterIP),
    );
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

  test.concurrent('a Cluster in a workload namespace gets no keys', async () => {
    const cluster = { namespace: workloads, name: 'inner' };
    await applyCluster(cluster);
    await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { reason: 'WorkloadNamespaceRefused' });
    expect(await host.get(core.SECRETS, { namespace: workloads, name: 'inner-ca' })).toBeUndefined();
    await deleteCluster(cluster);
  });
});

describe("the host's admission causes no fights", () => {
  test('injected containers stay out of sight, and injected gates, labels and images stand', async () => {
    const injected = { name: 'injected', image: 'busybox:1', command: ['true'] };
    const additions = [
      { op: 'add', path: '/spec/containers/0/image', value: 'docker.io/library/busybox:1' },
      { op: 'add', path: '/spec/containers/0', value: injected },
      { op: 'add', path: '/spec/initContainers/0', value: { ...injected, name: 'injected-init' } },
      { op: 'add', path: '/spec/schedulingGates', value: [{ name: 'example.test/queue' }] },
      { op: 'add', path: '/metadata/labels/queue', value: 'one' },
      { op: 'add', path: '/metadata/annotations/queued', value: 'yes' },
    ];
    await withPodWebhook(
      workloads,
      () => additions,
      async () => {
        // The host takes a moment to start calling a new webhook.
        const probe = {
          metadata: { namespace: workloads, name: 'probe', labels: { a: 'b' }, annotations: { a: 'b' } },
          spec: podSpec({ initContainers: [{ ...injected, name: 'first' }] }),
        };
        await eventually(async () =>
          expect((await host.create(core.PODS, probe, { dryRun: true })).spec?.schedulingGates).toHaveLength(1),
        );
        const spec = podSpec({
          restartPolicy: 'Never',
          containers: [container('true')],
          initContainers: [container(IDLE, { name: 'sidecar', restartPolicy: 'Always' })],
        });
        await space.create(JOBS, 'job', { spec: { template: { metadata: { labels: { app: 'job' } }, spec } } });
        await eventually(async () =>
          expect(
            (await space.list(core.PODS, 'app=job')).map((pod) => conditionOf(pod, 'PodScheduled')?.reason),
          ).toEqual(['SchedulingGated']),
        );
      },
    );
    const [pod] = (await space.list(core.PODS, 'app=job')) as [core.Pod];
    const first = await untilOnHost(tenant, core.PODS, pod);
    await space.patch(core.PODS, pod.metadata.name, { metadata: { labels: { edited: 'just-now' } } });
    const edited = await eventually(async () => {
      const now = await untilOnHost(tenant, core.PODS, pod);
      expect(Object.values(now.metadata.labels ?? {})).toContain('just-now');
      return now;
    });
    expect(edited).toMatchObject({
      metadata: { uid: first.metadata.uid, labels: { queue: 'one' }, annotations: { queued: 'yes' } },
      spec: first.spec,
    });

    await host.patch(core.PODS, first.metadata, { spec: { schedulingGates: null } });
    await space.until(JOBS, 'job', { status: { succeeded: 1 } });
    const [done, ...others] = await space.list(core.PODS, 'app=job');
    expect([done?.metadata.uid, done?.metadata.labels?.queue, others]).toEqual([pod.metadata.uid, undefined, []]);
    expect(done?.status).toMatchObject({
      containerStatuses: [{ name: 'main' }],
      initContainerStatuses: [{ name: 'sidecar' }],
    });
    const node = done?.spec?.nodeName;
    await expect(
      tenant.client.text(`/api/v1/nodes/${node}/proxy/containerLogs/${space.name}/${pod.metadata.name}/injected`),
    ).rejects.toThrow(/is not in pod/);
  });

  test('a default PriorityClass, a LimitRange, a quota and restricted Pod Security admit what complies', async () => {
    const securityContext = { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: 'RuntimeDefault' } };
    const containers = [
      container(IDLE, { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } }),
    ];
    const enforce = (level: string) =>
      host.patch(
        core.NAMESPACES,
        { name: workloads },
        { metadata: { labels: { 'pod-security.kubernetes.io/enforce': level } } },
      );
    const policies = [
      {
        apiVersion: 'scheduling.k8s.io/v1',
        kind: 'PriorityClass',
        metadata: { name: space.name },
        value: 0,
        globalDefault: true,
      },
      {
        apiVersion: 'v1',
        kind: 'LimitRange',
        metadata: { name: 'defaults' },
        spec: { limits: [{ type: 'Container', defaultRequest: { cpu: '1m' } }] },
      },
      {
        apiVersion: 'v1',
        kind: 'ResourceQuota',
        metadata: { name: 'cpu' },
        spec: { hard: { 'requests.cpu': '100m' } },
      },
    ];
    await enforce('restricted');
    await whileOnHost(policies, async () => {
      await space.create(core.STATEFUL_SETS, 'set', {
        spec: { ...replicated('set', { securityContext, containers }), serviceName: 'set' },
      });
      const pod = await space.untilReady('set-0');
      expect(pod.status?.qosClass).toBe('BestEffort');
      expect(await untilOnHost(tenant, core.PODS, pod)).toMatchObject({
        spec: { priorityClassName: 'capn-system-tenant-pods', priority: -9 },
        status: { qosClass: 'Burstable' },
      });
      const greedy = await space.createPod('greedy', {
        securityContext,
        containers: containers.map((one) => ({ ...one, resources: { requests: { cpu: '150m' } } })),
      });
      await space.untilEvent(greedy, 'RefusedByHost', /exceeded quota: cpu/);
    }).finally(() => enforce('baseline'));
    await space.untilReady('greedy');
  });

  test("evicting a host pod deletes the tenant's gracefully, and its controller replaces it", async () => {
    const pod = await space.untilReady('set-0');
    await host.delete(core.PODS, await untilOnHost(tenant, core.PODS, pod));
    await space.untilGone(core.PODS, pod);
    await space.untilReady('set-0');
  });
});

describe('the syncer can be away', () => {
  test('no pod runs twice, no claim is lost, and a Service made meanwhile gets a working address', async () => {
    const bare = await space.runPod('bare');
    const hostBare = await untilOnHost(tenant, core.PODS, bare);
    const keeper = await space.untilReady('plain');
    const hostClaim = await untilOnHost(tenant, core.CLAIMS, await space.read(core.CLAIMS, 'plain'));
    const binding = await space.create(core.CLAIMS, 'binding', {
      spec: claimSpec({ storageClassName: await space.target.immediateClass() }),
    });
    await untilOnHost(tenant, core.CLAIMS, binding);
    const taken = (await read(core.SERVICES, { namespace: 'kube-system', name: 'kube-dns' })).spec?.clusterIP;

    const service = await withoutSyncer(async () => {
      await host.delete(core.PODS, hostBare);
      await untilGone(core.PODS, hostBare.metadata);
      // As a tenant restored from an older backup would look: the claim is gone, and nobody saw it deleted.
      await tenant.client.delete(core.PODS, keeper, { gracePeriodSeconds: 0 });
      await space.patch(core.CLAIMS, 'plain', { metadata: { finalizers: null } });
      await space.remove(core.CLAIMS, await space.read(core.CLAIMS, 'plain'));
      const late = () => space.apply(core.SERVICES, 'late', { spec: serviceSpec('plain', { clusterIP: taken }) });
      await expect(late()).rejects.toThrow(/services-need-a-running-syncer/);
      // As restored data would have it: a Service with an address that is another's by now.
      await tenant.client.delete(MUTATING_WEBHOOKS, { metadata: { name: WEBHOOK_NAME } });
      return eventually(late);
    });

    await space.untilGone(core.PODS, bare);
    expect(await onHost(tenant, core.PODS, bare)).toBeUndefined();
    await space.until(core.CLAIMS, 'binding', { status: { phase: 'Bound' } });
    await untilGone(core.PODS, {
      namespace: workloads,
      name: (await onHost(tenant, core.PODS, keeper))?.metadata.name ?? 'gone',
    });
    expect((await read(core.CLAIMS, hostClaim.metadata)).metadata.deletionTimestamp).toBeUndefined();
    await space.create(core.CLAIMS, 'plain', { spec: claimSpec() });
    expect(await fileOf(await space.runPod('plain', keepingData('plain')), '/data/first')).toBe(keeper.metadata.uid);

    const { clusterIP } = (await untilOnHost(tenant, core.SERVICES, service)).spec ?? {};
    await space.until(core.SERVICES, 'late', {
      metadata: { uid: service.metadata.uid },
      spec: { clusterIP, type: 'ClusterIP' },
    });
    await untilAnswers(clusterIP, 80, 'plain');
    const managers = (await space.read(core.SERVICES, 'late')).metadata.managedFields?.map(({ manager }) => manager);
    expect(managers).toEqual(['test']);
    await space.remove(core.CLAIMS, binding);
    await host.delete(core.STORAGE_CLASSES, { metadata: { name: binding.spec?.storageClassName ?? '' } });
  });

  test('a settled tenant causes no write but heartbeats, even across a restart', async () => {
    const kinds: Resource[] = [
      core.PODS,
      core.SERVICES,
      core.CLAIMS,
      core.PERSISTENT_VOLUMES,
      core.STORAGE_CLASSES,
      core.DEPLOYMENTS,
    ];
    const versions = async () =>
      (await Promise.all(kinds.map((kind) => tenant.client.list<KubeObject>(kind))))
        .flat()
        .map(({ kind, metadata }) => `${kind} ${metadata.name} ${metadata.resourceVersion}`);
    const hostWrites = async () =>
      (await readFile(process.env.CAPN_LAB_AUDIT_LOG ?? '', 'utf8'))
        .split('\n')
        .filter((line) => line.includes(':capn-syncer"') && line.includes(`/namespaces/${workloads}/`));
    const state = async () => ({ tenant: await versions(), host: await hostWrites() });
    const settled = await eventually(async () => {
      const before = await state();
      await sleep(5000);
      expect(await state()).toEqual(before);
      return before;
    }, PATIENCE);
    expect(settled.host).not.toEqual([]);

    const renewals = async () =>
      (await tenant.client.list(core.LEASES, { namespace: 'kube-node-lease' })).map(({ spec }) => spec?.renewTime);
    const renewed = await withoutSyncer(renewals);
    await eventually(async () => expect((await renewals()).filter((time) => renewed.includes(time))).toEqual([]));
    await eventually(async () =>
      expect(await syncerMetrics()).toMatch(/capn_reconciles_total\{controller="pods",outcome="done"\} [1-9]/),
    );
    await sleep(5000);
    expect(await state()).toEqual(settled);
    expect((await space.read(core.SERVICES, 'own')).status?.loadBalancer?.ingress).toEqual([
      { hostname: 'own.example.test' },
    ]);
  });
});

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
  await eventually(isCalled, PATIENCE);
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
  expect(await left()).toEqual(expect.arrayContaining(['Namespace', 'Secret', 'Service', 'PersistentVolume']));
  await space.runPod('stubborn', { terminationGracePeriodSeconds: 3600, containers: [container('sleep 3600 & wait')] });
  await deleteCluster(tenant);
  await eventually(async () => expect((await volumes()).map(({ metadata }) => metadata.name)).toEqual(retained));
  for (const name of retained)
    await host.patch(core.PERSISTENT_VOLUMES, { name }, { spec: { persistentVolumeReclaimPolicy: 'Delete' } });
  await eventually(async () => expect(await left()).toEqual([]));
});
