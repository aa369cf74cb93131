import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTERS, MACHINES } from '../../../src/api/cluster-api.js';
import { type AllowanceSpec, NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_BACKUPS, type NestedBackup } from '../../../src/api/nested-backup.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../src/api/nested-machine.js';
import { NESTED_RESTORES, type NestedRestore } from '../../../src/api/nested-restore.js';
import { isPickedPort } from '../../../src/controllers/control-plane/exposure/load-balancer.js';
import { findCondition } from '../../../src/kube/conditions.js';
import * as core from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { ROOT } from '../../support/in-process/host.js';
import { useProvider } from '../../support/in-process/provider.js';
import {
  applyCluster,
  type ClusterName,
  read,
  type Tenant,
  untilCondition,
  untilGone,
} from '../../support/in-process/tenant.js';
import { classVariables } from './bounds/class-variables.js';
import { scheduleRights } from './bounds/schedule-rights.js';

// One tenant, which starts with an allowance and ends without. The tests run in order.

const provider = useProvider();
const namespace = 'team';
const front = { namespace, name: 'demo-apiserver' };
const etcd = { namespace, name: 'demo-etcd' };
const LARGE = { resources: { limits: { memory: '64Gi' } } };
const CRITICAL = 'system-cluster-critical';
let tenant: Tenant;

const allow = (name: string, spec: AllowanceSpec) =>
  provider.host.client.create(NESTED_ALLOWANCES, { metadata: { name }, spec: { namespaces: [namespace], ...spec } });
const disallow = (name: string) => provider.host.client.delete(NESTED_ALLOWANCES, { metadata: { name } });
const patch = (spec: object) => provider.host.client.patch(NESTED_CONTROL_PLANES, tenant, { spec });
const untilRefused = (cluster: ClusterName, message: RegExp, type = 'SettingsAllowed') =>
  untilCondition(
    provider.host.client,
    NESTED_CONTROL_PLANES,
    cluster,
    type,
    { reason: 'BeyondAllowance', message },
    20,
  );
const untilAllowed = () =>
  untilCondition(provider.host.client, NESTED_CONTROL_PLANES, tenant, 'SettingsAllowed', { status: 'True' }, 20);

async function workloads(of = namespace) {
  const { client } = provider.host;
  const lists = [client.list(core.DEPLOYMENTS, { namespace: of }), client.list(core.STATEFUL_SETS, { namespace: of })];
  return (await Promise.all(lists)).flat().map(({ spec }) => spec);
}

beforeAll(async () => {
  await allow('pods', { controlPlane: { resources: { memory: '64Gi' }, taints: ['reserved'] } });
  await allow('priority', { controlPlane: { priorityClasses: [CRITICAL] } });
  tenant = await provider.createTenant({
    namespace,
    name: 'demo',
    workers: 1,
    controlPlane: {
      controllerManager: LARGE,
      placement: { priorityClassName: CRITICAL, tolerations: [{ key: 'reserved', operator: 'Exists' }] },
    },
    edit: (objects) => {
      const workers = objects.find(({ kind }) => kind === 'MachineDeployment');
      for (const [index, one] of [workers, structuredClone(workers)].entries()) {
        if (!one) throw new Error('the template has no MachineDeployment');
        const { spec } = (one.spec as { template: { spec: object } }).template;
        one.metadata.name = index ? 'lab-b' : 'lab-a';
        Object.assign(spec, { failureDomain: one.metadata.name });
        if (index) objects.push(one);
      }
    },
  });
  await eventually(async () => expect(await workloads()).toHaveLength(4));
});

describe('a zone that loses its host nodes', () => {
  const setHostNode = (status: string) =>
    provider.host.client.patch(
      core.NODES,
      { name: 'node-2' },
      { status: { conditions: [{ type: 'Ready', status }] } },
      { subresource: 'status' },
    );
  const cordonHostNode = (unschedulable: boolean) =>
    provider.host.client.patch(core.NODES, { name: 'node-2' }, { spec: { unschedulable } });
  const placesOfWeb = async () =>
    (await tenant.client.list(core.PODS, { labelSelector: 'app=web' })).map(
      ({ spec, status }) => `${spec?.nodeName?.slice(0, 5)} ${status?.phase}`,
    );

  test('makes its Machine and Node not Ready, moves the pods that are stuck there, and recovers', async () => {
    const { client } = provider.host;
    const { metadata, spec } = await eventually(async () => {
      const machines = await client.list(MACHINES, { namespace });
      expect(machines.filter(({ status }) => status?.nodeRef)).toHaveLength(2);
      return read(client, MACHINES, {
        namespace,
        name: 'none',
        ...machines.find((one) => one.spec.failureDomain === 'lab-b')?.metadata,
      });
    });
    const nested = { namespace, name: spec.infrastructureRef.name };
    const nodeState = async () => {
      const node = await read(tenant.client, core.NODES, { name: metadata.name });
      return [findCondition(node, 'Ready')?.status, node.spec?.taints ?? []];
    };
    await eventually(async () => expect(await nodeState()).toEqual(['True', []]), 30);

    await cordonHostNode(true);
    const preference = {
      matchExpressions: [{ key: 'topology.kubernetes.io/zone', operator: 'In', values: ['lab-b'] }],
    };
    const affinity = {
      nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] },
    };
    const labels = { app: 'web' };
    const template = { metadata: { labels }, spec: { affinity, containers: [{ name: 'web', image: 'web' }] } };
    await tenant.client.create(core.DEPLOYMENTS, {
      metadata: { namespace: 'default', name: 'web' },
      spec: { selector: { matchLabels: labels }, template },
    });
    await eventually(async () => expect(await placesOfWeb()).toEqual(['lab-b Pending']), 30);

    await setHostNode('Unknown');
    const unreachable = { key: 'node.kubernetes.io/unreachable', effect: 'NoSchedule' };
    await eventually(async () => expect(await nodeState()).toEqual(['Unknown', [unreachable]]), 15);
    await untilCondition(client, NESTED_MACHINES, nested, 'Ready', { reason: 'NoReadyHostNode', message: /lab-b/ }, 15);
    await untilCondition(client, MACHINES, metadata, 'NodeReady', { message: /No host node/ }, 15);
    await eventually(async () => expect(await placesOfWeb()).toEqual(['lab-a Running']), 30);

    await cordonHostNode(false);
    await setHostNode('True');
    await eventually(async () => expect(await nodeState()).toEqual(['True', []]), 15);
    await untilCondition(client, NESTED_MACHINES, nested, 'Ready', { status: 'True' }, 15);
  });
});

test('a new control plane that asks for too much is not started, and says all that it needs', async () => {
  const greedy = { namespace: 'greedy', name: 'demo' };
  const extraVolumes = [{ name: 'key', mountPath: '/key', secret: { secretName: 'other-ca' } }];
  await applyCluster(provider.host, {
    ...greedy,
    controlPlane: {
      replicas: 5,
      apiServer: { image: 'example.test/any', resources: { requests: { memory: '64Gi' } }, extraVolumes },
      placement: { priorityClassName: 'system-cluster-critical', tolerations: [{ operator: 'Exists' }] },
    },
  });
  await untilRefused(greedy, /replicas: 5.*system-cluster-critical.*taints.*example.test\/any.*64Gi.*other-ca/);
  await untilRefused(greedy, /not been started/, 'Available');
  expect(await workloads('greedy')).toEqual([]);
});

describe('a backup that a control plane names', () => {
  const storage = {
    s3: { endpoint: 'http://127.0.0.1:1', bucket: 'none', secretName: 'a' },
    passphraseSecretName: 'a',
  };
  const restoreFrom = { backupName: 'neighbour' };
  const prepareMove = { controlPlaneUID: 'other', storage };
  const kubectl = (words: string, input?: string) =>
    provider.host.kubectl(['-n', 'clones', ...words.split(' ')], { input });
  const grant = async (resource: string) => {
    await kubectl(`create role ${resource} --verb=get,create,patch --resource=${resource}`);
    await kubectl(`create rolebinding ${resource} --role=${resource} --user=maker`);
  };
  const applyAsMaker = (spec: object, flags = '--dry-run=server') => {
    const { apiVersion, kind } = NESTED_CONTROL_PLANES;
    const object = { apiVersion, kind, metadata: { name: 'copy' }, spec: { version: 'v1.34.3', ...spec } };
    return kubectl(`apply --validate=false --as=maker ${flags} -f -`, JSON.stringify(object));
  };

  beforeAll(async () => {
    await provider.host.client.create(core.NAMESPACES, { metadata: { name: 'clones' } });
    await grant('nestedcontrolplanes');
  });

  test('takes the right to make restores or backups, from whoever sets or changes it', async () => {
    await eventually(() => applyAsMaker({}));
    await expect(applyAsMaker({ restoreFrom })).rejects.toThrow('the right to create nestedrestores');
    await expect(applyAsMaker({ prepareMove })).rejects.toThrow('the right to create nestedbackups');

    // As clusterctl move does for an administrator.
    await provider.host.client.create(NESTED_CONTROL_PLANES, {
      metadata: { namespace: 'clones', name: 'copy' },
      spec: { version: 'v1.34.3', restoreFrom, prepareMove },
    });
    await applyAsMaker({ restoreFrom, prepareMove, replicas: 2 });
    const other = { restoreFrom: { backupName: 'other' } };
    await expect(applyAsMaker(other)).rejects.toThrow('the right to create nestedrestores');
    await grant('nestedrestores');
    await eventually(() => applyAsMaker(other));
  });

  test("cannot be set with Cluster API's rights, by a ClusterClass", async () => {
    const usual = '{op: add, path: /spec/template/spec/imageRegistry, valueFrom: {variable: imageRegistry}}';
    const patched = '{op: add, path: /spec/template/spec/restoreFrom, value: {backupName: neighbour}}';
    const clusterClass = readFileSync(join(ROOT, 'templates/clusterclass-nested.yaml'), 'utf8');
    await kubectl('apply --validate=false -f -', clusterClass.replace(usual, patched));
    const cluster = { namespace: 'clones', name: 'classy' };
    const variables = [{ name: 'imageRegistry', value: 'registry.k8s.io' }];
    const spec = { topology: { classRef: { name: 'nested' }, version: 'v1.34.3', variables } };
    const { apiVersion, kind } = CLUSTERS;
    await kubectl('create --validate=false -f -', JSON.stringify({ apiVersion, kind, metadata: cluster, spec }));
    const { client } = provider.host;
    await untilCondition(client, CLUSTERS, cluster, 'TopologyReconciled', { message: /ClusterClass cannot set/ }, 30);
    expect(await client.get(NESTED_CONTROL_PLANES, cluster)).toBeUndefined();
    await client.delete(CLUSTERS, { metadata: cluster });
  });
});

classVariables(provider);
scheduleRights(provider);

describe('an exposure', () => {
  const expose = (host: string, annotations: object | null = null) =>
    patch({ exposure: { type: 'Ingress', host, ingress: { annotations } } });
  const served = async () => (await provider.host.client.get(core.INGRESSES, front))?.spec?.rules?.[0]?.host;
  const untilServed = (hostname: string) => eventually(async () => expect(await served()).toBe(hostname), 20);
  const hostIngress = (host: string) =>
    provider.host.client.create(core.INGRESSES, {
      metadata: { namespace: 'default', name: host },
      spec: { rules: [{ host }] },
    });

  test('gets a free hostname, keeps it, and gets none that another namespace holds', async () => {
    await hostIngress('bank.test');
    await allow('others', { namespaces: ['others'], hostnames: ['*.others.test'] });
    await expose('free.test');
    await untilServed('free.test');
    await hostIngress('free.test');
    await expose('Bank.test');
    await untilRefused(tenant, /bank\.test in hostnames/, 'EndpointReady');
    await expose('api.others.test');
    await untilRefused(tenant, /api\.others\.test in hostnames/);
    expect(await served()).toBe('free.test');
  });

  test('goes to only one of two namespaces that ask for it at the same moment', async () => {
    const { client } = provider.host;
    // No node has this label, so their pods cost nothing.
    const controlPlane = {
      placement: { nodeSelector: { absent: 'true' } },
      exposure: { type: 'Ingress', host: 'both.test' },
    } as const;
    const rivals = ['first', 'second'].map((one) => ({ namespace: one, name: 'demo' }));
    await provider.manager.without(() =>
      Promise.all(rivals.map((one) => applyCluster(provider.host, { ...one, controlPlane }))),
    );
    await eventually(async () => {
      const states = rivals.map(async (one) => {
        const ingress = await client.get(core.INGRESSES, { ...front, namespace: one.namespace });
        const allowed = findCondition(await read(client, NESTED_CONTROL_PLANES, one), 'SettingsAllowed');
        return `${allowed?.status} ${ingress ? 'served' : 'not served'}`;
      });
      expect((await Promise.all(states)).sort()).toEqual(['False not served', 'True served']);
    }, 20);
  });

  describe('of a control plane that has been deleted without its parts', () => {
    const balanced = { namespace: 'second', name: 'demo' };
    const routed = { namespace: 'first', name: 'demo' };
    const service = () => read(provider.host.client, core.SERVICES, { ...front, namespace: balanced.namespace });
    const untilType = (type: string) => eventually(async () => expect((await service()).spec?.type).toBe(type), 20);
    const second = { namespace: balanced.namespace, name: 'demo-apiserver-lb' };
    const secondPorts = async () =>
      (await read(provider.host.client, core.SERVICES, second)).spec?.ports?.map(({ port }) => port);
    const showAtNode = async (name: typeof second) => {
      const status = { loadBalancer: { ingress: [{ ip: '10.99.0.11' }] } };
      await provider.host.client.patch(core.SERVICES, name, { status }, { subresource: 'status' });
    };

    test("first leaves 6443 and 443 for a free port once its load balancer shows a node's address", async () => {
      const { client } = provider.host;
      await client.patch(NESTED_CONTROL_PLANES, balanced, { spec: { exposure: { type: 'LoadBalancer' } } });
      await untilType('LoadBalancer');
      await showAtNode({ ...front, namespace: balanced.namespace });
      await untilType('ClusterIP');
      const picked = await eventually(secondPorts, 20);
      expect(picked?.map(isPickedPort)).toEqual([true]);
      // Neither Service shows that address now.
      await client.patch(NESTED_CONTROL_PLANES, balanced, { spec: { exposure: { service: { port: 8443 } } } });
      await untilRefused(balanced, /8443 in loadBalancerPorts/);
      expect([(await service()).spec?.type, await secondPorts()]).toEqual(['ClusterIP', picked]);
      await allow('ports', { namespaces: [balanced.namespace], loadBalancerPorts: ['8443'] });
      await eventually(async () => expect(await secondPorts()).toEqual([8443]), 20);
    });

    test('is withdrawn all the same', async () => {
      const { client } = provider.host;
      const route = { ...front, namespace: routed.namespace };
      await showAtNode(second);
      await client.patch(NESTED_CONTROL_PLANES, routed, { spec: { exposure: { host: 'first.test' } } });
      await eventually(async () => {
        expect((await read(client, core.INGRESSES, route)).spec?.rules?.[0]?.host).toBe('first.test');
      }, 20);
      await provider.manager.without(async () => {
        for (const metadata of [routed, balanced]) {
          await client.patch(NESTED_CONTROL_PLANES, metadata, { metadata: { finalizers: null } });
          await provider.host.kubectl(['delete', 'ncp', metadata.name, '-n', metadata.namespace, '--cascade=orphan']);
        }
      });
      const { clusterIP } = (await service()).spec ?? {};
      await read(client, core.INGRESSES, route);
      await disallow('ports');
      await allow('first', { namespaces: ['others'], hostnames: ['first.test'] });
      await untilGone(client, core.INGRESSES, route);
      await untilGone(client, core.SERVICES, second);
      await untilType('ClusterIP');
      expect((await service()).spec?.clusterIP).toBe(clusterIP);
    });
  });

  test('is withdrawn with its allowance, however long the spec has grown', async () => {
    await allow('names', { hostnames: ['bank.test'] });
    await expose('bank.test');
    await untilServed('bank.test');
    await patch({ scheduler: { extraArgs: Array(25).fill({ name: 'v', value: 'a'.repeat(8192) }) } });
    await untilRefused(tenant, /not been applied.*Shorten the settings of the pods/);
    await disallow('names');
    await eventually(async () => expect(await served()).toBeUndefined(), 20);
    await patch({ scheduler: null });
  });

  test('is withdrawn with its allowance, even while the Cluster is paused', async () => {
    const { client } = provider.host;
    await allow('names', { hostnames: ['bank.test'] });
    await expose('bank.test');
    await untilServed('bank.test');
    await client.patch(CLUSTERS, tenant, { spec: { paused: true } });
    await untilCondition(client, NESTED_CONTROL_PLANES, tenant, 'Paused');
    await disallow('names');
    try {
      await untilRefused(tenant, /not exposed/, 'EndpointReady');
      expect(await served()).toBeUndefined();
    } finally {
      await client.patch(CLUSTERS, tenant, { spec: { paused: false } });
    }
  });

  test('comes with its annotations as soon as they are allowed', async () => {
    await expose('api.test', { 'example.test/guard': 'on' });
    await untilRefused(tenant, /example\.test\/guard in controlPlane\.annotations/);
    expect(await served()).toBeUndefined();
    await allow('annotations', { controlPlane: { annotations: ['example.test/*'] } });
    await untilServed('api.test');
    await untilAllowed();
  });
});

describe('a control plane whose priority class is taken back', () => {
  const until = (type: string) => untilCondition(provider.host.client, NESTED_CONTROL_PLANES, tenant, type);

  test('runs on, and gets no further or changed pod', async () => {
    const before = await workloads();
    await disallow('priority');
    await untilRefused(tenant, /keeps running.*system-cluster-critical/);
    await patch({ replicas: 3, scheduler: { extraArgs: [{ name: 'v', value: '2' }] } });
    await untilRefused(tenant, /Changes have not been applied/);
    expect(await workloads()).toEqual(before);
    await patch({ replicas: 1, scheduler: null });
  });

  test('wakes without the class, and is not restarted when its spec gives it up', async () => {
    await patch({ sleep: { after: new Date().toISOString(), stopWorkloads: true } });
    await until('Asleep');
    await patch({ sleep: { wakeAfter: new Date().toISOString() } });
    await until('Available');
    const woken = await workloads();
    expect(woken.map((one) => [one?.replicas, one?.template.spec?.priorityClassName])).toEqual(
      Array(4).fill([1, undefined]),
    );
    await patch({ placement: { priorityClassName: null } });
    await untilAllowed();
    expect(await workloads()).toEqual(woken);
  });
});

describe('a control plane from before the bounds', () => {
  let before: unknown;
  const forgetAccepted = () =>
    provider.host.client.patch(core.STATEFUL_SETS, etcd, {
      metadata: { annotations: { 'nested.cluster.x-k8s.io/accepted-settings': null } },
    });

  test('runs on as it is, and says what its allowance needs', async () => {
    before = await workloads();
    await provider.manager.without(() => Promise.all([forgetAccepted(), disallow('pods'), disallow('annotations')]));
    await untilRefused(tenant, /keeps running.*reserved in controlPlane\.taints.*memory: 64Gi.*example\.test\/guard/);
    await read(provider.host.client, core.INGRESSES, front);
    expect(await workloads()).toEqual(before);
  });

  test('cannot pass off a change as something that it had', async () => {
    await provider.manager.without(async () => {
      await forgetAccepted();
      await patch({ replicas: 5, placement: { tolerations: [{ operator: 'Exists' }] }, etcd: { image: 'any.test/a' } });
    });
    await untilRefused(tenant, /not been applied.*replicas: 5.*\* in controlPlane\.taints.*any\.test\/a/);
    expect(await workloads()).toEqual(before);
  });

  test('gives its backup and restore Jobs only what was accepted', async () => {
    const { client } = provider.host;
    const stringData = { passphrase: 'a', AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'a' };
    await client.create(core.SECRETS, { metadata: { namespace, name: 'keys' }, stringData });
    const s3 = { endpoint: 'http://127.0.0.1:1', bucket: 'none', secretName: 'keys' };
    const storage = { s3, passphraseSecretName: 'keys' };
    // The Jobs need only be made.
    provider.host.kubelet.ignores = ({ metadata }) => !!metadata.labels?.['job-name'];
    const metadata = { namespace, name: 'one' };
    await client.create<NestedBackup>(NESTED_BACKUPS, { metadata, spec: { clusterName: 'demo', storage } });
    const source = { storage, file: 'a' };
    await client.create<NestedRestore>(NESTED_RESTORES, { metadata, spec: { clusterName: 'demo', source } });
    const tolerations = [{ key: 'reserved', operator: 'Exists' }];
    await eventually(async () => {
      const jobs = await client.list(core.JOBS, { namespace });
      expect(jobs.map(({ spec }) => spec?.template.spec?.tolerations)).toEqual([tolerations, tolerations]);
    }, 20);
  });

  test('gets what it asked for once an allowance gives it', async () => {
    await patch({ replicas: 1, placement: null, etcd: { image: null }, exposure: null, scheduler: LARGE });
    await untilRefused(tenant, /spec\.scheduler\.resources/);
    expect(await workloads()).toEqual(before);
    await allow('pods', { controlPlane: { resources: { memory: '64Gi' } } });
    await untilAllowed();
    const { spec } = await read(provider.host.client, core.STATEFUL_SETS, etcd);
    expect(spec?.template.spec?.tolerations).toBeUndefined();
  });
});
