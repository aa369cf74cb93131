import { expect, test } from '@jest/globals';
import { requestsOf } from './requests.js';
import type { PodSpec, PodStatus } from './resources.js';

const using = (cpu: string, more = {}) => ({ name: 'a', resources: { requests: { cpu } }, ...more });
const sidecar = (cpu: string) => using(cpu, { restartPolicy: 'Always' });
const granted = { name: 'a', image: '', imageID: '', ready: true, restartCount: 0, allocatedResources: { cpu: '1' } };

test.each<[string, PodSpec, number, PodStatus?]>([
  ['containers add up', { containers: [using('0.1'), using('200m')] }, 300],
  ['an init container runs alone', { initContainers: [using('2'), using('1')], containers: [using('1')] }, 2000],
  ['a sidecar stays', { initContainers: [sidecar('1')], containers: [using('1')] }, 2000],
  [
    'beside later init containers only',
    { initContainers: [using('3'), sidecar('1'), using('2500m')], containers: [] },
    3500,
  ],
  ["the pod's own amount wins", { resources: { requests: { cpu: '4' } }, containers: [using('1')] }, 4000],
  ['overhead is added', { overhead: { cpu: '10m' }, containers: [using('1')] }, 1010],
  ['a resize counts once granted', { containers: [using('900')] }, 1000, { containerStatuses: [granted] }],
  [
    'a pending one neither adds nor gives up anything',
    { containers: [{ name: 'a', resources: { requests: { cpu: '1m', memory: '1Ti' } } }] },
    1000,
    { containerStatuses: [granted], conditions: [{ type: 'PodResizePending', status: 'True' }] },
  ],
])('%s', (_what, spec, cpu, status = {}) => {
  expect(Object.fromEntries(requestsOf({ metadata: { name: 'a' }, spec, status }))).toEqual({ cpu, pods: 1 });
});

test.each([
  ['a resource that only its tenant counts', granted, 1000],
  ['all that it asks for, until its container is created', { name: 'a' }, 2000],
  ['no CPU, if its container had asked for none', { name: 'a', containerID: 'containerd://1' }, undefined],
])('a pod with a pending resize holds %s', (_what, container, cpu) => {
  const spec = { containers: [{ name: 'a', resources: { requests: { cpu: '2', 'example.com/dongle': '1' } } }] };
  const status = { containerStatuses: [container], conditions: [{ type: 'PodResizePending', status: 'True' }] };
  const held = Object.fromEntries(requestsOf({ metadata: { name: 'a' }, spec, status }));
  expect(held).toEqual({ cpu, 'example.com/dongle': 1, pods: 1 });
});
