import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { JsonPatch } from '../../../kube/client.js';
import type { Pod } from '../../../kube/resources.js';
import { hostKey } from '../../naming.js';
import { frozen, hostPod, pod, podInputs, SEEDED, wire } from '../../syncer.fixture.js';
import { GATE, syncedOn } from './synced.js';
import { ephemeralPatch, podPatch, readinessPatch, resizePatch } from './updates.js';

function applied(host: Pod, patch: JsonPatch): Pod {
  const result = wire(host);
  for (const { op, path, value } of wire(patch) as { op: string; path: string; value?: unknown }[]) {
    const [, ...steps] = path.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    const last = steps.pop() ?? '';
    const parent = steps.reduce<object>((inner, step) => Reflect.get(inner, step), result);
    if (op === 'test') continue;
    if (Array.isArray(parent) && last === '-') parent.push(value);
    else if (op !== 'remove') Reflect.set(parent, last, value);
    else if (Array.isArray(parent)) parent.splice(Number(last), 1);
    else Reflect.deleteProperty(parent, last);
  }
  return frozen(result);
}

const PLANS = [
  resizePatch,
  (from: Pod, host: Pod) => podPatch(from, host, true, podInputs()),
  (from: Pod, host: Pod) => ephemeralPatch(from, host),
  readinessPatch,
];
const pushed = (from: Pod, host: Pod) => PLANS.reduce((now, plan) => applied(now, plan(from, now)), host);
const pending = (from: Pod, host: Pod) => PLANS.flatMap((plan) => plan(from, host));

/** The host pod after admission that adds to it and rewrites it. */
function admitted(from: Pod): Pod {
  const { metadata, spec } = hostPod(from);
  const own = (spec?.containers ?? []).map((one) => ({ ...one, image: `mirror.test/${one.image}` }));
  return frozen({
    metadata: { ...metadata, labels: { ...metadata.labels, mesh: 'on' } },
    spec: {
      ...spec,
      containers: [{ name: 'sidecar', image: 'mesh' }, ...own],
      tolerations: [{ key: 'host' }, ...(spec?.tolerations ?? [])],
      schedulingGates: [{ name: 'host' }, ...(spec?.schedulingGates ?? [])],
    },
    status: { conditions: [{ type: 'PodScheduled', status: 'True' }] },
  });
}

const app = (image: string, cpu = '1') => ({ containers: [{ name: 'app', image, resources: { requests: { cpu } } }] });

test("any change is pushed once, and the host's additions survive it", () => {
  const metadata = fc.dictionary(fc.constantFrom('a', 'b.test/c', 'mesh'), fc.constantFrom('', '1', '2'));
  const version = fc
    .record({
      labels: metadata,
      image: fc.constantFrom('app:1', 'app:2'),
      cpu: fc.constantFrom('1', '500m'),
      activeDeadlineSeconds: fc.constantFrom(undefined, 5, 9),
      tolerations: fc.subarray([{ key: 'a' }, { key: 'b' }]),
      schedulingGates: fc.subarray([{ name: 'a' }]),
      ephemeralContainers: fc.subarray([{ name: 'debug' }]),
      conditions: fc.subarray(['True', 'False'].map((status) => ({ type: 'gate', status }))),
    })
    .map(({ labels, image, cpu, conditions, ...spec }) => {
      const downwardAPI = { items: [{ path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } }] };
      const fixed = { volumes: [{ name: 'v', downwardAPI }], readinessGates: [{ conditionType: 'gate' }] };
      return pod({ ...spec, ...fixed, ...app(image, cpu) }, { labels }, { conditions });
    });
  fc.assert(
    fc.property(version, version, (before, after) => {
      const host = pushed(after, admitted(before));
      expect(pending(after, host)).toEqual([]);
      expect(host.metadata.labels).toEqual(admitted(after).metadata.labels);
      const file = hostKey('metadata.labels');
      expect(host.metadata.annotations?.[file]).toBe(admitted(after).metadata.annotations?.[file]);
      expect(host.spec?.containers[0]).toEqual({ name: 'sidecar', image: 'mesh' });
      expect(host.spec?.containers[1]?.resources?.requests).toEqual(after.spec?.containers[0]?.resources?.requests);
      expect([host.spec?.tolerations?.[0], host.spec?.schedulingGates?.[0]]).toEqual([
        { key: 'host' },
        { name: 'host' },
      ]);
    }),
    SEEDED,
  );
});

test('what the host rewrote is not written back, but a new image goes down', () => {
  const host = admitted(pod(app('app:1')));
  expect(pending(pod(app('app:1')), host)).toEqual([]);
  expect(pushed(pod(app('app:2')), host).spec?.containers[1]?.image).toBe('app:2');
});

test('a resize that the host refused stays to do', () => {
  const [host, grown] = [admitted(pod(app('app:1'))), pod(app('app:1', '2'))];
  expect(resizePatch(grown, applied(host, podPatch(grown, host, false, podInputs())))).toHaveLength(1);
});

test("our gate goes with the tenant's last", () => {
  const host = admitted(pod({ schedulingGates: [{ name: 'a' }, { name: 'b' }] }));
  expect(pushed(pod({ schedulingGates: [{ name: 'b' }] }), host).spec?.schedulingGates).toContainEqual({ name: GATE });
  expect(pushed(pod(), host).spec?.schedulingGates).toEqual([{ name: 'host' }]);
});

test('a readiness gate flows down, and closes when its condition is removed', () => {
  const spec = { readinessGates: [{ conditionType: 'gate' }] };
  const open = pushed(pod(spec, {}, { conditions: [{ type: 'gate', status: 'True' }] }), admitted(pod(spec)));
  expect(open.status?.conditions?.[1]).toEqual({ type: 'gate', status: 'True' });
  expect(pushed(pod(spec), open).status?.conditions?.[1]).toEqual({ type: 'gate', status: 'False' });
});

test('an ephemeral container passes the same allow-list', () => {
  const ephemeralContainers = [{ name: 'debug', securityContext: { privileged: true } }];
  expect(() => ephemeralPatch(pod({ ephemeralContainers }), hostPod(pod()))).toThrow('privileged is refused');
});

// The gateway lets the tenant into every container on this record.
describe.each(['before', 'after'])('an ephemeral container that is added %s the host pod is made', (when) => {
  const recorded = (name: string) => {
    const debugged = pod({ ephemeralContainers: [{ name }] });
    const host = pushed(debugged, pushed(debugged, admitted(when === 'before' ? debugged : pod())));
    return syncedOn(host)?.containers.map(([one]) => one);
  };

  test("is recorded as the tenant's", () => {
    expect(recorded('debug')).toEqual(['app', 'debug']);
  });

  test("is not, if it has the name of one of the host's", () => {
    expect(recorded('sidecar')).toEqual(['app']);
  });
});

test("an allowed annotation follows the tenant's pod, and the host's own under the same prefix stays", () => {
  const inputs = podInputs({ rights: { ...podInputs().rights, allowedAnnotations: ['example.test/*'] } });
  const first = hostPod(pod({}, { annotations: { 'example.test/a': '1', 'example.test/b': '1' } }), inputs);
  const host = applied(first, [{ op: 'add', path: '/metadata/annotations/example.test~1host', value: 'own' }]);
  const { annotations = {} } = applied(
    host,
    podPatch(pod({}, { annotations: { 'example.test/a': '2' } }), host, true, inputs),
  ).metadata;
  expect(['a', 'b', 'host'].map((key) => annotations[`example.test/${key}`])).toEqual(['2', undefined, 'own']);
});

test('a toleration or a privileged debugger cannot be added to a running pod either', () => {
  const host = hostPod(pod());
  expect(pushed(pod({ tolerations: [{ key: 'control-plane' }] }), host).spec?.tolerations).toEqual([]);
  const ephemeralContainers = [{ name: 'debug', securityContext: { privileged: true } }];
  expect(() => ephemeralPatch(pod({ ephemeralContainers }), host)).toThrow('spec.pods.allowPrivileged');
});
