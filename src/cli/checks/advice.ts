import { Fault, isFault } from '../../api/conditions.js';
import type { Condition } from '../../kube/conditions.js';
import { type Check, failed, ok, waiting, warning } from './check.js';

const ADVICE: Readonly<Record<keyof typeof Fault, string>> = {
  APIUnreachable:
    "Check the API server's node, the host's DNS, and that NetworkPolicies let the provider's namespace reach port 6443",
  BackupFailed: 'Check the storage and its Secrets, then take a new backup',
  BeyondAllowance: "Ask the host's administrator for a NestedAllowance, or remove the setting",
  CertificateAuthorityInvalid: 'Correct the Secret. The provider never rewrites a CA.',
  CertificateAuthorityMissing: 'Restore the Secret, or create a CA of your own under its name',
  ClaimFromEarlierCluster: 'Delete the claim, or set spec.etcd.storage.adoptExistingClaim on the NestedControlPlane',
  ClaimLost: 'Restore the volume, or delete the claim in the tenant and create it again',
  ClaimMissing:
    'Run capn restore, or restore a claim of that name and set spec.etcd.storage.adoptExistingClaim, or delete the Cluster',
  ClaimNotBound:
    "Set spec.etcd.storage.className on the NestedControlPlane or, for a restored volume, --storage-class; or fix the host's StorageClass or quota",
  ClusterLost: 'Delete the claim, and make a new one',
  ContainerFailing: 'Check extraArgs, extraVolumes and the memory limit in the NestedControlPlane',
  DeletionHeld: "Remove the Cluster's deletion protection, or end its pause",
  EncryptionKeyMissing: 'Restore the Secret, or run capn restore',
  EtcdCorrupt: "Delete that member's claim. With one member, run capn restore.",
  EtcdDataLost: 'Run capn restore, or delete the Cluster',
  EtcdFull: 'Delete objects in the tenant, or raise spec.etcd.quota in the NestedControlPlane',
  EtcdNearQuota: 'Delete objects in the tenant, or raise spec.etcd.quota in the NestedControlPlane',
  EtcdUnreachable: "Check etcd's pods and their nodes",
  ImagePullFailed:
    "Correct spec.version, imageRegistry, imagePullSecrets or the component's image in the NestedControlPlane",
  ImportUnavailable: 'Create the object on the host, or remove it from spec.imports in the NestedCluster',
  InvalidBootstrapData: 'Give the Machine a NestedBootstrapConfig',
  InvalidSetting: 'Change the setting that the message names',
  KindUnavailable: "Ask the host's administrator to install the kind and give the provider rights to it",
  LeaseNotRenewed: 'Check the pod that the message names, and its node',
  LeaseRefused: "Exempt the Leases in kube-system from the tenant's webhooks and admission policies",
  MembersFailing: "Fix what the message names, in the pool's template or on the host",
  NameTaken: 'Delete the object that has the name, or give the Cluster another name',
  NoReadyHostNode: 'Bring a host node back, or replace the Machine with one that is placed elsewhere',
  NotAdmitted:
    "Set what the message names, delete another of the team's tenants, or ask the host's administrator for more",
  NotEnforced:
    'Give the host a network plugin that enforces NetworkPolicies, or run only tenants that trust each other',
  PodNotCreated: "Raise the host's quota, or meet its policy with resources, runAs or podMetadata",
  PoolMissing: 'Create the pool, or claim from one that capn pool list shows',
  ReconcileFailed:
    "If the host refused it, raise the quota or change the policy that is named. Otherwise read the manager's log.",
  RestoreFailed: 'Fix what the message names, then delete the NestedRestore',
  RightWithdrawn: 'Delete the pods that the message names, or give the right back',
  RouteNotAccepted: "Check the Gateway listener's mode, hostname and allowedRoutes",
  StillInUse: 'Replace the deleted object as "A deleted part" in docs/how-to/deletion.md says, or delete its Cluster',
  SyncerUnavailable: 'Start the syncer, or read its log: kubectl -n capn-system logs deployment/capn-syncer',
  SyncFailed: 'Fix or loosen the webhook, admission policy or quota that the message names',
  SyncInterrupted: "Read the syncer's log: kubectl -n capn-system logs deployment/capn-syncer",
  SyncStopped: 'Delete objects in the tenant, or raise spec.syncLimits in the NestedCluster',
  SyncThrottled: 'Look for a controller in the tenant that loops, or raise spec.syncLimits in the NestedCluster',
  Unschedulable: 'Add room to the host, or change placement or resources in the NestedControlPlane',
  UnsupportedControlPlane: 'Use a NestedControlPlane',
  VolumeMissed: 'See status.volumes of the NestedBackup for each cause, and then take another backup',
  VolumesNotListed: 'Keep this NestedBackup until another backup has completed',
  VolumeTorn: 'See "Make a volume consistent" in docs/how-to/volume-backups.md',
  VolumesWouldStay: 'Fix the cause, or run capn prepare-move with --leave-volumes',
  WorkloadNamespaceRefused: 'Label the namespace as the message says, or name another in spec.workloadNamespace',
};

/** One of our own conditions, with the fix for its reason. */
export function conditionCheck(name: string, condition: Condition | undefined, whenTrue: string): Check {
  if (!condition) return waiting(name, 'the manager has not reported on it yet');
  const { status, reason, message } = condition;
  if (status === 'True') return ok(name, whenTrue);
  return isFault(reason) ? failed(name, message, ADVICE[reason], reason) : waiting(name, message || reason);
}

const SHARING = {
  SettingsAllowed: 'Allowance',
  NetworkIsolated: 'Network isolation',
  ImportsReady: 'Imports',
  CustomResourcesReady: 'Custom resources',
  WithinLimits: 'Sync limits',
  PodsAllowed: 'Rights of pods',
  VolumesReady: 'Volumes',
  SyncReady: 'Syncing',
} as const;

/** A NestedCluster's faults that leave the tenant running. Only a sync that has stopped is a failure. */
export function sharingChecks(conditions: readonly Condition[] = []): Check[] {
  return Object.entries(SHARING).flatMap(([type, name]) => {
    const { reason = '', message = '' } = conditions.find((condition) => condition.type === type) ?? {};
    // SyncReady's other reasons repeat those of Ready.
    if (!isFault(reason) || (type === 'SyncReady' && reason !== Fault.SyncFailed)) return [];
    return reason === Fault.SyncStopped
      ? failed(name, message, ADVICE[reason], reason)
      : warning(name, message, ADVICE[reason]);
  });
}
