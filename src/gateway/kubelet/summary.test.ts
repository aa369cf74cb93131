import { expect, test } from '@jest/globals';
import { pod, there, wire } from '../../syncer/syncer.fixture.js';
import { placed, readings } from './readings.fixture.js';
import { nodeSummary } from './summary.js';

const usage = { cpu: { usageNanoCores: 5, usageCoreNanoSeconds: 70 }, memory: { workingSetBytes: 24 } };
const stats = (name: string) =>
  JSON.stringify({
    podRef: { namespace: 'workloads', name: there(name), uid: `host-${name}` },
    ...usage,
    network: { rxBytes: 1 },
    novel: 'workloads',
    containers: ['app', 'injected'].map((container) => ({ name: container, ...usage, logs: {} })),
    volume: [
      { name: 'data', usedBytes: 2, pvcRef: { namespace: 'workloads', name: there('kept') } },
      { name: 'injected' },
    ],
  });
const web = placed(pod({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'kept' } }] }));
function summary(isBrief: boolean) {
  const both = readings([web], { 'host-a': [stats('web'), stats('other')] });
  // The Node's CPU time counts from this earlier reading.
  both.countCpu([], new Map());
  return wire(nodeSummary(both, isBrief));
}
const podRef = { namespace: 'shop', name: 'web', uid: 'uid-1' };

test("it has only the Node's pods, with the tenant's own names, containers and volumes", () => {
  const { node, pods } = summary(false);
  expect(pods).toEqual([
    {
      podRef,
      ...usage,
      network: { rxBytes: 1 },
      containers: [{ name: 'app', ...usage, logs: {} }],
      volume: [{ name: 'data', usedBytes: 2, pvcRef: { namespace: 'shop', name: 'kept' } }],
    },
  ]);
  expect(node).toMatchObject({
    nodeName: 'worker',
    cpu: usage.cpu,
    memory: { workingSetBytes: 24, availableBytes: 1000 },
  });
});

test('it can be limited to CPU and memory', () => {
  expect(summary(true).pods).toEqual([{ podRef, ...usage, containers: [{ name: 'app', ...usage }] }]);
});
