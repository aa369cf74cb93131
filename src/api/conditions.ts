export const ConditionType = {
  Ready: 'Ready',
  Paused: 'Paused',
  Deleting: 'Deleting',
  Available: 'Available',
  RollingOut: 'RollingOut',
  UpToDate: 'UpToDate',
  CertificatesReady: 'CertificatesReady',
  EtcdReady: 'EtcdReady',
  EtcdMembersReady: 'EtcdMembersReady',
  EtcdSpaceAvailable: 'EtcdSpaceAvailable',
  APIServerReady: 'APIServerReady',
  ControllerManagerReady: 'ControllerManagerReady',
  SchedulerReady: 'SchedulerReady',
  EndpointReady: 'EndpointReady',
  AuthoritySettled: 'AuthoritySettled',
  EncryptionSettled: 'EncryptionSettled',
  Movable: 'Movable',
  SafeguardsReady: 'SafeguardsReady',
  Asleep: 'Asleep',
  ServiceRangeAccepted: 'ServiceRangeAccepted',
  SettingsAllowed: 'SettingsAllowed',
  NetworkIsolated: 'NetworkIsolated',
  ImportsReady: 'ImportsReady',
  CustomResourcesReady: 'CustomResourcesReady',
  WithinLimits: 'WithinLimits',
  PodsAllowed: 'PodsAllowed',
  VolumesReady: 'VolumesReady',
  SyncReady: 'SyncReady',
} as const;

/** Reasons that only waiting will end. */
export const Progress = {
  WaitingForCluster: 'WaitingForCluster',
  WaitingForMachine: 'WaitingForMachine',
  WaitingForControlPlane: 'WaitingForControlPlane',
  WaitingForBootstrapData: 'WaitingForBootstrapData',
  WaitingForCertificates: 'WaitingForCertificates',
  WaitingForEtcd: 'WaitingForEtcd',
  WaitingForAPIServer: 'WaitingForAPIServer',
  WaitingForAddress: 'WaitingForAddress',
  WaitingForDeletion: 'WaitingForDeletion',
  WaitingForGateway: 'WaitingForGateway',
  WaitingForHostNode: 'WaitingForHostNode',
  Asleep: 'Asleep',
  Awake: 'Awake',
  FallingAsleep: 'FallingAsleep',
  Waking: 'Waking',
  ChangingMembers: 'ChangingMembers',
  BackingUp: 'BackingUp',
  NotPrepared: 'NotPrepared',
  NotRequested: 'NotRequested',
  Restoring: 'Restoring',
  Rotating: 'Rotating',
  StoppedForMove: 'StoppedForMove',
  Starting: 'Starting',
} as const;

/** Reasons that may need a person. Each also raises a Warning event. */
export const Fault = {
  APIUnreachable: 'APIUnreachable',
  BackupFailed: 'BackupFailed',
  BeyondAllowance: 'BeyondAllowance',
  CertificateAuthorityInvalid: 'CertificateAuthorityInvalid',
  CertificateAuthorityMissing: 'CertificateAuthorityMissing',
  ClaimFromEarlierCluster: 'ClaimFromEarlierCluster',
  ClaimLost: 'ClaimLost',
  ClaimMissing: 'ClaimMissing',
  ClaimNotBound: 'ClaimNotBound',
  ContainerFailing: 'ContainerFailing',
  EncryptionKeyMissing: 'EncryptionKeyMissing',
  EtcdCorrupt: 'EtcdCorrupt',
  EtcdDataLost: 'EtcdDataLost',
  EtcdFull: 'EtcdFull',
  EtcdNearQuota: 'EtcdNearQuota',
  EtcdUnreachable: 'EtcdUnreachable',
  ImagePullFailed: 'ImagePullFailed',
  ImportUnavailable: 'ImportUnavailable',
  InvalidBootstrapData: 'InvalidBootstrapData',
  InvalidSetting: 'InvalidSetting',
  KindUnavailable: 'KindUnavailable',
  LeaseNotRenewed: 'LeaseNotRenewed',
  LeaseRefused: 'LeaseRefused',
  NameTaken: 'NameTaken',
  NoReadyHostNode: 'NoReadyHostNode',
  NotEnforced: 'NotEnforced',
  PodNotCreated: 'PodNotCreated',
  ReconcileFailed: 'ReconcileFailed',
  RestoreFailed: 'RestoreFailed',
  RightWithdrawn: 'RightWithdrawn',
  RouteNotAccepted: 'RouteNotAccepted',
  StillInUse: 'StillInUse',
  SyncerUnavailable: 'SyncerUnavailable',
  SyncFailed: 'SyncFailed',
  SyncInterrupted: 'SyncInterrupted',
  SyncStopped: 'SyncStopped',
  SyncThrottled: 'SyncThrottled',
  Unschedulable: 'Unschedulable',
  UnsupportedControlPlane: 'UnsupportedControlPlane',
  VolumeMissed: 'VolumeMissed',
  VolumeTorn: 'VolumeTorn',
  VolumesNotListed: 'VolumesNotListed',
  VolumesWouldStay: 'VolumesWouldStay',
  WorkloadNamespaceRefused: 'WorkloadNamespaceRefused',
} as const;

/** Reasons of a False condition that is neither a wait nor a problem. */
export const Notice = {
  Ignored: 'Ignored',
  NotPaused: 'NotPaused',
  NotRollingOut: 'NotRollingOut',
  RolloutNotRequested: 'RolloutNotRequested',
} as const;

export type Reason = keyof typeof Progress | keyof typeof Fault | keyof typeof Notice;

/** The reason and the message of a False condition. */
export interface NotReady {
  readonly reason: Reason;
  readonly message: string;
}

export const isFault = (reason: string): reason is keyof typeof Fault => Object.hasOwn(Fault, reason);
