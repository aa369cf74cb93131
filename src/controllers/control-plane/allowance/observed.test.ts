import { expect, test } from '@jest/globals';
import type { Exposure } from '../../../api/exposure.js';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { desiredState } from '../desired-state.fixture.js';
import { apiClientWorkload } from '../components/api-client.js';
import { apiServerWorkload } from '../components/api-server.js';
import { CONTROLLER_MANAGER } from '../components/controller-manager.js';
import type { PodInputs } from '../components/definition.js';
import { etcdWorkload } from '../components/etcd.js';
import { apiService, buildIngress } from '../exposure/resources.js';
import { exposureAsItRuns, specAsItRuns } from './observed.js';

const bounds = { namespace: 'team', allowances: [], takenHostnames: ['bank.test'] };
const pair = { cert: '', key: '' };
const authorities = { ca: pair, etcd: pair, sa: pair, gateway: pair } as PodInputs['authorities'];
const inputs = { authorities, serviceRanges: [], dataGeneration: '', keyringFile: 'a' };

const RUNS: NestedControlPlaneSpec = {
  version: 'v1.34.3',
  replicas: 5,
  imageRegistry: 'mirror.test/k8s/',
  placement: { priorityClassName: 'high', tolerations: [{ operator: 'Exists' }] },
  podMetadata: { labels: { team: 'a' }, annotations: { role: 'a' } },
  apiServer: {
    resources: { requests: { memory: '64Gi', cpu: 8 } },
    extraVolumes: [{ name: 'kms', mountPath: '/kms', secret: { secretName: 'kms' } }],
  },
  etcd: { quota: '50Gi', storage: { size: '100Gi' } },
};

function asItRuns(spec: NestedControlPlaneSpec, { isAsleep = false, generation = 1 } = {}) {
  const made = desiredState(isAsleep ? { ...RUNS, replicas: 0 } : RUNS);
  const workloads = {
    etcd: etcdWorkload(made, authorities, isAsleep ? 0 : 1).object,
    apiServer: apiServerWorkload(made, inputs).object,
    controllerManager: apiClientWorkload(CONTROLLER_MANAGER, made, inputs).object,
  };
  const claim = { metadata: { name: 'a' }, spec: { resources: { requests: { storage: '100Gi' } } } };
  const controlPlane = { metadata: { name: 'demo', generation }, spec, status: { observedGeneration: 1 } };
  return specAsItRuns(bounds, controlPlane, workloads, claim);
}

test('a spec that its workloads were made from stays exactly as it is, awake or asleep', () => {
  expect(asItRuns(RUNS)).toBe(RUNS);
  expect(asItRuns(RUNS, { isAsleep: true })).toBe(RUNS);
});

test.each<Partial<NestedControlPlaneSpec>>([
  { replicas: 9 },
  { placement: { ...RUNS.placement, priorityClassName: 'higher' } },
  { podMetadata: { ...RUNS.podMetadata, annotations: { role: 'b' } } },
  { etcd: { ...RUNS.etcd, storage: { size: '1Ti' } } },
  { scheduler: { image: 'any.test/a' } },
  { apiServer: { ...RUNS.apiServer, extraVolumes: [{ name: 'kms', mountPath: '/kms', secret: { secretName: 'b' } }] } },
])('%j gives way to what runs', (change) => expect(asItRuns({ ...RUNS, ...change })).toEqual(RUNS));

test('a number of replicas that was set while it slept does not count', () => {
  expect(asItRuns({ ...RUNS, replicas: 9 }, { isAsleep: true, generation: 2 }).replicas).toBeUndefined();
});

test('an exposure counts only if the host has it', () => {
  const annotations = { guard: 'on' };
  const exposure: Exposure = { type: 'Ingress', host: 'bank.test', service: { annotations }, ingress: { annotations } };
  const made = desiredState({ exposure });
  const routes = { service: apiService(made), ingress: buildIngress(made), hostname: 'bank.test' };
  expect(exposureAsItRuns(bounds, exposure, routes).exposure).toBe(exposure);
  expect(exposureAsItRuns(bounds, exposure, { ...routes, hostname: undefined }).exposure).toBeUndefined();
  const edited = { ...exposure, ingress: { annotations: { guard: 'off' } } };
  expect(exposureAsItRuns(bounds, edited, routes).exposure).toBeUndefined();
});
