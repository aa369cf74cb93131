import type { Kind } from '../../../src/api/kind.js';
import { NESTED_ALLOWANCES } from '../../../src/api/nested-allowance.js';
import { NESTED_BACKUP_SCHEDULES, NESTED_BACKUPS } from '../../../src/api/nested-backup.js';
import { NESTED_BOOTSTRAP_CONFIGS } from '../../../src/api/nested-bootstrap-config.js';
import { NESTED_CLUSTERS } from '../../../src/api/nested-cluster.js';
import { NESTED_CLUSTER_CLAIMS } from '../../../src/api/nested-cluster-claim.js';
import { NESTED_CLUSTER_POOLS } from '../../../src/api/nested-cluster-pool.js';
import { NESTED_CONTROL_PLANES } from '../../../src/api/nested-control-plane.js';
import { NESTED_MACHINES } from '../../../src/api/nested-machine.js';
import { NESTED_RESTORES } from '../../../src/api/nested-restore.js';

/** Bad specs, and their nearest good ones. Every CEL rule needs a row. */
export interface Refusal {
  /** Default: NestedControlPlane. */
  readonly kind?: Kind;
  /** The field that the error names, and words of its advice. */
  readonly field: string;
  readonly fix: string;
  /** Makes the spec from a value. Default: the value is put at `field`. */
  readonly spec?: (value: unknown) => object;
  readonly bad: readonly unknown[];
  readonly good: readonly unknown[];
  /** Makes the values updates of this object. */
  readonly before?: { readonly spec: object; readonly status?: object };
}

export const kindOf = ({ kind }: Refusal): Kind => kind ?? NESTED_CONTROL_PLANES;

/** A spec that holds only the value, at a path such as `spec.etcd.extraArgs[0].name`. */
export function specWith(field: string, value: unknown): object {
  const steps = field.split(/\.|(?=\[)/).slice(1);
  return steps.reduceRight((inner, step) => (step === '[0]' ? [inner] : { [step]: inner }), value) as object;
}

const S3 = { endpoint: 'https://s3.example.com', bucket: 'backups', secretName: 'keys' };
const IN_S3 = { s3: S3, passphraseSecretName: 'words' };
const ON_CLAIM = { claimName: 'backups', passphraseSecretName: 'words' };

const MEMBER = { topology: { classRef: { name: 'nested' }, version: 'v1.34.3' } };
const LABELS = { fix: 'each key must be a label key', bad: [{ 'a b': 'c' }], good: [{ 'example.com/tier': 'c' }] };

const LEAST = new Map<Kind, object>([
  [NESTED_CLUSTER_POOLS, { size: 1, template: { spec: MEMBER } }],
  [NESTED_CLUSTER_CLAIMS, { poolName: 'ci' }],
  [NESTED_CONTROL_PLANES, { version: 'v1.34.3' }],
  [NESTED_BACKUPS, { clusterName: 'demo', storage: IN_S3 }],
  [NESTED_BACKUP_SCHEDULES, { clusterName: 'demo', storage: IN_S3, schedule: '@daily' }],
  [NESTED_RESTORES, { clusterName: 'demo', source: { backupName: 'first' } }],
  [NESTED_ALLOWANCES, { namespaces: ['team-*'] }],
]);

export const leastSpec = (kind: Kind): object => LEAST.get(kind) ?? {};

const PATH = { fix: 'must be a relative path', bad: ['/a', '../a', 'a/../b', 'a//b', 'a b'], good: ['a/b.age'] };

const rangeRefusals = (kind: Kind, ...fields: string[]): Refusal[] =>
  fields.map((field) => ({
    kind,
    field: `spec.${field}[0]`,
    fix: 'must be a CIDR, such as 192.0.2.0/24',
    bad: ['192.0.2.1', '192.0.2.0/33'],
    good: ['192.0.2.0/24', '2001:db8::/32'],
  }));

const AMOUNTS = { fix: 'each key must be cpu', bad: [{ cpus: 2 }], good: [{ cpu: 2, 'example.com/gpu': 1 }] };

/** @param around Makes the spec from a storage. */
function storageRefusals(kind: Kind, field: string, around: (storage: unknown) => object): Refusal[] {
  return [
    {
      kind,
      field,
      fix: 'give exactly one of s3 and claimName',
      spec: around,
      bad: [{ ...IN_S3, ...ON_CLAIM }, { passphraseSecretName: 'a' }],
      good: [IN_S3],
    },
    { kind, field: `${field}.prefix`, ...PATH, spec: (prefix) => around({ ...IN_S3, prefix }) },
    {
      kind,
      field: `${field}.s3.endpoint`,
      fix: 'must be an http or https URL with no path',
      spec: (endpoint) => around({ ...IN_S3, s3: { ...S3, endpoint } }),
      bad: ['s3.example.com', 'https://s3.example.com/bucket', 'https://me:secret@s3.example.com'],
      good: ['http://[2001:db8::1]:8333', 'https://s3.example.com/'],
    },
  ];
}

function sourceRefusals(kind: Kind, name: string): Refusal[] {
  const field = `spec.${name}`;
  return [
    ...storageRefusals(kind, `${field}.storage`, (storage) => ({ [name]: { storage, file: 'a' } })),
    { kind, field: `${field}.file`, ...PATH, spec: (file) => ({ [name]: { storage: IN_S3, file } }) },
    {
      kind,
      field,
      fix: 'give either backupName, or storage and file',
      bad: [{}, { storage: IN_S3 }, { backupName: 'a', file: 'a' }],
      good: [{ backupName: 'a' }],
    },
  ];
}

function excludeRefusals(kind: Kind, parent: string, specOf: (fields: object) => object): Refusal[] {
  const rows = [
    { ...LABELS, field: 'volumes.exclude.matchLabels' },
    {
      field: 'volumes.exclude.matchExpressions[0]',
      fix: 'In and NotIn need values',
      bad: [{ key: 'tier', operator: 'In' }],
      good: [{ key: 'tier', operator: 'Exists' }],
    },
    {
      field: 'volumes.exclude',
      fix: 'would leave out every claim',
      bad: [{}, { matchLabels: {} }],
      good: [{ matchLabels: { tier: 'cache' } }],
    },
  ];
  return rows.map(({ field, ...row }) => ({
    ...row,
    kind,
    field: `${parent}.${field}`,
    spec: (value) => specOf(specWith(`spec.${field}`, value)),
  }));
}

function fixedRefusal(kind: Kind, name: string, value: unknown, other: unknown): Refusal {
  return {
    kind,
    field: `spec.${name}`,
    fix: 'cannot change: make a new object',
    before: { spec: { [name]: value } },
    bad: [other],
    good: [value],
  };
}

function urlRefusal(path: string, apiServer: (url: unknown) => object): Refusal {
  return {
    field: `spec.apiServer.${path}`,
    fix: 'must be an https URL',
    spec: (url) => ({ apiServer: apiServer(url) }),
    bad: ['http://example.com', 'example.com', 'https://example.com?a', 'https://a b'],
    good: ['https://example.com:8443/realms/a'],
  };
}

const prepareMove = (storage: unknown) => ({ prepareMove: { controlPlaneUID: 'a', storage } });
const backups = (fields: object) => ({ backups: { schedule: '@daily', storage: IN_S3, ...fields } });
const url = 'https://example.com';

const DAY_TWO: readonly Refusal[] = [
  ...[NESTED_BACKUPS, NESTED_BACKUP_SCHEDULES].flatMap((kind) =>
    storageRefusals(kind, 'spec.storage', (storage) => ({ storage })),
  ),
  ...storageRefusals(NESTED_CONTROL_PLANES, 'spec.prepareMove.storage', prepareMove),
  ...storageRefusals(NESTED_CONTROL_PLANES, 'spec.backups.storage', (storage) => backups({ storage })),
  ...sourceRefusals(NESTED_RESTORES, 'source'),
  ...sourceRefusals(NESTED_CONTROL_PLANES, 'restoreFrom'),
  {
    field: 'spec.restoreFrom',
    fix: 'a new control plane needs the objects too',
    bad: [{ backupName: 'a', volumes: { claims: ['a/b'] } }],
    good: [{ backupName: 'a', volumes: { allowTorn: true } }],
  },
  {
    kind: NESTED_RESTORES,
    field: 'spec.source',
    fix: 'cannot name volumes.claims while volumes.enabled is false',
    spec: (volumes) => ({ source: { backupName: 'a', volumes } }),
    bad: [{ enabled: false, claims: ['a/b'] }],
    good: [{ enabled: true, claims: ['a/b'] }],
  },
  ...[NESTED_BACKUPS, NESTED_BACKUP_SCHEDULES].flatMap((kind) => excludeRefusals(kind, 'spec', (fields) => fields)),
  ...excludeRefusals(NESTED_CONTROL_PLANES, 'spec.backups', backups),
  ...[NESTED_BACKUPS, NESTED_BACKUP_SCHEDULES, NESTED_RESTORES].map((kind) =>
    fixedRefusal(kind, 'clusterName', 'demo', 'other'),
  ),
  fixedRefusal(NESTED_BACKUPS, 'storage', IN_S3, ON_CLAIM),
  fixedRefusal(NESTED_RESTORES, 'source', { backupName: 'a' }, { backupName: 'b' }),
  { field: 'spec.prepareMove.storage', fix: 'must be s3', spec: prepareMove, bad: [ON_CLAIM], good: [IN_S3] },
  urlRefusal('oidc[0].issuerURL', (issuerURL) => ({ oidc: [{ issuerURL, clientIDs: ['a'] }] })),
  urlRefusal('tokenIssuer.url', (value) => ({ tokenIssuer: { url: value } })),
  urlRefusal('tokenIssuer.jwksURI', (jwksURI) => ({ tokenIssuer: { url, jwksURI } })),
  urlRefusal('tokenIssuer.earlierURLs[0]', (value) => ({ tokenIssuer: { url, earlierURLs: [value] } })),
  {
    field: 'spec.apiServer.extraArgs',
    fix: 'first set encryption.enabled to false',
    spec: (encryption) => ({
      apiServer: { encryption, extraArgs: [{ name: 'encryption-provider-config', value: '/a' }] },
    }),
    bad: [{}, { enabled: true }],
    good: [{ enabled: false }],
  },
  {
    field: 'spec.version',
    fix: 'cannot go back to an older minor version',
    // An upgrade that is half done.
    before: {
      spec: { version: 'v1.34.3' },
      status: { version: 'v1.33.4', versions: ['v1.33.4', 'v1.34.3'].map((version) => ({ version, replicas: 1 })) },
    },
    bad: ['v1.33.4'],
    good: ['v1.34.4'],
  },
  { field: 'spec.etcd.quota', fix: 'must be at least 16Mi', bad: [0, '2M', '15Mi'], good: ['16Mi', 2 ** 30] },
  {
    field: 'spec.etcd.members',
    fix: 'more than one member needs Persistent storage',
    spec: (members) => ({ etcd: { members, storage: { type: 'Ephemeral' } } }),
    bad: [3, 5],
    good: [1],
  },
];

const HOST = { fix: 'must be a DNS name or an IP address, with no scheme, port or brackets' };
const BAD_HOSTS = ['https://api.example.com', 'api.example.com:6443', '[2001:db8::1]', 'a b'];
const GOOD_HOSTS = ['api.example.com', 'API.example.com.', '192.0.2.1', '2001:db8::1'];

function componentRefusals(component: string, reserved: readonly string[]): Refusal[] {
  const flag = {
    field: `spec.${component}.extraArgs[0].name`,
    spec: (name: unknown) => ({ [component]: { extraArgs: [{ name, value: '1' }] } }),
  };
  const volume = `spec.${component}.extraVolumes[0]`;
  const volumeWith = (fields: object) => specWith(volume, { name: 'mine', mountPath: '/mine', ...fields });
  return [
    { ...flag, fix: 'with no leading dashes and no value', bad: ['--v', 'v=2'], good: ['v'] },
    { ...flag, fix: 'depends on its value: remove it', bad: reserved, good: ['feature-gates'] },
    {
      field: `${volume}.name`,
      fix: 'choose another',
      spec: (name) => volumeWith({ name, emptyDir: {} }),
      bad: ['capn-data'],
      good: ['capn'],
    },
    {
      field: `${volume}.mountPath`,
      fix: 'must be an absolute path outside /etc/capn',
      spec: (mountPath) => volumeWith({ mountPath, emptyDir: {} }),
      bad: ['mine', '/etc/capn', '/etc/capn/mine'],
      good: ['/etc/capn-mine'],
    },
    {
      field: volume,
      fix: 'give exactly one of configMap, secret',
      spec: (sources) => volumeWith(sources as object),
      bad: [{}, { emptyDir: {}, secret: { secretName: 'a' } }],
      good: ['configMap', 'secret', 'projected', 'emptyDir', 'persistentVolumeClaim', 'csi'].map((name) => ({
        [name]: {},
      })),
    },
  ];
}

const HOLDS_DATA = { initialization: { controlPlaneInitialized: true }, etcdVolumeSize: '4Gi' };
const storage = (fields: object) => ({ etcd: { storage: fields } });
const exposure = (fields: unknown) => ({ exposure: fields });
const balancer = (loadBalancerClass?: string) => ({ type: 'LoadBalancer', service: { loadBalancerClass } });
const TLS_ROUTE = { type: 'TLSRoute', tlsRoute: { parentRefs: [{ name: 'gateway' }] } };

const TYPE = { field: 'spec.etcd.storage.type', fix: 'cannot change once etcd holds data: make a new Cluster' };
const CLASS = { ...TYPE, field: 'spec.etcd.storage.className' };
const SHRINK = { field: 'spec.etcd.storage.size', fix: 'cannot shrink: give at least status.etcdVolumeSize' };
const BALANCER_CLASS = {
  field: 'spec.exposure.service.loadBalancerClass',
  fix: 'set type to ClusterIP first',
  spec: exposure,
};

const WORKLOADS = {
  kind: NESTED_CLUSTERS,
  field: 'spec.workloadNamespace',
  fix: "cannot change, since the tenant's volumes are there",
};
const IN_EFFECT = { workloadNamespace: 'first' };

export const REFUSALS: readonly Refusal[] = [
  ...DAY_TWO,
  {
    field: 'spec.version',
    fix: 'supports Kubernetes 1.31 to 1.37',
    bad: ['v1.30.9', '1.38.0', 'v2.34.0', 'v1.340.0'],
    good: ['v1.31.0', '1.34.3', 'v1.36.10', 'v1.37.3', 'v1.35.0-rc.1', 'v1.34.3+vendor.1'],
  },
  {
    field: 'spec.version',
    fix: 'with its patch number, such as v1.34.3',
    bad: ['1.34', 'v1.34', 'latest'],
    good: ['1.34.0'],
  },
  {
    field: 'spec.version',
    fix: 'cannot skip a minor version',
    before: { spec: { version: 'v1.33.4' }, status: { version: 'v1.33.4' } },
    bad: ['v1.35.0', '1.36.1'],
    good: ['v1.33.5', '1.34.3'],
  },
  {
    field: 'spec.version',
    fix: 'cannot go back to an older minor version',
    // An upgrade to a version that does not exist.
    before: { spec: { version: 'v1.34.99' }, status: { version: 'v1.33.4' } },
    bad: ['v1.32.3'],
    good: ['v1.33.4', 'v1.33.1', 'v1.34.3'],
  },
  {
    field: 'spec.version',
    fix: 'supports Kubernetes',
    // It has never run.
    before: { spec: { version: 'v1.36.99' } },
    bad: [],
    good: ['v1.31.4'],
  },
  { field: 'spec.version', fix: 'must be of type string', bad: [1.34], good: [] },
  { field: 'spec.version', fix: 'Required value', bad: [undefined], good: [] },
  { field: 'spec.replicas', fix: 'greater than or equal to 1', bad: [0], good: [1, 2] },
  { field: 'spec.rollout.after', fix: 'date-time', bad: ['now'], good: ['2030-01-01T00:00:00Z'] },
  { field: 'spec.runAs.user', fix: 'greater than or equal to 1', bad: [0], good: [1000] },
  {
    field: 'spec.imageRegistry',
    fix: 'no scheme, such as mirror.example.com/k8s',
    bad: ['https://mirror.example.com', 'mirror.example.com/k8s:v1'],
    good: ['mirror.example.com:5000/k8s/', 'localhost'],
  },
  ...componentRefusals('apiServer', ['etcd-servers', 'service-cluster-ip-range']),
  ...componentRefusals('controllerManager', ['kubeconfig']),
  ...componentRefusals('scheduler', ['config']),
  ...componentRefusals('etcd', ['data-dir']),
  {
    field: 'spec.apiServer.resources.limits.memory',
    fix: 'should match',
    bad: ['1GB', '-1'],
    good: ['1Gi', '1e9', 1024],
  },
  {
    ...HOST,
    field: 'spec.apiServer.certSANs[0]',
    bad: [...BAD_HOSTS, 'a.*.com'],
    good: [...GOOD_HOSTS, '*.example.com'],
  },

  { ...HOST, field: 'spec.exposure.host', bad: [...BAD_HOSTS, '*.example.com'], good: GOOD_HOSTS },
  { field: 'spec.exposure.type', fix: '"NodePort", "LoadBalancer"', bad: ['loadbalancer'], good: ['LoadBalancer'] },
  { field: 'spec.exposure.port', fix: 'less than or equal to 65535', bad: [65536], good: [65535] },
  {
    field: 'spec.exposure.host',
    fix: 'set host to a DNS name',
    spec: exposure,
    bad: [{ type: 'Ingress' }, { type: 'Ingress', host: '192.0.2.1' }, TLS_ROUTE],
    good: [{}, { type: 'Ingress', host: 'api.example.com' }],
  },
  {
    field: 'spec.exposure.tlsRoute',
    fix: 'name the Gateway in tlsRoute.parentRefs',
    spec: (fields) => exposure({ host: 'api.example.com', ...(fields as object) }),
    bad: [{ type: 'TLSRoute' }, { type: 'TLSRoute', tlsRoute: {} }],
    good: [TLS_ROUTE],
  },
  {
    field: 'spec.exposure.service.loadBalancerSourceRanges[0]',
    fix: 'must be a CIDR, such as 192.0.2.0/24',
    bad: ['192.0.2.1', '192.0.2.0/33'],
    good: ['192.0.2.0/24', '2001:db8::/32'],
  },
  {
    ...BALANCER_CLASS,
    before: { spec: exposure(balancer('a.test/a')) },
    bad: [balancer('a.test/b'), balancer()],
    good: [{ ...balancer('a.test/a'), port: 443 }, { type: 'ClusterIP' }, undefined],
  },
  { ...BALANCER_CLASS, before: { spec: exposure({}) }, bad: [], good: [balancer('a.test/b')] },

  { ...TYPE, before: { spec: {} }, bad: [], good: ['Ephemeral'] },
  { ...TYPE, before: { spec: {}, status: HOLDS_DATA }, bad: ['Ephemeral'], good: ['Persistent'] },
  {
    ...TYPE,
    before: { spec: storage({ type: 'Ephemeral' }), status: HOLDS_DATA },
    bad: [undefined],
    good: ['Ephemeral'],
  },
  { ...CLASS, before: { spec: storage({ className: 'typo' }) }, bad: [], good: ['fast', undefined] },
  { ...CLASS, before: { spec: {}, status: HOLDS_DATA }, bad: ['fast'], good: [undefined] },
  {
    ...CLASS,
    before: { spec: storage({ className: 'fast' }), status: HOLDS_DATA },
    bad: ['slow', undefined],
    good: ['fast'],
  },
  {
    field: 'spec.etcd.storage.size',
    fix: 'should match',
    bad: ['4GB', '1e99999999999999999999'],
    good: ['4G', '.5Gi', '4e9'],
  },
  { field: 'spec.etcd.storage.size', fix: 'must be more than 0, such as 4Gi', bad: [0, '0Gi'], good: ['1Mi', 2 ** 32] },
  { ...SHRINK, before: { spec: {} }, bad: [], good: ['1Gi'] },
  { ...SHRINK, before: { spec: {}, status: HOLDS_DATA }, bad: ['3Gi', '4G', 1024], good: ['4096Mi', '5Gi', 2 ** 32] },
  // A growth that the host refused can be taken back.
  { ...SHRINK, before: { spec: storage({ size: '9Gi' }), status: HOLDS_DATA }, bad: ['3Gi'], good: ['4Gi', undefined] },

  { ...HOST, kind: NESTED_CLUSTERS, field: 'spec.controlPlaneEndpoint.host', bad: BAD_HOSTS, good: GOOD_HOSTS },
  { ...WORKLOADS, fix: 'should match', bad: ['a.b', 'A'], good: ['a-b'] },
  { ...WORKLOADS, before: { spec: { workloadNamespace: 'typo' } }, bad: [], good: ['first', undefined] },
  { ...WORKLOADS, before: { spec: {}, status: IN_EFFECT }, bad: ['second'], good: ['first', undefined] },
  { ...WORKLOADS, before: { spec: IN_EFFECT, status: IN_EFFECT }, bad: ['second', undefined], good: ['first'] },
  {
    kind: NESTED_CLUSTERS,
    field: 'spec.nodes.mode',
    fix: '"Auto", "Used"',
    bad: ['auto'],
    good: ['Auto', 'Used', 'All', 'Machines'],
  },
  {
    kind: NESTED_CLUSTERS,
    field: 'spec.nodes.selector.matchExpressions[0]',
    fix: 'In and NotIn need values',
    bad: [
      { key: 'pool', operator: 'In' },
      { key: 'pool', operator: 'NotIn', values: [] },
      { key: 'pool', operator: 'Exists', values: ['a'] },
    ],
    good: [
      { key: 'pool', operator: 'In', values: ['a'] },
      { key: 'pool', operator: 'DoesNotExist' },
    ],
  },
  {
    kind: NESTED_CLUSTERS,
    field: 'spec.network.allowInternet',
    fix: 'remove isolated: false',
    spec: (network) => ({ network }),
    bad: [{ isolated: false, allowInternet: false }],
    good: [
      { allowInternet: false },
      { isolated: true, allowInternet: false },
      { isolated: false, allowInternet: true },
    ],
  },
  ...rangeRefusals(
    NESTED_CLUSTERS,
    'services.allowedEndpointRanges',
    'services.allowedExternalRanges',
    'network.allowedEgressRanges',
    'network.allowedIngressRanges',
  ),
  ...rangeRefusals(NESTED_ALLOWANCES, 'endpointRanges', 'externalRanges', 'egressRanges'),
  {
    kind: NESTED_CLUSTERS,
    field: 'spec.ingress.allowedHostnames[0]',
    fix: 'should match',
    bad: ['*', 'a*.test', 'A.test'],
    good: ['*.a.test'],
  },
  {
    kind: NESTED_ALLOWANCES,
    field: 'spec.annotations[0]',
    fix: 'should match',
    bad: ['*a', 'a b'],
    good: ['*', 'a.test/*'],
  },
  {
    kind: NESTED_ALLOWANCES,
    field: 'spec.customResources[0].references[0]',
    fix: 'only a Secret can be madeByHost',
    spec: (kind) => ({
      customResources: [{ name: 'as.b.test', references: [{ path: 'spec.a[].b', kind, madeByHost: true }] }],
    }),
    bad: ['Service'],
    good: ['Secret'],
  },
  { field: 'spec.sleep.afterIdleSeconds', fix: '60', bad: [59], good: [60] },
  { field: 'spec.etcd.gcPercent', fix: '10', bad: [0], good: [10] },
  {
    field: 'spec.sleep',
    fix: 'needs Persistent etcd storage',
    spec: (type) => ({ sleep: { stopWorkloads: true }, etcd: { storage: { type } } }),
    bad: ['Ephemeral'],
    good: ['Persistent'],
  },
  {
    field: 'spec.sleep.afterIdleSeconds',
    fix: 'remove audit-policy-file and audit-webhook-config-file',
    spec: (name) => ({ sleep: { afterIdleSeconds: 60 }, apiServer: { extraArgs: [{ name, value: 'a' }] } }),
    bad: ['audit-policy-file', 'audit-webhook-config-file'],
    good: ['audit-log-format'],
  },
  { kind: NESTED_CLUSTERS, field: 'spec.storage.allowedClasses[0]', fix: 'should match', bad: ['a b'], good: ['fast'] },
  { kind: NESTED_CLUSTERS, field: 'spec.dns.image', fix: 'should match', bad: ['a b'], good: ['example.com/dns:1'] },
  { kind: NESTED_MACHINES, field: 'spec.placement.nodeSelector.pool', fix: 'should match', bad: ['a b'], good: ['a'] },
  { kind: NESTED_MACHINES, field: 'spec.capacity.cpu', fix: 'should match', bad: ['two'], good: [2, '500m'] },
  {
    kind: NESTED_MACHINES,
    field: 'spec.providerID',
    fix: 'cannot change: make a new Machine',
    before: { spec: { providerID: 'nested://a/b/c' } },
    bad: ['nested://a/b/d'],
    good: ['nested://a/b/c'],
  },
  {
    kind: NESTED_BOOTSTRAP_CONFIGS,
    field: 'spec.nodeTaints[0].effect',
    fix: '"NoSchedule"',
    spec: (effect) => ({ nodeTaints: [{ key: 'example.com/team', effect }] }),
    bad: ['Never'],
    good: ['NoSchedule'],
  },
  ...['placement.nodeSelector', 'podMetadata.labels', 'exposure.service.labels'].map((field) => ({
    ...LABELS,
    field: `spec.${field}`,
  })),
  ...['apiServer', 'controllerManager', 'scheduler', 'etcd'].flatMap((name) => [
    { ...LABELS, field: `spec.${name}.placement.nodeSelector` },
    { ...AMOUNTS, field: `spec.${name}.resources.requests` },
    { ...AMOUNTS, field: `spec.${name}.resources.limits` },
  ]),
  { ...LABELS, kind: NESTED_CLUSTERS, field: 'spec.nodes.selector.matchLabels' },
  { ...LABELS, kind: NESTED_MACHINES, field: 'spec.placement.nodeSelector' },
  { ...AMOUNTS, kind: NESTED_MACHINES, field: 'spec.capacity' },
  { ...LABELS, kind: NESTED_BOOTSTRAP_CONFIGS, field: 'spec.nodeLabels' },
  {
    ...LABELS,
    kind: NESTED_ALLOWANCES,
    field: 'spec.serviceAccounts[0].podLabels',
    spec: (podLabels) => ({ serviceAccounts: [{ name: 'a', podLabels }] }),
  },
  { kind: NESTED_BOOTSTRAP_CONFIGS, field: 'spec.nodeLabels.team', fix: 'should match', bad: ['a b'], good: ['a', ''] },
  {
    ...LABELS,
    kind: NESTED_CLUSTER_POOLS,
    field: 'spec.template.metadata.labels',
    spec: (labels) => ({ template: { metadata: { labels }, spec: MEMBER } }),
  },
  { kind: NESTED_CLUSTER_POOLS, field: 'spec.size', fix: 'should be', bad: [-1, 1001], good: [0, 1000] },
  { kind: NESTED_CLUSTERS, field: 'spec.lifetime.seconds', fix: '30', bad: [0, 29], good: [30] },
  {
    kind: NESTED_CLUSTER_CLAIMS,
    field: 'spec.poolName',
    fix: 'cannot change',
    before: { spec: {} },
    bad: ['other'],
    good: ['ci'],
  },
  {
    kind: NESTED_CLUSTER_CLAIMS,
    field: 'spec.user',
    fix: 'cannot change',
    before: { spec: { user: 'a' } },
    bad: ['b', undefined],
    good: ['a'],
  },
  {
    kind: NESTED_CLUSTER_CLAIMS,
    field: 'spec.user',
    fix: 'cannot change',
    before: { spec: {} },
    bad: ['b'],
    good: [undefined],
  },
  {
    kind: NESTED_CLUSTER_CLAIMS,
    field: 'spec.clusterName',
    fix: 'cannot change once the claim has a Cluster',
    before: { spec: { clusterName: 'ci-a' }, status: { kubeconfigSecretName: 'ci-a-kubeconfig' } },
    bad: ['ci-b', undefined],
    good: ['ci-a'],
  },
];
