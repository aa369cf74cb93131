import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { NestedControlPlaneSpec } from '../../../api/nested-control-plane.js';
import { desiredState } from '../desired-state.fixture.js';
import { apiClientWorkload } from './api-client.js';
import { apiServerWorkload } from './api-server.js';
import { CONTROLLER_MANAGER } from './controller-manager.js';
import type { PodInputs } from './definition.js';
import { etcdWorkload, NEVER_BOUND_CLASS } from './etcd.js';
import { renderFlags } from './pod.js';
import { SCHEDULER } from './scheduler.js';

type Spec = Partial<NestedControlPlaneSpec>;

const pair = (name: string) => ({ cert: `${name} certificate`, key: `${name} key` });
const authorities = {
  ca: { ...pair('ca'), nextKey: '', chain: '' },
  etcd: pair('etcd'),
  proxy: pair('proxy'),
  sa: pair('sa'),
  gateway: pair('gateway'),
};
const usual: PodInputs = {
  authorities,
  serviceRanges: ['10.96.0.0/16'],
  dataGeneration: '',
  keyringFile: 'config-1.yaml',
};
const COMPONENTS = ['etcd', 'apiServer', 'controllerManager', 'scheduler'] as const;

function plan(spec: Spec = {}, inputs = usual, from = desiredState(spec)) {
  return {
    etcd: etcdWorkload(from, inputs.authorities, 1),
    apiServer: apiServerWorkload(from, inputs),
    controllerManager: apiClientWorkload(CONTROLLER_MANAGER, from, inputs),
    scheduler: apiClientWorkload(SCHEDULER, from, inputs),
  };
}

const inputsOf = (planned: ReturnType<typeof plan>) => COMPONENTS.map((name) => planned[name].inputs);
const restartedBy = (planned: ReturnType<typeof plan>) =>
  COMPONENTS.filter((name) => planned[name].inputs !== plan()[name].inputs);

describe('inputs', () => {
  // If one of these fails, the new provider would restart every tenant. Fix the code, not the value.
  test('the digests of an empty spec never change', () => {
    expect(inputsOf(plan())).toEqual(['ca6e9f4639feb9b1', 'ccacf9d31df00668', '9be4944ecf72c9d1', '240563c36112653a']);
  });

  test('nor do those of a full one', () => {
    const component = {
      image: 'example.com/image:1',
      resources: { limits: { memory: '1Gi' } },
      placement: { priorityClassName: 'high' },
      extraArgs: [{ name: 'v', value: '2' }],
      extraVolumes: [{ name: 'scratch', mountPath: '/scratch', emptyDir: {} }],
    };
    const planned = plan({
      imageRegistry: 'example.com',
      imagePullSecrets: [{ name: 'pull' }],
      runAs: { user: 1000 },
      podMetadata: { labels: { team: 'a' } },
      placement: { nodeSelector: { pool: 'a' } },
      etcd: component,
      apiServer: component,
      controllerManager: component,
      scheduler: component,
    });
    expect(inputsOf(planned)).toEqual(['027b6f5f285cede1', 'f82e5e1b2e244155', 'bd5edb02f0d135f7', 'bb7df83e61d0c3b9']);
  });

  test.each<[Spec, readonly string[]]>([
    [{ version: '1.34.3' }, []],
    [{ replicas: 3 }, []],
    [{ exposure: { type: 'LoadBalancer', host: 'api.example.com' } }, []],
    [{ apiServer: { certSANs: ['api.example.com'] } }, []],
    [{ etcd: { storage: { size: '8Gi', deletionPolicy: 'Retain' } } }, []],
    [{ version: 'v1.35.0' }, ['apiServer', 'controllerManager', 'scheduler']],
    [{ apiServer: { extraArgs: [{ name: 'v', value: '2' }] } }, ['apiServer']],
    [{ controllerManager: { image: 'mine' } }, ['controllerManager']],
    [{ scheduler: { image: 'mine' } }, ['scheduler']],
    [{ etcd: { resources: { requests: { cpu: 1 } } } }, ['etcd']],
    [{ imageRegistry: 'example.com' }, COMPONENTS],
    [{ placement: { nodeSelector: { pool: 'a' } } }, COMPONENTS],
    [{ podMetadata: { labels: { team: 'a' } } }, COMPONENTS],
  ])('%j restarts %j', (spec, restarted) => {
    expect(restartedBy(plan(spec))).toEqual(restarted);
  });

  test('what a process reads only at its start restarts it', () => {
    const withNew = (name: string) => plan({}, { ...usual, authorities: { ...authorities, [name]: pair('new') } });
    expect(restartedBy(withNew('ca'))).toEqual(['apiServer', 'controllerManager', 'scheduler']);
    expect(restartedBy(withNew('gateway'))).toEqual(['apiServer']);
    expect(restartedBy(withNew('etcd'))).toEqual(['etcd', 'apiServer']);
    expect(restartedBy(plan({}, { ...usual, dataGeneration: 'new' }))).toEqual([
      'apiServer',
      'controllerManager',
      'scheduler',
    ]);
    const otherDomain = desiredState({}, { clusterNetwork: { serviceDomain: 'tenant.test' } });
    expect(restartedBy(plan({}, usual, otherDomain))).toEqual(['apiServer']);
  });
});

describe.each(COMPONENTS)('the pod of %s', (name) => {
  const podOf = (spec: Spec = {}) => plan(spec)[name].object.spec?.template.spec;
  const containerOf = (spec: Spec = {}) => podOf(spec)?.containers[0];

  test('is restricted, and holds no token of the host', () => {
    expect(podOf()).toMatchObject({
      automountServiceAccountToken: false,
      securityContext: { runAsNonRoot: true, runAsUser: 65532, seccompProfile: { type: 'RuntimeDefault' } },
    });
    expect(containerOf()?.securityContext).toMatchObject({
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    });
  });

  test('leaves its IDs to a host that assigns them', () => {
    const context = podOf({ runAs: { hostAssigned: true, group: 0 } })?.securityContext;
    expect([context?.runAsUser, context?.runAsGroup, context?.fsGroup]).toEqual([undefined, 0, undefined]);
  });

  test('requests no more than its limit by default', () => {
    const resources = { limits: { memory: '32Mi', cpu: 2 }, requests: { cpu: 1 } };
    expect(containerOf({ [name]: { resources } })?.resources).toEqual({
      limits: { memory: '32Mi', cpu: '2' },
      requests: { memory: '32Mi', cpu: '1' },
    });
  });

  test('takes its own placement over the shared one, field by field', () => {
    const placement = { nodeSelector: { pool: 'shared' }, priorityClassName: 'high' };
    const pod = podOf({ placement, [name]: { placement: { nodeSelector: { zone: 'a' } } } });
    expect([pod?.nodeSelector, pod?.priorityClassName]).toEqual([{ zone: 'a' }, 'high']);
  });

  test('mounts an extra volume', () => {
    const volume = { name: 'policy', configMap: { name: 'audit' } };
    const spec = { [name]: { extraVolumes: [{ ...volume, mountPath: '/policy', readOnly: true }] } };
    expect(podOf(spec)?.volumes).toContainEqual(volume);
    expect(containerOf(spec)?.volumeMounts).toContainEqual({ name: 'policy', mountPath: '/policy', readOnly: true });
  });

  test('takes its image from the registry, unless one is named', () => {
    const imageRegistry = 'example.com/k8s/';
    expect(containerOf({ imageRegistry })?.image).toMatch(/^example\.com\/k8s\/[-a-z]+:v?\d/);
    expect(containerOf({ imageRegistry, [name]: { image: 'mine' } })?.image).toBe('mine');
  });

  test("keeps our labels over the user's", () => {
    const { spec } = plan({ podMetadata: { labels: { 'cluster.x-k8s.io/cluster-name': 'other', team: 'a' } } })[name]
      .object;
    expect(spec?.template.metadata?.labels).toEqual({ ...spec?.selector.matchLabels, team: 'a' });
  });
});

test('etcd can never make itself an empty claim', () => {
  expect(plan().etcd.object.spec?.volumeClaimTemplates?.[0]?.spec?.storageClassName).toBe(NEVER_BOUND_CLASS);
});

test('ephemeral etcd has no claim at all', () => {
  const { spec } = plan({ etcd: { storage: { type: 'Ephemeral' } } }).etcd.object;
  expect(spec?.volumeClaimTemplates).toBeUndefined();
  expect(spec?.template.spec?.volumes).toContainEqual({ name: 'capn-data', emptyDir: {} });
});

test('replicas are API servers, with one standby controller manager and scheduler', () => {
  expect(COMPONENTS.map((name) => plan({ replicas: 5 })[name].object.spec?.replicas)).toEqual([1, 5, 2, 2]);
});

const own = { single: 'ours', list: ['a', 'b'], address: { variable: 'POD_IP' } };

test('our flags come first', () => {
  expect(renderFlags(own, [{ name: 'v', value: '2' }])).toEqual([
    '--single=ours',
    '--list=a,b',
    '--address=$(POD_IP)',
    '--v=2',
  ]);
});

test("the user's flag replaces ours, or adds to our list", () => {
  const extra = Object.keys(own).map((name) => ({ name, value: 'theirs' }));
  expect(renderFlags(own, extra)).toEqual(['--list=a,b', '--single=theirs', '--list=theirs', '--address=theirs']);
});

test('a value reaches the process as it was written', () => {
  const expandAsKubelet = (argument: string) =>
    argument.replace(/\$\$|\$\(POD_IP\)/g, (found) => (found === '$$' ? '$' : '10.0.0.1'));
  const piece = fc.constantFrom('$', '$(POD_IP)', '$&', ' ', '\n', '"', '=', ',', '010', '1e3', 'true', 'é');
  const property = fc.property(fc.string({ unit: piece }), (value) => {
    const rendered = renderFlags({ ours: value }, [{ name: 'theirs', value }]);
    expect(rendered.map(expandAsKubelet)).toEqual([`--ours=${value}`, `--theirs=${value}`]);
  });
  fc.assert(property, { seed: 1 });
});
