import * as Type from 'typebox/type';
import type { KubeObject } from '../kube/objects.js';
import { conditionColumn, inGroup, type Kind } from './kind.js';
import { LifetimeSpec, LifetimeStatus, TIME_LEFT_COLUMN } from './lifetime.js';
import { LONGEST_POOL_NAME } from './nested-cluster-pool.js';
import { commonStatus, count, DNS_NAME_PATTERN, fields, fixed, optional, text, time, valueOr } from './schema.js';

const Spec = Type.Object({
  poolName: fixed(
    text('This names the NestedClusterPool, which must be in the same namespace.', {
      maxLength: LONGEST_POOL_NAME,
      pattern: DNS_NAME_PATTERN,
    }),
  ),
  ...optional({
    user: text(
      'This user of the host holds the claim, and is given access to its Cluster. Someone who may only claim must give their own name. Default: nobody is given access.',
      { maxLength: 1024 },
    ),
    lifetime: LifetimeSpec,
    wakeAfter: time('Each change of this time wakes the Cluster, for a holder who may not edit its control plane.'),
    clusterName: text('The manager sets this to the name of the Cluster that the claim gets.', {
      maxLength: 63,
      pattern: DNS_NAME_PATTERN,
    }),
  }),
});

const Status = fields({
  ...commonStatus,
  position: count('While the claim waits, this is its place in the queue. The first is 1.'),
  boundAt: time('The claim got its Cluster at this time.'),
  kubeconfigSecretName: text("This Secret holds the kubeconfig of the Cluster's administrator."),
  apiServerPods: Type.Array(Type.String(), {
    description: "These are the Cluster's ready API servers, newest first. The holder may forward a port to them.",
  }),
  wokenFor: time('This is the latest `spec.wakeAfter` that has been acted on.'),
  lifetime: LifetimeStatus,
  timeLeft: text("This is the time left of the claim's lifetime, or of its Cluster's own if that ends sooner."),
});
export type ClaimStatus = Type.Static<typeof Status>;

export interface NestedClusterClaim extends KubeObject {
  spec: Type.Static<typeof Spec>;
  status?: ClaimStatus;
}

const same = (field: string): string => `${valueOr('self', field, '')} == ${valueOr('oldSelf', field, '')}`;

export const NESTED_CLUSTER_CLAIMS: Kind<NestedClusterClaim> = {
  ...inGroup('infrastructure', 'NestedClusterClaim'),
  shortName: 'nclaim',
  description:
    'A NestedClusterClaim takes one Cluster out of a pool, for good. Deleting the claim deletes that Cluster.',
  spec: Spec,
  status: Status,
  outlivesClusters: true,
  // Its name is the value of a label.
  longestName: 63,
  rules: [
    { rule: same('spec.user'), message: 'cannot change: make a new claim', fieldPath: '.spec.user' },
    {
      // Until the hand-over has ended, the manager may have to choose another member.
      rule: `${same('spec.clusterName')} || (has(self.spec.clusterName) && ${valueOr('oldSelf', 'status.kubeconfigSecretName', '')} == '')`,
      message: 'cannot change once the claim has a Cluster: use kubectl apply or patch, which keep this field',
      fieldPath: '.spec.clusterName',
    },
  ],
  columns: [
    { name: 'Pool', type: 'string', jsonPath: '.spec.poolName' },
    { name: 'Cluster', type: 'string', jsonPath: '.spec.clusterName' },
    conditionColumn('Ready', 'Ready'),
    conditionColumn('Reason', 'Ready', 'reason'),
    { ...TIME_LEFT_COLUMN, jsonPath: '.status.timeLeft' },
    { name: 'User', type: 'string', jsonPath: '.spec.user', priority: 1 },
  ],
};
