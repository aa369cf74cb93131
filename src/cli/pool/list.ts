import { NESTED_CLUSTER_POOLS, type NestedClusterPool } from '../../api/nested-cluster-pool.js';
import { findCondition } from '../../kube/conditions.js';
import { isDeleting } from '../../kube/objects.js';
import type { Host } from '../host/host.js';
import { ageOf, type Format, printable, printData, printNotice, table } from '../output.js';
import { onPools } from './find.js';

/** Scripts read these fields through `-o json`. */
interface Summary extends Readonly<Record<(typeof COUNTS)[number], number>> {
  readonly namespace: string;
  readonly name: string;
  readonly status: string;
  readonly message?: string;
  readonly version: string;
  readonly created?: string;
}

const COUNTS = ['size', 'ready', 'asleep', 'claimed', 'waiting'] as const;

function summaryOf(pool: NestedClusterPool): Summary {
  const { metadata, spec, status: { ready = 0, asleep = 0, claimed = 0, waiting = 0 } = {} } = pool;
  const { reason = 'Pending', message } = findCondition(pool, 'Ready') ?? {};
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name,
    status: isDeleting(pool) ? 'Deleting' : reason,
    message: message || undefined,
    version: spec.template.spec.topology.version,
    size: spec.size,
    ready,
    asleep,
    claimed,
    waiting,
    created: metadata.creationTimestamp,
  };
}

export async function listPools(host: Host, flags: { allNamespaces?: boolean; output?: Format }): Promise<void> {
  const { allNamespaces, output } = flags;
  const listing = host.client.list(NESTED_CLUSTER_POOLS, allNamespaces ? {} : { namespace: host.namespace });
  const items = (await onPools(host, listing)).map(summaryOf);
  if (output) return printData(output, { items });
  if (items.length === 0)
    return printNotice(allNamespaces ? 'No pools found.' : `No pools found in namespace ${host.namespace}.`);
  const header = ['NAMESPACE', 'NAME', 'STATUS', 'VERSION', ...COUNTS.map((name) => name.toUpperCase()), 'AGE'];
  const rows = items.map((one) => [
    one.namespace,
    one.name,
    one.status,
    printable(one.version),
    ...COUNTS.map((name) => String(one[name])),
    ageOf(one.created, new Date()),
  ]);
  process.stdout.write(table([header, ...rows].map((row) => row.slice(allNamespaces ? 0 : 1))));
}
