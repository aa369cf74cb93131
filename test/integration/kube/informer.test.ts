import { describe, expect, test } from '@jest/globals';
import { CacheBudget } from '../../../src/kube/cache-budget.js';
import { aborted } from '../../../src/kube/clock.js';
import { Controller, DONE } from '../../../src/kube/controller.js';
import { Informer, withInformers } from '../../../src/kube/informer.js';
import { CONFIG_MAPS, SECRETS } from '../../../src/kube/resources.js';
import { Http2Transport } from '../../../src/kube/transport.js';
import { startApiServer } from '../../support/api-server.js';
import { eventually } from '../../support/eventually.js';
import { Fixture, gate, isWatch, namesOf } from './fixture.js';

// Secrets bypass the watch cache, so that their watches feel a compaction.
const FLAGS = ['--watch-cache-sizes=secrets#0', '--shutdown-watch-termination-grace-period=1s'];
const given = new Fixture(FLAGS);

/** A client whose watches wait at a gate. */
function withHeldWatches() {
  const { open, opened } = gate();
  const client = given.connect({
    tap: async (request, send) => {
      if (isWatch(request)) await opened;
      return send(request);
    },
  });
  given.stopper.signal.addEventListener('abort', open);
  return { client, open };
}

const setValue = (name: string, value: string) =>
  given.server.client.patch(CONFIG_MAPS, given.named(name), { data: { value } });

test('a controller hears of what exists, changes and goes, though another listener throws', async () => {
  const [a] = [await given.configMap('a'), await given.configMap('b')];
  const informer = given.inform(given.connect(), CONFIG_MAPS, { pageSize: 1 });
  informer.onChange(() => {
    throw new Error('a bad listener');
  });
  await informer.synced;
  const seen: Record<string, string> = {};
  const controller = new Controller({
    name: 'test',
    log: given.log,
    reconcile: async (key) => {
      const object = informer.get(key);
      seen[key.name] = object ? (object.data?.value ?? 'empty') : 'gone';
      return DONE;
    },
  });
  void controller.watch(informer).run(given.stopper.signal);
  await eventually(() => expect(seen).toEqual({ a: 'empty', b: 'empty' }));
  await given.server.client.delete(CONFIG_MAPS, a);
  await setValue('b', 'new');
  await eventually(() => expect(seen).toEqual({ a: 'gone', b: 'new' }));
  expect(given.causes).toContain('a bad listener');
});

test('a watch resumes from a bookmark', async () => {
  const positions: number[] = [];
  const client = given.connect({
    tap: (request, send) => {
      if (isWatch(request)) positions.push(Number(/resourceVersion=(\d+)/.exec(request.path)?.[1]));
      // The server sends a bookmark shortly before a watch times out.
      return send({ ...request, path: request.path.replace(/timeoutSeconds=\d+/, 'timeoutSeconds=3') });
    },
  });
  await given.inform(client, CONFIG_MAPS, { labelSelector: 'matches=nothing' }).synced;
  const { metadata } = await given.configMap('unseen');
  await eventually(async () => {
    // The server sends no bookmark for a write that came before the watch opened, until there is a later one.
    await setValue('unseen', String(performance.now()));
    expect(positions.at(-1)).toBeGreaterThanOrEqual(Number(metadata.resourceVersion));
  });
  expect(given.logged).toEqual([]);
});

describe('remember', () => {
  test('shows a write ahead of the watch, and never goes back in time', async () => {
    const { client, open } = withHeldWatches();
    const informer = given.inform(client, CONFIG_MAPS);
    await informer.synced;
    const seen: unknown[] = [];
    informer.onChange(({ data }) => seen.push(data?.value));
    const first = await given.configMap('a', { value: 'first' });
    await given.server.client.delete(CONFIG_MAPS, first);
    const second = await given.configMap('a', { value: 'second' });
    informer.remember(await setValue('a', 'third'));
    informer.remember(second);
    informer.remember(first);
    expect(seen).toEqual(['third']);
    open();
    await setValue('a', 'fourth');
    await eventually(() => expect(seen).toContain('fourth'));
    expect(seen).toEqual(['third', 'fourth']);
  });

  test('does not bring back what the watch saw deleted', async () => {
    const informer = given.inform(given.connect(), CONFIG_MAPS);
    await informer.synced;
    const deleted = await given.configMap('a');
    await given.server.client.delete(CONFIG_MAPS, deleted);
    await given.configMap('b');
    await eventually(() => expect(namesOf(informer.list())).toEqual(['b']));
    informer.remember(deleted);
    expect(namesOf(informer.list())).toEqual(['b']);
  });

  test('keeps the newest of the writes that overtake a list', async () => {
    const deleted = await given.configMap('deleted');
    await given.server.client.delete(CONFIG_MAPS, deleted);
    const [answered, delivered] = [gate(), gate()];
    const client = given.connect({
      tap: async (request, send) => {
        const response = await send(request);
        answered.open();
        await delivered.opened;
        return response;
      },
    });
    const informer = given.inform(client, CONFIG_MAPS);
    await answered.opened;
    const older = await given.configMap('a', { value: 'older' });
    for (const object of [await setValue('a', 'newer'), older, deleted]) informer.remember(object);
    delivered.open();
    await informer.synced;
    expect(informer.list().map(({ data }) => data)).toEqual([{ value: 'newer' }]);
  });
});

describe('an informer converges', () => {
  test('after its connection went silent', async () => {
    const informer = given.inform(given.connect({ pingMilliseconds: 1000 }), CONFIG_MAPS);
    await informer.synced;
    given.logged = [];
    given.server.freeze();
    await eventually(() => expect(given.causes).toContain('did not answer'), 20);
    given.server.thaw();
    await given.configMap('a');
    await eventually(() => expect(namesOf(informer.list())).toEqual(['a']));
  });

  test('after the server was killed, and backs off meanwhile', async () => {
    const [doomed] = [await given.configMap('doomed'), await given.configMap('kept')];
    const attempts: number[] = [];
    const back = gate();
    let down = false;
    const client = given.connect({
      tap: async (request, send) => {
        // The seventh attempt waits, so that the changes below cannot arrive by a live watch.
        if (down && attempts.push(performance.now()) > 6) await back.opened;
        return send(request);
      },
    });
    given.stopper.signal.addEventListener('abort', back.open);
    const informer = given.inform(client, CONFIG_MAPS);
    await informer.synced;
    const changed: string[] = [];
    informer.onChange(({ metadata }) => changed.push(metadata.name));
    down = true;
    await given.server.kill();
    await eventually(() => expect(attempts.length).toBeGreaterThan(5));
    // A lower bound, which load cannot break: the five pauses double from 75 ms or more.
    expect(Number(attempts[5]) - Number(attempts[0])).toBeGreaterThan(2000);
    expect(given.causes).toContain('ECONNREFUSED');
    expect(namesOf(informer.list())).toEqual(['doomed', 'kept']);
    await given.server.restart();
    await given.server.client.delete(CONFIG_MAPS, doomed);
    await given.configMap('new');
    back.open();
    await eventually(() => expect(namesOf(informer.list())).toEqual(['kept', 'new']));
    expect(changed.sort()).toEqual(['doomed', 'new']);
  });

  test('after the server shut down in good order, and while it sends GOAWAY at random', async () => {
    const client = given.connect();
    const informer = given.inform(client, CONFIG_MAPS);
    await informer.synced;
    await given.server.kill('SIGTERM');
    await given.server.restart({ flags: [...FLAGS, '--goaway-chance=0.02'] });
    // Requests that cross a GOAWAY are refused unread, and the caller must not notice.
    const names = Array.from({ length: 400 }, (_, index) => `a-${index}`);
    const todo = [...names];
    const write = async () => {
      for (let name = todo.pop(); name; name = todo.pop())
        await client.create(CONFIG_MAPS, { metadata: given.named(name) });
    };
    await Promise.all(Array.from({ length: 10 }, write));
    await eventually(() => expect(namesOf(informer.list())).toEqual(names.sort()));
  });

  test('after the server came back with an earlier history', async () => {
    const restored = await startApiServer();
    const toRestored = new Http2Transport(restored.endpoint);
    try {
      const metadata = { namespace: 'default', name: 'restored' };
      const earlier = await restored.client.create(CONFIG_MAPS, { metadata });
      let version = Number((await given.configMap('lost')).metadata.resourceVersion);
      while (version < Number(earlier.metadata.resourceVersion) + 100) {
        version = Number((await setValue('lost', String(version))).metadata.resourceVersion);
      }
      let moved = false;
      const client = given.connect({ tap: (request, send) => (moved ? toRestored.send(request) : send(request)) });
      const informer = given.inform(client, CONFIG_MAPS, { namespace: undefined });
      await informer.synced;
      await given.configMap('watched');
      await eventually(() => expect(namesOf(informer.list())).toContain('watched'));
      moved = true;
      client.close();
      await eventually(() => expect(namesOf(informer.list())).toContain('restored'), 20);
      expect(namesOf(informer.list())).not.toContain('lost');
    } finally {
      toRestored.close();
      await restored.stop();
    }
  });

  test('after its position was compacted away', async () => {
    const { client: admin } = given.server;
    const doomed = await admin.create(SECRETS, { metadata: given.named('doomed') });
    const { client, open } = withHeldWatches();
    const informer = given.inform(client, SECRETS);
    await informer.synced;
    await admin.delete(SECRETS, doomed);
    const { metadata } = await admin.create(SECRETS, { metadata: given.named('new') });
    await given.server.compact(metadata.resourceVersion ?? '');
    open();
    await eventually(() => expect(namesOf(informer.list())).toEqual(['new']));
    expect(given.causes).toMatch(/too old/);
  });
});

describe('a budget', () => {
  test('counts what is held now, and stops the cache before it takes in too much', async () => {
    const budget = new CacheBudget({ objects: 100, bytes: 25_000 });
    const informer = given.inform(given.connect(), CONFIG_MAPS, { budget });
    await given.configMap('a');
    for (const letter of 'abcde') await setValue('a', letter.repeat(10_000));
    const b = await given.configMap('b', { value: 'b'.repeat(10_000) });
    await given.server.client.delete(CONFIG_MAPS, b);
    await given.configMap('c', { value: 'c'.repeat(10_000) });
    await eventually(() => expect(namesOf(informer.list())).toEqual(['a', 'c']));
    expect(budget.exceeded.aborted).toBe(false);
    await given.configMap('d', { value: 'd'.repeat(10_000) });
    await aborted(budget.exceeded);
    expect([budget.exceeded.reason, namesOf(informer.list())]).toEqual(['bytes', ['a', 'c']]);
  });

  test('is shared by its caches, and a list that passes it fills nothing', async () => {
    for (const name of 'abc') await given.configMap(name);
    const budget = new CacheBudget({ objects: 5, bytes: 1e6 });
    await given.inform(given.connect(), CONFIG_MAPS, { budget }).synced;
    const second = given.inform(given.connect(), CONFIG_MAPS, { budget, pageSize: 1 });
    await aborted(budget.exceeded);
    expect([budget.exceeded.reason, second.list()]).toEqual(['objects', []]);
  });
});

test('a list of large objects comes in smaller pages, and whole', async () => {
  for (let index = 0; index < 10; index++) await given.configMap(`large-${index}`, { value: 'x'.repeat(500_000) });
  const sizes = [];
  for await (const { items } of given.connect().pages(CONFIG_MAPS, { namespace: given.namespace }))
    sizes.push(items.length);
  expect(sizes).toEqual([8, 2]);
});

test('a group that has ended holds nothing, though its informer is still referred to', async () => {
  await given.configMap('a');
  const informer = new Informer(given.connect(), CONFIG_MAPS, { namespace: given.namespace, log: given.log });
  await withInformers([informer], given.stopper.signal, async () => expect(namesOf(informer.list())).toEqual(['a']));
  expect(informer.list()).toEqual([]);
});
