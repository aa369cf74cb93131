import { beforeAll, describe, expect, test } from '@jest/globals';
import { CLUSTER_CLASSES, CLUSTERS, PAUSED_ANNOTATION } from '../../../src/api/cluster-api.js';
import {
  componentLabels,
  DELETION_PROTECTION_LABEL,
  isPoolMember,
  MEMBER_ANNOTATION,
  POOL_LABEL,
} from '../../../src/api/labels.js';
import { QUOTA_NAME } from '../../../src/api/names.js';
import { NESTED_ALLOWANCES, type NestedAllowance } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS } from '../../../src/api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from '../../../src/api/nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { sleep } from '../../../src/kube/clock.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { ifFound } from '../../../src/kube/errors.js';
import { isDeleting, type Resource } from '../../../src/kube/objects.js';
import {
  CLAIMS,
  CONFIG_MAPS,
  EVENTS,
  NAMESPACES,
  PERSISTENT_VOLUMES,
  PODS,
  QUOTAS,
  STATEFUL_SETS,
} from '../../../src/kube/resources.js';
import { BUNDLE } from '../../support/capn.js';
import { eventually } from '../../support/eventually.js';
import { allow, createNamespace, host, read, untilGone } from '../../support/host.js';
import { managerOn } from '../../support/in-process/processes.js';
import { useProvider } from '../../support/in-process/provider.js';
import { untilCondition } from '../../support/in-process/tenant.js';
import { runbook } from '../../support/runbook.js';
import { run } from '../../support/shell.js';
import { createUser, failureOf, type User } from '../../support/users.js';
import { claimSpec } from '../../support/workloads/manifests.js';

const provider = useProvider();
let namespace: string;
let owner: User;
let viewer: User;
let alice: User;
let bob: User;

beforeAll(async () => {
  namespace = await createNamespace('team');
  [owner, viewer, alice, bob] = await Promise.all([
    createUser(namespace, 'owner', 'capn-system-owner'),
    // Kubernetes' own role, into which ours is aggregated.
    createUser(namespace, 'viewer', 'view'),
    createUser(namespace, 'alice', 'capn-system-claimer'),
    createUser(namespace, 'bob', 'capn-system-claimer'),
  ]);
});

const at = (name: string) => ({ namespace, name });
const { apiVersion, kind } = NESTED_CLUSTER_CLAIMS;
const claimOf = (name: string, spec: object) => ({
  apiVersion,
  kind,
  metadata: { name },
  spec: { poolName: 'ci', ...spec },
});
const referenceTo = (name: string) => ({ apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'NestedCluster', name });
const lifetimeOf = async (name: string) => (await read(NESTED_CLUSTERS, at(name))).status?.lifetime;
const patchCluster = (name: string, spec: object) => host.patch(NESTED_CLUSTERS, at(name), { spec });
const untilRefused = (name: string, message: RegExp) =>
  untilCondition(host, NESTED_CONTROL_PLANES, at(name), 'Available', { reason: 'NotAdmitted', message });

test('the roles of the manual exist, and only the safe ones are aggregated', async () => {
  await runbook('how-to/teams', 'Bind the roles', namespace);
  const can = (who: string, ...what: string[]) =>
    provider.host.kubectl(['auth', 'can-i', ...what, '-n', namespace, '--as=someone', `--as-group=${who}`]).then(
      () => true,
      () => false,
    );
  await provider.host.kubectl([
    'create',
    'rolebinding',
    'admins',
    '--clusterrole=admin',
    '--group=admins',
    '-n',
    namespace,
  ]);
  const rights = [
    ['list', 'clusters'],
    ['create', 'nestedclusterclaims'],
    ['create', 'clusters'],
    ['patch', 'nestedclusters', '--subresource=status'],
  ];
  const table = await Promise.all(
    ['auditors', 'developers', 'admins', 'platform'].map((who) => Promise.all(rights.map((what) => can(who, ...what)))),
  );
  expect(table).toEqual([
    [true, false, false, false],
    [false, true, false, false],
    [true, false, false, false],
    [true, true, true, false],
  ]);
});

describe('a tenant with a lifetime, under totals', () => {
  let allowance: NestedAllowance;
  const cpuQuota = async () => {
    const { status } = await read(NESTED_CLUSTERS, at('demo'));
    return (await read(QUOTAS, { namespace: status?.workloadNamespace, name: QUOTA_NAME })).spec?.hard?.[
      'requests.cpu'
    ];
  };

  test('is made, extended and listed by its owner, and only listed by a viewer', async () => {
    const totals = { clusters: 2, quota: { 'requests.cpu': 3 } };
    allowance = await allow(namespace, { longestLifetimeSeconds: 12 * 3600, quota: { 'requests.cpu': 2 }, totals });
    const output = await runbook('how-to/lifetimes', 'Set and extend a lifetime', namespace, owner.env);
    expect(output).toMatch(/demo is ready.*demo now ends at 2.*TIME-LEFT\ndemo +Available .* 9h$/ms);
    expect(await viewer.kubectl('get', 'nestedclusters')).toMatch(/TIME LEFT.*\ndemo .* 9h /);
    await eventually(async () =>
      expect(await viewer.capn('list', '-o', 'wide')).toMatch(
        /PODS +CPU +MEMORY +STORAGE\ndemo .* 9h +1 +\d+m +\d+MiB +0B$/m,
      ),
    );
    for (const args of [
      ['extend', 'demo', '1h'],
      ['delete', 'demo'],
      ['connect', 'demo'],
      ['sleep', 'demo'],
      ['create', 'other'],
      ['claim', 'ci'],
    ])
      await expect(viewer.capn(...args)).rejects.toThrow(/forbidden|no pool/);
    await expect(owner.capn('extend', 'demo', '1d')).rejects.toThrow(/lifetime of at most 43200 s. It ends at/);
    expect((await lifetimeOf('demo'))?.timeLeft).toBe('11h');
    expect((await read(NESTED_CLUSTERS, at('demo'))).spec?.lifetime?.extensionSeconds).toBe(4 * 3600);
  });

  test('keeps the next one from starting until that has a lifetime and its quota fits', async () => {
    await expect(owner.capn('create', 'second')).rejects.toThrow(
      /needs a spec.lifetime of at most 43200 seconds.*less than 2 is left/s,
    );
    await patchCluster('second', { lifetime: { seconds: 3600 } });
    await untilRefused('second', /started: NestedAllowance \S+ allows 3 of requests.cpu in all/);
    expect(await lifetimeOf('second')).toBeUndefined();
    expect(await host.list(PODS, { namespace, labelSelector: 'cluster.x-k8s.io/cluster-name=second' })).toEqual([]);

    await host.patch(NESTED_ALLOWANCES, allowance.metadata, { spec: { totals: { clusters: 1 } } });
    await patchCluster('second', { quota: { hard: { 'requests.cpu': 1 } } });
    await untilRefused('second', /allows 1 Clusters in all, and none is left$/);
  });

  test('does not count for a manager of another namespace', async () => {
    const metadata = { namespace: await createNamespace('team'), name: 'apart' };
    const applyTo = (...namespaces: string[]) =>
      host.patch(NESTED_ALLOWANCES, allowance.metadata, { spec: { namespaces } });
    const other = managerOn(provider.host, { namespace: metadata.namespace });
    await provider.manager.without(async () => {
      await applyTo(namespace, metadata.namespace);
      await host.create(NESTED_CLUSTERS, { metadata, spec: { lifetime: { seconds: 3600 } } });
      await host.create(CLUSTERS, { metadata, spec: { paused: true, infrastructureRef: referenceTo('apart') } });
      await other.start();
      try {
        await eventually(async () => expect((await read(NESTED_CLUSTERS, metadata)).status?.admission).toBeDefined());
      } finally {
        await other.stop();
        await applyTo(namespace);
      }
      expect((await read(NESTED_CLUSTERS, metadata)).status?.admission?.admitted).toBe(true);
    });
  });

  test('loses quota when the total is lowered, even while it is paused', async () => {
    expect(await cpuQuota()).toBe('2');
    await host.patch(CLUSTERS, at('demo'), { spec: { paused: true } });
    await host.patch(NESTED_ALLOWANCES, allowance.metadata, {
      spec: { totals: { quota: { 'requests.cpu': '1500m' } } },
    });
    await eventually(async () => expect(await cpuQuota()).toBe('1500m'));
    await untilCondition(host, NESTED_CLUSTERS, at('demo'), 'SettingsAllowed', { message: /has requests.cpu: 1500m/ });
    await host.patch(CLUSTERS, at('demo'), { spec: { paused: false } });
  });

  test('keeps its bounds when its NestedCluster is replaced by one that asks for no lifetime and more quota', async () => {
    const { metadata, spec } = await read(NESTED_CLUSTERS, at('demo'));
    await host.patch(NESTED_ALLOWANCES, allowance.metadata, { spec: { quota: null } });
    await provider.manager.without(async () => {
      await host.patch(NESTED_CLUSTERS, metadata, { metadata: { finalizers: null } });
      await host.delete(NESTED_CLUSTERS, { metadata });
      await host.create(NESTED_CLUSTERS, { metadata: at('demo'), spec: { ...spec, lifetime: undefined } });
    });
    await untilCondition(host, NESTED_CLUSTERS, at('demo'), 'Ready');
    expect(await cpuQuota()).toBe('1500m');
    expect((await lifetimeOf('demo'))?.message).toContain('at most 43200 s');
  });

  test("is not admitted for a StatefulSet that has its etcd's name", async () => {
    const labels = componentLabels('second', 'etcd');
    const template = { metadata: { labels }, spec: { containers: [{ name: 'etcd', image: 'etcd' }] } };
    const metadata = { ...at('second-etcd'), labels };
    await provider.manager.without(async () => {
      await host.patch(CLUSTERS, at('second'), { spec: { paused: true } });
      await host.create(STATEFUL_SETS, {
        metadata,
        spec: { replicas: 0, selector: { matchLabels: labels }, template },
      });
      await host.patch(NESTED_CLUSTERS, at('second'), { status: { admission: null } }, { subresource: 'status' });
    });
    await eventually(
      async () => expect((await read(NESTED_CLUSTERS, at('second'))).status?.admission?.admitted).toBe(false),
      10,
    );
    await host.delete(STATEFUL_SETS, { metadata });
    await host.patch(CLUSTERS, at('second'), { spec: { paused: false } });
  });

  test('cannot lend its admission, nor drop its lifetime by posing as a member of a pool', async () => {
    const marks = (value: string | null) => ({
      metadata: { labels: { [POOL_LABEL]: value && 'absent' }, annotations: { [MEMBER_ANNOTATION]: value } },
    });
    const { since } = (await lifetimeOf('demo')) ?? {};
    await host.patch(CLUSTERS, at('demo'), marks('demo'));
    const admission = { admitted: true, clusterName: 'demo' };
    await provider.manager.without(() =>
      host.patch(NESTED_CLUSTERS, at('second'), { status: { admission } }, { subresource: 'status' }),
    );
    await eventually(async () =>
      expect((await read(NESTED_CLUSTERS, at('second'))).status?.admission?.admitted).toBe(false),
    );
    await host.patch(CLUSTERS, at('demo'), marks(null));
    expect((await lifetimeOf('demo'))?.since).toBe(since);
  });

  test('outlasts its end while it is protected, and then goes but for its retained volume, which makes room', async () => {
    const tenant = await provider.connectTenant(at('demo'));
    const data = { namespace: 'default', name: 'data' };
    await tenant.client.create(CLAIMS, { metadata: data, spec: claimSpec() });
    await eventually(async () => expect((await read(CLAIMS, data, tenant.client)).status?.phase).toBe('Bound'));
    const { volumeName = '' } = (await read(CLAIMS, data, tenant.client)).spec ?? {};
    await tenant.client.patch(
      PERSISTENT_VOLUMES,
      { name: volumeName },
      { spec: { persistentVolumeReclaimPolicy: 'Retain' } },
    );
    const onHost = { name: (await read(CLAIMS, tenant.onHost(data))).spec?.volumeName ?? '' };

    await owner.kubectl('label', 'cluster', 'demo', `${DELETION_PROTECTION_LABEL}=true`);
    await patchCluster('demo', { lifetime: { seconds: 30, extensionSeconds: 0 } });
    await eventually(async () => expect((await lifetimeOf('demo'))?.timeLeft).toBe('Expired'));
    expect(isDeleting(await read(CLUSTERS, at('demo')))).toBe(false);
    await owner.kubectl('label', 'cluster', 'demo', `${DELETION_PROTECTION_LABEL}-`);
    await untilGone(CLUSTERS, at('demo'));

    const events = await host.list(EVENTS, {
      namespace,
      fieldSelector: 'involvedObject.kind=Cluster,involvedObject.name=demo',
    });
    expect(events.map(({ reason }) => reason)).toEqual(expect.arrayContaining(['Expiring', 'Expired']));
    expect((await read(PERSISTENT_VOLUMES, onHost)).spec?.persistentVolumeReclaimPolicy).toBe('Retain');
    await eventually(async () => expect(await lifetimeOf('second')).toBeDefined());
  });

  test('counts after its Cluster is removed by force, until its workload namespace is deleted', async () => {
    await untilCondition(host, NESTED_CLUSTERS, at('second'), 'Ready');
    const { workloadNamespace: name = '' } = (await read(NESTED_CLUSTERS, at('second'))).status ?? {};
    await host.patch(CLUSTERS, at('second'), { spec: { paused: true } });
    await untilCondition(host, NESTED_CONTROL_PLANES, at('second'), 'Paused');
    const force = async (kind: Resource) => {
      await host.delete(kind, { metadata: at('second') });
      await ifFound(host.patch(kind, at('second'), { metadata: { finalizers: null } }));
    };
    const orphan = { ownerReferences: null, annotations: { [PAUSED_ANNOTATION]: '' } };
    await host.patch(NESTED_CLUSTERS, at('second'), { metadata: orphan });
    for (const kind of [NESTED_CONTROL_PLANES, CLUSTERS]) await force(kind);
    await untilGone(STATEFUL_SETS, at('second-etcd'));

    await owner.capn('create', 'third', '--ttl=1h', '--no-wait');
    await untilRefused('third', /none is left.*Cluster second is gone.* NestedCluster second is deleted/);
    await force(NESTED_CLUSTERS);
    await untilRefused('third', new RegExp(`none is left.*Cluster second is gone.* Namespace ${name} is deleted`));
    // Admission heeds no pause, and this spares the start of a tenant.
    await host.patch(CLUSTERS, at('third'), { spec: { paused: true } });
    await patchCluster('third', { quota: { hard: { 'requests.cpu': 1 } } });
    await host.delete(NAMESPACES, { metadata: { name } });
    await eventually(async () =>
      expect((await read(NESTED_CLUSTERS, at('third'))).status?.admission?.admitted).toBe(true),
    );
    await host.delete(CLUSTERS, { metadata: at('third') });
    await host.patch(CLUSTERS, at('third'), { spec: { paused: false } });
    await untilGone(CLUSTERS, at('third'));
    await host.delete(NESTED_ALLOWANCES, allowance);
  });
});

describe('a pool of real tenants', () => {
  let member: string;
  const sleepStatus = async () => (await read(NESTED_CONTROL_PLANES, at(member))).status?.sleep;
  const idleFor = (seconds: number) => {
    const ahead = String((provider.manager.aheadMilliseconds += 1000 * seconds));
    return host.patch(NESTED_CONTROL_PLANES, at(member), { metadata: { annotations: { ahead } } });
  };

  test('is refused a wrong variable before it exists, and needs the right to create Clusters', async () => {
    await expect(owner.capn('pool', 'create', 'ci', '--size=1', '--set=etcdMembers=2')).rejects.toThrow(
      /variables\[etcdMembers\].*supported values/,
    );
    await expect(owner.capn('pool', 'create', 'ci', '--size=1', '--class=absent')).rejects.toThrow(
      'no ClusterClass "absent"',
    );
    await expect(
      owner.capn(
        'pool',
        'create',
        'ci',
        '--size=1',
        '--set=sleep={afterIdleSeconds: 60}',
        '--set=sleep={stopWorkloads: true}',
      ),
    ).rejects.toThrow('sleep is given twice');
    await expect(alice.capn('claim', 'ci')).rejects.toThrow('there is no pool "ci"');
    for (const command of ['claim', 'connect'])
      for (const nothing of [[], ['']])
        await expect(alice.capn(command, 'ci', '--', ...nothing)).rejects.toThrow('no command after --');
    await provider.host.kubectl(['create', 'clusterrole', 'pools-only', '--verb=*', '--resource=nestedclusterpools']);
    const limited = await createUser(namespace, 'limited', 'pools-only');
    const { items } = JSON.parse(await limited.capn('pool', 'create', 'ci', '--size=1', '--dry-run', '--output=json'));
    await expect(limited.apply(items.at(-1))).rejects.toThrow('takes the right to create clusters');
    expect(await host.list(NESTED_CLUSTER_POOLS, { namespace })).toEqual([]);
  });

  test('is refused a wrong variable also while Cluster API has yet to read its class', async () => {
    const { metadata: _, ...clusterClass } = await read(CLUSTER_CLASSES, at('nested'));
    const paused = (value: string | null) => ({ annotations: { [PAUSED_ANNOTATION]: value } });
    await owner.apply({ ...clusterClass, status: undefined, metadata: { name: 'slow', ...paused('') } });
    const create = (...flags: string[]) =>
      failureOf(owner.capn('pool', 'create', 'ci', '--size=1', '--class=slow', '--set=etcdMembers=2', ...flags));
    const patient = create('--no-wait');
    expect((await create('--timeout=3s')).stderr).toMatch(/ClusterClass slow ready.* it is paused.*was not created/s);
    await host.patch(CLUSTER_CLASSES, at('slow'), { metadata: paused(null) });
    expect((await patient).stderr).toMatch(/variables\[etcdMembers\].*supported values/);
    expect(await host.list(NESTED_CLUSTER_POOLS, { namespace })).toEqual([]);
  });

  test('is told when its class lacks a template', async () => {
    const { spec } = JSON.parse(await owner.kubectl('get', 'clusterclass', 'nested', '--output=json'));
    spec.infrastructure.templateRef.name = 'absent';
    await owner.apply({
      apiVersion: CLUSTER_CLASSES.apiVersion,
      kind: 'ClusterClass',
      metadata: { name: 'broken' },
      spec,
    });
    await eventually(async () =>
      expect(findCondition(await read(CLUSTER_CLASSES, at('broken')), 'RefVersionsUpToDate')).toBeDefined(),
    );
    await expect(owner.capn('pool', 'create', 'ci', '--size=1', '--class=broken', '--timeout=1s')).rejects.toThrow(
      'cannot read one of its templates',
    );
    await host.delete(CLUSTER_CLASSES, { metadata: at('broken') });
  });

  test('applies add-ons, and puts a member to sleep only if it is told to', async () => {
    await host.create(CONFIG_MAPS, {
      metadata: at('tools'),
      data: { all: 'apiVersion: v1\nkind: Namespace\nmetadata: {name: tools}' },
    });
    const spec = { clusterSelector: { matchLabels: { use: 'ci' } }, resources: [{ kind: 'ConfigMap', name: 'tools' }] };
    await owner.apply({
      apiVersion: 'addons.cluster.x-k8s.io/v1beta2',
      kind: 'ClusterResourceSet',
      metadata: { name: 'tools' },
      spec,
    });
    await allow(namespace, { totals: { clusters: 1 } });
    const flags = ['--size=1', '--label=use=ci', '--set=sleep={afterIdleSeconds: 60}'];
    expect(await owner.capn('pool', 'create', 'ci', ...flags)).toContain('ci is ready');
    member = (await host.list(CLUSTERS, { namespace })).find(isPoolMember)?.metadata.name ?? '';
    await idleFor(90);
    await sleep(2000);
    expect(await sleepStatus()).toMatchObject({ state: 'Awake' });
    expect(await sleepStatus()).not.toHaveProperty('reason');

    await host.patch(NESTED_CLUSTER_POOLS, at('ci'), { spec: { asleep: 1 } });
    await eventually(async () => expect(await alice.capn('pool', 'list')).toMatch(/^ci +Ready +v\S+ +1 +1 +1 +0 +0 /m));
    await untilCondition(host, NESTED_CONTROL_PLANES, at(member), 'Asleep');
    expect(await provider.manager.metrics()).toContain(
      `capn_pool_asleep_members{namespace="${namespace}",pool="ci"} 1`,
    );
    await expect(alice.capn('pool', 'scale', 'ci', '--size=5')).rejects.toThrow('forbidden');
  });

  test('takes a claim only in the name of its creator', async () => {
    for (const spec of [{}, { user: bob.name }])
      await expect(alice.apply(claimOf('mine', spec))).rejects.toThrow(`must have spec.user: ${alice.name}`);
    await expect(alice.apply(claimOf('mine', { user: alice.name, clusterName: member }))).rejects.toThrow(
      'Only the manager sets',
    );
  });

  test('wakes that member for a claim, whose holder alone can read it', async () => {
    expect(await alice.capn('claim', 'ci', '--name=mine', '--ttl=1h')).toBe('mine\n');
    expect((await read(CLUSTERS, at(member))).status?.conditions).toContainEqual(
      expect.objectContaining({ type: 'Available', status: 'True' }),
    );
    expect(
      await (await provider.connectTenant(at(member))).kubectl(['get', 'namespace', 'tools', '-o=name']),
    ).toContain('tools');
    expect(await alice.capn('list')).toMatch(new RegExp(`^${member} +Available .* (59|60)m +ci +mine$`, 'm'));
    expect(await bob.capn('list')).toBe('');
    await alice.kubectl('get', 'secret', `${member}-kubeconfig`);
    for (const refused of [
      alice.kubectl('get', 'secret', `${member}-ca`),
      alice.kubectl('get', 'pods'),
      bob.kubectl('get', 'secret', `${member}-kubeconfig`),
      bob.kubectl('get', 'cluster', member),
    ].map(failureOf))
      expect((await refused).stderr).toContain('Forbidden');
  });

  test('lets only the holder extend, reuse or delete it', async () => {
    for (const args of [
      ['extend', 'mine', '1h'],
      ['delete', 'mine'],
      ['connect', 'mine'],
    ])
      await expect(bob.capn(...args)).rejects.toThrow('not yours');
    await expect(bob.capn('delete', member, '--ignore-not-found')).rejects.toThrow('forbidden');
    await expect(bob.capn('claim', 'ci', '--name=mine')).rejects.toThrow('is of another user');
    await expect(bob.kubectl('label', 'nclaim', 'mine', 'a=b')).rejects.toThrow('not yours');
    await expect(
      alice.kubectl('patch', 'nclaim', 'mine', '--type=merge', '-p={"metadata":{"finalizers":null}}'),
    ).rejects.toThrow('Only the manager removes');

    expect(await alice.capn('extend', member, '3h')).toContain('now ends at');
    expect(await alice.capn('claim', 'ci', '--name=mine', '--ttl=1h')).toBe('mine\n');
    expect(await alice.kubectl('get', 'nclaim')).toMatch(new RegExp(`^mine +ci +${member} +True +Ready +3h `, 'm'));
  });

  test('says when the Cluster has an earlier end than its claim', async () => {
    await patchCluster(member, { lifetime: { seconds: 7200 } });
    await eventually(async () => expect(await lifetimeOf(member)).toBeDefined());
    const end = (await lifetimeOf(member))?.expiresAt;
    const words = [process.execPath, BUNDLE, 'claim', 'ci', '--name=mine', '--ttl=1h'];
    expect(await run('sh', ['-c', '"$@" 2>&1', 'sh', ...words], { env: alice.env })).toMatch(
      new RegExp(`it is deleted at ${end} at the latest.*has Cluster ${member} until ${end}`, 's'),
    );
    const untilShown = (left: string) =>
      eventually(async () => expect(await alice.kubectl('get', 'nclaim')).toMatch(new RegExp(` Ready +${left} `)));
    await untilShown('(2h|119m)');
    await patchCluster(member, { lifetime: null });
    await untilShown('3h');
  });

  test("never takes a claim's name for that of another Cluster", async () => {
    for (const [user, command] of [
      [alice, 'doctor'],
      [owner, 'sleep'],
    ] as const)
      await expect(user.capn(command, 'mine')).rejects.toThrow(`takes the name of its Cluster: ${member}`);
    await expect(owner.capn('claim', 'ci', `--name=${member}`)).rejects.toThrow('there is a Cluster');
    await owner.apply(claimOf('staging', { poolName: 'absent', user: owner.name }));
    await expect(owner.capn('create', 'staging')).rejects.toThrow('there is a claim "staging"');

    const names = ['staging', 'mine'];
    const infrastructureRef = referenceTo('absent');
    for (const name of names) await host.create(CLUSTERS, { metadata: at(name), spec: { infrastructureRef } });
    for (const args of [
      ['delete', 'staging', '--yes'],
      ['extend', 'staging', '1h'],
      ['connect', 'staging'],
      ['sleep', 'staging'],
      ['delete', 'mine', '--yes'],
    ])
      await expect(owner.capn(...args)).rejects.toThrow('is the name of a Cluster, and also of a claim');
    // Someone else's claim does not keep an owner from the Cluster, nor does a Cluster keep a holder from the claim.
    await expect(owner.capn('sleep', 'mine')).rejects.toThrow('Cluster "mine" has no NestedControlPlane');
    expect(await alice.capn('extend', 'mine', '1m')).toContain('now ends at');
    await owner.kubectl('delete', 'nclaim', 'staging');
    for (const name of names) {
      await host.delete(CLUSTERS, { metadata: at(name) });
      await ifFound(host.patch(CLUSTERS, at(name), { metadata: { finalizers: null } }));
    }
  });

  test('keeps a named claim that a later run waits for, when the first run gives up', async () => {
    const first = failureOf(bob.capn('claim', 'ci', '--name=push', '--timeout=6s'));
    await eventually(() => read(NESTED_CLUSTER_CLAIMS, at('push')));
    await expect(bob.capn('claim', 'ci', '--name=push', '--timeout=1s')).rejects.toThrow('no cluster after 1 s');
    expect((await first).stderr).toMatch(/The claim stays.*capn delete push.*no cluster after 6 s/s);
    await expect(bob.capn('doctor', 'push')).rejects.toThrow('it has none yet');
    expect(isDeleting(await read(NESTED_CLUSTER_CLAIMS, at('push')))).toBe(false);
    await bob.capn('delete', 'push');
  });

  test('tells a claim why it waits, and takes back one that gives up', async () => {
    const failures = [['--name=job', '--', 'true'], []].map((words) =>
      failureOf(bob.capn('claim', 'ci', '--timeout=5s', ...words)),
    );
    await eventually(() => read(NESTED_CLUSTER_CLAIMS, at('job')));
    await expect(bob.capn('claim', 'ci', '--name=job')).rejects.toThrow('is in use by a command');
    const stderr = (await Promise.all(failures)).map((failure) => failure.stderr).join('');
    expect(stderr).toMatch(/Waiting.*number 1 in its queue.*no cluster after 5 s.*allows 1 Clusters in all/s);
    expect((await host.list(NESTED_CLUSTER_CLAIMS, { namespace })).map(({ metadata }) => metadata.name)).toEqual([
      'mine',
    ]);
    await bob.apply(claimOf('later', { user: bob.name }));
    await eventually(async () => expect(await bob.capn('list')).toMatch(/^later +WaitingForMember /m));
    await bob.capn('delete', 'later');
  });

  test('leaves a claimed Cluster to fall asleep when it is idle', async () => {
    await idleFor(90);
    await eventually(async () => expect(await sleepStatus()).toMatchObject({ state: 'Asleep', reason: 'Idle' }));
  });

  test('scales, is deleted without its claimed Cluster, and that goes with its claim', async () => {
    await owner.kubectl('scale', 'npool', 'ci', '--replicas=3');
    expect((await read(NESTED_CLUSTER_POOLS, at('ci'))).spec.size).toBe(3);
    await owner.capn('pool', 'scale', 'ci', '--size=0');
    expect(await owner.capn('pool', 'delete', 'ci')).toContain('keeping its 1 claimed cluster');
    expect((await host.list(CLUSTERS, { namespace })).map(({ metadata }) => metadata.name)).toEqual([member]);
    await alice.capn('delete', 'mine');
    expect(await host.list(CLUSTERS, { namespace })).toEqual([]);
    await alice.capn('delete', 'mine', '--ignore-not-found');
    await expect(alice.capn('connect', 'mine')).rejects.toThrow('you hold no claim or Cluster "mine"');
  });
});
