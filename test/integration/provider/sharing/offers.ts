import { beforeAll, describe, expect, test } from '@jest/globals';
import { NESTED_CLUSTERS } from '../../../../src/api/nested-cluster.js';
import { encodeSecretData, type KubeObject, secretText } from '../../../../src/kube/objects.js';
import * as core from '../../../../src/kube/resources.js';
import { hostTarget } from '../../../support/workloads/target.js';
import { spaceIn } from '../../../support/workloads/tenant-space.js';
import { serviceSpec } from '../../../support/workloads/manifests.js';
import type { Space } from '../../../support/workloads/space.js';
import { eventually } from '../../../support/eventually.js';
import type { Provider } from '../../../support/in-process/provider.js';
import { allow, createNamespace, host, read } from '../../../support/host.js';
import { patchCluster, untilOnHost, workloadNamespace } from '../../../support/syncer.js';
import { createTenant, deleteCluster, type Tenant, untilCondition } from '../../../support/tenant.js';

type Loose = KubeObject & { spec?: object; status?: object; [field: string]: unknown };
const loose = (apiVersion: string, kind: string, plural: string) => core.resource<Loose>(apiVersion, kind, plural);

const id = 'offered';
const DOMAIN = 'offers.test';
const GATEWAY = { namespace: 'edge', name: 'web' };
const ROUTES = loose('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');
const DATABASES = loose(`${DOMAIN}/v1`, 'Database', 'databases');
const HOSTNAME = 'external-dns.alpha.kubernetes.io/hostname';
const DEFINITION = `databases.${DOMAIN}`;
const PRIORITIES = loose('scheduling.k8s.io/v1', 'PriorityClass', 'priorityclasses');

function definitionOf(group: string, kind: string, plural: string, annotations = {}): core.CustomDefinition {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }];
  return {
    metadata: { name: `${plural}.${group}`, annotations },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

const ROUTE_DEFINITION = definitionOf('gateway.networking.k8s.io', 'HTTPRoute', 'httproutes', {
  'api-approved.kubernetes.io': 'unapproved, for a test',
});

interface OfferedTenant {
  readonly tenant: Tenant;
  /** In the tenant, with the pod and the Service `web`. */
  readonly space: Space;
  /** On the host, with what the tenant imports. */
  readonly shared: Space;
  /** The workload namespace, which the host's administrator made. */
  readonly workloads: Space;
}

/** A tenant that uses all that its host offers. */
export function useOffers(): () => OfferedTenant {
  let made: OfferedTenant;
  beforeAll(async () => {
    await host.create(core.CUSTOM_DEFINITIONS, ROUTE_DEFINITION);
    const namespace = await createNamespace('offers');
    const plainHost = hostTarget();
    const [shared, workloads] = await Promise.all([plainHost.namespace(), plainHost.namespace()]);
    await host.patch(
      core.NAMESPACES,
      { name: workloads.name },
      { metadata: { labels: { 'nested.cluster.x-k8s.io/workloads-for': namespace } } },
    );
    const imports = [
      { kind: 'Secret' as const, namespace: shared.name, name: 'registry', toNamespace: 'platform' },
      { kind: 'ConfigMap' as const, namespace: shared.name, name: 'trust', toNamespace: 'platform', toName: 'roots' },
      { kind: 'Service' as const, namespace: shared.name, name: 'cache', toNamespace: 'platform' },
    ];
    const references = [
      { path: 'spec.users[].passwordSecret', kind: 'Secret' as const },
      { path: 'spec.notify', kind: 'Service' as const },
      { path: 'spec.connectionSecret', kind: 'Secret' as const, madeByHost: true },
    ];
    await allow(namespace, {
      hostnames: [`*.${DOMAIN}`],
      gateways: [GATEWAY],
      priorityClasses: [id],
      runtimeClasses: [id],
      serviceAccounts: [{ name: 'cloud', podLabels: { identity: 'on' } }],
      imports: imports.map(({ kind }) => ({ kind, namespace: shared.name, name: '*' })),
      customResources: [{ name: DEFINITION, references }],
    });
    const infrastructure = {
      workloadNamespace: workloads.name,
      ingress: { allowedHostnames: [`*.${DOMAIN}`], allowedGateways: [GATEWAY] },
      pods: {
        priorityClasses: { urgent: id },
        allowedRuntimeClasses: [id],
        serviceAccounts: [{ namespace: 'shop', name: 'api', hostName: 'cloud' }],
      },
      imports,
    };
    const tenant = await createTenant({ namespace, name: 'demo', workers: 1, infrastructure });
    const space = await spaceIn(tenant);
    await space.create(core.SERVICES, 'web', { spec: serviceSpec('web') });
    await space.runPod('web');
    made = { tenant, space, shared, workloads };
  });
  return () => made;
}

/** The last test deletes the tenant. */
export function offers(given: () => OfferedTenant, provider: Provider): void {
  describe('that uses all that its host offers', () => {
    test.concurrent('a pod gets the identity, priority and runtime that it is mapped to, and is told of what is not', async () => {
      const { tenant, space, workloads } = given();
      await host.create(PRIORITIES, { metadata: { name: id }, value: 7, preemptionPolicy: 'Never' });
      await host.create(core.RUNTIME_CLASSES, {
        metadata: { name: id },
        handler: 'runc',
        overhead: { podFixed: { memory: '1Mi' } },
      });
      await workloads.create(core.SERVICE_ACCOUNTS, 'cloud', {});
      for (const name of ['urgent', 'unlisted'])
        await tenant.client.create(PRIORITIES, { metadata: { name }, value: 1_000_000 });
      await tenant.client.create(core.RUNTIME_CLASSES, { metadata: { name: 'unlisted' }, handler: 'runc' });
      await eventually(() => read(core.RUNTIME_CLASSES, { name: id }, tenant.client));
      const shop = await space.target.namespace('shop');
      await shop.create(core.SERVICE_ACCOUNTS, 'api', {});

      const mapped = await shop.runPod('mapped', {
        serviceAccountName: 'api',
        priorityClassName: 'urgent',
        runtimeClassName: id,
      });
      expect(await untilOnHost(tenant, core.PODS, mapped)).toMatchObject({
        metadata: { labels: { identity: 'on' } },
        spec: {
          serviceAccountName: 'cloud',
          automountServiceAccountToken: false,
          priority: 7,
          overhead: { memory: '1Mi' },
        },
      });
      const plain = await shop.runPod(
        'plain',
        { priorityClassName: 'unlisted' },
        { annotations: { 'k8s.v1.cni.cncf.io/networks': 'storage' } },
      );
      expect((await untilOnHost(tenant, core.PODS, plain)).spec).toMatchObject({
        serviceAccountName: 'capn-workload',
        priority: -9,
      });
      await shop.untilEvent(plain, 'NotAllowed', /PriorityClass unlisted.*spec\.pods\.priorityClasses/);
      await shop.untilEvent(plain, 'NotAllowed', /k8s\.v1\.cni\.cncf\.io\/networks.*spec\.allowedAnnotations/);
      await shop.untilEvent(
        await shop.createPod('runtime', { runtimeClassName: 'unlisted' }),
        'NotAllowed',
        /spec\.pods\.allowedRuntimeClasses/,
      );
    });

    test.concurrent('imports follow the host, and edits in the tenant are undone', async () => {
      const { tenant, shared } = given();
      await untilCondition(NESTED_CLUSTERS, tenant, 'ImportsReady', {
        reason: 'ImportUnavailable',
        message: /Secret .*registry does not exist/,
      });
      const source = await shared.create(core.SECRETS, 'registry', {
        type: 'kubernetes.io/basic-auth',
        data: encodeSecretData({ password: 'first' }),
      });
      await shared.create(core.CONFIG_MAPS, 'trust', { data: { root: 'one' } });
      await shared.create(core.SERVICES, 'cache', { spec: serviceSpec('cache') });
      await untilCondition(NESTED_CLUSTERS, tenant, 'ImportsReady');
      const copy = { namespace: 'platform', name: 'registry' };
      const untilPassword = (password: string) =>
        eventually(async () =>
          expect(await read(core.SECRETS, copy, tenant.client)).toMatchObject({
            type: source.type,
            data: encodeSecretData({ password }),
          }),
        );
      await untilPassword('first');
      await eventually(async () =>
        expect((await read(core.CONFIG_MAPS, { ...copy, name: 'roots' }, tenant.client)).data).toEqual({ root: 'one' }),
      );

      await tenant.client.patch(core.SECRETS, copy, { data: encodeSecretData({ password: 'edited' }) });
      await untilPassword('first');
      await tenant.client.delete(core.SECRETS, { metadata: copy });
      await untilPassword('first');
      expect(await shared.read(core.SECRETS, 'registry')).toEqual(source);
      await shared.patch(core.SECRETS, 'registry', { data: encodeSecretData({ password: 'second' }) });
      await untilPassword('second');
      await host.delete(core.SECRETS, source);
      await eventually(async () => expect(await tenant.client.get(core.SECRETS, copy)).toBeUndefined());
    });

    // From here on one at a time: these settings restart the tenant's sync.

    test("a custom resource goes to the host's operator with its references, and its status and Secret come back", async () => {
      const { tenant, space, workloads } = given();
      await patchCluster(tenant, { customResources: [DEFINITION] });
      await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady', { message: /does not serve/ });
      await host.create(core.CUSTOM_DEFINITIONS, definitionOf(DOMAIN, 'Database', 'databases'));
      await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady', {
        message: /no rights.*aggregate-to-workloads/,
      });
      await host.create(core.CLUSTER_ROLES, {
        metadata: { name: id, labels: { 'nested.cluster.x-k8s.io/aggregate-to-workloads': 'true' } },
        rules: [
          {
            apiGroups: [DOMAIN],
            resources: ['databases'],
            verbs: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
          },
        ],
      });
      await untilCondition(NESTED_CLUSTERS, tenant, 'CustomResourcesReady');

      await space.create(core.SECRETS, 'password', { data: encodeSecretData({ password: 'secret' }) });
      const spec = { size: 1, users: [{ passwordSecret: 'password' }], notify: 'web', connectionSecret: 'connection' };
      const database = await eventually(() => space.create(DATABASES, 'orders', { spec }));

      // This process is the operator.
      const seen = await untilOnHost(tenant, DATABASES, database);
      const { users, notify, connectionSecret } = seen.spec as typeof spec;
      await workloads.until(core.SECRETS, users[0]?.passwordSecret ?? '', {
        data: encodeSecretData({ password: 'secret' }),
      });
      expect((await workloads.read(core.SERVICES, notify)).spec?.clusterIP).toBe(
        (await space.read(core.SERVICES, 'web')).spec?.clusterIP,
      );
      await workloads.create(core.SECRETS, connectionSecret, { data: encodeSecretData({ url: 'db://orders' }) });
      await workloads.patch(DATABASES, seen.metadata.name, {
        metadata: { finalizers: ['example.test/operator'] },
        spec: { defaulted: true },
      });
      await workloads.patch(
        DATABASES,
        seen.metadata.name,
        { status: { observedGeneration: 2, secret: connectionSecret } },
        'status',
      );
      await space.until(DATABASES, 'orders', { status: { observedGeneration: 1, secret: 'connection' } });
      await space.until(core.SECRETS, 'connection', (secret) => expect(secretText(secret, 'url')).toBe('db://orders'));

      await space.patch(DATABASES, 'orders', { spec: { size: 2, notify: null } });
      await workloads.until(DATABASES, seen.metadata.name, (now) =>
        expect(now.spec).toEqual({ size: 2, users, connectionSecret, defaulted: true }),
      );
      await tenant.client.delete(DATABASES, database);
      await workloads.until(DATABASES, seen.metadata.name, { metadata: { deletionTimestamp: expect.any(String) } });
      await space.read(DATABASES, 'orders');
      await workloads.patch(DATABASES, seen.metadata.name, { metadata: { finalizers: null } });
      await space.untilGone(DATABASES, database);

      await allow(tenant.namespace, { annotations: [HOSTNAME] });
      await patchCluster(tenant, { allowedAnnotations: [HOSTNAME] });
      const left = await space.create(DATABASES, 'left', {
        metadata: { annotations: { [HOSTNAME]: 'bank.test' } },
        spec: {},
      });
      await space.untilEvent(left, 'NotAllowed', /hostname bank\.test.*allowedHostnames/);
      expect((await untilOnHost(tenant, DATABASES, left)).metadata.annotations).not.toHaveProperty([HOSTNAME]);
    });

    test("the Cluster's deletion leaves the host's namespace with only what its administrator put there", async () => {
      const { tenant, space, workloads } = given();
      expect(await workloadNamespace(tenant)).toBe(workloads.name);
      const backend = { service: { name: 'web', port: { number: 80 } } };
      const rules = [{ host: `shop.${DOMAIN}`, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }];
      await untilOnHost(tenant, core.INGRESSES, await space.create(core.INGRESSES, 'shop', { spec: { rules } }));
      const spec = {
        parentRefs: [GATEWAY],
        hostnames: [`route.${DOMAIN}`],
        rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
      };
      await untilOnHost(tenant, ROUTES, await eventually(() => space.create(ROUTES, 'route', { spec })));

      await untilOnHost(tenant, core.PODS, await space.createPod('slow', { terminationGracePeriodSeconds: 3600 }));
      await workloads.createPod('bystander');

      // No pod is deleted until a second request has come, which it never would if each waited for the one before.
      const graces: number[] = [];
      provider.manager.intercept = async (request, send) => {
        if (request.method !== 'DELETE' || !request.path.includes(`/namespaces/${workloads.name}/pods`)) return send();
        graces.push(JSON.parse(request.body ?? '').gracePeriodSeconds);
        await eventually(() => expect(graces.length).toBeGreaterThan(1), 600);
        return send();
      };
      await deleteCluster(tenant).finally(() => (provider.manager.intercept = undefined));
      expect(new Set(graces)).toEqual(new Set([5]));
      const kinds =
        'all,ingresses,networkpolicies,httproutes,configmaps,serviceaccounts,rolebindings,resourcequotas,limitranges';
      const left = await workloads.kubectl(['get', `${kinds},${DEFINITION}`, '--output=name']);
      expect(left.trim().split('\n').sort()).toEqual([
        'configmap/kube-root-ca.crt',
        'pod/bystander',
        'serviceaccount/cloud',
        'serviceaccount/default',
      ]);
      expect(await workloads.list(core.SECRETS, 'nested.cluster.x-k8s.io/tenant')).toEqual([]);
    });
  });
}
