import { type Cluster, CLUSTER_NAME_LABEL, isPaused } from './cluster-api.js';

export const DOMAIN = 'nested.cluster.x-k8s.io';

export const FINALIZER = `${DOMAIN}/cleanup`;

/** On what the manager makes in a Cluster's namespace, and on a workload namespace that it made. */
export const MANAGED_LABELS = { 'app.kubernetes.io/managed-by': 'capn' } as const;
export const OUR_SLICE_LABELS = { 'endpointslice.kubernetes.io/managed-by': DOMAIN } as const;
export const HEADLESS_LABEL = 'service.kubernetes.io/headless';
export const COMPONENT_LABEL = `${DOMAIN}/component`;

/** A digest of the object as we last applied it. */
export const APPLIED_ANNOTATION = `${DOMAIN}/applied`;
/** On a workload: a digest of the user's settings that its pods were made from. */
export const INPUTS_ANNOTATION = `${DOMAIN}/inputs`;
/** On a workload: a digest of the pod template that the provider made from those settings. */
export const TEMPLATE_ANNOTATION = `${DOMAIN}/template`;
/** On a pod: the `spec.rollout.after` that it answers. */
export const ROLLOUT_ANNOTATION = `${DOMAIN}/rollout-after`;
/** On a pod: a digest of what its process reads only once, such as the authorities that it trusts. */
export const READ_AT_START_ANNOTATION = `${DOMAIN}/read-at-start`;
/** On an API server pod: its Kubernetes version, which a custom image's name need not show. */
export const VERSION_ANNOTATION = `${DOMAIN}/version`;
/** On a pod: a digest of the certificates that it should have mounted. */
export const CERTIFICATES_ANNOTATION = `${DOMAIN}/certificates`;
/** On an API server pod: the file of the encryption keys that it has loaded. */
export const KEYRING_ANNOTATION = `${DOMAIN}/keyring`;
/** On a pod, followed by a file's name: the text of that file. */
export const FILE_ANNOTATION_PREFIX = `${DOMAIN}/file-`;
/** On an etcd claim, its encryption keys and a scheduled backup: the UID of the NestedControlPlane whose data it is. */
export const DATA_OF_ANNOTATION = `${DOMAIN}/data-of`;
/** On a PersistentVolume that holds a tenant's etcd, and on the copy of its encryption keys: the tenant's ID. */
export const ETCD_OF_LABEL = `${DOMAIN}/etcd-of`;
/** On an etcd claim that came with data. */
export const ADOPTED_ANNOTATION = `${DOMAIN}/adopted`;
/** On the cluster CA's Secret: when its last rotation began and, until that has ended, when it took its last step. */
export const ROTATION_STARTED_ANNOTATION = `${DOMAIN}/rotation-started`;
export const ROTATION_STEP_ANNOTATION = `${DOMAIN}/rotation-step`;
/** On a NestedBackup: the schedule that made it, and may delete it. */
export const SCHEDULE_LABEL = `${DOMAIN}/schedule`;
/** On a claim in a tenant: `false` leaves it out of backups. */
export const BACKUP_ANNOTATION = `${DOMAIN}/backup`;
/** On a StorageClass of the host: `true` says that a clone of one of its volumes shows a single moment. */
export const CLONE_ANNOTATION = `${DOMAIN}/backup-by-clone`;
/** On what a NestedBackup or a NestedRestore makes to copy volumes: its UID. */
export const COPY_LABEL = `${DOMAIN}/copy-for`;
/** On a PersistentVolume whose data a NestedRestore replaced: that restore's UID. */
export const REPLACED_LABEL = `${DOMAIN}/replaced-by`;
/** On a tenant's CronJob or Job that a restore suspended. */
export const SUSPENDED_LABEL = `${DOMAIN}/suspended-by-restore`;
/** On the NestedBackup that was taken for a move. */
export const MOVE_LABEL = `${DOMAIN}/for-move`;

/** On a Cluster that a NestedClusterPool made: the pool's name. It stays when the Cluster is claimed. */
export const POOL_LABEL = `${DOMAIN}/pool`;
/** On a claimed Cluster, and on the Role and RoleBinding of its holder: the NestedClusterClaim's name. */
export const CLAIM_LABEL = `${DOMAIN}/claim`;
/** On an unclaimed member of a pool: its own name, so that a copy of its manifest does not become a member. */
export const MEMBER_ANNOTATION = `${DOMAIN}/pool-member`;
/** On a member: a digest of the pool's template that it was made from. */
export const POOL_TEMPLATE_ANNOTATION = `${DOMAIN}/pool-template`;
/** On a member: when it was first ready. */
export const READY_AT_ANNOTATION = `${DOMAIN}/ready-at`;
/** On a claimed Cluster: when it was handed out. */
export const CLAIMED_AT_ANNOTATION = `${DOMAIN}/claimed-at`;
/** On a claim that `capn claim` deletes when its command ends. */
export const RUNS_COMMAND_ANNOTATION = `${DOMAIN}/runs-command`;

/** Whether it is in a pool and has never been handed out, so that nothing in it is anyone's. */
export const isPoolMember = ({ metadata: { name, labels = {}, annotations } }: Cluster): boolean =>
  POOL_LABEL in labels && !(CLAIM_LABEL in labels) && annotations?.[MEMBER_ANNOTATION] === name;

/** On a workload namespace and on all that is in it for a tenant: the tenant's ID. */
export const TENANT_LABEL = `${DOMAIN}/tenant`;
/** On a workload namespace: the Pod Security level that we set. Any other is its administrator's, and stays. */
export const POD_SECURITY_ANNOTATION = `${DOMAIN}/pod-security`;
/** On a host object: the tenant object that it stands for, as `namespace/name`. */
export const ORIGIN_ANNOTATION = `${DOMAIN}/origin`;
export const ORIGIN_UID_ANNOTATION = `${DOMAIN}/origin-uid`;
/** On the copy of an imported object, in the workload namespace and in the tenant. */
export const IMPORTED_LABEL = `${DOMAIN}/imported`;
/** On that copy in the workload namespace: its name in the tenant as `namespace/name`, and a Secret's type. */
export const IMPORT_TARGET_ANNOTATION = `${DOMAIN}/import-as`;
export const IMPORT_TYPE_ANNOTATION = `${DOMAIN}/import-type`;
/** On a ClusterRole of the host's administrator, whose rights the provider then has in workload namespaces. */
export const CUSTOM_RIGHTS_LABEL = `${DOMAIN}/aggregate-to-workloads`;
/** A host admin's consent, on an existing namespace, to run workloads of Clusters in the namespace that it names. */
export const WORKLOADS_FOR_LABEL = `${DOMAIN}/workloads-for`;
/** On a tenant Node that is a NestedMachine. The tenant's scheduler uses no others. */
export const MACHINE_LABEL = `${DOMAIN}/machine`;
/** On a tenant object that the syncer made. */
export const MIRRORED_LABEL = `${DOMAIN}/mirrored`;
export const APP_LABEL = 'app.kubernetes.io/name';
export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const REGION_LABEL = 'topology.kubernetes.io/region';

/** A value of `COMPONENT_LABEL`: the name of an entry in the manager's table of components. */
export type Component = string;

export function clusterLabels(cluster: string): Record<string, string> {
  return { ...MANAGED_LABELS, [CLUSTER_NAME_LABEL]: cluster };
}

export function componentLabels(cluster: string, component: Component): Record<string, string> {
  return { ...clusterLabels(cluster), [COMPONENT_LABEL]: component };
}

/** On a Cluster. The admission policies in config/admission enforce it. */
export const DELETION_PROTECTION_LABEL = `${DOMAIN}/deletion-protection`;

/** Any value but `false` protects, so that a misspelt one errs on the safe side. */
export const isProtected = ({ metadata }: Cluster): boolean =>
  (metadata.labels?.[DELETION_PROTECTION_LABEL] ?? 'false') !== 'false';

/**
 * Why the provider may not delete the Cluster, if it may not. A paused one may be on its way to another host, and
 * Cluster API would not carry out its deletion.
 */
export function whyHeld(cluster: Cluster | undefined): string | undefined {
  if (cluster && isProtected(cluster)) return `the Cluster has the label ${DELETION_PROTECTION_LABEL}`;
  return cluster && isPaused(cluster) ? 'the Cluster is paused' : undefined;
}
