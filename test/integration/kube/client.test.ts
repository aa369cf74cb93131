import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import type { V1NetworkPolicy } from '@kubernetes/client-node';
import { loadEndpoint } from '../../../src/kube/endpoint.js';
import { eventRecorder } from '../../../src/kube/events.js';
import type { Stored } from '../../../src/kube/objects.js';
import { fieldSelector, labelSelector } from '../../../src/kube/paths.js';
import { CONFIG_MAPS, EVENTS, NAMESPACES, resource } from '../../../src/kube/resources.js';
import { createAuthority } from '../../../src/pki/certificate.js';
import { freePorts } from '../../support/api-server.js';
import { eventually } from '../../support/eventually.js';
import { Fixture, namesOf } from './fixture.js';

const POLICIES = resource<Stored<V1NetworkPolicy>>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
const ROLES = resource('rbac.authorization.k8s.io/v1', 'Role', 'roles');
const run = promisify(execFile);
const given = new Fixture();

async function drain(watch: AsyncIterable<{ type: string }>): Promise<void> {
  for await (const { type } of watch) expect(type).toBe('BOOKMARK');
}

describe('objects', () => {
  test('keep their wire form', async () => {
    const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'a' } } }] }];
    await given.connect().create(POLICIES, { metadata: given.named('p'), spec: { podSelector: {}, ingress } });
    const { tools, kubeconfig, folder } = given.server;
    const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${folder}/cache`, `--namespace=${given.namespace}`];
    const { stdout } = await run(`${tools}/kubectl`, [...flags, 'get', 'networkpolicy/p', '--output=json']);
    expect(JSON.parse(stdout).spec.ingress).toEqual(ingress);
    expect((await given.connect().get(POLICIES, given.named('p')))?.spec?.ingress).toEqual(ingress);
  });

  test.each(['a\u0085b', 'a\u007fb\u009f\uffff', 'a \u2028 b', '€😀'.repeat(40_000)])(
    'keep odd text %# in an apply',
    async (text) => {
      const applied = await given.connect().apply(CONFIG_MAPS, { metadata: given.named('a'), data: { text } });
      expect(applied.data).toEqual({ text });
    },
  );

  test('are listed in pages of one snapshot, each with its kind', async () => {
    for (const name of ['a', 'b', 'c', 'd', 'e']) await given.configMap(name);
    const pages: string[][] = [];
    for await (const { items } of given.connect().pages(CONFIG_MAPS, { namespace: given.namespace, pageSize: 2 })) {
      await given.configMap(`late-${pages.push(namesOf(items))}`);
      expect(items[0]).toMatchObject({ apiVersion: 'v1', kind: 'ConfigMap' });
    }
    expect(pages).toEqual([['a', 'b'], ['c', 'd'], ['e']]);
  });

  test('are absent only when the server says so of the object', async () => {
    const client = given.connect({ endpoint: loadEndpoint(given.server.kubeconfig) });
    expect(await client.get(CONFIG_MAPS, given.named('none'))).toBeUndefined();
    for (const unserved of [resource('example.com/v1', 'Toy', 'toys'), resource('v1', 'Toy', 'toys')]) {
      await expect(client.get(unserved, given.named('none'))).rejects.toMatchObject({ code: 404 });
    }
    const stranger = given.connect({ endpoint: given.server.endpointFor('stranger') });
    await expect(stranger.get(CONFIG_MAPS, given.named('none'))).rejects.toMatchObject({ code: 403 });
  });

  test('are deleted by UID, and one that is gone or replaced is no error', async () => {
    const client = given.connect();
    const first = await given.configMap('a');
    await client.delete(CONFIG_MAPS, first);
    await client.delete(CONFIG_MAPS, first);
    const second = await given.configMap('a');
    await client.delete(CONFIG_MAPS, first);
    await client.delete(CONFIG_MAPS, first, { ifUnchanged: true });
    const changed = await client.patch(CONFIG_MAPS, second.metadata, { data: { a: 'b' } });
    await expect(client.delete(CONFIG_MAPS, second, { ifUnchanged: true })).rejects.toMatchObject({ code: 409 });
    expect(await client.get(CONFIG_MAPS, given.named('a'))).toEqual(changed);
  });

  test('are named and selected by text, never by syntax', async () => {
    const client = given.connect();
    const { namespace } = given;
    const odd = ['a', 'a?watch=true', 'a#b', 'a b+c&d', 'a,metadata.name!=b', 'a\\', 'ü'];
    for (const [index, name] of odd.entries()) {
      await client.create(ROLES, { metadata: { namespace, name, labels: { 'a.b/c': `v${index}` } } });
    }
    for (const [index, name] of odd.entries()) {
      const byField = await client.list(ROLES, { namespace, fieldSelector: fieldSelector({ 'metadata.name': name }) });
      const byLabel = await client.list(ROLES, { namespace, labelSelector: labelSelector({ 'a.b/c': `v${index}` }) });
      const byName = await client.get(ROLES, { namespace, name });
      expect([byName?.metadata.name, ...namesOf(byField), ...namesOf(byLabel)]).toEqual([name, name, name]);
    }
    await expect(client.get(NAMESPACES, { name: `${namespace}/status` })).rejects.toThrow('not the name of an object');
  });
});

describe('a response that is cut short', () => {
  test('fails a text, a list and a get, and the next request works', async () => {
    const { proxy, endpoint } = await given.proxy();
    const client = given.connect({ endpoint });
    await given.configMap('big', { text: 'x'.repeat(500_000) });
    for (const read of [
      () => client.text(`/api/v1/namespaces/${given.namespace}/configmaps/big`),
      () => client.list(CONFIG_MAPS, { namespace: given.namespace }),
      () => client.get(CONFIG_MAPS, given.named('big')),
    ]) {
      await read();
      proxy.cutAfter(100_000);
      await expect(read()).rejects.toThrow(/^cannot (get|list) .*(closed the connection|ECONNRESET)/);
    }
  });

  test.each(['connection', 'client'])('fails a watch when the %s closes between events', async (what) => {
    const { proxy, endpoint } = await given.proxy();
    const client = given.connect({ endpoint });
    await given.configMap('a');
    const watch = client.watch(CONFIG_MAPS, { namespace: given.namespace, resourceVersion: '0', seconds: 60 });
    expect((await watch.next()).value).toMatchObject({ type: 'ADDED' });
    (what === 'client' ? client : proxy).close();
    await expect(drain(watch)).rejects.toThrow('cannot watch configmaps');
  });
});

describe('an error names the cause', () => {
  test('of a refused connection', async () => {
    const [port] = await freePorts(1);
    const client = given.connect({ endpoint: { ...given.server.endpoint, server: `https://127.0.0.1:${port}` } });
    await expect(client.list(NAMESPACES)).rejects.toThrow(
      `cannot list namespaces: connect ECONNREFUSED 127.0.0.1:${port}`,
    );
  });

  test.each([
    [
      { ca: createAuthority('other', { now: new Date(), lifetimeSeconds: 3600 }).cert },
      /unable to get local issuer certificate/,
    ],
    [{ servername: 'other.example' }, /other\.example.*altnames/],
  ])('of a server that is not trusted %#', async (change, cause) => {
    const { tls } = await given.server.endpoint.credentials();
    const endpoint = { ...given.server.endpoint, credentials: async () => ({ tls: { ...tls, ...change } }) };
    await expect(given.connect({ endpoint }).list(NAMESPACES)).rejects.toThrow(cause);
  });
});

describe('connections', () => {
  test('take up new credentials after a 401', async () => {
    let current: Awaited<ReturnType<typeof given.server.endpoint.credentials>> = {
      tls: { ca: given.server.authority.cert },
      headers: { Authorization: 'Bearer stale' },
    };
    const client = given.connect({ endpoint: { ...given.server.endpoint, credentials: async () => current } });
    await expect(client.list(NAMESPACES)).rejects.toMatchObject({ code: 401 });
    current = await given.server.endpoint.credentials();
    expect(namesOf(await client.list(NAMESPACES))).toContain('default');
  });

  test('carry a request beside 250 watches', async () => {
    const client = given.connect();
    const informers = Array.from({ length: 250 }, () => given.inform(client, CONFIG_MAPS));
    await Promise.all(informers.map(({ synced }) => synced));
    const { metadata } = await given.configMap('a');
    await eventually(() => expect(informers.filter((informer) => informer.get(metadata))).toHaveLength(250));
    expect(await client.get(CONFIG_MAPS, metadata)).toMatchObject({ metadata });
  });

  test('are used again after more watches have been left, and aborted, than one can carry', async () => {
    const { proxy, endpoint } = await given.proxy();
    const client = given.connect({ endpoint });
    await given.configMap('a');
    for (let round = 0; round < 100; round++) {
      const stopper = new AbortController();
      const options = { namespace: given.namespace, resourceVersion: '0', seconds: 600 };
      const left = client.watch(CONFIG_MAPS, options);
      const aborted = client.watch(CONFIG_MAPS, { ...options, signal: stopper.signal });
      for (const { value } of await Promise.all([left.next(), aborted.next()])) {
        expect(value).toMatchObject({ type: 'ADDED' });
      }
      await left.return(undefined);
      stopper.abort();
      await expect(drain(aborted)).rejects.toThrow('the request was cancelled');
    }
    expect(proxy.connections).toBe(1);
  });

  test('send nothing once they are closed, not even a write that was queued', async () => {
    const { proxy, endpoint } = await given.proxy();
    const client = given.connect({ endpoint });
    await client.text('/version');
    const text = 'x'.repeat(12_000);
    const writing = client.create(CONFIG_MAPS, { metadata: given.named('late'), data: { text } });
    // By then the request is on the connection, which sends later in this turn of the event loop.
    await new Promise((resolve) => process.nextTick(resolve));
    client.close();
    await expect(writing).rejects.toThrow('cannot create ConfigMap');
    expect(await proxy.bytesFromClients()).toBeLessThan(text.length);
  });

  test('can be closed as an answer ends, without corrupting the heap', async () => {
    const script = fileURLToPath(new URL('closing.fixture.ts', import.meta.url));
    // Without its cache of freed blocks, glibc checks them at once and aborts.
    const env = { ...process.env, GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0' };
    const child = run(process.execPath, ['--import=tsx', script, given.server.kubeconfig, given.namespace, '200'], {
      env,
      timeout: 180_000,
    });
    expect(await child).toEqual({ stdout: '200 watches interrupted\n', stderr: '' });
  });

  test('let a process exit by itself and without warnings, even when the server is silent', async () => {
    const script = fileURLToPath(new URL('shutdown.fixture.ts', import.meta.url));
    const child = run(process.execPath, ['--import=tsx', script, given.server.kubeconfig], { timeout: 90_000 });
    child.child.stdout?.once('data', () => {
      given.server.freeze();
      child.child.stdin?.end();
    });
    expect(await child).toEqual({ stdout: 'running\nstopped\n', stderr: '' });
  });
});

describe('events', () => {
  const event = { type: 'Warning', reason: 'Broken', message: 'it broke' } as const;
  const recorder = (client = given.connect()) => eventRecorder(client, 'test', () => new Date(), given.log);

  test('are counted when they repeat, at once or from another process', async () => {
    const about = await given.configMap('a');
    const record = recorder();
    await Promise.all(Array.from({ length: 5 }, () => record(about, event)));
    await recorder()(about, event);
    await record(about, { ...event, message: 'again' });
    const events = await given.server.client.list(EVENTS, { namespace: given.namespace });
    expect(events.map(({ message, count }) => `${message} ${count}`).sort()).toEqual(['again 1', 'it broke 6']);
  });

  test('are written whatever the name of the object', async () => {
    const names = ['::', 'System:A', 'x'.repeat(253)];
    for (const name of names) await recorder()({ kind: 'Role', metadata: given.named(name) }, event);
    const events = await given.server.client.list(EVENTS, { namespace: given.namespace });
    expect(events.map(({ involvedObject }) => involvedObject.name)).toEqual(expect.arrayContaining(names));
  });

  test('are logged and dropped when they cannot be written', async () => {
    const record = recorder(given.connect({ endpoint: given.server.endpointFor('stranger') }));
    expect(await record(await given.configMap('a'), event)).toBe(false);
    expect(given.causes).toContain('forbidden');
  });
});
