import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { type Column, conditionColumn, inGroup, type Kind } from './kind.js';
import { lifetimeSeconds } from './lifetime.js';
import * as schema from './schema.js';

const { count, optional, passedOn, text } = schema;

export const DEFAULT_MAX_STARTING = 2;
export const DEFAULT_START_TIMEOUT_SECONDS = 600;
export const LARGEST_POOL = 1000;
/** A member's name is six characters longer, and Cluster API uses that as a label value. */
export const LONGEST_POOL_NAME = 57;

const Variable = Type.Object({
  name: text('This names a variable of the ClusterClass.', { maxLength: 256 }),
  value: Type.Unsafe<unknown>({ description: 'This is its value.', 'x-kubernetes-preserve-unknown-fields': true }),
});

const Topology = Type.Object(
  {
    classRef: Type.Object(
      {
        name: schema.objectName('This names the ClusterClass.'),
        namespace: Type.Optional(schema.namespaceName("The class is in this namespace. Default: the pool's.")),
      },
      { description: 'The members are Clusters of this ClusterClass.' },
    ),
    version: text('The members run this Kubernetes version, such as v1.34.3.', { maxLength: 256 }),
    ...optional({
      controlPlane: passedOn<object>('This works as in a Cluster.'),
      workers: passedOn<object>('This works as in a Cluster.'),
      variables: Type.Array(Variable, {
        description: "These are the values of the class's variables.",
        maxItems: 1000,
        ...schema.keyedBy('name'),
      }),
    }),
  },
  { description: 'This works as in a Cluster.' },
);

const Template = Type.Object(
  {
    metadata: Type.Optional(
      schema.section('These labels and annotations are put on each member.', {
        labels: schema.labelMap('A ClusterResourceSet can select the members by these labels.'),
        annotations: schema.textMap('These annotations are put on each member.'),
      }),
    ),
    spec: Type.Object(
      {
        topology: Topology,
        ...optional({
          clusterNetwork: passedOn<object>('This works as in a Cluster.'),
          availabilityGates: schema.listOf(
            passedOn<object>('This names a condition of the Cluster.'),
            'This works as in a Cluster. A member is not handed out until these conditions are true.',
          ),
        }),
      },
      { description: "This is each member's spec." },
    ),
  },
  { description: 'Each member is a Cluster that is made from this template. A change replaces the members.' },
);

const Spec = Type.Object({
  size: count('The pool keeps this many unclaimed Clusters, which are its members.', { maximum: LARGEST_POOL }),
  template: Template,
  ...optional({
    asleep: count('This many of the members are kept asleep. A claim gets one only if none is awake. Default: 0.'),
    maxStarting: count(`At most this many members start at once. Default: ${DEFAULT_MAX_STARTING}.`, { minimum: 1 }),
    startTimeoutSeconds: count(
      `A member that is not ready after this many seconds is deleted, and the pool backs off. Default: ${DEFAULT_START_TIMEOUT_SECONDS}.`,
      { minimum: 30 },
    ),
    claimLifetimeSeconds: lifetimeSeconds('A claim that states no lifetime gets this one. Default: none.'),
  }),
});
export type PoolSpec = Type.Static<typeof Spec>;

const Failure = Type.Object(
  {
    count: count('This many members in a row have failed to start.'),
    time: schema.time('The last one failed at this time.'),
    template: text('This is a digest of their template. A change of the template ends the back-off.'),
    message: text('This says why the last one failed.', { maxLength: 1024 }),
  },
  { description: 'This is present while the pool backs off from members that do not start.' },
);

const Status = schema.fields({
  ...schema.commonStatus,
  size: count('The pool has this many members.'),
  ready: count('This many members can be claimed, including those that are asleep.'),
  asleep: count('This many members are asleep.'),
  upToDate: count('This many members were made from the current template.'),
  claimed: count('This many claims have a Cluster from this pool.'),
  waiting: count('This many claims wait for a member.'),
  selector: Type.String({ description: 'This label selector matches the members.' }),
  failure: Failure,
});
export type PoolStatus = Type.Static<typeof Status>;

export interface NestedClusterPool extends KubeObject {
  spec: PoolSpec;
  status?: PoolStatus;
}

const number = (name: string, jsonPath: string): Column => ({ name, type: 'integer', jsonPath });

export const NESTED_CLUSTER_POOLS: Kind<NestedClusterPool> = {
  ...inGroup('infrastructure', 'NestedClusterPool'),
  shortName: 'npool',
  description: 'A NestedClusterPool keeps Clusters started, so that a NestedClusterClaim gets one at once.',
  spec: Spec,
  status: Status,
  scaledBy: 'size',
  outlivesClusters: true,
  longestName: LONGEST_POOL_NAME,
  columns: [
    number('Size', '.spec.size'),
    number('Ready', '.status.ready'),
    number('Asleep', '.status.asleep'),
    number('Claimed', '.status.claimed'),
    number('Waiting', '.status.waiting'),
    conditionColumn('Reason', 'Ready', 'reason'),
  ],
};
