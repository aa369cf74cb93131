import { randomInt } from 'node:crypto';
import { type Cluster, WATCH_FILTER_LABEL } from '../../api/cluster-api.js';
import * as labels from '../../api/labels.js';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { digest } from '../../kube/digest.js';

export const templateDigest = ({ spec }: NestedClusterPool): string => digest(spec.template);

// As in the names that Kubernetes generates: with no vowels, they spell no words.
const NAME_CHARACTERS = 'bcdfghjklmnpqrstvwxz2456789';

export function newMember(pool: NestedClusterPool): Cluster {
  const { namespace, name: poolName, labels: { [WATCH_FILTER_LABEL]: filter } = {} } = pool.metadata;
  const { metadata, spec } = pool.spec.template;
  const name = `${poolName}-${Array.from({ length: 5 }, () => NAME_CHARACTERS[randomInt(NAME_CHARACTERS.length)]).join('')}`;
  // A template that was copied from a claimed Cluster has these.
  const { [labels.CLAIM_LABEL]: _claim, ...ownLabels } = metadata?.labels ?? {};
  const { [labels.READY_AT_ANNOTATION]: _ready, ...annotations } = metadata?.annotations ?? {};
  return {
    metadata: {
      namespace,
      name,
      labels: { ...(filter && { [WATCH_FILTER_LABEL]: filter }), ...ownLabels, [labels.POOL_LABEL]: poolName },
      annotations: {
        ...annotations,
        [labels.MEMBER_ANNOTATION]: name,
        [labels.POOL_TEMPLATE_ANNOTATION]: templateDigest(pool),
      },
    },
    spec,
  };
}
