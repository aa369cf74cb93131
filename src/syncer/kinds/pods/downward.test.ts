import { expect, test } from '@jest/globals';
import { hostPod, pod } from '../../syncer.fixture.js';

const metadata = { labels: { b: '2', 'a.test/a': '1' }, annotations: { note: 'é "x"\\\n\x01\u00a0' } };

/** What the host's kubelet would answer, or the field that is left to it. */
function answer(fieldPath: string, as: 'env' | 'file' | 'projection', machine?: string) {
  const valueFrom = { fieldRef: { fieldPath } };
  const downwardAPI = { items: [{ path: 'a', ...valueFrom }] };
  const spec = {
    env: { initContainers: [{ name: 'init', env: [{ name: 'A', valueFrom }] }] },
    file: { volumes: [{ name: 'v', downwardAPI }] },
    projection: { volumes: [{ name: 'v', projected: { sources: [{ downwardAPI }] } }] },
  }[as];
  const target = machine ? { on: 'machine' as const, node: machine, placement: {} } : { on: 'host' as const };
  const host = hostPod(pod({ ...spec, serviceAccountName: 'robot' }, metadata), { target });
  const [, path, key] = /"fieldPath":"(metadata.annotations\['(.*?)'\]|.*?)"/.exec(JSON.stringify(host.spec)) ?? [];
  return key ? host.metadata.annotations?.[key] : { path };
}

test.each([
  ['metadata.name', 'web'],
  ['metadata.namespace', 'shop'],
  ['metadata.uid', 'uid-1'],
  ["metadata.labels['a.test/a']", '1'],
  ["metadata.labels['constructor']", ''],
  ['metadata.labels', 'a.test/a="1"\nb="2"'],
  ['metadata.annotations', 'kubernetes.io/config.source="api"\n' + String.raw`note="é \"x\"\\\n\x01\u` + '00a0"'],
  ['spec.serviceAccountName', 'robot'],
])('%s is %j', (path, value) => {
  expect([answer(path, 'env'), answer(path, 'file'), answer(path, 'projection')]).toEqual([value, value, value]);
});

test.each(['status.podIP', 'status.hostIPs', 'spec.nodeName'])('%s is left to the host', (path) => {
  expect(answer(path, 'env')).toEqual({ path });
});

test('on a Machine, the Node is the Machine', () => {
  expect(answer('spec.nodeName', 'env', 'worker')).toBe('worker');
});

test('an unknown field is refused', () => {
  expect(() => answer('metadata.generation', 'env')).toThrow('metadata.generation is refused');
});
