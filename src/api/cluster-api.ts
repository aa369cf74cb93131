import type { Condition } from '../kube/conditions.js';
import { groupOf, type KubeObject, type Resource } from '../kube/objects.js';
import { resource } from '../kube/resources.js';

// The parts of Cluster API's own kinds that we read, at contract v1beta2.

export interface ContractReference {
  apiGroup: string;
  kind: string;
  name: string;
}

interface ClusterVariable {
  name: string;
  value: unknown;
}

export interface Cluster extends KubeObject {
  spec?: {
    paused?: boolean;
    clusterNetwork?: { serviceDomain?: string; services?: { cidrBlocks?: string[] } };
    controlPlaneEndpoint?: { host?: string; port?: number };
    controlPlaneRef?: ContractReference;
    infrastructureRef?: ContractReference;
    topology?: {
      classRef?: { name: string; namespace?: string };
      variables?: ClusterVariable[];
      controlPlane?: { variables?: { overrides?: ClusterVariable[] } };
    };
  };
  status?: { conditions?: Condition[]; workers?: { desiredReplicas?: number; readyReplicas?: number } };
}

export interface ClusterClass extends KubeObject {
  status?: { conditions?: Condition[]; observedGeneration?: number };
}

export interface Machine extends KubeObject {
  spec: {
    clusterName: string;
    version?: string;
    failureDomain?: string;
    bootstrap: { configRef?: ContractReference; dataSecretName?: string };
    infrastructureRef: ContractReference;
  };
  status?: { phase?: string; nodeRef?: { name: string }; conditions?: Condition[] };
}

export interface MachineDeployment extends KubeObject {
  spec: { clusterName: string; replicas?: number };
}

export const MACHINE_DEPLOYMENTS = resource<MachineDeployment>('cluster.x-k8s.io/v1beta2', 'MachineDeployment');
export const CLUSTERS = resource<Cluster>('cluster.x-k8s.io/v1beta2', 'Cluster');
export const CLUSTER_CLASSES = resource<ClusterClass>('cluster.x-k8s.io/v1beta2', 'ClusterClass', 'clusterclasses');
export const MACHINES = resource<Machine>('cluster.x-k8s.io/v1beta2', 'Machine');

export const CLUSTER_NAME_LABEL = 'cluster.x-k8s.io/cluster-name';
export const WATCH_FILTER_LABEL = 'cluster.x-k8s.io/watch-filter';
export const TOPOLOGY_OWNED_LABEL = 'topology.cluster.x-k8s.io/owned';
export const CONTRACT_LABEL = 'cluster.x-k8s.io/v1beta2';
export const PAUSED_ANNOTATION = 'cluster.x-k8s.io/paused';
export const MANAGED_BY_ANNOTATION = 'cluster.x-k8s.io/managed-by';
export const BLOCK_MOVE_ANNOTATION = 'clusterctl.cluster.x-k8s.io/block-move';
export const AUTOSCALER_ANNOTATION = 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size';
export const CLUSTER_SECRET_TYPE = 'cluster.x-k8s.io/secret';

/** The name that the reference points at, if it is to the given kind. */
export function nameIn(reference: ContractReference | undefined, target: Resource): string | undefined {
  const matches = reference?.kind === target.kind && reference.apiGroup === groupOf(target.apiVersion);
  return matches ? reference.name : undefined;
}

export const serviceDomainOf = ({ spec }: Cluster): string => spec?.clusterNetwork?.serviceDomain ?? 'cluster.local';

export const isPaused = ({ metadata, spec }: Cluster): boolean =>
  !!spec?.paused || metadata.annotations?.[PAUSED_ANNOTATION] !== undefined;
