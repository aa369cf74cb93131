import type * as Type from 'typebox/type';
import type { Condition } from '../kube/conditions.js';
import type { KubeObject, Resource } from '../kube/objects.js';
import { resource } from '../kube/resources.js';
import type { Rule } from './schema.js';

export const API_VERSION = 'v1beta2';

export interface Column {
  readonly name: string;
  readonly type: 'string' | 'integer' | 'boolean' | 'date';
  readonly jsonPath: string;
  /** 1 shows it only with `-o wide`. */
  readonly priority?: 1;
}

/** What every object of ours has. */
export interface ProviderObject extends KubeObject {
  status?: { conditions?: Condition[]; observedGeneration?: number };
}

/** One of our kinds: all that its CRD and its template's CRD are made from. */
export interface Kind<T extends ProviderObject = ProviderObject> extends Resource<T> {
  readonly description: string;
  readonly shortName: string;
  readonly spec: Type.TSchema;
  /** The body of the template kind. Only the kinds that Cluster API clones have one. */
  readonly templateSpec?: Type.TSchema;
  /** Left out for a kind that is only read. */
  readonly status?: Type.TSchema;
  readonly templateStatus?: Type.TSchema;
  /** Rules that need more of the object than one field. */
  readonly rules?: readonly Rule[];
  readonly columns: readonly Column[];
  /** The field, of the spec and of the status, behind its scale subresource. */
  readonly scaledBy?: 'replicas' | 'size';
  /** It is no part of a Cluster, and is not paused with one. */
  readonly outlivesClusters?: boolean;
  readonly longestName?: number;
  /** It belongs to no namespace and no Cluster. */
  readonly clusterWide?: boolean;
}

/** The API version, kind and plural of one of our kinds, which is in one of Cluster API's groups. */
export const inGroup = (
  group: 'bootstrap' | 'controlplane' | 'infrastructure',
  kind: string,
): Omit<Resource, 'shape'> => resource(`${group}.cluster.x-k8s.io/${API_VERSION}`, kind);

export function conditionColumn(name: string, type: string, field = 'status', priority?: 1): Column {
  return { name, type: 'string', jsonPath: `.status.conditions[?(@.type=="${type}")].${field}`, priority };
}
