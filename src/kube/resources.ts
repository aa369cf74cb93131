import type * as k8s from '@kubernetes/client-node';
import type { Resource, Stored, Wire } from './objects.js';

export type ApiService = Stored<k8s.V1APIService>;
export type Claim = Stored<k8s.V1PersistentVolumeClaim>;
export type ConfigMap = Stored<k8s.V1ConfigMap>;
export type CronJob = Stored<k8s.V1CronJob>;
export type CustomDefinition = Stored<k8s.V1CustomResourceDefinition>;
export type Deployment = Stored<k8s.V1Deployment>;
export type DisruptionBudget = Stored<k8s.V1PodDisruptionBudget>;
export type Endpoints = Stored<k8s.V1Endpoints>;
export type EndpointSlice = Stored<k8s.V1EndpointSlice>;
export type Event = Stored<k8s.CoreV1Event>;
export type Ingress = Stored<k8s.V1Ingress>;
export type IngressClass = Stored<k8s.V1IngressClass>;
export type Job = Stored<k8s.V1Job>;
export type Lease = Stored<k8s.V1Lease>;
export type LimitRange = Stored<k8s.V1LimitRange>;
export type Namespace = Stored<k8s.V1Namespace>;
export type NetworkPolicy = Stored<k8s.V1NetworkPolicy>;
export type Node = Stored<k8s.V1Node>;
export type PersistentVolume = Stored<k8s.V1PersistentVolume>;
export type Pod = Stored<k8s.V1Pod>;
export type Quota = Stored<k8s.V1ResourceQuota>;
export type Role = Stored<k8s.V1Role>;
export type RoleBinding = Stored<k8s.V1RoleBinding>;
export type RuntimeClass = Stored<k8s.V1RuntimeClass>;
export type Secret = Stored<k8s.V1Secret>;
export type Service = Stored<k8s.V1Service>;
export type ServiceCidr = Stored<k8s.V1ServiceCIDR>;
export type StatefulSet = Stored<k8s.V1StatefulSet>;
export type StorageClass = Stored<k8s.V1StorageClass>;

export type Container = Wire<k8s.V1Container>;
export type Affinity = Wire<k8s.V1Affinity>;
export type LabelSelector = Wire<k8s.V1LabelSelector>;
export type PolicyPeer = Wire<k8s.V1NetworkPolicyPeer>;
export type PolicyPort = Wire<k8s.V1NetworkPolicyPort>;
export type Toleration = Wire<k8s.V1Toleration>;
export type PodStatus = Wire<k8s.V1PodStatus>;
export type ServiceSpec = Wire<k8s.V1ServiceSpec>;
export type PodSpec = Wire<k8s.V1PodSpec>;
export type PodTemplate = Wire<k8s.V1PodTemplateSpec>;
export type Volume = Wire<k8s.V1Volume>;

/** @param plural Default: the kind in lower case, with an s. */
export function resource<T extends Stored<object>>(apiVersion: string, kind: string, plural?: string): Resource<T> {
  return { apiVersion, kind, plural: plural ?? `${kind.toLowerCase()}s` };
}

export const API_SERVICES = resource<ApiService>('apiregistration.k8s.io/v1', 'APIService');
export const CLAIMS = resource<Claim>('v1', 'PersistentVolumeClaim');
export const CONFIG_MAPS = resource<ConfigMap>('v1', 'ConfigMap');
export const CRON_JOBS = resource<CronJob>('batch/v1', 'CronJob');
export const CUSTOM_DEFINITIONS = resource<CustomDefinition>('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
export const DEPLOYMENTS = resource<Deployment>('apps/v1', 'Deployment');
export const DISRUPTION_BUDGETS = resource<DisruptionBudget>('policy/v1', 'PodDisruptionBudget');
export const ENDPOINTS = resource<Endpoints>('v1', 'Endpoints', 'endpoints');
export const ENDPOINT_SLICES = resource<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice');
export const EVENTS = resource<Event>('v1', 'Event');
export const INGRESSES = resource<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');
export const INGRESS_CLASSES = resource<IngressClass>('networking.k8s.io/v1', 'IngressClass', 'ingressclasses');
export const JOBS = resource<Job>('batch/v1', 'Job');
export const LEASES = resource<Lease>('coordination.k8s.io/v1', 'Lease');
export const LIMIT_RANGES = resource<LimitRange>('v1', 'LimitRange');
export const NAMESPACES = resource<Namespace>('v1', 'Namespace');
export const NETWORK_POLICIES = resource<NetworkPolicy>('networking.k8s.io/v1', 'NetworkPolicy', 'networkpolicies');
export const NODES = resource<Node>('v1', 'Node');
export const PERSISTENT_VOLUMES = resource<PersistentVolume>('v1', 'PersistentVolume');
export const PODS = resource<Pod>('v1', 'Pod');
export const QUOTAS = resource<Quota>('v1', 'ResourceQuota');
export const ROLES = resource<Role>('rbac.authorization.k8s.io/v1', 'Role');
export const ROLE_BINDINGS = resource<RoleBinding>('rbac.authorization.k8s.io/v1', 'RoleBinding');
export const RUNTIME_CLASSES = resource<RuntimeClass>('node.k8s.io/v1', 'RuntimeClass', 'runtimeclasses');
export const SERVICE_ACCOUNTS = resource<Stored<k8s.V1ServiceAccount>>('v1', 'ServiceAccount');
export const SECRETS = resource<Secret>('v1', 'Secret');
export const SERVICES = resource<Service>('v1', 'Service');
export const SERVICE_CIDRS = resource<ServiceCidr>('networking.k8s.io/v1', 'ServiceCIDR');
export const STATEFUL_SETS = resource<StatefulSet>('apps/v1', 'StatefulSet');
export const STORAGE_CLASSES = resource<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses');
export const CLUSTER_ROLES = resource<Stored<k8s.V1ClusterRole>>('rbac.authorization.k8s.io/v1', 'ClusterRole');
export const CLUSTER_ROLE_BINDINGS = resource<Stored<k8s.V1ClusterRoleBinding>>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRoleBinding',
);
