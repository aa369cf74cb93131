import { expect, test } from '@jest/globals';
import { MACHINE_LABEL, MIRRORED_LABEL } from '../../../api/labels.js';
import type { Node } from '../../../kube/resources.js';
import { frozen, settings } from '../../syncer.fixture.js';
import { chooseLender, firstStatus, machineStatus, mirrorNode, mirrorStatus } from './translate.js';

const ip = (address: string) => ({ type: 'InternalIP', address });
const gateway = { type: 'InternalDNS', address: settings().gatewayHost };
const node = (name: string, address: string, status = 'True'): Node =>
  frozen({
    metadata: { name, labels: { zone: name } },
    status: { addresses: [ip(address)], conditions: [{ type: 'Ready', status }] },
  });

test('a mirror never passes for a Machine, and is cordoned while it leaves', () => {
  const host = { metadata: { name: 'a', labels: { [MACHINE_LABEL]: 'true', zone: 'a' }, annotations: { b: 'c' } } };
  const { metadata, spec } = mirrorNode(host, false);
  expect(metadata.labels).toEqual({ zone: 'a', [MIRRORED_LABEL]: 'true' });
  expect(metadata.annotations).not.toHaveProperty('b');
  expect([spec?.unschedulable, mirrorNode(host, true).spec?.unschedulable]).toEqual([undefined, true]);
});

test('its status leads to the gateway, and reveals nothing of other tenants', () => {
  const status = {
    addresses: [{ type: 'InternalDNS', address: 'real.test' }, ip('10.0.0.1')],
    daemonEndpoints: { kubeletEndpoint: { Port: 1 } },
    capacity: { cpu: '2' },
    images: [{ names: ['a'] }],
    volumesInUse: ['a'],
  };
  expect(mirrorStatus({ metadata: { name: 'a' }, status }, settings())).toEqual({
    capacity: { cpu: '2' },
    addresses: [ip('10.0.0.1'), gateway],
    daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
  });
});

test('a new mirror has no field that a tenant older than the host would refuse', () => {
  const ready = { type: 'Ready', status: 'True' };
  const status = {
    addresses: [ip('10.0.0.1')],
    conditions: [{ ...ready, ofTomorrow: 1 }],
    nodeInfo: { runningInUserNamespace: false },
    features: { supplementalGroupsPolicy: true },
    declaredFeatures: ['RestartAllContainersOnContainerExits'],
  };
  expect(firstStatus({ metadata: { name: 'a' }, status } as unknown as Node, settings())).toEqual({
    addresses: [ip('10.0.0.1'), gateway],
    conditions: [ready],
    daemonEndpoints: { kubeletEndpoint: { Port: 10250 } },
  });
});

test.each([
  ['one in its zone', '10.0.0.1', 'b', undefined, '10.0.0.2'],
  ['the one that it has', '10.0.0.1', undefined, undefined, '10.0.0.1'],
  ['the one that it has', '10.0.0.2', undefined, undefined, '10.0.0.2'],
  ['an allowed one, if its own is down', '10.0.0.3', 'c', 'a', '10.0.0.1'],
  ['its last, if there is none', '10.0.0.3', undefined, 'c', '10.0.0.3'],
])('a Machine borrows the address of %s', (_what, held, zone, allowed, expected) => {
  const hosts = frozen([node('b', '10.0.0.2'), node('a', '10.0.0.1'), node('c', '10.0.0.3', 'False')]);
  const within = settings({ nodeSelector: allowed ? { matchLabels: { zone: allowed } } : undefined });
  const [worker, placement] = [node('worker', held), { nodeSelector: zone ? { zone } : {} }] as const;
  const lender = chooseLender(worker, placement, hosts, within, () => 0);
  const { addresses } = machineStatus(worker, placement, lender, hosts, within);
  expect(addresses).toEqual([ip(expected), { type: 'Hostname', address: 'worker' }, gateway]);
});

test.each(['a', 'b'])('a new Machine takes a host node that no other has, such as %s', (free) => {
  const hosts = [node('a', '10.0.0.1'), node('b', '10.0.0.2')];
  const lender = chooseLender({ metadata: { name: 'worker' } }, {}, hosts, settings(), (name) => Number(name !== free));
  expect(lender?.metadata.name).toBe(free);
});

test("a Machine's extended resources are allocatable as long as they are in its capacity", () => {
  const status = { capacity: { cpu: '2', 'example.com/new': '1' }, allocatable: { cpu: '1', 'example.com/old': '1' } };
  const { allocatable } = machineStatus({ metadata: { name: 'worker' }, status }, {}, undefined, [], settings());
  expect(allocatable).toEqual({ cpu: '1', 'example.com/new': '1' });
});

test('a Node declares the features that its pods get from the host, and none that the gateway would have to serve', () => {
  const [resize, restart] = ['InPlacePodLevelResourcesVerticalScaling', 'RestartAllContainersOnContainerExits'];
  const declaring = (name: string, ...declaredFeatures: string[]) =>
    ({ metadata: { name, labels: { pool: name } }, status: { declaredFeatures } }) as Node;
  const hosts = [declaring('a', 'ExtendWebSocketsToKubelet', restart), declaring('b', resize)] as const;
  const inPool = (pool: string) =>
    machineStatus({ metadata: { name: 'worker' } }, { nodeSelector: { pool } }, undefined, hosts, settings());
  expect(mirrorStatus(hosts[0], settings()).declaredFeatures).toEqual([restart]);
  expect([inPool('b').declaredFeatures, inPool('empty').declaredFeatures]).toEqual([[resize], [resize, restart]]);
});
