import { randomInt } from 'node:crypto';
import { type Cluster, PAUSED_ANNOTATION, WATCH_FILTER_LABEL } from '../../api/cluster-api.js';
import * as labels from '../../api/labels.js';
import type { NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { digest } from '../../kube/digest.js';

export const templateDigest = ({ spec }: NestedClusterPool): string => digest(spec.template);

// As in the names that Kubernetes generates: with no vowels, they spell no words.
const NAME_CHARACTERS = 'bcdfghjklmnpqrstvwxz2456789';

const without = (map: Record<string, string> = {}, ...keys: string[]): Record<string, string> =>
  Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));

export function newMember(pool: NestedClusterPool): Cluster {
  const { namespace, name: poolName, labels: { [WATCH_FILTER_LABEL]: filter } = {} } = pool.metadata;
  const { metadata, spec } = pool.spec.template;
  const name = `${poolName}-${Array.from({ length: 5 }, () => NAME_CHARACTERS[randomInt(NAME_CHARACTERS.length)]).join('')}`;
  // A member must be free to start and to be deleted, and a template that was copied from a Cluster has our own marks.
  const ownLabels = without(metadata?.labels, labels.CLAIM_LABEL, labels.DELETION_PROTECTION_LABEL);
  const annotations = without(metadata?.annotations, labels.READY_AT_ANNOTATION, PAUSED_ANNOTATION);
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
