import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { RESOURCE_SET_BINDINGS, RESOURCE_SETS } from '../../../src/api/add-ons.js';
import { type Cluster, CLUSTERS, PAUSED_ANNOTATION } from '../../../src/api/cluster-api.js';
import {
  CLAIM_LABEL,
  CLAIMED_AT_ANNOTATION,
  DELETION_PROTECTION_LABEL,
  isPoolMember,
  READY_AT_ANNOTATION,
  whyHeld,
} from '../../../src/api/labels.js';
import { NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_CLUSTER_CLAIMS, type NestedClusterClaim } from '../../../src/api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS, type PoolSpec } from '../../../src/api/nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { sleep } from '../../../src/kube/clock.js';
import { findCondition } from '../../../src/kube/conditions.js';
import { Informer, withInformers } from '../../../src/kube/informer.js';
import type { Resource } from '../../../src/kube/objects.js';
import { CUSTOM_DEFINITIONS, EVENTS, NAMESPACES, ROLE_BINDINGS, ROLES } from '../../../src/kube/resources.js';
import { eventually } from '../../support/eventually.js';
import { applyAll } from '../../support/in-process/cluster-api.js';
import { read, untilCondition, untilGone } from '../../support/in-process/tenant.js';
import { condition, setStatus, useSimulatedHost, WATCHED } from './simulated-host.js';

const host = useSimulatedHost();
let namespace: string;
let tests = 0;

beforeEach(async () => {
  namespace = `team-${++tests}`;
  await host.client.create(NAMESPACES, { metadata: { name: namespace } });
});
afterEach(async () => {
  await host.client.delete(NESTED_CLUSTER_POOLS, { metadata: at('ci') });
  await untilGone(host.client, NESTED_CLUSTER_POOLS, at('ci'));
  host.starts = () => true;
  Object.assign(host.manager, { aheadMilliseconds: 0, intercept: undefined });
});

const at = (name: string) => ({ namespace, name });
const template = (version = 'v1.34.3') => ({
  metadata: { labels: { use: 'ci' } },
  spec: { topology: { classRef: { name: 'any' }, version } },
});
const createPool = (spec: Partial<PoolSpec>, name = 'ci') =>
  host.client.create(NESTED_CLUSTER_POOLS, {
    metadata: { ...at(name), labels: WATCHED },
    spec: { size: 1, template: template(), ...spec },
  });
const patchPool = (spec: Partial<PoolSpec>) => host.client.patch(NESTED_CLUSTER_POOLS, at('ci'), { spec });
const createClaim = (name: string, spec: Partial<NestedClusterClaim['spec']> = {}) =>
  host.client.create(NESTED_CLUSTER_CLAIMS, { metadata: at(name), spec: { poolName: 'ci', ...spec } });
const readClaim = (name: string) => read(host.client, NESTED_CLUSTER_CLAIMS, at(name));
const deleteClaim = (name: string) => host.client.delete(NESTED_CLUSTER_CLAIMS, { metadata: at(name) });
const clusters = () => host.client.list(CLUSTERS, { namespace });
const namesOf = (objects: Cluster[]) => objects.map(({ metadata }) => metadata.name).sort();
const members = async () => namesOf((await clusters()).filter(isPoolMember));
const untilPool = (status: object, name = 'ci') =>
  eventually(async () =>
    expect((await read(host.client, NESTED_CLUSTER_POOLS, at(name))).status).toMatchObject({ ...status }),
  );
const untilReason = (kind: Resource, name: string, reason: string, message?: RegExp) =>
  untilCondition(host.client, kind, at(name), 'Ready', { reason, message });
const reasonsOf = async (name: string) =>
  (await host.client.list(EVENTS, { namespace, fieldSelector: `involvedObject.name=${name}` })).map(
    ({ reason }) => reason,
  );

async function untilBound(name: string): Promise<string> {
  await untilReason(NESTED_CLUSTER_CLAIMS, name, 'Ready');
  return (await readClaim(name)).spec.clusterName ?? '';
}

/** The manager's timers do not follow its clock, so the object is also touched. */
async function advance(seconds: number, kind: Resource, name: string): Promise<void> {
  host.manager.aheadMilliseconds += 1000 * seconds;
  await host.client.patch(kind, at(name), {
    metadata: { annotations: { ahead: String(host.manager.aheadMilliseconds) } },
  });
}

/** Shows `see` every state that the namespace's Clusters pass through. */
async function watching(see: (all: Cluster[]) => void, work: () => Promise<void>): Promise<void> {
  const informer = new Informer(host.client, CLUSTERS, { namespace, log: pino({ level: 'silent' }) });
  await withInformers([informer], new AbortController().signal, () => {
    informer.onChange(() => see(informer.list()));
    return work();
  });
}

describe('twenty claims at once', () => {
  const names = Array.from({ length: 20 }, (_, index) => `job-${index}`);

  async function expectEachHasItsOwn(size: number): Promise<void> {
    const bound = await Promise.all(names.map(untilBound));
    expect(new Set(bound).size).toBe(names.length);
    await untilPool({ size, ready: size, claimed: names.length, waiting: 0 });
    const claimed = (await clusters()).filter((one) => !isPoolMember(one));
    expect(Object.fromEntries(claimed.map(({ metadata }) => [metadata.name, metadata.labels?.[CLAIM_LABEL]]))).toEqual(
      Object.fromEntries(bound.map((cluster, index) => [cluster, names[index]])),
    );
    await Promise.all(names.map(deleteClaim));
    await eventually(async () => expect(await host.client.list(NESTED_CLUSTER_CLAIMS, { namespace })).toEqual([]));
    await eventually(async () => expect((await clusters()).map(isPoolMember)).toEqual(Array(size).fill(true)));
    for (const kind of [ROLES, ROLE_BINDINGS] as Resource[])
      expect(await host.client.list(kind, { namespace })).toEqual([]);
  }

  test('get different clusters and leak none, though the manager keeps dying before it sees an answer', async () => {
    const { manager } = host;
    await createPool({ size: 12, maxStarting: 12 });
    await untilPool({ ready: 12 });
    await manager.stop();
    await Promise.all(names.map((name) => createClaim(name, { user: name })));
    const fatal = new Set<string>();
    // Odd and even counts, so that it dies both between the two writes of a binding and after them.
    for (const count of [1, 2, 3, 4, 5, 6, 7, 8]) {
      let writes = 0;
      await new Promise<void>((died) => {
        manager.intercept = async (request, send) => {
          if (writes >= count) throw new Error('the manager is dead');
          const [, kind] =
            request.method === 'GET' ? [] : (/\/(clusters|nestedclusterclaims)(\/[^/]+)?\?/.exec(request.path) ?? []);
          if (!kind || ++writes < count) return send();
          fatal.add(`${request.method} ${kind}`);
          await send().finally(died);
          throw new Error('the manager died before the answer');
        };
        manager.start().catch(died);
      });
      await manager.stop();
    }
    manager.intercept = undefined;
    await manager.start();
    expect([...fatal]).toEqual(expect.arrayContaining(['PATCH clusters', 'PATCH nestedclusterclaims']));
    await expectEachHasItsOwn(12);
  });

  test('do so too while two managers both believe that they lead', async () => {
    const rival = host.newManager();
    await rival.start();
    try {
      await createPool({ size: 5, maxStarting: 10 });
      await untilPool({ ready: 5 });
      await Promise.all(names.map((name) => createClaim(name)));
      await Promise.all(names.map(untilBound));
    } finally {
      await rival.stop();
    }
    await expectEachHasItsOwn(5);
  });
});

describe('a claim', () => {
  test('waits in order on an empty pool, and says so', async () => {
    let allowed: string[] = [];
    host.starts = ({ metadata }) => allowed.includes(metadata.name);
    const queue = ['zulu', 'alpha', 'mike'];
    await createPool({ size: 0, maxStarting: 3 });
    for (const name of queue) await createClaim(name);
    for (const [index, name] of queue.entries())
      await untilReason(
        NESTED_CLUSTER_CLAIMS,
        name,
        'WaitingForMember',
        new RegExp(`number ${index + 1} in its queue`),
      );
    await untilPool({ waiting: 3, size: 3, ready: 0 });

    allowed = (await members()).slice(0, 1);
    expect(await untilBound('zulu')).toBe(allowed[0]);
    await untilReason(NESTED_CLUSTER_CLAIMS, 'alpha', 'WaitingForMember', /number 1 /);
    await deleteClaim('alpha');
    await untilReason(NESTED_CLUSTER_CLAIMS, 'mike', 'WaitingForMember', /number 1 /);
    await untilPool({ waiting: 1, size: 1 });
  });

  test('may come before its pool', async () => {
    await host.client.create(NESTED_CLUSTER_CLAIMS, {
      metadata: { ...at('early'), labels: WATCHED },
      spec: { poolName: 'ci' },
    });
    await untilReason(NESTED_CLUSTER_CLAIMS, 'early', 'PoolMissing', /ci does not exist/);
    await createPool({});
    await untilBound('early');
  });

  test('gets no member that lacks an add-on', async () => {
    const resources = [{ kind: 'ConfigMap', name: 'tools' }];
    await host.client.create(RESOURCE_SETS, {
      metadata: at('tools'),
      spec: { clusterSelector: { matchLabels: { use: 'ci' } }, resources },
    });
    await createPool({ maxStarting: 1 });
    await createClaim('job');
    await untilReason(
      NESTED_CLUSTER_CLAIMS,
      'job',
      'WaitingForMember',
      /lacks ConfigMap tools of ClusterResourceSet tools/,
    );
    const [clusterName = ''] = await members();
    const bindings = [{ clusterResourceSetName: 'tools', resources: [{ ...resources[0], applied: true }] }];
    await host.client.create(RESOURCE_SET_BINDINGS, { metadata: at(clusterName), spec: { clusterName, bindings } });
    expect(await untilBound('job')).toBe(clusterName);
  });

  test('that is deleted between the two writes of its binding leaves nothing', async () => {
    await createPool({});
    await untilPool({ ready: 1 });
    const [reserved = ''] = await members();
    host.manager.intercept = async (request, send) => {
      if (request.method === 'PATCH' && request.body?.includes('claimed-at')) {
        await deleteClaim('job');
        await untilGone(host.client, NESTED_CLUSTER_CLAIMS, at('job'));
      }
      return send();
    };
    await createClaim('job');
    await untilGone(host.client, CLUSTERS, at(reserved));
    await eventually(async () => expect((await clusters()).map(isPoolMember)).toEqual([true]));
  });

  test('keeps its Cluster when the pool is deleted, and gets no second one when that Cluster is', async () => {
    await createPool({ size: 2 });
    await createClaim('job', { user: 'someone' });
    const own = await untilBound('job');
    await untilPool({ ready: 2 });
    await host.client.delete(NESTED_CLUSTER_POOLS, { metadata: at('ci') });
    await untilGone(host.client, NESTED_CLUSTER_POOLS, at('ci'));
    expect(namesOf(await clusters())).toEqual([own]);
    expect(findCondition(await readClaim('job'), 'Ready')?.status).toBe('True');

    await createPool({});
    await untilPool({ ready: 1 });
    await host.client.delete(CLUSTERS, { metadata: at(own) });
    await untilReason(NESTED_CLUSTER_CLAIMS, 'job', 'ClusterLost');
    expect((await readClaim('job')).spec.clusterName).toBe(own);
    expect(await host.client.list(ROLE_BINDINGS, { namespace })).toEqual([]);
  });

  test('finds its Cluster again after a restore of the host, in either order', async () => {
    await createPool({});
    await createClaim('job');
    const own = await untilBound('job');
    const [claim, cluster] = [await readClaim('job'), await read(host.client, CLUSTERS, at(own))];
    const saved = ({ metadata: { name, labels, annotations, finalizers } }: Cluster) => ({
      ...at(name),
      labels,
      annotations,
      finalizers,
    });
    await host.manager.without(async () => {
      await host.client.patch(NESTED_CLUSTER_CLAIMS, at('job'), { metadata: { finalizers: null } });
      await Promise.all([deleteClaim('job'), host.client.delete(CLUSTERS, cluster)]);
    });
    await host.client.create(NESTED_CLUSTER_CLAIMS, { metadata: saved(claim), spec: claim.spec });
    await untilReason(NESTED_CLUSTER_CLAIMS, 'job', 'ClusterLost');
    await host.client.create(CLUSTERS, { metadata: saved(cluster), spec: cluster.spec });
    expect(await untilBound('job')).toBe(own);
  });

  test('that is let go leaves a Cluster which is never handed out again, and nor is a copy of a member', async () => {
    await createPool({});
    await createClaim('job');
    const own = await untilBound('job');
    await untilPool({ ready: 1 });
    const { metadata, spec } = await read(host.client, CLUSTERS, at((await members())[0] ?? ''));
    await host.client.create(CLUSTERS, {
      metadata: { ...at('ci-copy'), labels: metadata.labels, annotations: metadata.annotations },
      spec,
    });
    await host.client.patch(CLUSTERS, at(own), { metadata: { labels: { [CLAIM_LABEL]: null } } });
    await deleteClaim('job');
    await untilGone(host.client, NESTED_CLUSTER_CLAIMS, at('job'));
    await createClaim('next');
    expect(await untilBound('next')).toBe(metadata.name);
    await patchPool({ size: 0 });
    await eventually(async () => expect(namesOf(await clusters())).toEqual([own, 'ci-copy', metadata.name].sort()));
  });
});

describe("a claim's lifetime", () => {
  const lifetimeOf = async (name: string) => (await readClaim(name)).status?.lifetime;

  test('is none by default, and otherwise ends after a warning, unless it is extended or the Cluster is protected', async () => {
    await createPool({ size: 2 });
    await Promise.all([createClaim('lasting'), createClaim('brief', { lifetime: { seconds: 3600 } })]);
    const [lasting, brief] = [await untilBound('lasting'), await untilBound('brief')];
    expect([await lifetimeOf('lasting'), (await lifetimeOf('brief'))?.timeLeft]).toEqual([
      undefined,
      expect.stringMatching(/^(59|60)m$/),
    ]);

    await advance(3000, NESTED_CLUSTER_CLAIMS, 'brief');
    await eventually(async () => expect(await reasonsOf('brief')).toContain('Expiring'));
    await host.client.patch(NESTED_CLUSTER_CLAIMS, at('brief'), { spec: { lifetime: { extensionSeconds: 7200 } } });
    await advance(3000, NESTED_CLUSTER_CLAIMS, 'brief');
    await eventually(async () => expect((await lifetimeOf('brief'))?.timeLeft).toMatch(/^(79|80)m$/));

    await host.client.patch(CLUSTERS, at(brief), { metadata: { labels: { [DELETION_PROTECTION_LABEL]: 'true' } } });
    await advance(86_400, NESTED_CLUSTER_CLAIMS, 'brief');
    await eventually(async () => expect((await lifetimeOf('brief'))?.warnedAt).toBeDefined());
    await advance(61, NESTED_CLUSTER_CLAIMS, 'brief');
    await eventually(async () =>
      expect(await lifetimeOf('brief')).toMatchObject({
        timeLeft: 'Expired',
        message: expect.stringContaining('deletion-protection'),
      }),
    );
    await advance(0, NESTED_CLUSTER_CLAIMS, 'lasting');
    expect(namesOf(await clusters())).toEqual(expect.arrayContaining([lasting, brief]));

    await host.client.patch(CLUSTERS, at(brief), { metadata: { labels: { [DELETION_PROTECTION_LABEL]: null } } });
    await untilGone(host.client, NESTED_CLUSTER_CLAIMS, at('brief'));
    expect(namesOf((await clusters()).filter((one) => !isPoolMember(one)))).toEqual([lasting]);
  });

  test('is bounded by an allowance, which gives no end to a claim that was there before', async () => {
    await createPool({ claimLifetimeSeconds: 7200 });
    await createClaim('earlier');
    await untilBound('earlier');
    await host.client.patch(NESTED_CLUSTER_CLAIMS, at('earlier'), { spec: { lifetime: null } });
    await eventually(async () => expect(await lifetimeOf('earlier')).toBeUndefined());
    await host.client.create(NESTED_ALLOWANCES, {
      metadata: { name: namespace },
      spec: { namespaces: [namespace], longestLifetimeSeconds: 600 },
    });
    await createClaim('greedy', { lifetime: { seconds: 601 } });
    await untilReason(NESTED_CLUSTER_CLAIMS, 'greedy', 'BeyondAllowance', /at most 600 s/);

    await createClaim('plain');
    await untilBound('plain');
    const { since = '', expiresAt = '' } = (await lifetimeOf('plain')) ?? {};
    expect(Date.parse(expiresAt) - Date.parse(since)).toBe(600_000);
    for (const lifetime of [{ extensionSeconds: 1 }, null]) {
      const { metadata } = await host.client.patch(NESTED_CLUSTER_CLAIMS, at('plain'), { spec: { lifetime } });
      const status = {
        observedGeneration: metadata.generation,
        lifetime: { expiresAt, message: expect.stringContaining('at most 600 s') },
      };
      await eventually(async () => expect((await readClaim('plain')).status).toMatchObject(status));
    }
    expect(await lifetimeOf('earlier')).toBeUndefined();
  });
});

describe('a pool', () => {
  const isWarm = ({ metadata }: Cluster) => !!metadata.annotations?.[READY_AT_ANNOTATION];

  test('starts few members at once, and replaces outdated ones without having fewer ready', async () => {
    let mostStarting = 0;
    let fewestReady = Number.POSITIVE_INFINITY;
    await watching(
      (all) => (mostStarting = Math.max(mostStarting, all.filter((one) => !isWarm(one)).length)),
      async () => {
        await createPool({ size: 5 });
        await untilPool({ ready: 5 });
        const first = await members();
        await watching(
          (all) => (fewestReady = Math.min(fewestReady, all.filter(isWarm).length)),
          async () => {
            await patchPool({ template: template('v1.35.0') });
            await eventually(async () => expect((await members()).filter((name) => first.includes(name))).toEqual([]));
            await untilPool({ size: 5, ready: 5, upToDate: 5 });
          },
        );
      },
    );
    expect({ mostStarting, fewestReady }).toEqual({ mostStarting: 2, fewestReady: 5 });
  });

  test('replaces a member that it has handed out after a short pause', async () => {
    await createPool({});
    await untilPool({ ready: 1 });
    await createClaim('job');
    const own = await read(host.client, CLUSTERS, at(await untilBound('job')));
    await untilPool({ ready: 1, claimed: 1 });
    const next = await read(host.client, CLUSTERS, at((await members())[0] ?? ''));
    const claimedAt = Date.parse(own.metadata.annotations?.[CLAIMED_AT_ANNOTATION] ?? '');
    // The host cuts the time of a creation to whole seconds.
    expect(Date.parse(next.metadata.creationTimestamp ?? '') - claimedAt).toBeGreaterThan(1000);
  });

  test('backs off from a template that cannot start, and hands out its old members meanwhile', async () => {
    await createPool({ size: 2, startTimeoutSeconds: 60 });
    await untilPool({ ready: 2 });
    const old = await members();
    host.starts = () => false;
    await patchPool({ template: template('v1.99.0') });
    await untilPool({ size: 4, ready: 2 });
    await advance(61, NESTED_CLUSTER_POOLS, 'ci');
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'MembersFailing', /not ready after 60 s.*The next try/);
    await sleep(500);
    expect(await members()).toEqual(old);

    // By the manager's clock, each new member is late as soon as the host has made it.
    await advance(16, NESTED_CLUSTER_POOLS, 'ci');
    await untilPool({ failure: { count: 2 } });
    await createClaim('job');
    expect(old).toContain(await untilBound('job'));

    host.manager.aheadMilliseconds = 0;
    host.starts = () => true;
    await patchPool({ template: template('v1.35.0') });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'Ready');
    expect((await read(host.client, NESTED_CLUSTER_POOLS, at('ci'))).status?.failure).toBeUndefined();
  });

  test('says why the host refuses its template', async () => {
    const { spec } = template();
    await createPool({ template: { spec: { ...spec, clusterNetwork: { apiServerPort: 0.5 } } } });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'MembersFailing', /The host refuses the Cluster.*apiServerPort/);
  });

  test('hands out no broken member, and replaces it after a while', async () => {
    await createPool({ size: 2 });
    await untilPool({ ready: 2 });
    const [broken = '', sound] = await members();
    await setStatus(host.client, NESTED_CONTROL_PLANES, at(broken), {
      conditions: [condition('Available', 'False', 'EtcdFull', 'no space')],
    });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'EtcdFull', /no space/);
    await createClaim('job');
    expect(await untilBound('job')).toBe(sound);
    await untilPool({ size: 2, ready: 1 });
    expect(await members()).toContain(broken);
    await advance(301, NESTED_CLUSTER_POOLS, 'ci');
    await untilPool({ size: 2, ready: 2 });
    expect(await members()).not.toContain(broken);
    expect(await reasonsOf('ci')).toContain('MemberBroken');
  });

  test('ends its back-off when no member is missing', async () => {
    await createPool({ template: { spec: { ...template().spec, clusterNetwork: { apiServerPort: 0.5 } } } });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'MembersFailing');
    await patchPool({ size: 0 });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'Ready');
  });

  test('protects only claimed Clusters and pauses none, whatever its template says', async () => {
    const metadata = { labels: { [DELETION_PROTECTION_LABEL]: 'true' }, annotations: { [PAUSED_ANNOTATION]: '' } };
    await createPool({ template: { ...template(), metadata } });
    await createClaim('job');
    const own = await untilBound('job');
    await untilPool({ ready: 1 });
    expect((await clusters()).filter(whyHeld).map((one) => one.metadata.name)).toEqual([own]);
    await deleteClaim('job');
    await untilReason(NESTED_CLUSTER_CLAIMS, 'job', 'DeletionHeld', /deletion-protection/);
  });

  test('makes few members if each is paused, and deletes none of those', async () => {
    host.starts = () => false;
    host.manager.intercept = (request, send) => {
      const isNew = request.method === 'POST' && request.path.includes('/clusters?');
      if (isNew) Object.assign(request, { body: request.body?.replace('"spec":{', '"spec":{"paused":true,') });
      return send();
    };
    await createPool({});
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'DeletionHeld', /No member is started.*the Cluster is paused/);
    await eventually(async () => expect(await members()).toHaveLength(5));
    await sleep(500);
    await host.client.delete(NESTED_CLUSTER_POOLS, { metadata: at('ci') });
    await untilReason(NESTED_CLUSTER_POOLS, 'ci', 'DeletionHeld', /^Cluster .* paused/);
    expect(await members()).toHaveLength(5);
    for (const name of await members()) await host.client.patch(CLUSTERS, at(name), { spec: { paused: false } });
  });

  test('gets what older pools leave of a total', async () => {
    await host.client.create(NESTED_ALLOWANCES, {
      metadata: { name: namespace },
      spec: { namespaces: [namespace], totals: { poolSize: 3 } },
    });
    await createPool({ size: 2 });
    await createPool({ size: 2 }, 'later');
    await untilReason(NESTED_CLUSTER_POOLS, 'later', 'BeyondAllowance', /keeps 1 members.*pools of 3 in all/);
    await untilPool({ size: 1, ready: 1 }, 'later');
    await patchPool({ size: 1 });
    await untilReason(NESTED_CLUSTER_POOLS, 'later', 'Ready');
    await untilPool({ ready: 2 }, 'later');
  });
});

test('deleting the CRD of claims deletes no claimed Cluster, and a new claim can take it back', async () => {
  await createPool({});
  await createClaim('job');
  const clusterName = await untilBound('job');
  const { metadata, ...definition } = await read(host.client, CUSTOM_DEFINITIONS, {
    name: 'nestedclusterclaims.infrastructure.cluster.x-k8s.io',
  });
  await host.client.delete(CUSTOM_DEFINITIONS, { metadata });
  await untilGone(host.client, CUSTOM_DEFINITIONS, metadata);
  await applyAll(host.server, [{ ...definition, metadata: { name: metadata.name } }]);
  await createClaim('job', { clusterName });
  expect(await untilBound('job')).toBe(clusterName);
  await deleteClaim('job');
  await untilGone(host.client, CLUSTERS, at(clusterName));
});
