import { expect, test } from '@jest/globals';
import { specOf } from '../create/manifests.js';
import { copyOf } from './manifests.js';
import { scratchSize } from './scratch-size.js';
import { type Source, whyNotClonable, type Workers } from './source.js';
import { whyUnusable } from './verdict.js';

// Whatever must never reach a copy has the word `prod` in it.
const metadata = { namespace: 'team', name: 'prod', labels: { env: 'prod' }, annotations: { owner: 'prod' } };
const TIME = '2030-01-01T00:00:00Z';

const OPEN = {
  network: { isolated: false, allowedEgressRanges: ['10.1.0.0/16'], allowedEgressNamespaces: ['shared'] },
  pods: { allowPrivileged: true, serviceAccounts: [{ namespace: 'shop', name: 'api', hostName: 'cloud' }] },
  imports: [{ kind: 'Secret' as const, namespace: 'shared', name: 'keys' }],
  customResources: ['databases.a.test'],
};

function workers(name: string): Workers {
  const ref = { apiGroup: '', kind: '', name: 'prod-x' };
  const labels = { 'node-role.kubernetes.io/gpu': '', 'topology.cluster.x-k8s.io/owned': '', env: 'prod' };
  const spec = { clusterName: 'prod', version: 'v1.34.3', bootstrap: { configRef: ref }, infrastructureRef: ref };
  return {
    deployment: {
      metadata: { ...metadata, name },
      spec: { clusterName: 'prod', replicas: 2, template: { metadata: { labels }, spec } },
    },
    machine: { metadata, spec: { template: { spec: { capacity: { cpu: '2' } } } } },
    bootstrap: { metadata },
  };
}

const SOURCE: Source = {
  cluster: {
    metadata,
    spec: { clusterNetwork: { serviceDomain: 'shop.test' }, controlPlaneEndpoint: { host: 'prod.test', port: 443 } },
  },
  infrastructure: {
    metadata,
    spec: {
      ...OPEN,
      controlPlaneEndpoint: { host: 'prod.test', port: 443 },
      workloadNamespace: 'prod',
      ingress: { allowedHostnames: ['prod.test'], allowedGateways: [{ namespace: 'edge', name: 'prod' }] },
      allowedAnnotations: ['prod.test/*'],
      services: { allowedExternalRanges: ['192.0.2.0/24'] },
      quota: { hard: { pods: 50 } },
    },
  },
  controlPlane: {
    metadata,
    spec: {
      version: 'v1.34.3',
      rollout: { after: TIME },
      restoreFrom: { backupName: 'prod' },
      exposure: { type: 'Ingress', host: 'prod.test' },
      sleep: { afterIdleSeconds: 600, after: TIME },
      certificates: { rotation: { after: TIME } },
      etcd: { members: 3, storage: { size: '8Gi', deletionPolicy: 'Retain', adoptExistingClaim: true } },
      apiServer: {
        certSANs: ['prod.test'],
        tokenIssuer: { url: 'https://prod.test' },
        extraArgs: [
          { name: 'service-account-issuer', value: 'https://prod.test' },
          { name: 'v', value: '2' },
        ],
        extraVolumes: [{ name: 'log', mountPath: '/log', persistentVolumeClaim: { claimName: 'prod' } }],
      },
    },
    status: { initialization: { controlPlaneInitialized: true } },
  },
  workers: [workers('prod'), workers('prod-gpu')],
};

const DEBUG = { namespace: 'team', name: 'debug' };
const restoreFrom = { backupName: 'debug-clone' };

test.each([true, false])('a copy has no name, address or request of its source, with quarantine %s', (quarantine) => {
  const { manifests } = copyOf(SOURCE, DEBUG, { quarantine, restoreFrom });
  expect(JSON.stringify(manifests)).not.toMatch(/prod|192\.0\.2|topology/);
  expect(specOf(manifests, 'Cluster')).toMatchObject({ clusterNetwork: { serviceDomain: 'shop.test' } });
  expect(specOf(manifests, 'NestedControlPlane')).toEqual({
    version: 'v1.34.3',
    restoreFrom,
    sleep: { afterIdleSeconds: 600 },
    etcd: { members: 3, storage: { size: '8Gi' } },
    apiServer: {
      extraArgs: [{ name: 'v', value: '2' }],
      extraVolumes: [{ name: 'log', mountPath: '/log', emptyDir: {} }],
    },
  });
});

test('a quarantined copy has no way out or in, and says what it lacks', () => {
  const { manifests, leftOut } = copyOf(SOURCE, DEBUG, { quarantine: true });
  expect(specOf(manifests, 'NestedCluster')).toEqual({
    network: { isolated: true, allowInternet: false },
    services: { publish: false },
    quota: { hard: { pods: 50 } },
  });
  expect(leftOut).toEqual([
    expect.stringMatching(/^NestedCluster.spec: .*pods.serviceAccounts, imports/),
    expect.stringMatching(/^NestedControlPlane.spec: .*exposure.*apiServer.extraArgs\[service-account-issuer\]/),
  ]);
});

test("without quarantine it has the source's access", () => {
  const { manifests } = copyOf(SOURCE, DEBUG, { quarantine: false });
  expect(specOf(manifests, 'NestedCluster')).toEqual({ ...OPEN, quota: { hard: { pods: 50 } } });
});

test("workers keep their number, size and Node labels, and do not select each other's Machines", () => {
  const { manifests } = copyOf(SOURCE, DEBUG, { quarantine: true });
  const matchLabels = { 'cluster.x-k8s.io/cluster-name': 'debug', 'cluster.x-k8s.io/deployment-name': 'debug-gpu' };
  expect(manifests.filter((one) => one.metadata.name === 'debug-gpu').map(({ spec }) => spec)).toMatchObject([
    { template: { spec: { capacity: { cpu: '2' } } } },
    { template: { spec: {} } },
    {
      replicas: 2,
      selector: { matchLabels },
      template: { metadata: { labels: { 'node-role.kubernetes.io/gpu': '' } } },
    },
  ]);
});

test("workers' names differ and fit a label, and those of another provider are left out", () => {
  const all = [...['prod', 'prod-a', 'a'].map(workers), { ...workers('foreign'), machine: undefined }];
  const copy = copyOf({ ...SOURCE, workers: all }, { ...DEBUG, name: 'd'.repeat(63) }, { quarantine: true });
  const names = copy.manifests.filter(({ kind }) => kind === 'MachineDeployment').map((one) => one.metadata.name);
  expect(new Set(names.filter((name) => name.length <= 63)).size).toBe(3);
  expect(copy.leftOut.at(-1)).toMatch(/^MachineDeployment foreign/);
});

test('a source is refused for ephemeral etcd', () => {
  expect(whyNotClonable(SOURCE)).toBeUndefined();
  const spec = { version: 'v1.34.3', etcd: { storage: { type: 'Ephemeral' as const } } };
  expect(whyNotClonable({ ...SOURCE, controlPlane: { metadata, spec } })).toMatch('Ephemeral');
});

test('a missed volume always fails a clone, and a torn one unless that is allowed', () => {
  const volume = { claim: 'shop/db', volume: 'pv-1', phase: 'Completed' } as const;
  expect(whyUnusable([volume, { ...volume, phase: 'Skipped' }], false)).toBeUndefined();
  expect(whyUnusable([{ ...volume, phase: 'Failed', message: 'no space' }], true)).toMatch('shop/db: no space');
  expect(whyUnusable([{ ...volume, consistency: 'Torn' }], false)).toMatch(/shop\/db.*--allow-stop.*--allow-torn/s);
  expect(whyUnusable([{ ...volume, consistency: 'Torn' }], true)).toBeUndefined();
});

test("the temporary claim holds etcd's quota and every volume, with room to spare", () => {
  expect(scratchSize({}, [])).toBe('3Gi');
  expect(scratchSize({ etcd: { quota: '8Gi' } }, [2 ** 30, 10 * 2 ** 30])).toBe('23Gi');
});

test("a copy has the lifetime that was asked for, and never its source's", () => {
  const source = { ...SOURCE, infrastructure: { metadata, spec: { lifetime: { seconds: 60 } } } };
  const lifetimeWith = (ttl?: number) =>
    specOf<{ lifetime?: object }>(
      copyOf(source, { namespace: 'team', name: 'copy' }, { quarantine: true, ttl }).manifests,
      'NestedCluster',
    ).lifetime;
  expect([lifetimeWith(), lifetimeWith(900)]).toEqual([undefined, { seconds: 900 }]);
});
