import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { apiServerSettings } from './api-server-settings.js';
import { BackupSource, BackupStorage } from './backup-storage.js';
import { componentFields } from './component.js';
import { Exposure } from './exposure.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { SCHEDULE_FIELDS } from './nested-backup.js';
import { Placement } from './placement.js';
import {
  choice,
  commonStatus,
  count,
  described,
  fields,
  flag,
  hostOrAddress,
  labelMap,
  objectName,
  optional,
  quantity,
  rules,
  section,
  text,
  textMap,
  time,
  valueOr,
  withRule,
} from './schema.js';
import { SleepSpec, SleepStatus } from './sleep.js';
import { NEWEST_MINOR, OLDEST_MINOR, SUPPORTED_PATTERN, VERSION_PATTERN } from './version.js';

// Defaults live in code, not in the schema: a new schema default would change stored specs and restart tenants.

export const DEFAULT_ETCD_SIZE = '4Gi';
export const DEFAULT_ETCD_QUOTA = '2Gi';
export const DEFAULT_OVERLAP_SECONDS = 3600;
export const STOPPED_FOR_MOVE = 'move';
export const MOST_ETCD_MEMBERS = 5;
export const REGISTRY_PATTERN = '^[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]+)?(/[a-z0-9][-a-z0-9._]*)*/?$';

const Version = text('The control plane runs this Kubernetes version, such as v1.34.3. The v may be left out.', {
  maxLength: 64,
  ...rules(
    {
      rule: `self.matches('${VERSION_PATTERN}')`,
      message: 'must be a whole version with its patch number, such as v1.34.3',
    },
    {
      rule: `!self.matches('${VERSION_PATTERN}') || self.matches('${SUPPORTED_PATTERN}')`,
      message: `this provider supports Kubernetes 1.${OLDEST_MINOR} to 1.${NEWEST_MINOR}`,
    },
  ),
});

const EtcdStorage = section("These settings say where etcd keeps the tenant's objects.", {
  type: choice(
    ['Persistent', 'Ephemeral'],
    'Persistent keeps the data in a PersistentVolumeClaim. Ephemeral keeps it in an emptyDir, so the tenant loses all its objects when the etcd pod goes. Default: Persistent.',
  ),
  className: objectName("The claim uses this StorageClass. Default: the host's default class."),
  size: quantity(
    `The claim asks for this size. You can raise it later if the StorageClass allows expansion. Default: ${DEFAULT_ETCD_SIZE}.`,
    rules({
      rule: "type(self) == int ? self > 0 : self.matches('^[0.]*[1-9]')",
      message: `must be more than 0, such as ${DEFAULT_ETCD_SIZE}`,
    }),
  ),
  deletionPolicy: choice(
    ['Delete', 'Retain'],
    "This says what happens to etcd's data when the Cluster is deleted. Retain also keeps the tenant's encryption keys and every volume of its workloads. Default: Delete.",
  ),
  adoptExistingClaim: flag(
    'If true, etcd starts from the data that an earlier Cluster left, or takes back the volume of a deleted claim. Default: false.',
  ),
});

const id = (description: string): Type.TInteger =>
  Type.Integer({ description, format: 'int64', minimum: 1, maximum: 2147483647 });

const RunAs = section("These settings give the user and group IDs of the control plane's pods.", {
  hostAssigned: flag(
    'If true, the pods get only the IDs that are given here. Use it on a host that assigns IDs itself. Default: false, but OpenShift needs no setting, because the pods take the IDs of their namespace.',
  ),
  user: id('The pods run with this user ID. Default: 65532.'),
  group: { ...id('The pods run with this group ID. Default: 65532.'), minimum: 0 } as Type.TInteger,
  fsGroup: id("This group owns the pods' volumes. Default: 65532."),
});

const settings = {
  imageRegistry: text(
    'The default images are pulled from this registry. Default: registry.k8s.io.',
    rules({
      rule: `self.matches('${REGISTRY_PATTERN}')`,
      message: 'must be a registry with an optional path and no scheme, such as mirror.example.com/k8s',
    }),
  ),
  imagePullSecrets: Type.Array(Type.Object({ name: objectName("This names a Secret in the Cluster's namespace.") }), {
    description: 'This works as the field of the same name in a pod.',
  }),
  placement: described(Placement, "These settings choose the host nodes for the control plane's pods."),
  runAs: RunAs,
  podMetadata: section("These labels and annotations are added to the control plane's pods.", {
    labels: labelMap('These labels are put on the pods.'),
    annotations: textMap('These annotations are put on the pods.'),
  }),
  apiServer: section(
    'These settings are for the API server.',
    {
      ...componentFields([
        'bind-address',
        'client-ca-file',
        'etcd-cafile',
        'etcd-certfile',
        'etcd-keyfile',
        'etcd-prefix',
        'etcd-servers',
        'secure-port',
        'service-cluster-ip-range',
        'tls-cert-file',
        'tls-private-key-file',
      ]),
      certSANs: Type.Array(hostOrAddress('This is a DNS name or an IP address.', { wildcard: true }), {
        description: "These names are added to the API server's serving certificate. A change needs no restart.",
        maxItems: 100,
      }),
      ...apiServerSettings,
    },
    rules({
      rule: "!has(self.extraArgs) || !self.extraArgs.exists(flag, flag.name == 'encryption-provider-config') || (has(self.encryption) && has(self.encryption.enabled) && !self.encryption.enabled)",
      message:
        'to give your own encryption-provider-config, first set encryption.enabled to false and wait for EncryptionSettled',
      fieldPath: '.extraArgs',
    }),
  ),
  controllerManager: section(
    'These settings are for the controller manager.',
    componentFields(['bind-address', 'kubeconfig', 'secure-port']),
  ),
  scheduler: section(
    'These settings are for the scheduler, which runs only while the tenant has Machines.',
    componentFields(['bind-address', 'config', 'secure-port']),
  ),
  etcd: section(
    "These settings are for etcd, which stores the tenant's objects.",
    {
      ...componentFields([
        'advertise-client-urls',
        'cert-file',
        'client-cert-auth',
        'config-file',
        'data-dir',
        'force-new-cluster',
        'initial-advertise-peer-urls',
        'initial-cluster',
        'initial-cluster-state',
        'key-file',
        'listen-client-urls',
        'listen-metrics-urls',
        'listen-peer-urls',
        'name',
        'quota-backend-bytes',
        'trusted-ca-file',
        'wal-dir',
      ]),
      members: count('etcd runs with this many members: 1, 3 or 5. Default: 1.', { enum: [1, 3, MOST_ETCD_MEMBERS] }),
      quota: quantity(
        `etcd refuses writes once its database reaches this size. Defragmenting needs a volume of twice this size. Default: ${DEFAULT_ETCD_QUOTA}.`,
        rules({ rule: "!quantity(string(self)).isLessThan(quantity('16Mi'))", message: 'must be at least 16Mi' }),
      ),
      storage: EtcdStorage,
    },
    rules({
      rule: `!has(self.members) || self.members == 1 || ${valueOr('self', 'storage.type', 'Persistent')} == 'Persistent'`,
      message: 'more than one member needs Persistent storage',
      fieldPath: '.members',
    }),
  ),
  exposure: Exposure,
  sleep: SleepSpec,
  certificates: section('These settings are for the certificates that the provider issues.', {
    lifetimeSeconds: count('Each certificate other than a CA lasts for this many seconds. Default: a year.', {
      minimum: 600,
    }),
    rotation: section('These settings ask for a new cluster CA.', {
      after: time('At this time the cluster CA is replaced, unless it was created later.'),
      overlapSeconds: count(
        `The old CA stays trusted for this many seconds after the new one begins to sign. Default: ${DEFAULT_OVERLAP_SECONDS}.`,
      ),
    }),
  }),
};

const Spec = Type.Object({
  version: Version,
  ...optional({
    replicas: count('The control plane runs this many API servers.', { minimum: 1, default: 1 }),
    rollout: section("This asks for a restart of the control plane's pods.", {
      after: time("At this time the control plane's pods are restarted, except for those that were created later."),
    }),
    restoreFrom: described(
      withRule(BackupSource, {
        rule: '!has(self.volumes) || !has(self.volumes.claims)',
        message: 'a new control plane needs the objects too: leave out volumes.claims',
      }),
      'A new control plane starts from this backup, and never starts empty. The field has no effect once the API server has answered.',
    ),
    backups: Type.Object(SCHEDULE_FIELDS, {
      description:
        'The provider keeps a NestedBackupSchedule with these settings. Removing the field removes that schedule, and deletes no backup.',
    }),
    prepareMove: Type.Object(
      {
        controlPlaneUID: text(
          'Set this to the UID of this NestedControlPlane. Its copy on the target host has another UID, and so starts instead of staying stopped.',
        ),
        storage: described(
          BackupStorage,
          'The backup for the move goes to this S3 storage, which both hosts must be able to reach.',
        ),
        leaveVolumes: Type.Optional(
          flag("If true, the workloads' volumes are not copied, and their data stays on this host. Default: false."),
        ),
      },
      {
        description:
          "Setting this stops the tenant's API and its pods, takes a backup, and then allows `clusterctl move`. Removing it starts them again.",
        ...rules({
          rule: 'has(self.storage.s3) || !has(self.storage.claimName)',
          message: 'must be s3, because a claim stays on this host',
          fieldPath: '.storage',
        }),
      },
    ),
  }),
  ...optional(settings),
});

const Status = fields({
  ...commonStatus,
  initialization: fields({
    controlPlaneInitialized: flag('This is true once the API server has answered through its Service.'),
  }),
  externalManagedControlPlane: flag('This is always true, because the control plane has no Machines.'),
  version: text('This is the lowest version that an API server runs.'),
  versions: Type.Array(
    Type.Object({ version: Type.String({ maxLength: 64 }), replicas: count('This many API servers run the version.') }),
    {
      description: 'This lists the versions that the API servers run, oldest first.',
      maxItems: 32,
    },
  ),
  selector: Type.String({ description: 'This label selector matches the API server pods.' }),
  replicas: count('This many API server pods exist.'),
  readyReplicas: count('This many API server pods are ready.'),
  availableReplicas: count('This many API server pods are available.'),
  upToDateReplicas: count('This many API server pods were created from the current spec.'),
  certificatesExpireAt: time("The first of the control plane's certificates and kubeconfigs expires at this time."),
  authoritiesExpireAt: time("The first of the control plane's CAs expires at this time."),
  stoppedFor: text('While the control plane is stopped, this says what for: the UID of a NestedRestore, or `move`.'),
  workloadsStoppedAt: time("The tenant's pods were last stopped for a move at this time."),
  sleep: SleepStatus,
  lastRestore: text("This is the UID of the NestedRestore that the tenant's data last came from."),
  etcdMembers: count('etcd had this many voting members when it was last reached.'),
  etcdVolumeSize: text("etcd's bound PersistentVolumeClaim asks for this size.", { maxLength: 32 }),
  externalEndpoint: Type.Object(
    { host: Type.String(), port: count('This is the TCP port.') },
    { description: 'Clients outside the host reach the API server at this address. It is set once there is one.' },
  ),
});

export type NestedControlPlaneSpec = Type.Static<typeof Spec>;
export type NestedControlPlaneStatus = Type.Static<typeof Status>;

export interface NestedControlPlane extends KubeObject {
  spec: NestedControlPlaneSpec;
  status?: NestedControlPlaneStatus;
}

const HAS_NO_DATA = '!oldSelf.?status.?initialization.?controlPlaneInitialized.orValue(false)';
const storage = (self: string, field: string, fallback: string): string =>
  valueOr(`${self}.spec`, `etcd.storage.${field}`, fallback);
const size = (self: string): string => `quantity(string(${storage(self, 'size', DEFAULT_ETCD_SIZE)}))`;
// The claim's own size, not the old spec's, so that a growth which the host refused can be taken back.
const VOLUME_SIZE = `quantity(${valueOr('oldSelf', 'status.etcdVolumeSize', '0')})`;

const minorOf = (version: string): string => `int(${version}.split('.')[1])`;
// From the version that runs, not the old spec's, so that one which never started can be taken back.
const MINOR_STEP = `${minorOf('self.spec.version')} - ${minorOf('oldSelf.status.version')}`;
const NO_NEWER_RUNS = `!has(oldSelf.status.versions) || oldSelf.status.versions.all(one, ${minorOf('self.spec.version')} >= ${minorOf('one.version')})`;
const NO_STEP = `!oldSelf.?status.?version.hasValue() || self.spec.version == oldSelf.spec.version || !self.spec.version.matches('${VERSION_PATTERN}')`;

export const NESTED_CONTROL_PLANES: Kind<NestedControlPlane> = {
  ...inGroup('controlplane', 'NestedControlPlane'),
  shortName: 'ncp',
  description: "A NestedControlPlane runs a tenant's etcd, API server and controller manager as pods on the host.",
  spec: Spec,
  // A ClusterClass fills in the version and the replicas.
  templateSpec: fields(settings),
  status: Status,
  scaledBy: 'replicas',
  rules: [
    {
      rule: `${NO_STEP} || (${MINOR_STEP} >= 0 && (${NO_NEWER_RUNS}))`,
      message:
        'cannot go back to an older minor version than one in status.versions, which may have changed the stored data',
      fieldPath: '.spec.version',
    },
    {
      rule: `${NO_STEP} || ${MINOR_STEP} <= 1`,
      message: 'cannot skip a minor version: go to the one after status.version first',
      fieldPath: '.spec.version',
    },
    {
      rule: `${HAS_NO_DATA} || ${storage('self', 'type', 'Persistent')} == ${storage('oldSelf', 'type', 'Persistent')}`,
      message: 'cannot change once etcd holds data: make a new Cluster',
      fieldPath: '.spec.etcd.storage.type',
    },
    {
      rule: `${HAS_NO_DATA} || ${storage('self', 'className', '')} == ${storage('oldSelf', 'className', '')}`,
      message: 'cannot change once etcd holds data: make a new Cluster',
      fieldPath: '.spec.etcd.storage.className',
    },
    {
      rule: `!${size('self')}.isLessThan(${size('oldSelf')}) || !${size('self')}.isLessThan(${VOLUME_SIZE})`,
      message: 'a volume cannot shrink: give at least status.etcdVolumeSize',
      fieldPath: '.spec.etcd.storage.size',
    },
    {
      rule: `!has(self.spec.sleep) || ${storage('self', 'type', 'Persistent')} == 'Persistent'`,
      message: "needs Persistent etcd storage, or the tenant's objects would go with its pods",
      fieldPath: '.spec.sleep',
    },
    {
      rule: `!self.spec.?sleep.?afterIdleSeconds.hasValue() || !self.spec.?apiServer.?extraArgs.hasValue() || !self.spec.apiServer.extraArgs.exists(flag, flag.name in ['audit-policy-file', 'audit-webhook-config-file'])`,
      message:
        'idle time is measured with the audit webhook: remove audit-policy-file and audit-webhook-config-file from extraArgs',
      fieldPath: '.spec.sleep.afterIdleSeconds',
    },
  ],
  columns: [
    conditionColumn('Available', 'Available'),
    { name: 'Desired', type: 'integer', jsonPath: '.spec.replicas' },
    { name: 'Ready', type: 'integer', jsonPath: '.status.readyReplicas' },
    { name: 'Up-to-date', type: 'integer', jsonPath: '.status.upToDateReplicas' },
    { name: 'Version', type: 'string', jsonPath: '.status.version' },
    conditionColumn('Reason', 'Available', 'reason'),
    { name: 'Exposed at', type: 'string', jsonPath: '.status.externalEndpoint.host', priority: 1 },
  ],
};
