import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { GATEWAY_PORT, gatewayHost, tenantId } from '../../../../src/api/names.js';
import { NESTED_CONTROL_PLANES } from '../../../../src/api/nested-control-plane.js';
import { sleep } from '../../../../src/kube/clock.js';
import { type KubeObject, type Resource, secretText } from '../../../../src/kube/objects.js';
import * as core from '../../../../src/kube/resources.js';
import { matches } from '../../../../src/kube/selectors.js';
import { WEBHOOK_NAME } from '../../../../src/protocol/webhooks.js';
import { spaceIn, untilDnsRuns } from '../../../support/workloads/tenant-space.js';
import { JOBS, MUTATING_WEBHOOKS } from '../../../support/workloads/kinds.js';
import {
  claimSpec,
  container,
  IDLE,
  keepingData,
  PORT,
  podSpec,
  replicated,
  serviceSpec,
} from '../../../support/workloads/manifests.js';
import { WAIT_SECONDS } from '../../../support/workloads/network.js';
import { conditionOf, type Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import { allow, host, read, untilGone } from '../../../support/host.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { volumeFile } from '../../../support/in-process/volume-file.js';
import { withPodWebhook } from '../../../support/pod-webhook.js';
import { kubectl } from '../../../support/shell.js';
import { site } from '../../../support/site.js';
import {
  onHost,
  patchCluster,
  syncerMetrics,
  untilOnHost,
  withoutSyncer,
  workloadNamespace,
} from '../../../support/syncer.js';
import { applyCluster, asList, deleteCluster, secretOf, type Tenant, untilCondition } from '../../../support/tenant.js';

/** Calls the gateway as the tenant's API server does, which on this host cannot find it by name. */
async function askGateway(tenant: Tenant, path: string) {
  const secret = await secretOf(tenant, 'apiserver-certs');
  const servername = gatewayHost(tenantId(tenant.namespace, tenant.name), 'capn-system');
  const [ca, cert, key] = ['ca.crt', 'client.crt', 'client.key'].map((name) => secretText(secret, `gateway-${name}`));
  const server = await site.route(`https://${servername}:${GATEWAY_PORT}`);
  const request = get(`${server}${path}`, { servername, ca, cert, key, agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return { status: response.statusCode, body: await text(response) };
}

/** The tests run in order, and later ones use the pods and Services of earlier ones. */
export function sharedHost(given: () => Tenant, provider: Provider): void {
  describe('a tenant and its host', () => {
    let tenant: Tenant;
    let space: Space;
    let workloads: string;

    beforeAll(async () => {
      tenant = given();
      space = await spaceIn(tenant);
      workloads = await workloadNamespace(tenant);
      await untilDnsRuns(tenant);
    });

    async function whileOnHost(objects: readonly object[], work: () => Promise<void>): Promise<void> {
      const input = asList(objects);
      await kubectl(['create', `--namespace=${workloads}`, '-f', '-'], { input });
      await work().finally(() => kubectl(['delete', `--namespace=${workloads}`, '-f', '-'], { input }));
    }

    describe('the host is safe', () => {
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

      test.concurrent('a Cluster in a workload namespace gets no keys', async () => {
        const cluster = { namespace: workloads, name: 'inner' };
        await applyCluster(cluster);
        await untilCondition(NESTED_CONTROL_PLANES, cluster, 'Available', { reason: 'WorkloadNamespaceRefused' });
        expect(await host.get(core.SECRETS, { namespace: workloads, name: 'inner-ca' })).toBeUndefined();
        await deleteCluster(cluster);
      });
    });

    describe("the tenant's own tools cause no fights", () => {
      test.concurrent('a load balancer controller in the tenant keeps the address that it wrote', async () => {
        const own = await space.create(core.SERVICES, 'own', { spec: serviceSpec('own', { type: 'LoadBalancer' }) });
        const hostStatus = { loadBalancer: { ingress: [{ ip: '192.0.2.9' }] } };
        await eventually(async () => {
          const { metadata } = await untilOnHost(tenant, core.SERVICES, own);
          await host.patch(core.SERVICES, metadata, { status: hostStatus }, { subresource: 'status' });
        });
        await space.until(core.SERVICES, 'own', { status: hostStatus });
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
        await provider.host.kubelet.finish(
          await untilOnHost(tenant, core.PODS, await space.untilReady(pod.metadata.name)),
          0,
        );
        await space.until(JOBS, 'job', { status: { succeeded: 1 } });
        const [done, ...others] = await space.list(core.PODS, 'app=job');
        expect([done?.metadata.uid, done?.metadata.labels?.queue, others]).toEqual([pod.metadata.uid, undefined, []]);
        expect(done?.status).toMatchObject({
          containerStatuses: [{ name: 'main' }],
          initContainerStatuses: [{ name: 'sidecar' }],
        });
        expect(await askGateway(tenant, `/containerLogs/${space.name}/${pod.metadata.name}/injected`)).toEqual({
          status: 400,
          body: expect.stringMatching(/is not in pod/),
        });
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
        expect((await space.untilReady('set-0')).metadata.uid).not.toBe(pod.metadata.uid);
      });
    });

    describe('the syncer can be away', () => {
      test('no pod runs twice, no claim is lost, and a Service made meanwhile gets an address that leads to its pod', async () => {
        const bare = await space.runPod('bare');
        const hostBare = await untilOnHost(tenant, core.PODS, bare);
        const keeper = await space.untilReady('plain');
        await writeFile(await volumeFile(tenant, keeper, 'first'), keeper.metadata.uid ?? '');
        const hostClaim = await untilOnHost(tenant, core.CLAIMS, await space.read(core.CLAIMS, 'plain'));
        const binding = await space.create(core.CLAIMS, 'binding', {
          spec: claimSpec({ storageClassName: await space.target.immediateClass() }),
        });
        await untilOnHost(tenant, core.CLAIMS, binding);
        const another = { metadata: { namespace: 'default', name: 'another' }, spec: serviceSpec('another') };
        const taken = (await host.create(core.SERVICES, another)).spec?.clusterIP;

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
        const heir = await space.runPod('plain', keepingData('plain'));
        expect(await readFile(await volumeFile(tenant, heir, 'first'), 'utf8')).toBe(keeper.metadata.uid);

        const { clusterIP, selector } = (await untilOnHost(tenant, core.SERVICES, service)).spec ?? {};
        await space.until(core.SERVICES, 'late', {
          metadata: { uid: service.metadata.uid },
          spec: { clusterIP, type: 'ClusterIP' },
        });
        const selected = (await host.list(core.PODS, { namespace: workloads })).filter(({ metadata }) =>
          matches({ matchLabels: selector }, metadata.labels),
        );
        expect(selected.map(({ metadata }) => metadata.uid)).toEqual([
          (await untilOnHost(tenant, core.PODS, heir)).metadata.uid,
        ]);
        const managers = (await space.read(core.SERVICES, 'late')).metadata.managedFields?.map(
          ({ manager }) => manager,
        );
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
          (await readFile(site.auditLog, 'utf8'))
            .split('\n')
            .filter((line) => line.includes(':capn-syncer"') && line.includes(`/namespaces/${workloads}/`));
        const state = async () => ({ tenant: await versions(), host: await hostWrites() });
        const settled = await eventually(async () => {
          const before = await state();
          await sleep(5000);
          expect(await state()).toEqual(before);
          return before;
        }, WAIT_SECONDS);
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
  });
}
