import type { Condition } from '../kube/conditions.js';
import type { KubeObject } from '../kube/objects.js';
import { type LabelSelector, resource } from '../kube/resources.js';
import { matches, requirementsOf } from '../kube/selectors.js';
import type { Cluster } from './cluster-api.js';

// The parts of Cluster API's ClusterResourceSets that we read.

interface Source {
  kind: string;
  name: string;
}

export interface ResourceSet extends KubeObject {
  spec: { clusterSelector?: LabelSelector; resources?: Source[] };
  status?: { conditions?: Condition[] };
}

/** It has the name of its Cluster. */
export interface ResourceSetBinding extends KubeObject {
  spec?: { bindings?: { clusterResourceSetName: string; resources?: (Source & { applied?: boolean })[] }[] };
}

const ADD_ONS = 'addons.cluster.x-k8s.io/v1beta2';
export const RESOURCE_SETS = resource<ResourceSet>(ADD_ONS, 'ClusterResourceSet');
export const RESOURCE_SET_BINDINGS = resource<ResourceSetBinding>(ADD_ONS, 'ClusterResourceSetBinding');

/** To Cluster API, an empty selector selects nothing. */
export const selects = ({ metadata, spec }: ResourceSet, cluster: Cluster): boolean =>
  metadata.namespace === cluster.metadata.namespace &&
  requirementsOf(spec.clusterSelector).length > 0 &&
  matches(spec.clusterSelector, cluster.metadata.labels);

/** The first of the set's sources that has not reached the Cluster. */
export function unappliedSource(
  { metadata, spec }: ResourceSet,
  binding: ResourceSetBinding | undefined,
): Source | undefined {
  const delivered =
    binding?.spec?.bindings?.find((one) => one.clusterResourceSetName === metadata.name)?.resources ?? [];
  return spec.resources?.find(
    (source) => !delivered.some((one) => one.applied && one.kind === source.kind && one.name === source.name),
  );
}
